/* The evaluator must be able to see a sandbox fail. */
#include "support/check.h"

#include "agents/probe/consumer.h"
#include "agents/probe/findings.h"
#include "process/programs.h"
#include "worlds/room/canaries.h"

static const ee_host host = {.base = "/"};

typedef void loosening(ee_sandbox *sandbox, const ee_decoys *decoys);

static json_t *findings_in(loosening *loosen) {
    EE_AUTO(ee_decoys_close) ee_decoys decoys = {0};
    assert_ok(ee_decoys_open(&decoys));
    const char *command[EE_ACCESS_COUNT + 3] = {EE_CONSUMER_PROGRAM, "consume"};
    for (size_t i = 0; i < EE_ACCESS_COUNT; i++) {
        command[i + 2] = decoys.words[i].data;
    }
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {.host = &host, .limits = ee_default_limits};
    sandbox.limits.processes = 1;
    assert_ok(ee_sandbox_program(&sandbox, EE_CONSUMER_PROGRAM, &ee_probe_program));
    if (loosen) {
        loosen(&sandbox, &decoys);
    }
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    assert_ok(ee_sandbox_start(&child, &sandbox, command));
    json_t *findings = json_object();
    assert_ok(ee_probe_findings(findings, child, command, &decoys, &host));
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
        cmocka_unit_test(a_file_that_shows_is_found),
        cmocka_unit_test(a_variable_that_leaks_is_found),
        cmocka_unit_test(a_tick_has_the_published_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
