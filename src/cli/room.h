/* `validate` for room packages. */
#ifndef EE_CLI_ROOM_H
#define EE_CLI_ROOM_H

#include "cli/cli.h"

/* A folder, an SDF file or a package's manifest. */
bool ee_cli_is_room(const char *path);
ee_status ee_cli_validate_room(ee_call *call);

#endif
