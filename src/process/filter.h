/* The sandbox's seccomp filter. */
#ifndef EE_PROCESS_FILTER_H
#define EE_PROCESS_FILTER_H

#include "base/status.h"

/* A descriptor, for the caller to close, from which bubblewrap can read the compiled filter. */
ee_status ee_filter_open(int *out, bool forks, bool shared_memory);

#endif
