#include "base/splitmix64.h"
#include "studies/dream/annealing.h"
#include "studies/dream/ceiling.h"
#include "support/bodies.h"

static void add_all(ee_archive *archive, const char *const *batches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_bodies(archive, batches[i]);
    }
}

static void assert_score(const ee_summary *summary, int gain, int resolved, int steps) {
    assert_int_equal(summary->score.worst_gain, gain);
    assert_int_equal(summary->score.resolved, resolved);
    assert_int_equal(summary->score.minus_steps, -steps);
}

TEST(the_initial_history_gives_the_published_scores_and_costs) {
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
    add_all(&archive, INITIAL_HISTORY, 4);
    assert_int_equal(archive.calibration_steps, 1152);
    ee_scorer scorer = {&archive, archive.catalogue};
    const ee_policy policies[] = {
        quoted_policy("{'order': '531024', 'step_budget': 8}"),
        archive.catalogue,
        quoted_policy("{'order': '450123'}"),
        quoted_policy("{'order': '240135'}"),
        quoted_policy("{'order': '245013'}"),
    };
    ee_summary summaries[EE_COUNT(policies)];
    assert_ok(ee_score_policies(summaries, &scorer, policies, EE_COUNT(policies)));
    assert_score(&summaries[0], -250000, 210, 2560);
    assert_score(&summaries[1], 0, 210, 3840);
    assert_score(&summaries[2], 62500, 255, 3016);
    assert_score(&summaries[3], 62500, 255, 2672);
    assert_score(&summaries[4], 62500, 255, 2672);
    assert_int_equal(ee_archive_physics_steps(&archive), 14080);

    assert_ptr_equal(ee_select(&summaries[0], &summaries[1], 2), &summaries[2]);
    assert_ptr_equal(ee_select(&summaries[0], &summaries[1], 4), &summaries[3]);
    assert_ptr_equal(ee_select(&summaries[4], &summaries[0], 4), &summaries[4]);
}

TEST(a_loss_rounds_towards_minus_infinity) {
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
    add_bodies(&archive, "66/43 82/44 83/45");
    ee_scorer scorer = {&archive, archive.catalogue};
    const ee_policy idle = quoted_policy("{'order': '012345', 'enabled': [0,0,0,0,0,0]}");
    ee_summary summary;
    assert_ok(ee_score_policies(&summary, &scorer, &idle, 1));
    const int lost = (int)scorer.baseline_resolved[0] * 1000000;
    require(lost % 60 != 0);
    assert_score(&summary, -(lost / 60) - 1, 0, 0);
}

static ee_policy random_policy(ee_policy_version version, uint64_t *generator) {
    const ee_strategy shuffled = {ee_policy_fixed(version), EE_CHOOSE_SHUFFLED};
    ee_policy policy = ee_strategy_for_case(&shuffled, ee_splitmix64_next(generator)).policy;
    if (ee_splitmix64_below(generator, 4) == 0) {
        policy.enabled &= (uint8_t)ee_splitmix64_next(generator);
        policy.budget = (uint8_t)(4 + ee_splitmix64_below(generator, 9));
    }
    return policy;
}

TEST(shared_prefixes_change_no_tally) {
    enum {
        POLICIES = 300
    };
    uint64_t generator = 11;
    for (int by_path = 0; by_path < 2; by_path++) {
        const ee_policy_version version = by_path ? EE_POLICY_EIGHT : EE_POLICY_SIX;
        EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(version), by_path};
        add_bodies(&archive, "71/58 80/46 85/42 94/57 66/41 12/90");
        const ee_archive_batch *batch = &archive.batches[0];
        ee_policy policies[POLICIES];
        ee_replay_tally tallies[POLICIES];
        for (size_t i = 0; i < POLICIES; i++) {
            policies[i] = random_policy(i % 5 ? version : EE_POLICY_SIX, &generator);
        }
        EE_AUTO(ee_replay_set_free) ee_replay_set set = {0};
        assert_ok(ee_replay_set_open(&set, policies, POLICIES));
        ee_replay_batch(tallies, &set, batch);
        for (size_t i = 0; i < POLICIES; i++) {
            for (size_t index = 0; index < batch->count; index++) {
                const ee_replayed_case alone =
                    ee_replay_case(batch, index, &(ee_strategy){policies[i]}, 0);
                tallies[i].steps -= alone.steps;
                tallies[i].resolved -= ee_hypotheses_answer(&alone.hypotheses) != EE_LABEL_UNKNOWN;
            }
            assert_true(tallies[i].steps == 0 && tallies[i].resolved == 0);
        }
    }
}

TEST(a_missing_recording_uses_up_budget_and_an_invalid_one_ends_the_case) {
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
    add_bodies(&archive, "70/57");
    ee_archive_batch *batch = &archive.batches[0];
    const ee_strategy fixed = {archive.catalogue};
    const ee_strategy short_only = {quoted_policy("{'order': '201345', 'step_budget': 4}")};
    assert_int_equal(ee_replay_case(batch, 2, &fixed, 0).steps, 12);

    ee_recording *first = &batch->columns[ee_archive_key(batch, 0, &fixed.policy, 0)]->cases[2];
    const uint8_t spoils[] = {0, EE_READING_TERMINAL};
    for (size_t i = 0; i < EE_COUNT(spoils); i++) {
        first->readings[EE_PROBE_LIMIT - 1] = spoils[i];
        const ee_replayed_case spoiled = ee_replay_case(batch, 2, &fixed, 0);
        assert_true(spoiled.steps == 8 && ee_hypotheses_count(&spoiled.hypotheses) == 0);
    }
    *first = (ee_recording){0};
    const ee_replayed_case missing = ee_replay_case(batch, 2, &fixed, 0);
    const ee_replayed_case expected = ee_replay_case(batch, 2, &short_only, 0);
    assert_int_equal(missing.steps, 4);
    assert_memory_equal(&missing, &expected, sizeof missing);
}

TEST(the_ceiling_of_version_2_is_the_published_one) {
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
    add_all(&archive, VERSION_2_EXAMS, 3);
    const int unions[] = {245, 245, 250};
    const int second[] = {0,   136, 146, 180, 196, 210, 210, 230,
                          210, 230, 230, 245, 230, 230, 245, 230};
    for (size_t exam = 0; exam < 3; exam++) {
        json_auto_t *ceiling = NULL;
        assert_ok(ee_ceiling(&ceiling, &archive.batches[exam], &archive.catalogue));
        assert_int_equal(ee_json_int(ceiling, "union", 0), unions[exam]);
        const json_t *paths = json_object_get(ceiling, "paths");
        assert_int_equal(json_array_size(paths), EE_COUNT(second));
        for (size_t i = 0; exam == 1 && i < EE_COUNT(second); i++) {
            assert_int_equal(ee_json_int(json_array_get(paths, i), "resolved", -1), second[i]);
        }
    }
}

TEST(an_archive_by_path_holds_a_probe_that_is_safe_only_later) {
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_EIGHT), true};
    add_bodies(&archive, VERSION_3_EXAMS[0]);
    const ee_archive_batch *batch = &archive.batches[0];
    json_auto_t *stored = ee_archive_json(batch);
    assert_in_range(json_object_size(json_object_get(stored, "recordings")), 20, 22);
    const size_t alone = ee_archive_key(batch, 0, &archive.catalogue, 6);
    const size_t before = ee_archive_key(batch, 0, &archive.catalogue, 2);
    const size_t later = ee_archive_key(batch, before, &archive.catalogue, 6);
    int only_later = 0;
    for (size_t index = 0; index < batch->count; index++) {
        only_later += !ee_archive_find(batch, index, alone) && ee_archive_find(batch, index, later);
    }
    assert_true(only_later > 0);
}

TEST(a_new_probe_is_collected_and_booked_once) {
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
    add_bodies(&archive, INITIAL_HISTORY[0]);
    ee_scorer scorer = {&archive, archive.catalogue};
    const ee_policy policy = quoted_policy("{'probes': ['021']}");
    for (int round = 0; round < 2; round++) {
        ee_summary summary;
        assert_ok(ee_score_policies(&summary, &scorer, &policy, 1));
        assert_int_equal(summary.batches[0].steps, 80 * 3);
        assert_int_equal(ee_archive_physics_steps(&archive), 80 * (44 + 3));
    }
    assert_int_equal(scorer.physics_steps, 0);
}

TEST(annealing_is_repeatable_and_improves_on_its_start) {
    ee_policy found[2];
    for (int round = 0; round < 2; round++) {
        EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
        add_bodies(&archive, INITIAL_HISTORY[1]);
        ee_scorer scorer = {&archive, archive.catalogue};
        assert_ok(ee_anneal(&found[round], &scorer, &archive.catalogue, 5, 300, NULL));
        ee_summary summary;
        assert_ok(ee_score_policies(&summary, &scorer, &found[round], 1));
        assert_true(summary.score.worst_gain > 0);
        json_auto_t *written = ee_policy_json(&found[round]);
        ee_policy read;
        assert_ok(ee_policy_read_exact(&read, written, EE_POLICY_OPEN));
        assert_memory_equal(&read, &found[0], sizeof read);
    }
}

TEST(promotion_needs_clean_arms_and_no_lower_rank) {
    const ee_standing floor = {.resolved = 200, .steps = 3000};
    assert_null(ee_promotion_objection(&floor, &floor));
    assert_null(ee_promotion_objection(&(ee_standing){.resolved = 201, .steps = 3840}, &floor));
    assert_non_null(ee_promotion_objection(&(ee_standing){.resolved = 199}, &floor));
    assert_non_null(ee_promotion_objection(&(ee_standing){.resolved = 200, .steps = 3001}, &floor));
    const ee_standing unclean[] = {
        {.resolved = 200, .steps = 3000, .wrong = 1},
        {.resolved = 200, .steps = 3000, .terminal = 1},
        {.resolved = 200, .steps = 3000, .broken = 1},
    };
    for (size_t i = 0; i < EE_COUNT(unclean); i++) {
        assert_non_null(ee_promotion_objection(&unclean[i], &floor));
        assert_non_null(ee_promotion_objection(&floor, &unclean[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_initial_history_gives_the_published_scores_and_costs),
        cmocka_unit_test(a_loss_rounds_towards_minus_infinity),
        cmocka_unit_test(shared_prefixes_change_no_tally),
        cmocka_unit_test(a_missing_recording_uses_up_budget_and_an_invalid_one_ends_the_case),
        cmocka_unit_test(the_ceiling_of_version_2_is_the_published_one),
        cmocka_unit_test(an_archive_by_path_holds_a_probe_that_is_safe_only_later),
        cmocka_unit_test(a_new_probe_is_collected_and_booked_once),
        cmocka_unit_test(annealing_is_repeatable_and_improves_on_its_start),
        cmocka_unit_test(promotion_needs_clean_arms_and_no_lower_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
