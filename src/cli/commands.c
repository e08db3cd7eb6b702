#include "cli/commands.h"

extern const ee_command ee_init_command;
extern const ee_command ee_run_command;
extern const ee_command ee_compare_command;
extern const ee_command ee_audit_command;
extern const ee_command ee_report_command;
extern const ee_command ee_plan_command;
extern const ee_command ee_validate_command;
extern const ee_command ee_list_command;
extern const ee_command ee_doctor_command;
extern const ee_command ee_play_command;
extern const ee_command ee_preflight_command;
extern const ee_command ee_seal_new_command;
extern const ee_command ee_seal_status_command;
extern const ee_command ee_keygen_command;
extern const ee_command ee_observe_command;
extern const ee_command ee_merge_command;
extern const ee_command ee_memory_train_command;
extern const ee_command ee_memory_verify_command;
extern const ee_command ee_memory_show_command;
extern const ee_command ee_memory_export_command;
extern const ee_command ee_memory_import_command;
extern const ee_command ee_memory_merge_command;
extern const ee_command ee_room_generate_command;
extern const ee_command ee_room_pack_command;
extern const ee_command ee_room_show_command;
extern const ee_command ee_completion_command;
extern const ee_command ee_man_command;

const ee_command *const ee_commands[] = {
    &ee_init_command,          &ee_run_command,
    &ee_compare_command,       &ee_audit_command,
    &ee_report_command,        &ee_plan_command,
    &ee_validate_command,      &ee_list_command,
    &ee_doctor_command,        &ee_play_command,
    &ee_preflight_command,     &ee_seal_new_command,
    &ee_seal_status_command,   &ee_keygen_command,
    &ee_merge_command,         &ee_observe_command,
    &ee_memory_train_command,  &ee_memory_verify_command,
    &ee_memory_show_command,   &ee_memory_export_command,
    &ee_memory_import_command, &ee_memory_merge_command,
    &ee_room_generate_command, &ee_room_pack_command,
    &ee_room_show_command,     &ee_completion_command,
    &ee_man_command,           NULL,
};
