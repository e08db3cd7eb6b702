#include "agents/diagnoser/diagnoser.h"
#include "agents/diagnoser/search.h"
#include "base/splitmix64.h"
#include "support/bodies.h"
#include "worlds/body/body.h"

/* The hypothesis sets as they are defined: each member on its own, under the world's equations. */
typedef struct members {
    bool kept[EE_CHANNELS][EE_BODY_CONDITIONS][EE_BODY_TOP + 1];
} members;

static members calibrate_members(const ee_body_observation *seen) {
    members all = {0};
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        for (int value = 0; value <= EE_BODY_TOP; value++) {
            ee_body_observation own = *seen;
            const bool kept = ee_body_calibrate(own.calibration, channel, value) &&
                              memcmp(&own, seen, sizeof own) == 0;
            for (int condition = 0; condition < EE_BODY_CONDITIONS; condition++) {
                all.kept[channel][condition][value] = kept;
            }
        }
    }
    return all;
}

/* Whether the channel survives the probe. */
static bool run_channel(uint8_t bands[][EE_CHANNELS], ee_channel channel, int condition, int value,
                        const ee_probe *probe) {
    bool alive = true;
    for (int i = 0; probe->moves[i]; i++) {
        const ee_fault fault = ee_body_fault(channel, condition);
        value = ee_body_advance(channel, fault, value, probe->moves[i] - '0', i == 0);
        alive = alive && !ee_body_terminal(channel, value);
        bands[i][channel] = (uint8_t)ee_body_band(channel, value);
    }
    return alive;
}

/* Removes the members that disagree with `shown`. Returns whether the probe was safe. */
static bool sift_members(members *all, uint8_t shown[][EE_CHANNELS], const ee_probe *probe) {
    bool safe = true;
    for (int i = 0; i < EE_CHANNELS * EE_BODY_CONDITIONS; i++) {
        const ee_channel channel = (ee_channel)(i % EE_CHANNELS);
        bool *kept = all->kept[channel][i / EE_CHANNELS];
        for (int value = 0; value <= EE_BODY_TOP; value++) {
            uint8_t bands[EE_PROBE_LIMIT][EE_CHANNELS];
            memcpy(bands, shown, sizeof bands);
            if (kept[value]) {
                safe &= run_channel(bands, channel, i / EE_CHANNELS, value, probe);
                kept[value] = memcmp(bands, shown, sizeof bands) == 0;
            }
        }
    }
    return safe;
}

static void assert_same_sets(const ee_hypotheses *hypotheses, const members *all,
                             const uint8_t truth[EE_CHANNELS]) {
    uint32_t pairs = 0;
    unsigned labels = 0;
    for (int condition = 0; condition < EE_BODY_CONDITIONS; condition++) {
        uint32_t kept[EE_CHANNELS] = {0};
        for (int value = 0; value <= EE_BODY_TOP; value++) {
            kept[EE_ENERGY] += all->kept[EE_ENERGY][condition][value];
            kept[EE_TEMPERATURE] += all->kept[EE_TEMPERATURE][condition][value];
        }
        pairs += kept[EE_ENERGY] * kept[EE_TEMPERATURE];
        labels |= (unsigned)(kept[EE_ENERGY] && kept[EE_TEMPERATURE]) << ee_body_label(condition);
        assert_int_equal(ee_hypotheses_hold(hypotheses, truth, condition),
                         all->kept[EE_ENERGY][condition][truth[EE_ENERGY]] &&
                             all->kept[EE_TEMPERATURE][condition][truth[EE_TEMPERATURE]]);
    }
    assert_int_equal(ee_hypotheses_count(hypotheses), pairs);
    assert_int_equal(ee_hypotheses_labels(hypotheses), labels);
}

/* Over every body that survives calibration, so that the clamps come into play. */
TEST(intervals_equal_the_sets_of_single_members) {
    uint64_t generator = 7;
    int verdicts[2] = {0};
    for (int round = 0; round < 1500; round++) {
        const uint8_t truth[] = {(uint8_t)(9 + ee_splitmix64_below(&generator, 119)),
                                 (uint8_t)(17 + ee_splitmix64_below(&generator, 78))};
        const int condition = (int)ee_splitmix64_below(&generator, EE_BODY_CONDITIONS);
        ee_body_observation seen = {0};
        require(ee_body_calibrate(seen.calibration, EE_ENERGY, truth[EE_ENERGY]));
        require(ee_body_calibrate(seen.calibration, EE_TEMPERATURE, truth[EE_TEMPERATURE]));
        members all = calibrate_members(&seen);
        ee_hypotheses hypotheses = ee_hypotheses_calibrate(&seen);
        for (int attempt = 0; attempt < 4; attempt++) {
            ee_probe probe = {0};
            for (uint64_t i = 1 + ee_splitmix64_below(&generator, EE_PROBE_LIMIT); i-- > 0;) {
                probe.moves[i] = (char)('0' + ee_splitmix64_below(&generator, EE_BODY_MOVES));
            }
            uint8_t shown[EE_PROBE_LIMIT][EE_CHANNELS] = {0};
            run_channel(shown, EE_ENERGY, condition, truth[EE_ENERGY], &probe);
            run_channel(shown, EE_TEMPERATURE, condition, truth[EE_TEMPERATURE], &probe);
            members sifted = all;
            const bool safe = sift_members(&sifted, shown, &probe);
            assert_int_equal(ee_probe_safe(&probe, &hypotheses), safe);
            verdicts[safe]++;
            ee_forecast forecast = {0};
            for (int i = 0; safe && probe.moves[i]; i++) {
                ee_forecast_step(&forecast, probe.moves[i] - '0');
                ee_hypotheses_observe(&hypotheses, &forecast, shown[i]);
            }
            all = safe ? sifted : all;
            assert_same_sets(&hypotheses, &all, truth);
            assert_true(ee_hypotheses_hold(&hypotheses, truth, condition));
        }
    }
    assert_true(verdicts[false] > 500 && verdicts[true] > 500);
}

TEST(the_shuffle_is_the_published_one) {
    const ee_strategy shuffled = {ee_policy_fixed(EE_POLICY_SIX), EE_CHOOSE_SHUFFLED};
    const ee_strategy drawn = ee_strategy_for_case(&shuffled, 260923);
    assert_memory_equal(drawn.policy.order, ((uint8_t[]){2, 0, 4, 5, 1, 3}), 6);
}

static played play_cleanly(const char *bodies, const char *arm) {
    const played sum = play_bodies(bodies, arm, 0);
    assert_int_equal(sum.wrong + sum.terminal + sum.invalid, 0);
    return sum;
}

TEST(open_controllers_give_the_published_figures) {
    const struct {
        const char *arm;
        int exams[3];
        int domain_permille;
    } rows[] = {
        {"{'agent': 'diagnoser', 'policy': {'order': '26013457'}}", {292, 290, 298}, 932},
        {"{'agent': 'diagnoser', 'policy': {'probes': ['0000', '12222122', '000']}}",
         {310, 305, 308},
         964},
    };
    for (size_t i = 0; i < EE_COUNT(rows); i++) {
        for (int exam = 0; exam < 3; exam++) {
            assert_int_equal(play_cleanly(VERSION_2_EXAMS[exam], rows[i].arm).correct,
                             rows[i].exams[exam]);
        }
        const int correct = play_cleanly(NULL, rows[i].arm).correct;
        assert_int_equal((1000 * correct + 13440 / 2) / 13440, rows[i].domain_permille);
    }
}

TEST(the_planner_stays_safe_and_right_far_from_the_domain) {
    const played sum = play_cleanly("9/17 127/94 9/94 127/17 33/80", "{'agent': 'planner'}");
    assert_in_range(sum.correct, 1, 100);
}

TEST(the_domain_has_66_calibrations_and_a_bounded_search) {
    EE_AUTO(ee_search_free) ee_search search = {0};
    for (int body = 0; body < 672; body++) {
        ee_body_observation seen = {0};
        ee_body_calibrate(seen.calibration, EE_ENERGY, 65 + body / 21);
        ee_body_calibrate(seen.calibration, EE_TEMPERATURE, 40 + body % 21);
        const ee_situation start = {ee_hypotheses_calibrate(&seen), {0}, EE_BODY_BUDGET};
        int action;
        assert_ok(ee_search_next(&search, &action, &start));
        assert_in_range(action, 0, EE_BODY_MOVES - 1);
    }
    assert_int_equal(search.searches, 66);
    assert_int_equal(search.most_states, 78048);
}

/* Plays 0222 and what follows, with one byte of the observation after `spoiled` actions changed. */
static void play_spoiled(int64_t *answer, double *invalid, int spoiled, size_t byte) {
    json_auto_t *entry = body_entry("70/57");
    json_auto_t *arm = quoted_json("{'policy': {'order': '245013'}}");
    EE_AUTO(ee_world_close) ee_world *world = NULL;
    EE_AUTO(ee_agent_close) ee_agent *agent = NULL;
    assert_ok(ee_body_world.open(&world, entry, NULL));
    const ee_agent_setup setup = {&(ee_host){"."}, world->observation_space, world->action_space};
    assert_ok(ee_diagnoser_agent.open(&agent, arm, &setup));
    _Alignas(64) char state[64] = {0};
    uint8_t seen[sizeof(ee_body_observation)];
    double metrics[2];
    ee_step step = {.observation = seen};
    ee_turn turn = {.observation = seen, .action = answer, .metrics = metrics};
    assert_ok(world->methods->reset(world, state, &step, 2));
    for (int actions = 0; !step.terminated; actions++) {
        seen[byte] ^= actions == spoiled ? 4 : 0;
        turn.first = actions == 0;
        assert_ok(agent->methods->act(agent, (ee_turn *[]){&turn}, 1));
        assert_ok(world->methods->step(world, state, &step, answer));
    }
    assert_ok(agent->methods->end(agent, (ee_turn *[]){&turn}, 1));
    *invalid = metrics[1];
}

TEST(a_recording_that_cannot_be_true_ends_the_case_as_unknown) {
    int64_t answer;
    double invalid;
    play_spoiled(&answer, &invalid, -1, 0);
    assert_true(answer == EE_BODY_ANSWER + EE_LABEL_NOMINAL && invalid == 0);
    /* Wrong initial bands, impossible bands, no restore, and a changed calibration. */
    const int spoils[][2] = {{0, 1}, {2, 1}, {5, 1}, {3, 9}};
    for (size_t i = 0; i < EE_COUNT(spoils); i++) {
        play_spoiled(&answer, &invalid, spoils[i][0], (size_t)spoils[i][1]);
        assert_true(answer == EE_BODY_ANSWER + EE_LABEL_UNKNOWN && invalid == 1);
    }
}

TEST(a_faulty_policy_is_refused_by_its_field) {
    const ee_policy full = quoted_policy(
        "{'version': 1, 'order': [4,5,0,1,2,3], 'enabled': [1,1,1,1,1,1], 'step_budget': 12}");
    const ee_policy brief = quoted_policy("{'order': '450123', 'note': 'the same'}");
    assert_memory_equal(&full, &brief, sizeof full);
    const char *const faults[][2] = {
        {"{'order': [0,1,2,3,4,4]}", "order[5]"},
        {"{'order': '012346'}", "order[5]"},
        {"{'order': 450123}", "order"},
        {"{'order': '450123', 'enabled': [1,1,1]}", "enabled"},
        {"{'order': '450123', 'enabled': [1,1,2,1,1,1]}", "enabled[2]"},
        {"{'order': '450123', 'step_budget': 13}", "step_budget"},
        {"{'order': '450123', 'version': 3}", "version"},
        {"{'order': '450123', 'budget': 8}", "budget"},
        {"{'probes': ['000', '013']}", "probes[1]"},
        {"{'probes': ['000', '000']}", "probes[1]"},
        {"{'probes': ['000000000']}", "probes[0]"},
        {"{'probes': []}", "probes"},
        {"{'probes': ['0'], 'order': '450123'}", "probes"},
    };
    for (size_t i = 0; i < EE_COUNT(faults); i++) {
        json_auto_t *value = quoted_json(faults[i][0]);
        ee_policy policy;
        assert_int_equal(ee_json_locate(ee_policy_read(&policy, value), "", NULL), EE_BAD_INPUT);
        const char *place = ee_last_error_message() + strlen(", ");
        assert_memory_equal(place, faults[i][1], strlen(faults[i][1]));
        assert_int_equal(place[strlen(faults[i][1])], ':');
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_equal_the_sets_of_single_members),
        cmocka_unit_test(the_shuffle_is_the_published_one),
        cmocka_unit_test(open_controllers_give_the_published_figures),
        cmocka_unit_test(the_planner_stays_safe_and_right_far_from_the_domain),
        cmocka_unit_test(the_domain_has_66_calibrations_and_a_bounded_search),
        cmocka_unit_test(a_recording_that_cannot_be_true_ends_the_case_as_unknown),
        cmocka_unit_test(a_faulty_policy_is_refused_by_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
