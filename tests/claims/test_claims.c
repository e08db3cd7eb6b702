/* Claims on tallies whose answers can be worked out on paper. */
#include "load/load.h"
#include "support/tallies.h"

#include <math.h>

enum {
    BLOCKS = 8,
    EPISODES = 2
};

/* Worlds a1, a2 and b; arms ours and theirs. NaN stands for a failed episode. */
typedef double scorer(size_t world, size_t arm, size_t block, size_t episode);

static ee_status load(ee_protocol **out, const char *members) {
    json_auto_t *document = quoted_json(
        "{'format': 1, 'blocks': 8, 'episodes': 2, 'bounds': {'return': [-10, 10]},"
        " 'worlds': {'a1': {'id': 'MiniGrid-Empty-5x5-v0'}, 'a2': {'id': 'MiniGrid-Empty-5x5-v0'},"
        "            'b': {'id': 'MiniGrid-Empty-5x5-v0'}},"
        " 'arms': {'ours': {'agent': 'random'}, 'theirs': {'agent': 'random'}}}");
    json_object_update_new(document, quoted_json(members));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, document, 0);
    return ee_protocol_read(out, text.data, text.size, &(ee_protocol_source){"test"});
}

static json_t *judge_protocol(ee_verdict *verdict, const char *members, scorer *score) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_AUTO(ee_tally_free) ee_tally tally = {0};
    assert_ok(load(&protocol, members));
    assert_ok(ee_tally_open(&tally, protocol, NULL));
    for (size_t i = 0; i < ee_cell_count(protocol) * EPISODES; i++) {
        const ee_cell cell = ee_cell_at(protocol, i / EPISODES);
        const double value = score((size_t)(cell.world - protocol->worlds), cell.player->arm,
                                   cell.block, i % EPISODES);
        tally_episode(&tally, cell.index, cell.block, &value, !isnan(value), isnan(value));
    }
    return judge_tally(verdict, &tally);
}

/* The figures of a claim's first requirement; "green" is added. */
static json_t *judge(const char *requirements, const char *more, scorer *score) {
    ee_verdict verdict;
    json_auto_t *first = judge_protocol(
        &verdict,
        ee_path_of("{%s 'claims': [{'name': 'c', 'require': [%s]}]}", more, requirements).text,
        score);
    json_object_set_new(first, "green", json_boolean(verdict == EE_VERDICT_GREEN));
    return json_incref(first);
}

static bool green(const char *requirements, scorer *score) {
    json_auto_t *figures = judge(requirements, "", score);
    return ee_json_bool(figures, "green", false);
}

#define OURS(relation) "'metric': 'return', 'arm': 'ours', 'is': '" relation "', 'than': 'theirs'"
#define WINS "{'test': 'wilcoxon', " OURS("greater") "}"

static double three_to_two(size_t world, size_t arm, size_t block, size_t episode) {
    (void)world, (void)block, (void)episode;
    return arm ? 2 : 3;
}

static double lost_on_b(size_t world, size_t arm, size_t block, size_t episode) {
    return world == 2 && !arm ? -5 : three_to_two(world, arm, block, episode);
}

static double ours_fails_once(size_t world, size_t arm, size_t block, size_t episode) {
    return !world && !arm && !block && !episode ? NAN : three_to_two(world, arm, block, episode);
}

static double theirs_fails_once(size_t world, size_t arm, size_t block, size_t episode) {
    return !world && arm && !block && !episode ? NAN : three_to_two(world, arm, block, episode);
}

TEST(a_test_gives_the_exact_p_value_and_the_effect_for_one_episode) {
    json_auto_t *figures = judge(WINS, "", three_to_two);
    require(ee_json_bool(figures, "green", false));
    require(ee_json_real(figures, "p_value", 0) == 1.0 / (1 << BLOCKS));
    require(ee_json_real(figures, "effect", 0) == 1);
    require(!green("{'test': 'wilcoxon', " OURS("less") "}", three_to_two));
}

TEST(chosen_worlds_are_pooled) {
    require(!green(WINS, lost_on_b));
    require(green("{'test': 'wilcoxon', 'worlds': ['a*'], " OURS("greater") "}", lost_on_b));
    require(green("{'test': 'wilcoxon', 'worlds': ['a1', 'b'], " OURS("less") "}", lost_on_b));
}

TEST(holm_covers_all_tests_of_a_claim) {
    json_auto_t *figures = judge(WINS "," WINS, "", three_to_two);
    require(ee_json_real(figures, "p_holm", 0) == 2.0 / (1 << BLOCKS));
    require(ee_json_bool(figures, "green", false));
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    assert_refused(
        load(&protocol, "{'claims': [{'name': 'c', 'require': [" WINS "," WINS "," WINS "]}]}"),
        EE_BAD_INPUT, "too_few_blocks");
    require(strstr(ee_last_error_message(), "at least 9 blocks"));
}

TEST(thresholds_are_met_exactly) {
    require(green("{'ratio': 1.5, " OURS("at_least") "}", three_to_two));
    require(!green("{'ratio': 1.5, " OURS("greater") "}", three_to_two));
    require(green("{'margin': 6, " OURS("at_most") "}", three_to_two));
    require(!green("{'margin': 6, " OURS("less") "}", three_to_two));
    require(green("{'range': [3, null], 'metric': 'return', 'arm': 'ours'}", three_to_two));
    require(!green("{'range': [3, null], 'metric': 'return', 'arm': 'ours'}", lost_on_b));
    require(
        green("{'mean': 0.75, 'per': 'steps', 'metric': 'return', 'arm': 'ours', 'is': 'at_least'}",
              three_to_two));
    require(
        !green("{'mean': 3, 'metric': 'return', 'arm': 'ours', 'is': 'greater'}", three_to_two));
}

static double first_margin(const char *relation, const char *more, scorer *score) {
    json_auto_t *figures = judge(
        ee_path_of("{'margin': 0, 'metric': 'return', 'arm': 'ours', 'is': '%s', 'than': 'theirs'}",
                   relation)
            .text,
        more, score);
    const json_t *margin = json_array_get(json_object_get(figures, "margins"), 0);
    return margin ? json_number_value(margin) : NAN;
}

TEST(a_failure_counts_against_the_claim_on_either_side) {
    require(first_margin("greater", "", three_to_two) == 6);
    require(first_margin("greater", "", ours_fails_once) == 6 - 3 - 10);
    require(first_margin("greater", "", theirs_fails_once) == 6 + 2 - 10);
    require(first_margin("less", "", ours_fails_once) == 6 - 3 + 10);
    require(first_margin("less", "", theirs_fails_once) == 6 + 2 + 10);
    require(!green("{'range': [null, null], 'metric': 'return', 'arm': 'ours'}", ours_fails_once));
}

static double theirs_falls_on_b(size_t world, size_t arm, size_t block, size_t episode) {
    return world == 2 && arm ? -11 : ours_fails_once(world, arm, block, episode);
}

TEST(bounds_that_any_episode_contradicts_score_no_failure) {
    require(first_margin("greater", "'bounds': {'return': [2, 3]},", ours_fails_once) == 5);
    require(isnan(first_margin("greater", "'bounds': {'return': [2.5, 3]},", ours_fails_once)));
    require(isnan(first_margin("greater", "'bounds': {'return': [2, 2.5]},", ours_fails_once)));
    require(first_margin("greater", "'bounds': {'return': [2.5, 3]},", three_to_two) == 6);
    const char *on_a1 = "{'margin': -99, 'worlds': ['a1'], " OURS("greater") "}";
    require(green(on_a1, ours_fails_once) && !green(on_a1, theirs_falls_on_b));
}

/* Set by the test in hand: every episode of the arm, and of the control. */
static double constants[2];

static double constant(size_t world, size_t arm, size_t block, size_t episode) {
    (void)world, (void)block, (void)episode;
    return constants[arm];
}

static bool holds_for(const char *requirement, double ours, double theirs) {
    constants[0] = ours;
    constants[1] = theirs;
    return green(requirement, constant);
}

TEST(a_ratio_needs_totals_that_are_not_negative_nor_both_0) {
    const char *more = "{'ratio': 1.5, " OURS("at_least") "}";
    const char *less = "{'ratio': 0.5, " OURS("at_most") "}";
    require(holds_for(more, 3, 2) && holds_for(more, 3, 0) && holds_for(less, 0, 2));
    require(!holds_for(more, -4.8, -4) && !holds_for(more, 0, 0) && !holds_for(more, 1, -4));
    require(!holds_for(less, -1, 2) && !holds_for(less, 0, 0) && !holds_for(less, -4, -4));
}

#define MEAN(relation) "{'mean': 0.3, 'metric': 'return', 'arm': 'ours', 'is': '" relation "'}"

TEST(rounding_decides_in_neither_direction) {
    const double same[] = {0.3, 0.1 + 0.2, 0.7 - 0.4, (double)0.3F};
    for (size_t i = 0; i < EE_COUNT(same); i++) {
        require(holds_for(MEAN("at_least"), same[i], 0) && holds_for(MEAN("at_most"), same[i], 0));
        require(!holds_for(MEAN("greater"), same[i], 0) && !holds_for(MEAN("less"), same[i], 0));
        require(holds_for("{'range': [0.3, 0.3], 'metric': 'return', 'arm': 'ours'}", same[i], 0));
        require(holds_for("{'ratio': 3, " OURS("at_least") "}", same[i], 0.1));
        require(!holds_for("{'ratio': 3, " OURS("greater") "}", same[i], 0.1));
        require(!holds_for("{'margin': 1.2, " OURS("greater") "}", same[i], 0.1));
        require(!holds_for(WINS, same[i], 0.3) && !holds_for(WINS, 0.3, same[i]));
    }
    require(holds_for(MEAN("greater"), 0.3 + 1e-12, 0) && holds_for(WINS, 3e-300, 2e-300));
    require(holds_for(WINS, 1e13 + 1, 1e13));
}

#define BY(test, relation, by) "{'test': '" test "', 'by': " by ", " OURS(relation) "}"

TEST(by_shifts_a_comparison_in_its_own_direction) {
    require(green(BY("wilcoxon", "greater", "0.9"), three_to_two));
    require(!green(BY("wilcoxon", "greater", "1"), three_to_two));
    require(green(BY("wilcoxon", "less", "-1.1"), three_to_two));
    require(!green(BY("wilcoxon", "less", "-1"), three_to_two));
    json_auto_t *figures = judge(BY("wilcoxon", "less", "-1.5"), "", three_to_two);
    require(ee_json_real(figures, "effect", 0) == 1);
    const char *equivalent = BY("wilcoxon", "greater", "-0.1") "," BY("wilcoxon", "less", "-0.1");
    require(holds_for(equivalent, 2.05, 2) && !holds_for(equivalent, 2.1, 2));
}

TEST(a_pooled_comparison_gives_each_worlds_weight) {
    json_auto_t *figures = judge(WINS, "", lost_on_b);
    const json_t *weights = json_object_get(figures, "weights");
    require(fabs(ee_json_real(weights, "a1", 0) - 1.0 / 9) < 1e-15);
    require(fabs(ee_json_real(weights, "b", 0) + 7.0 / 9) < 1e-15);
}

#define RATE(relation, rate)                                                                       \
    "{'test': 'binomial', 'metric': 'return', 'arm': 'ours', 'is': '" relation "', 'than': " rate  \
    "}"

static double misses_once_on_b(size_t world, size_t arm, size_t block, size_t episode) {
    (void)arm;
    return world != 2 || block || episode;
}

static double fails_once_on_b(size_t world, size_t arm, size_t block, size_t episode) {
    return misses_once_on_b(world, arm, block, episode) ? 0 : NAN;
}

TEST(a_rate_is_tested_in_each_world_by_itself) {
    json_auto_t *figures = judge(RATE("at_least", "0.5"), "", misses_once_on_b);
    require(ee_json_real(figures, "p_value", 0) == 17.0 / (1 << 16));
    require(ee_json_real(figures, "effect", 0) == 15.0 / 16);
    json_auto_t *failed = judge(RATE("less", "0.5"), "", fails_once_on_b);
    require(ee_json_real(failed, "p_value", 0) == 17.0 / (1 << 16));
    require(holds_for(RATE("greater", "0.7"), 1, 0) && !holds_for(RATE("greater", "0.7"), 2, 0));
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    assert_refused(
        load(&protocol, "{'claims': [{'name': 'c', 'require': [" RATE("greater", "0.9") "]}]}"),
        EE_BAD_INPUT, "too_few_episodes");
    require(strstr(ee_last_error_message(), "at least 44 episodes"));
}

static bool bets(const char *than, const char *relation, double ours, double theirs) {
    constants[0] = ours;
    constants[1] = theirs;
    const ee_phrase test = ee_phrase_of(
        "{'test': 'betting', 'metric': 'return', 'arm': 'ours', 'is': '%s', 'than': %s}", relation,
        than);
    json_auto_t *figures = judge(test.text, "'blocks': 60,", constant);
    return ee_json_bool(figures, "green", false);
}

TEST(betting_needs_its_bounds_to_be_true) {
    require(bets("'theirs'", "greater", 9, -9) && !bets("'theirs'", "greater", 9, -11));
    require(bets("'theirs'", "less", -9, 9) && !bets("'theirs'", "less", 9, -9));
    require(bets("2", "greater", 9, 0) && !bets("2", "greater", 2, 0) &&
            !bets("2", "greater", 9, 11));
    require(bets("2", "less", -9, 0) && !bets("2", "less", 2.1, 0));
}

TEST(a_failure_with_no_bound_fails_the_requirement) {
    const char *unbounded = "'bounds': {}, 'worlds': {'pole': {'gymnasium': 'CartPole-v1'}},";
    const char *lax = "{'margin': -1e9, " OURS("greater") "}";
    json_auto_t *sound = judge(lax, unbounded, three_to_two);
    json_auto_t *failed = judge(lax, unbounded, theirs_fails_once);
    require(ee_json_bool(sound, "green", false) && !ee_json_bool(failed, "green", true));
    require(strstr(ee_json_text(failed, "reason", ""), "no bound"));
}

TEST(any_needs_one_option_and_the_claim_needs_the_rest) {
#define YES "{'margin': 0, " OURS("greater") "}"
#define NO "{'margin': 0, " OURS("less") "}"
    require(green("{'any': [" NO "," YES "]}," YES, three_to_two));
    require(!green("{'any': [" NO "," NO "]}," YES, three_to_two));
    require(!green("{'any': [" YES "," YES "]}," NO, three_to_two));
}

TEST(a_claim_that_only_reports_leaves_the_verdict_alone) {
#define REPORTED "{'name': 'r', 'decides': false, 'require': [" NO "]}"
    ee_verdict verdict;
    json_decref(judge_protocol(&verdict, "{'claims': [" REPORTED "]}", three_to_two));
    require(verdict == EE_VERDICT_NONE);
    json_decref(judge_protocol(
        &verdict, "{'claims': [" REPORTED ", {'name': 'd', 'require': [" YES "]}]}", three_to_two));
    require(verdict == EE_VERDICT_GREEN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_test_gives_the_exact_p_value_and_the_effect_for_one_episode),
        cmocka_unit_test(chosen_worlds_are_pooled),
        cmocka_unit_test(holm_covers_all_tests_of_a_claim),
        cmocka_unit_test(thresholds_are_met_exactly),
        cmocka_unit_test(a_failure_counts_against_the_claim_on_either_side),
        cmocka_unit_test(bounds_that_any_episode_contradicts_score_no_failure),
        cmocka_unit_test(a_ratio_needs_totals_that_are_not_negative_nor_both_0),
        cmocka_unit_test(rounding_decides_in_neither_direction),
        cmocka_unit_test(by_shifts_a_comparison_in_its_own_direction),
        cmocka_unit_test(a_pooled_comparison_gives_each_worlds_weight),
        cmocka_unit_test(a_rate_is_tested_in_each_world_by_itself),
        cmocka_unit_test(betting_needs_its_bounds_to_be_true),
        cmocka_unit_test(a_failure_with_no_bound_fails_the_requirement),
        cmocka_unit_test(any_needs_one_option_and_the_claim_needs_the_rest),
        cmocka_unit_test(a_claim_that_only_reports_leaves_the_verdict_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
