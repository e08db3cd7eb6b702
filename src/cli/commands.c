#include "cli/cli.h"

/* A row names an ee_command that some file of this folder defines. */
#define COMMANDS(ROW)                                                                              \
    ROW(ee_init_command)                                                                           \
    ROW(ee_run_command)                                                                            \
    ROW(ee_compare_command)                                                                        \
    ROW(ee_audit_command)                                                                          \
    ROW(ee_report_command)                                                                         \
    ROW(ee_plan_command)                                                                           \
    ROW(ee_validate_command)                                                                       \
    ROW(ee_list_command)                                                                           \
    ROW(ee_doctor_command)                                                                         \
    ROW(ee_play_command)                                                                           \
    ROW(ee_preflight_command)                                                                      \
    ROW(ee_seal_new_command)                                                                       \
    ROW(ee_seal_status_command)                                                                    \
    ROW(ee_keygen_command)                                                                         \
    ROW(ee_merge_command)                                                                          \
    ROW(ee_observe_command)                                                                        \
    ROW(ee_memory_train_command)                                                                   \
    ROW(ee_memory_verify_command)                                                                  \
    ROW(ee_memory_show_command)                                                                    \
    ROW(ee_memory_export_command)                                                                  \
    ROW(ee_memory_import_command)                                                                  \
    ROW(ee_memory_merge_command)                                                                   \
    ROW(ee_room_generate_command)                                                                  \
    ROW(ee_room_pack_command)                                                                      \
    ROW(ee_room_show_command)                                                                      \
    ROW(ee_completion_command)                                                                     \
    ROW(ee_man_command)

#define DECLARE(row) extern const ee_command row;
#define LIST(row) &(row),
COMMANDS(DECLARE)
const ee_command *const ee_commands[] = {COMMANDS(LIST) NULL};
