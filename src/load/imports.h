/* What a protocol with arms of scores takes from their files, and what it may claim of them. */
#ifndef EE_LOAD_IMPORTS_H
#define EE_LOAD_IMPORTS_H

#include "protocol/protocol.h"

/* These write into the document what it leaves to the files, so that the stored protocol is read
 * with none. The first names the worlds, if no arm is played. The second gives each arm of scores
 * its number of runs, and if no arm is played, the blocks and episodes. */
ee_status ee_imports_name_worlds(json_t *document, const char *base);
ee_status ee_imports_count_runs(json_t *document, const char *base);

/* Refuses a requirement that scores cannot support. With a `base`, also checks the files. */
ee_status ee_imports_check(const ee_protocol *protocol);

#endif
