/* What a protocol with arms of scores takes from their files, and what it may claim of them. */
#ifndef EE_LOAD_IMPORTS_H
#define EE_LOAD_IMPORTS_H

#include "protocol/protocol.h"

/* Writes into the document each such arm's number of runs, and where no arm is played the worlds,
 * blocks and episodes that it leaves out. So the stored protocol is read with no file. */
ee_status ee_imports_expand(json_t *document, const char *base);

/* Refuses a requirement that scores cannot support. With a `base`, also checks the files. */
ee_status ee_imports_check(const ee_protocol *protocol);

#endif
