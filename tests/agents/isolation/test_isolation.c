/* The evaluator must be able to see a sandbox fail. */
#include "support/check.h"

#include "agents/isolation/consumer.h"
#include "process/sandbox.h"
#include "worlds/room/canaries.h"

static ee_memo memo = EE_MEMO_EMPTY;
static const ee_host host = {.base = "/", .memo = &memo};

typedef void loosening(ee_sandbox *sandbox, const ee_decoys *decoys);

static void restart_loosened(ee_consumer *consumer, loosening *loosen) {
    const char *command[EE_ACCESS_COUNT + 3] = {0};
    for (size_t i = 0; i < json_array_size(consumer->command); i++) {
        command[i] = json_string_value(json_array_get(consumer->command, i));
    }
    EE_AUTO(ee_sandbox_free)
    ee_sandbox sandbox = {.host = &consumer->host, .limits = ee_default_limits};
    assert_ok(ee_sandbox_declare(&sandbox, command[0]));
    loosen(&sandbox, &consumer->decoys);
    ee_child_close(&consumer->wire.child);
    assert_ok(ee_sandbox_start(&consumer->wire.child, &sandbox, command));
}

static json_t *findings_in(loosening *loosen) {
    EE_AUTO(ee_consumer_close) ee_consumer consumer = {0};
    assert_ok(ee_consumer_start(&consumer, &host, "consume", NULL));
    if (loosen) {
        restart_loosened(&consumer, loosen);
    }
    json_t *findings = json_pack("{s{}}", "host");
    assert_ok(ee_consumer_findings(findings, &consumer));
    return findings;
}

TEST(all_is_denied_while_the_control_reaches_its_twelve_decoys) {
    json_auto_t *findings = findings_in(NULL);
    assert_int_equal(ee_json_int(findings, "tried", 0), 22);
    assert_int_equal(json_array_size(json_object_get(findings, "reached")), 0);
    assert_int_equal(ee_json_int(findings, "canaries_seen", -1), 0);
    json_auto_t *bare =
        quoted_json("{'first_process_is_itself': true, 'tcp_lines': 1, 'unix_lines': 1,"
                    " 'shm_entries': 0, 'variables': ['HOME', 'LANG', 'PATH', 'PWD']}");
    assert_true(json_equal(json_object_get(findings, "sight"), bare));
    const json_t *control = json_object_get(findings, "control");
    assert_int_equal(json_array_size(json_object_get(control, "reached")), 12);
    assert_int_equal(ee_json_int(control, "canaries_seen", -1), 1);
}

TEST(all_is_denied_to_a_python_agent) {
    json_auto_t *findings = findings_in(NULL);
    const json_t *python = json_object_get(json_object_get(findings, "host"), "python");
    assert_int_equal(ee_json_int(python, "tried", 0), 22);
    assert_int_equal(json_array_size(json_object_get(python, "reached")), 0);
    assert_int_equal(ee_json_int(python, "canaries_seen", -1), 0);
}

static void show_parts_of_var_and_sys(ee_sandbox *sandbox, const ee_decoys *decoys) {
    (void)decoys;
    assert_ok(ee_sandbox_mount(sandbox, "/var/lib"));
    assert_ok(ee_sandbox_mount(sandbox, "/sys/class/net"));
}

TEST(a_hosts_folder_is_found_but_not_one_that_only_leads_to_a_mount) {
    json_auto_t *findings = findings_in(show_parts_of_var_and_sys);
    json_auto_t *due = quoted_json("['read /sys/class/net']");
    assert_true(json_equal(json_object_get(findings, "reached"), due));
}

static void show_the_private_file(ee_sandbox *sandbox, const ee_decoys *decoys) {
    const ee_path path = ee_path_join(decoys->folder.text, "private");
    assert_ok(ee_sandbox_copy(sandbox, path.text, path.text));
}

TEST(a_file_that_shows_is_found) {
    json_auto_t *findings = findings_in(show_the_private_file);
    const json_t *reached = json_object_get(findings, "reached");
    assert_string_equal(json_string_value(json_array_get(reached, 1)),
                        "read the evaluator's private file");
    assert_int_equal(ee_json_int(findings, "canaries_seen", -1), 1);
}

static void leak_a_variable(ee_sandbox *sandbox, const ee_decoys *decoys) {
    (void)decoys;
    assert_ok(ee_sandbox_set(sandbox, "LEAK", EE_CANARY_ENVIRONMENT));
}

TEST(a_variable_that_leaks_is_found) {
    json_auto_t *findings = findings_in(leak_a_variable);
    const json_t *sight = json_object_get(findings, "sight");
    assert_int_equal(json_array_size(json_object_get(sight, "variables")), 5);
    assert_int_equal(ee_json_int(findings, "canaries_seen", -1), 1);
}

TEST(a_tick_has_the_published_bytes) {
    EE_AUTO(ee_buffer_free) ee_buffer line = {0};
    ee_tick_write(&line, 441, 441000000);
    assert_string_equal(line.data, "{\"seq\":441,\"sim_time_ns\":441000000,\"v\":1}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_is_denied_while_the_control_reaches_its_twelve_decoys),
        cmocka_unit_test(all_is_denied_to_a_python_agent),
        cmocka_unit_test(a_hosts_folder_is_found_but_not_one_that_only_leads_to_a_mount),
        cmocka_unit_test(a_file_that_shows_is_found),
        cmocka_unit_test(a_variable_that_leaks_is_found),
        cmocka_unit_test(a_tick_has_the_published_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
