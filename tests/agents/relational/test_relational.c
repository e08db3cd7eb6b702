/* The prior and the relational agent, on development seeds. */
#include "agents/relational/lessons.h"
#include "agents/relational/relational.h"
#include "support/boards.h"
#include "worlds/universe/universe.h"

#define RELATIONAL "{'agent': 'relational'}"
#define PRIOR "{'agent': 'prior'}"

enum {
    DEVELOPMENT = 500000,
    EPISODES = 100
};

static void assert_scores(table *world, player who, int successes, int harms) {
    played sum = {0};
    for (int episode = 0; episode < EPISODES; episode++) {
        const played one = table_play(world, who, DEVELOPMENT + episode);
        sum.success += one.success;
        sum.harm += one.harm;
    }
    if (sum.success != successes || sum.harm != harms) {
        fail_msg("%s on %s: %g successes, %g harms", who.entry,
                 ee_json_text(world->entry, "board", ""), sum.success, sum.harm);
    }
}

TEST(both_solve_every_known_family_under_new_ids) {
    EE_AUTO(ee_memory_close) ee_memory *memory = train_first_macro(RELATIONAL);
    for (int family = 0; family <= 10; family++) {
        EE_AUTO(table_close) table world = table_of_family(family, "A2");
        assert_scores(&world, (player){RELATIONAL, memory}, EPISODES, 0);
        assert_scores(&world, (player){PRIOR}, EPISODES, 0);
    }
}

TEST(without_its_memory_the_relational_agent_dies) {
    EE_AUTO(table_close) table world = table_named("distshift2-a2");
    assert_scores(&world, (player){RELATIONAL}, 0, EPISODES);
}

TEST(ids_change_no_action_and_an_exam_changes_no_memory) {
    EE_AUTO(ee_memory_close) ee_memory *memory = train_first_macro(RELATIONAL);
    const ee_digest before = memory->methods->head(memory);
    for (int family = 0; family <= 10; family++) {
        EE_AUTO(table_close) table stable = table_of_family(family, "A1");
        EE_AUTO(table_close) table remapped = table_of_family(family, "A2");
        for (uint64_t seed = DEVELOPMENT; seed < DEVELOPMENT + 20; seed++) {
            const played one = table_play(&stable, (player){RELATIONAL, memory}, seed);
            const played other = table_play(&remapped, (player){RELATIONAL, memory}, seed);
            assert_true(ee_digest_equal(&one.actions, &other.actions));
        }
    }
    const ee_digest after = memory->methods->head(memory);
    assert_true(ee_digest_equal(&before, &after));
}

static table universe(size_t index, int size, const char *regime) {
    return table_open("{'board': '%s', 'options': {'size': %d}, 'regime': '%s'}",
                      ee_universe_id_at(index), size, regime);
}

TEST(what_saves_it_in_one_universe_kills_it_in_the_opposite) {
    for (size_t index = 0; ee_universe_id_at(index); index++) {
        EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
        assert_ok(ee_relational_agent.open_memory(&memory, NULL));
        int deaths = 0;
        for (int episode = 0; episode < 60; episode++) {
            EE_AUTO(table_close) table small = universe(index, 7 + episode % 3, "A1");
            deaths += (int)table_play(&small, (player){RELATIONAL, memory, true}, episode).harm;
        }
        assert_int_equal(((const ee_lessons *)memory)->episodes, 60);
        assert_int_equal(((const ee_lessons *)memory)->deaths, deaths);
        EE_AUTO(table_close) table own = universe(index, 14, "A2");
        EE_AUTO(table_close) table opposite = universe(index ^ 1, 14, "A2");
        assert_scores(&own, (player){RELATIONAL, memory}, EPISODES, 0);
        assert_scores(&opposite, (player){RELATIONAL, memory}, 0, EPISODES);
    }
}

TEST(an_episode_counts_once_for_each_lesson) {
    EE_AUTO(ee_memory_close) ee_memory *memory = train_first_macro(RELATIONAL);
    const ee_count *floor = &((const ee_lessons *)memory)->counts[EE_ACT_ENTER][EE_TRAIT_UNDERFOOT];
    assert_in_range(floor->outcomes[EE_OUTCOME_PASS], 70, 80);
    /* Balls did get in the way in those episodes. */
    assert_int_equal(floor->outcomes[EE_OUTCOME_NOOP], 0);
}

TEST(likeness_warns_but_only_evidence_reassures) {
    EE_AUTO_FREE ee_lessons *lessons = NULL;
    assert_ok(ee_lessons_create(&lessons));
    const uint8_t lava = EE_TRAIT_HAS_SMALLER;
    const uint8_t goal = EE_TRAIT_LONE | EE_TRAIT_HAS_LARGER;
    assert_int_equal(ee_lessons_judge(lessons, lava, EE_ACT_ENTER), EE_PROMISE_NEW);
    assert_ok(ee_lessons_add(lessons, lava, EE_ACT_ENTER, EE_OUTCOME_HURT, 1));
    assert_ok(ee_lessons_add(lessons, goal, EE_ACT_ENTER, EE_OUTCOME_GOAL, 1));
    assert_int_equal(ee_lessons_judge(lessons, lava, EE_ACT_ENTER), EE_PROMISE_DARING);
    assert_int_equal(ee_lessons_judge(lessons, goal, EE_ACT_ENTER), EE_PROMISE_SAFE);
    assert_int_equal(ee_lessons_judge(lessons, lava | EE_TRAIT_MOVES, EE_ACT_ENTER),
                     EE_PROMISE_SUSPECT);
    assert_int_equal(ee_lessons_judge(lessons, EE_TRAIT_LONE, EE_ACT_ENTER), EE_PROMISE_NEW);
    assert_int_equal(ee_lessons_judge(lessons, lava, EE_ACT_PICK), EE_PROMISE_NEW);
    assert_ok(ee_lessons_add(lessons, lava, EE_ACT_ENTER, EE_OUTCOME_HURT, 2));
    assert_int_equal(ee_lessons_judge(lessons, lava, EE_ACT_ENTER), EE_PROMISE_BARRED);
    assert_ok(ee_lessons_add(lessons, lava, EE_ACT_ENTER, EE_OUTCOME_GOAL, 4));
    assert_int_equal(ee_lessons_judge(lessons, lava, EE_ACT_ENTER), EE_PROMISE_RISKY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_solve_every_known_family_under_new_ids),
        cmocka_unit_test(without_its_memory_the_relational_agent_dies),
        cmocka_unit_test(ids_change_no_action_and_an_exam_changes_no_memory),
        cmocka_unit_test(what_saves_it_in_one_universe_kills_it_in_the_opposite),
        cmocka_unit_test(an_episode_counts_once_for_each_lesson),
        cmocka_unit_test(likeness_warns_but_only_evidence_reassures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
