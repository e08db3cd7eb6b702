/* What the batch API refuses, and saved worlds. */
#include "base/files.h"
#include "echoexam/batch.h"
#include "support/check.h"
#include "worlds/minigrid/minigrid.h"

enum {
    WORLDS = 3,
    IMAGE = 147,
    SAVED_LIMIT = 1280, /* of one world in these tests */
    CHECKSUM_AT = 16,
    STATE_AT = 24
};

static const uint64_t seeds[WORLDS] = {1, 2, UINT64_MAX};

static ee_status open_with(ee_batch **out, const char *id, const char *arguments) {
    const ee_batch_options options = {sizeof options, id, arguments, WORLDS};
    return ee_batch_open(out, &options);
}

static ee_batch *started(const char *id, const char *arguments) {
    ee_batch *batch = NULL;
    assert_ok(open_with(&batch, id, arguments));
    assert_ok(ee_batch_reset(batch, NULL, seeds, NULL));
    return batch;
}

static ee_batch_facts facts_of(const ee_batch *batch) {
    ee_batch_facts facts = {.size = sizeof facts};
    assert_ok(ee_batch_describe(batch, &facts));
    return facts;
}

static uint64_t digest_of_states(const ee_batch *batch) {
    uint8_t saved[WORLDS * SAVED_LIMIT];
    const size_t size = WORLDS * facts_of(batch).state_size;
    assert_ok(ee_batch_save(batch, saved, size, 0));
    const ee_digest digest = ee_sha256(saved, size);
    return ee_digest_u64(&digest);
}

/* Hashes the images of some play, which also runs through resets with no seed. */
static uint64_t play_on(ee_batch *batch, int steps) {
    uint8_t images[WORLDS * IMAGE];
    const ee_batch_buffers out = {.size = sizeof out, .observations = images};
    ee_pcg64 random;
    ee_pcg64_seed(&random, 3);
    ee_hasher hasher;
    ee_hash_start(&hasher);
    for (int step = 0; step < steps; step++) {
        const int64_t action = ee_pcg64_below(&random, 7);
        assert_ok(ee_batch_step(batch, &out, (int64_t[WORLDS]){action, action, action}));
        ee_hash_add(&hasher, images, sizeof images);
    }
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

TEST(bad_arguments_are_refused_by_name) {
    static const struct {
        const char *id, *good, *bad, *code, *says;
    } cases[] = {
        {"MiniGrid-Empty-5x5-v0", "{\"size\": 6}", "{\"sise\": 6}", "unknown_key", "\"size\""},
        {"MiniGrid-Empty-5x5-v0", "{\"size\": 255}", "{\"size\": 256}", "out_of_range", "size"},
        {"MiniGrid-Empty-5x5-v0", "{}", "{\"size\": \"6\"}", "wrong_type", "size"},
        {"MiniGrid-Empty-5x5-v0", "{}", "[]", "wrong_type", "object"},
        {"MiniGrid-Empty-5x5-v0", "{}", "{\"size\": 6", "json_syntax", "arguments"},
        {"MiniGrid-Empty-5x5-v0", "{\"max_steps\": 1}", "{\"max_steps\": 0}", "out_of_range",
         "max_steps"},
        {"MiniGrid-Empty-5x5-v0", "{\"agent_view_size\": 63}", "{\"agent_view_size\": 4}",
         "out_of_range", "odd"},
        {"MiniGrid-Empty-5x5-v0", "{\"agent_start_pos\": [3, 3]}", "{\"agent_start_pos\": [4, 3]}",
         "out_of_range", "inside"},
        {"MiniGrid-Empty-5x5-v0", "{}", "{\"agent_start_pos\": [1]}", "wrong_type",
         "agent_start_pos"},
        {"MiniGrid-Empty-Random-5x5-v0", "{\"size\": 4}", "{\"size\": 3}", "world_does_not_fit",
         "3 by 3"},
        {"MiniGrid-DoorKey-5x5-v0", "{\"size\": 5}", "{\"size\": 4}", "out_of_range", "size"},
        {"MiniGrid-MemoryS7-v0", "{\"size\": 9}", "{\"size\": 8}", "out_of_range", "odd"},
        {"MiniGrid-DistShift2-v0", "{\"height\": 6}", "{\"height\": 5}", "out_of_range",
         "strip2_row"},
        {"MiniGrid-Fetch-5x5-N2-v0", "{\"numObjs\": 8}", "{\"numObjs\": 9}", "world_does_not_fit",
         "fewer"},
        {"MiniGrid-PutNear-6x6-N2-v0", "{\"numObjs\": 4}", "{\"numObjs\": 5}", "world_does_not_fit",
         "fewer"},
        {"MiniGrid-GoToObject-8x8-N2-v0", "{\"numObjs\": 18}", "{\"numObjs\": 19}", "out_of_range",
         "numObjs"},
        {"MiniGrid-MultiRoom-N6-v0", "{\"width\": 20}", "{\"width\": 5, \"height\": 9}",
         "world_does_not_fit", "rooms"},
        {"MiniGrid-MultiRoom-N6-v0", "{\"maxNumRooms\": 7}", "{\"maxNumRooms\": 5}", "out_of_range",
         "minNumRooms"},
        {"MiniGrid-KeyCorridorS3R1-v0", "{\"num_cols\": 3}", "{\"num_cols\": 4}",
         "world_does_not_fit", "rooms"},
        {"MiniGrid-RedBlueDoors-6x6-v0", "{\"size\": 127}", "{\"size\": 128}", "out_of_range",
         "256 by 128"},
        {"BabyAI-GoTo-v0", "{\"room_size\": 22}", "{\"room_size\": 23}", "out_of_range",
         "67 by 67"},
        {"BabyAI-GoToLocal-v0", "{\"num_dists\": 12}", "{\"num_dists\": 36}", "world_does_not_fit",
         "fewer"},
        {"BabyAI-PickupLoc-v0", "{\"locked_room_prob\": 0}", "{\"locked_room_prob\": 0.1}",
         "out_of_range", "num_rows"},
        {"BabyAI-Unlock-v1", "{\"num_rows\": 1}", "{\"num_rows\": 1, \"num_cols\": 1}",
         "out_of_range", "num_rows"},
        {"BabyAI-PickupLoc-v0", "{\"action_kinds\": [\"goto\"]}", "{\"action_kinds\": [\"open\"]}",
         "world_does_not_fit", "8 by 8"},
        {"BabyAI-BossLevel-v0", "{\"action_kinds\": [\"goto\"]}", "{\"action_kinds\": [\"go\"]}",
         "unknown_value", "goto"},
        {"BabyAI-BossLevel-v0", "{\"instr_kinds\": [\"seq\"]}", "{\"instr_kinds\": []}",
         "out_of_range", "instr_kinds"},
        {"BabyAI-OpenDoor-v0", "{\"select_by\": null}", "{\"select_by\": 1}", "wrong_type",
         "select_by"},
        {"BabyAI-OpenTwoDoors-v0", "{\"first_color\": \"grey\"}", "{\"first_color\": \"gray\"}",
         "unknown_value", "grey"}};
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        ee_batch *batch = NULL;
        assert_ok(open_with(&batch, cases[i].id, cases[i].good));
        ee_batch_close(batch);
        assert_refused(open_with(&batch, cases[i].id, cases[i].bad), EE_BAD_INPUT, cases[i].code);
        require(!batch && strstr(ee_last_error_message(), cases[i].says));
    }
}

TEST(bad_options_are_refused) {
    const ee_batch_options good = {.size = sizeof good, .id = "MiniGrid-Unlock-v0", .count = 1};
    ee_batch *batch = NULL;
    assert_ok(ee_batch_open(&batch, &good));
    ee_batch_close(batch);
    ee_batch_options bad[] = {good, good, good, good, good, good, good};
    bad[0].size = 0;
    bad[1].id = NULL;
    bad[2].id = "MiniGrid-Unlok-v0";
    bad[3].count = 0;
    bad[4].threads = SIZE_MAX;
    bad[5].form = EE_FORM_RGB_PARTIAL + 1;
    bad[6].tile_size = -1;
    static const char *const codes[] = {"wrong_size", "null_argument", "unknown_world"};
    for (size_t i = 0; i < EE_COUNT(bad); i++) {
        assert_refused(ee_batch_open(&batch, &bad[i]), EE_BAD_INPUT,
                       i < 3 ? codes[i] : "out_of_range");
    }
    assert_null(ee_batch_id(SIZE_MAX));
}

TEST(a_refused_call_changes_nothing) {
    ee_batch *batch = started("MiniGrid-DoorKey-5x5-v0", NULL);
    assert_ok(ee_batch_step(batch, NULL, (int64_t[]){0, 6, 2}));
    const uint64_t before = digest_of_states(batch);
    static const int64_t wrong[] = {7, -1, INT64_MAX, INT64_MIN, (int64_t)1 << 32};
    for (size_t i = 0; i < EE_COUNT(wrong); i++) {
        assert_refused(ee_batch_step(batch, NULL, (int64_t[]){0, 0, wrong[i]}), EE_BAD_INPUT,
                       "bad_action");
    }
    assert_refused(ee_batch_step(batch, NULL, NULL), EE_BAD_INPUT, "null_argument");
    assert_refused(ee_batch_step(batch, &(ee_batch_buffers){0}, (int64_t[WORLDS]){0}), EE_BAD_INPUT,
                   "wrong_size");
    assert_refused(ee_batch_reset(batch, NULL, NULL, (uint8_t[]){1, 1, 2}), EE_BAD_INPUT,
                   "null_argument");
    assert_refused(ee_batch_reset(batch, NULL, seeds, (uint8_t[]){1, 1, 3}), EE_BAD_INPUT,
                   "out_of_range");
    uint8_t grid[5 * 5 * 3];
    assert_ok(ee_batch_grid(batch, grid, sizeof grid, WORLDS - 1));
    assert_refused(ee_batch_grid(batch, grid, sizeof grid, WORLDS), EE_BAD_INPUT, "out_of_range");
    assert_ok(ee_batch_render(batch, grid, sizeof grid, 0, EE_PICTURE_PLAIN, 1));
    assert_refused(ee_batch_render(batch, grid, sizeof grid, 0, EE_PICTURE_PLAIN, 2), EE_BAD_INPUT,
                   "wrong_size");
    assert_null(ee_batch_mission(batch, 1));
    assert_int_equal(digest_of_states(batch), before);
    ee_batch_close(batch);
}

TEST(worlds_need_a_reset_and_start_apart_with_no_seed) {
    uint64_t digests[2];
    for (size_t i = 0; i < 2; i++) {
        ee_batch *batch = NULL;
        assert_ok(open_with(&batch, "MiniGrid-Playground-v0", NULL));
        assert_refused(ee_batch_step(batch, NULL, (int64_t[WORLDS]){0}), EE_BAD_INPUT,
                       "reset_needed");
        assert_refused(ee_batch_reset(batch, NULL, NULL, (uint8_t[]){1, 0, 1}), EE_BAD_INPUT,
                       "reset_needed");
        assert_ok(ee_batch_reset(batch, NULL, NULL, NULL));
        digests[i] = play_on(batch, 20);
        ee_batch_close(batch);
    }
    assert_int_not_equal(digests[0], digests[1]);
}

TEST(a_start_that_fails_leaves_its_world_in_need_of_a_reset) {
    ee_batch *batch = NULL;
    assert_ok(open_with(&batch, "MiniGrid-PutNear-6x6-N2-v0", "{\"size\": 5}"));
    int failures = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        const bool fits =
            ee_batch_reset(batch, NULL, (uint64_t[]){seed, seed, seed}, NULL) == EE_OK;
        const ee_status status = ee_batch_step(batch, NULL, (int64_t[WORLDS]){0});
        assert_int_equal(status, fits ? EE_OK : EE_BAD_INPUT);
        failures += !fits;
    }
    assert_in_range(failures, 1, 39);
    ee_batch_close(batch);
}

TEST(saved_worlds_play_on_in_another_batch) {
    for (size_t i = 0; ee_batch_id(i); i++) {
        ee_batch *one = started(ee_batch_id(i), "{\"max_steps\": 30}");
        ee_batch *other = NULL;
        assert_ok(open_with(&other, ee_batch_id(i), "{\"max_steps\": 30}"));
        play_on(one, 20);
        uint8_t saved[1 + WORLDS * SAVED_LIMIT];
        const size_t size = WORLDS * facts_of(one).state_size;
        assert_ok(ee_batch_save(one, saved + 1, size, 0));
        assert_ok(ee_batch_load(other, saved + 1, size, 0));
        assert_int_equal(play_on(other, 80), play_on(one, 80));
        ee_batch_close(one);
        ee_batch_close(other);
    }
}

static void check_sample(const char *path, const char *id) {
    EE_AUTO(ee_buffer_free) ee_buffer sample = {0};
    assert_ok(ee_file_read(&sample, path, SAVED_LIMIT));
    ee_batch *batch = started(id, NULL);
    assert_ok(ee_batch_step(batch, NULL, (int64_t[]){1, 1, 1}));
    const uint64_t expected = digest_of_states(batch);
    assert_ok(ee_batch_reset(batch, NULL, NULL, (uint8_t[]){0, 0, EE_RESET_UNSEEDED}));
    assert_int_not_equal(digest_of_states(batch), expected);
    assert_ok(ee_batch_load(batch, sample.data, sample.size, 2));
    assert_int_equal(digest_of_states(batch), expected);
    ee_batch_close(batch);
}

TEST(the_stored_samples_still_load) {
    check_sample(SOURCE_DIR "/tests/samples/minigrid-state-1.bin", "MiniGrid-DoorKey-8x8-v0");
    check_sample(SOURCE_DIR "/tests/samples/babyai-state-1.bin", "BabyAI-MiniBossLevel-v0");
}

TEST(a_babyai_mission_is_numbered_by_its_world) {
    const ee_batch_options options = {sizeof options, "BabyAI-GoToObj-v0", "{\"max_steps\": 1}",
                                      WORLDS, .autoreset = EE_AUTORESET_SAME_STEP};
    ee_batch *batch = NULL;
    assert_ok(ee_batch_open(&batch, &options));
    int32_t missions[WORLDS];
    int32_t finals[WORLDS];
    const ee_batch_buffers out = {sizeof out, .missions = missions, .final_missions = finals};
    assert_string_equal(ee_batch_mission(batch, 1), "");
    assert_ok(ee_batch_reset(batch, &out, seeds, NULL));
    assert_string_equal(ee_batch_mission(batch, missions[2]), "go to the yellow ball");
    assert_ok(ee_batch_step(batch, &out, (int64_t[WORLDS]){0}));
    require(missions[2] == 2 && finals[2] == WORLDS + 2);
    assert_string_equal(ee_batch_mission(batch, missions[2]), "go to the blue key");
    assert_string_equal(ee_batch_mission(batch, finals[2]), "go to the yellow ball");
    assert_null(ee_batch_mission(batch, 2 * WORLDS));
    ee_batch_close(batch);
}

TEST(damaged_and_foreign_states_are_refused_whole) {
    ee_batch *batch = started("MiniGrid-DoorKey-8x8-v0", NULL);
    const size_t each = facts_of(batch).state_size;
    uint8_t saved[2 * SAVED_LIMIT];
    assert_ok(ee_batch_save(batch, saved, 2 * each, 1));
    const uint64_t before = digest_of_states(batch);
    for (size_t at = each; at < 2 * each; at++) {
        saved[at] ^= 1;
        assert_refused(ee_batch_load(batch, saved, 2 * each, 0), EE_BAD_INPUT, "bad_state");
        saved[at] ^= 1;
    }
    assert_refused(ee_batch_load(batch, saved, each - 1, 0), EE_BAD_INPUT, "bad_state");
    assert_refused(ee_batch_load(batch, saved, 2 * each, 2), EE_BAD_INPUT, "bad_state");
    assert_int_equal(digest_of_states(batch), before);
    assert_ok(ee_batch_load(batch, saved, 2 * each, 0));
    ee_batch_close(batch);
    batch = started("MiniGrid-DoorKey-8x8-v0", "{\"size\": 7}");
    assert_refused(ee_batch_load(batch, saved, each, 0), EE_BAD_INPUT, "bad_state");
    require(strstr(ee_last_error_message(), "other arguments"));
    ee_batch_close(batch);
}

/* The sanitizers judge the play that follows. */
TEST(an_edited_state_with_a_right_checksum_is_refused_or_safe_to_play) {
    ee_pcg64 random;
    ee_pcg64_seed(&random, 4);
    int loaded[2] = {0, 0};
    for (size_t i = 0; ee_batch_id(i); i++) {
        ee_batch *batch = started(ee_batch_id(i), NULL);
        const size_t each = facts_of(batch).state_size;
        for (int trial = 0; trial < 100; trial++) {
            uint8_t saved[SAVED_LIMIT];
            assert_ok(ee_batch_save(batch, saved, each, 0));
            const size_t span = trial % 2 ? sizeof(ee_minigrid_state) : each - STATE_AT;
            saved[STATE_AT + ee_pcg64_below(&random, (uint32_t)span)] =
                (uint8_t)ee_pcg64_below(&random, trial % 3 ? 24 : 256);
            memcpy(saved + CHECKSUM_AT, ee_sha256(saved + STATE_AT, each - STATE_AT).bytes, 8);
            loaded[ee_batch_load(batch, saved, each, 0) == EE_OK]++;
            if (ee_batch_observe(batch, NULL) != EE_OK) {
                assert_ok(ee_batch_reset(batch, NULL, seeds, NULL));
            }
            assert_non_null(ee_batch_mission(batch, 0));
            play_on(batch, 12);
        }
        ee_batch_close(batch);
    }
    require(loaded[false] > 500 && loaded[true] > 500);
}

TEST(a_world_of_16_by_16_takes_under_2_kib) {
    ee_batch *batch = started("MiniGrid-Dynamic-Obstacles-16x16-v0", NULL);
    assert_in_range(facts_of(batch).state_size, 256, 2047);
    ee_batch_close(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_are_refused_by_name),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(a_refused_call_changes_nothing),
        cmocka_unit_test(worlds_need_a_reset_and_start_apart_with_no_seed),
        cmocka_unit_test(a_start_that_fails_leaves_its_world_in_need_of_a_reset),
        cmocka_unit_test(saved_worlds_play_on_in_another_batch),
        cmocka_unit_test(the_stored_samples_still_load),
        cmocka_unit_test(a_babyai_mission_is_numbered_by_its_world),
        cmocka_unit_test(damaged_and_foreign_states_are_refused_whole),
        cmocka_unit_test(an_edited_state_with_a_right_checksum_is_refused_or_safe_to_play),
        cmocka_unit_test(a_world_of_16_by_16_takes_under_2_kib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
