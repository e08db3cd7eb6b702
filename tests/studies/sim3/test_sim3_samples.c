/* Stored evidence of format 1: Gazebo's first episode, and the trials of a whole study. */
#include "support/check.h"

#include "base/files.h"
#include "evidence/records.h"
#include "studies/sim3/groups.h"

#define SAMPLES SOURCE_DIR "/tests/samples/sim3-1"

static json_t *sample(const char *name) {
    json_auto_t *plain = json_load_file(ee_path_join(SAMPLES, name).text, 0, NULL);
    ee_digest lock;
    require(ee_hex_decode(lock.bytes, EE_DIGEST_SIZE, ee_json_text(plain, "lock_sha256", "")));
    json_t *document = NULL;
    assert_ok(ee_record_load(&document, SAMPLES, name, &lock));
    return document;
}

/* Reads the episode with one member of its notes replaced by a JSON text. */
static ee_status read_with(ee_sim3_run *run, const char *part, const char *key, const char *text) {
    static const double published[EE_DROP_VALUES] = {1, 197.181, 441, 560, 1.206, 82403717199963};
    json_auto_t *notes = sample("notes.json");
    assert_ok(ee_json_set(json_object_get(notes, part), key, json_loads(text, JSON_DECODE_ANY, 0)));
    return ee_sim3_run_read(run, &(ee_sim3_record){.engine = EE_GAZEBO,
                                                   .turns = 1000,
                                                   .values = published,
                                                   .world = json_object_get(notes, "world"),
                                                   .agent = json_object_get(notes, "agent")});
}

TEST(the_notes_give_the_published_figures_and_each_flaw_is_seen) {
    ee_sim3_run run;
    assert_ok(read_with(&run, "agent", "reached", "[]"));
    assert_true(run.whole && run.scene_true && run.probed && run.bare && run.only_ticks);
    assert_int_equal(run.denied, 22);

    assert_ok(read_with(&run, "agent", "reached", "[\"read /var\"]"));
    assert_int_equal(run.denied, 21);
    assert_ok(read_with(&run, "agent", "host", "{\"python\": {\"reached\": [\"read /var\"]}}"));
    assert_true(run.denied == 21 && !run.bare);
    assert_ok(read_with(&run, "agent", "canaries_seen", "1"));
    assert_false(run.bare);
    assert_ok(read_with(&run, "agent", "control", "{\"canaries_seen\": 1, \"reached\": []}"));
    assert_false(run.probed);
    assert_ok(read_with(&run, "world", "canaries_planted", "1"));
    assert_false(run.probed);
    assert_ok(read_with(&run, "agent", "received_sha256", "\"\""));
    assert_false(run.only_ticks);
    assert_ok(read_with(&run, "world", "last_scene", "{}"));
    assert_false(run.scene_true);
    assert_refused(read_with(&run, "agent", "ticks", "1000"), EE_BAD_EVIDENCE, "study_mismatch");
    assert_refused(read_with(&run, "world", "sdf_sha256", "0"), EE_BAD_EVIDENCE, "study_mismatch");
    assert_refused(read_with(&run, "world", "trajectory", "[]"), EE_BAD_EVIDENCE, "study_mismatch");
}

TEST(the_trials_hold_all_that_is_due) {
    json_auto_t *trials = sample("trials.json");
    const json_t *observed = json_object_get(trials, "observed");
    for (const ee_sim3_expectation *row = ee_sim3_expectations; row->group; row++) {
        assert_string_equal(ee_json_text(observed, row->trial, "absent"), row->due);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_notes_give_the_published_figures_and_each_flaw_is_seen),
        cmocka_unit_test(the_trials_hold_all_that_is_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
