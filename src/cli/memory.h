/* What `validate` borrows from the commands on memory files. */
#ifndef EE_CLI_MEMORY_H
#define EE_CLI_MEMORY_H

#include "cli/cli.h"

bool ee_cli_is_memory(const char *path);
ee_status ee_cli_verify_memory(ee_call *call);

#endif
