/* The table of commands. */
#ifndef EE_CLI_COMMANDS_H
#define EE_CLI_COMMANDS_H

#include "cli/cli.h"

/* In the order of the help. NULL ends it. */
extern const ee_command *const ee_commands[];

#endif
