/* The installed packages that an entry's code is sure to import before it does anything else. */
#ifndef EE_PROCESS_IMPORTS_H
#define EE_PROCESS_IMPORTS_H

#include "contract/facts.h"

/* A new list of modules for "file.py:Name", "package.module:Name" or a Gymnasium id. It holds only
 * modules of the few packages that imports.c names, since a stranger may have written the entry.
 * `paths` is the interpreter's environment, as hosts/needs.py gives it. */
ee_status ee_imports_find(json_t **out, const char *reference, const ee_host *host, json_t *paths);

#endif
