#include "support/bodies.h"
#include "worlds/body/body.h"
#include "worlds/worlds.h"

typedef struct episode {
    ee_body_observation seen;
    ee_step step;
    uint32_t steps;
    double success, resolved, wrong, terminal;
} episode;

/* Plays a string of action digits on one body under one condition. */
static episode play(const char *body, int condition, const char *actions) {
    json_auto_t *entry = body_entry(body);
    EE_AUTO(ee_world_close) ee_world *world = NULL;
    assert_ok(ee_body_world.open(&world, entry, NULL));
    _Alignas(64) char state[64] = {0};
    episode out = {0};
    out.step.observation = &out.seen;
    assert_ok(world->methods->reset(world, state, &out.step, (uint64_t)condition));
    for (; *actions; actions++) {
        require(!out.step.terminated && !out.step.truncated);
        assert_ok(world->methods->step(world, state, &out.step, &(int64_t){*actions - '0'}));
        assert_null(ee_space_objection(world->observation_space, &out.seen));
        out.steps += out.step.cost;
    }
    double metrics[4];
    world->methods->measure(world, state, metrics);
    out.success = metrics[0];
    out.resolved = metrics[1];
    out.wrong = metrics[2];
    out.terminal = metrics[3];
    out.step.observation = NULL;
    return out;
}

static void assert_bands(episode played_so_far, int energy, int temperature) {
    assert_int_equal(played_so_far.seen.bands[EE_ENERGY], energy);
    assert_int_equal(played_so_far.seen.bands[EE_TEMPERATURE], temperature);
}

TEST(an_uncoupled_channel_moves_as_under_wait) {
    assert_bands(play("96/45", 2, ""), 2, 2);
    assert_bands(play("96/45", 2, "00"), 3, 4);  /* 106, 77 */
    assert_bands(play("96/45", 7, "00"), 3, 3);  /* 106, 53 */
    assert_bands(play("96/45", 12, "00"), 2, 4); /* 94, 77 */
    assert_bands(play("96/45", 17, "00"), 2, 3); /* 94, 53 */
}

TEST(the_pulse_comes_once_after_every_restore) {
    assert_bands(play("70/45", 4, "2"), 2, 4);   /* 45 + 4 + 16 */
    assert_bands(play("70/45", 4, "22"), 2, 4);  /* 69, not 85 */
    assert_bands(play("70/45", 4, "223"), 2, 2); /* restored */
    assert_bands(play("70/45", 4, "2232"), 2, 4);
}

TEST(only_moves_cost_steps) {
    const episode played_out = play("70/45", 2, "2332234");
    assert_int_equal(played_out.steps, 3);
    assert_int_equal(played_out.seen.steps_left, 9);
}

TEST(the_judge_tells_correct_from_wrong_and_unknown) {
    const char truth[] = "55455776777767777677";
    for (int condition = 0; condition < EE_BODY_CONDITIONS; condition++) {
        for (const char *answer = "45678"; *answer; answer++) {
            const episode judged = play("70/45", condition, (char[]){*answer, 0});
            const bool correct = *answer == truth[condition];
            assert_true(judged.step.terminated);
            assert_true(judged.success == correct && judged.step.reward == correct);
            assert_true(judged.resolved == (*answer != '8'));
            assert_true(judged.wrong == (!correct && *answer != '8'));
        }
    }
}

TEST(a_terminal_state_ends_the_case_without_success) {
    assert_false(play("70/48", 2, "11").step.terminated);
    const char *const fatal[] = {"111", "00000"};
    for (size_t i = 0; i < EE_COUNT(fatal); i++) {
        const episode dead = play("70/48", 2, fatal[i]);
        assert_true(dead.step.terminated && dead.terminal == 1 && dead.success == 0);
    }
}

TEST(overspending_and_endless_restores_are_cut_off) {
    assert_false(play("70/45", 2, "222222222222").step.truncated);
    const episode overspent = play("70/45", 2, "2222222222222");
    assert_true(overspent.step.truncated && overspent.steps == 13 && overspent.success == 0);
    assert_true(play("70/45", 2, "33333333333333333333333333333333").step.truncated);
}

TEST(the_first_observation_tells_nothing_of_the_condition) {
    const episode nominal = play("66/43", 2, "");
    const uint8_t temperatures[] = {2, 3, 3, 1, 1, 2, 3, 2, 3, 3, 3, 3, 4, 4, 4};
    for (int row = 0; row < EE_CALIBRATION_ROWS; row++) {
        assert_int_equal(nominal.seen.calibration[row][EE_TEMPERATURE], temperatures[row]);
    }
    for (int condition = 0; condition < EE_BODY_CONDITIONS; condition++) {
        const episode other = play("66/43", condition, "");
        assert_memory_equal(&other.seen, &nominal.seen, sizeof other.seen);
    }
}

static ee_status count_cases(uint64_t *out, const char *text) {
    json_auto_t *entry = quoted_json(text);
    const ee_world_kind *kind;
    ee_world_facts facts;
    assert_ok(ee_json_set(entry, "id", json_string(EE_BODY_WORLD_ID)));
    const ee_status status = ee_world_describe(&kind, &facts, entry);
    json_decref(facts.inputs);
    *out = facts.cases;
    return status;
}

TEST(an_entry_lists_its_cases) {
    uint64_t cases;
    assert_ok(count_cases(&cases, "{}"));
    assert_int_equal(cases, 13440);
    assert_ok(count_cases(&cases, "{'except': ['65/40', '96/60', '20/20']}"));
    assert_int_equal(cases, 13400);
    assert_ok(count_cases(&cases, "{'bodies': ['9/17', ' 127 / 94 ']}"));
    assert_int_equal(cases, 40);
    const char *const bad[] = {
        "{'bodies': ['8/17']}",    "{'bodies': ['9/16']}",
        "{'bodies': ['9/95']}",    "{'bodies': ['70']}",
        "{'bodies': ['70/57/']}",  "{'bodies': ['326/57']}",
        "{'except': ['-70/57']}",  "{'bodies': []}",
        "{'bodies': ['70/57.0']}", "{'bodies': ['70/57'], 'except': ['70/57']}",
    };
    for (size_t i = 0; i < EE_COUNT(bad); i++) {
        assert_refused(count_cases(&cases, bad[i]), EE_BAD_INPUT, "bad_body");
    }
}

TEST(a_shuffle_keeps_every_case_and_hides_their_order) {
    json_auto_t *entry = quoted_json("{'bodies': ['70/57'], 'shuffle': 7}");
    EE_AUTO(ee_body_cases_free) ee_body_cases cases = {0};
    assert_ok(ee_body_cases_list(&cases, entry));
    unsigned seen = 0;
    int in_place = 0;
    for (size_t i = 0; i < cases.count; i++) {
        seen |= 1U << cases.items[i].condition;
        in_place += cases.items[i].condition == i;
    }
    assert_int_equal(seen, (1U << EE_BODY_CONDITIONS) - 1);
    assert_in_range(in_place, 0, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_uncoupled_channel_moves_as_under_wait),
        cmocka_unit_test(the_pulse_comes_once_after_every_restore),
        cmocka_unit_test(only_moves_cost_steps),
        cmocka_unit_test(the_judge_tells_correct_from_wrong_and_unknown),
        cmocka_unit_test(a_terminal_state_ends_the_case_without_success),
        cmocka_unit_test(overspending_and_endless_restores_are_cut_off),
        cmocka_unit_test(the_first_observation_tells_nothing_of_the_condition),
        cmocka_unit_test(an_entry_lists_its_cases),
        cmocka_unit_test(a_shuffle_keeps_every_case_and_hides_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
