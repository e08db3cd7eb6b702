/* The help that is made from the table of commands. */
#ifndef EE_CLI_MANUAL_H
#define EE_CLI_MANUAL_H

#include "cli/cli.h"

/* Whether it is one of a group's commands, as "seal new" is of "seal". */
bool ee_command_in_group(const ee_command *command, const char *group);

/* Lists the commands of one group, or all for NULL. */
void ee_manual_overview(ee_buffer *out, const char *group);
void ee_manual_command(ee_buffer *out, const ee_command *command);

#endif
