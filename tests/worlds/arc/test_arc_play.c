#include "base/splitmix64.h"
#include "support/check.h"
#include "worlds/arc/play.h"
#include "worlds/corridor/corridor.h"

TEST(a_level_is_capped_at_115_and_a_game_at_its_finished_share) {
    const uint32_t baseline[] = {10, 10, 10};
    assert_float_equal(ee_rhae(baseline, (uint32_t[]){20, 40}, 2, 3), (25 + 2 * 6.25) / 6, 1e-6);
    assert_float_equal(ee_rhae(baseline, (uint32_t[]){1, 20}, 2, 3), (115 + 2 * 25) / 6.0, 1e-6);
    assert_float_equal(ee_rhae(baseline, (uint32_t[]){1, 1}, 2, 3), 50, 1e-6);
    assert_float_equal(ee_rhae(baseline, (uint32_t[]){7}, 0, 3), 0, 0);
}

TEST(frames_survive_their_coding) {
    uint64_t generator = 3;
    for (uint64_t round = 1; round < 100; round++) {
        uint8_t frame[EE_ARC_CELLS] = {0};
        uint8_t decoded[EE_ARC_CELLS];
        for (size_t cell = 1; cell < EE_ARC_CELLS; cell++) {
            const bool fresh = ee_splitmix64_below(&generator, round * round) == 0;
            frame[cell] = fresh ? ee_splitmix64_next(&generator) % EE_ARC_COLORS : frame[cell - 1];
        }
        EE_AUTO(ee_buffer_free) ee_buffer text = {0};
        ee_arc_frame_encode(&text, frame);
        assert_true(ee_arc_frame_decode(decoded, text.data));
        assert_memory_equal(decoded, frame, EE_ARC_CELLS);
        ee_buffer_resize(&text, ee_splitmix64_below(&generator, text.size));
        assert_false(ee_arc_frame_decode(decoded, text.data));
    }
}

TEST(a_coding_that_overruns_is_refused) {
    uint8_t frame[EE_ARC_CELLS];
    assert_true(ee_arc_frame_decode(frame, "0-63: 5x60 a 5x3\n"));
    const char *const bad[] = {"0-64: 5x64\n", "0-63: 5x65\n", "1-63: 5x64\n", "0-63: gx64\n",
                               "0-63: 5x64\n0"};
    for (size_t i = 0; i < EE_COUNT(bad); i++) {
        assert_false(ee_arc_frame_decode(frame, bad[i]));
    }
}

static const char *veto_of(const ee_arc_view *view, int64_t id, int64_t x) {
    const char *code = ee_arc_check(view, (ee_arc_action){id, x, 0}).code;
    return code ? code : "";
}

TEST(each_veto_has_its_code) {
    static ee_arc_view view = {.actions_left = 1, .action_mask = {[EE_ARC_CLICK] = 1}};
    assert_string_equal(veto_of(&view, EE_ARC_CLICK, 63), "");
    assert_string_equal(veto_of(&view, EE_ARC_CLICK, 64), "out_of_range");
    assert_string_equal(veto_of(&view, 8, 0), "out_of_range");
    assert_string_equal(veto_of(&view, EE_ARC_UP, 0), "not_legal");
    view.state = EE_ARC_GAME_OVER;
    assert_string_equal(veto_of(&view, EE_ARC_CLICK, 0), "terminal");
    assert_string_equal(veto_of(&view, EE_ARC_RESET, 0), "");
    view.actions_left = 0;
    assert_string_equal(veto_of(&view, EE_ARC_RESET, 0), "out_of_quota");
}

/* Plays digits as actions in a corridor of length 2, and gives the last step. */
static ee_step walk(double *metrics, const char *actions) {
    static ee_arc_view view;
    json_auto_t *entry = quoted_json("{'corridor': 2, 'actions': 4}");
    EE_AUTO(ee_world_close) ee_world *world = NULL;
    assert_ok(ee_corridor_world.open(&world, entry, NULL));
    assert_int_equal(world->observation_space->size, sizeof view);
    EE_AUTO_FREE void *state = ee_alloc(1, world->state_size);
    ee_step step = {&view};
    assert_ok(world->methods->reset(world, state, &step, 0));
    for (; *actions; actions++) {
        assert_false(step.terminated || step.truncated);
        assert_ok(world->methods->step(world, state, &step, &(ee_arc_action){*actions - '0'}));
        assert_null(ee_space_objection(world->observation_space, &view));
    }
    world->methods->measure(world, state, metrics);
    return step;
}

TEST(resets_count_as_actions_and_the_cap_is_exact) {
    double metrics[4];
    const ee_step won = walk(metrics, "4044");
    assert_true(won.terminated && !won.truncated && won.reward == 1);
    assert_true(metrics[0] == 1 && metrics[1] == 1 && metrics[2] == 25);
    assert_true(walk(metrics, "4304").truncated);
    assert_true(metrics[0] == 0 && metrics[1] == 0 && metrics[2] == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_is_capped_at_115_and_a_game_at_its_finished_share),
        cmocka_unit_test(frames_survive_their_coding),
        cmocka_unit_test(a_coding_that_overruns_is_refused),
        cmocka_unit_test(each_veto_has_its_code),
        cmocka_unit_test(resets_count_as_actions_and_the_cap_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
