/* What desktops, editors, Jupyter and git leave in any folder that they are shown. */
#ifndef EE_BASE_LITTER_H
#define EE_BASE_LITTER_H

#include <stddef.h>

/* The length of a relative path up to the end of its first part that is litter, or 0 if none is. */
size_t ee_litter_length(const char *path);

#endif
