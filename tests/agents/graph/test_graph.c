#include "agents/graph/mind.h"
#include "support/check.h"

static uint8_t before[EE_ARC_CELLS], after[EE_ARC_CELLS];

static void fill_row(uint8_t *frame, size_t row, size_t start, size_t end, uint8_t color) {
    memset(frame + row * EE_ARC_SIDE + start, color, end - start);
}

static void draw_bar(uint8_t *frame, size_t row, size_t used) {
    memset(frame, 0, EE_ARC_CELLS);
    fill_row(frame, row, used, EE_ARC_SIDE, 7);
}

TEST(a_bar_is_hidden_and_read) {
    for (size_t row = 33; row < EE_ARC_SIDE; row += 30) {
        ee_counters counters = {0};
        for (size_t used = 0; used < 20; used += 2) {
            draw_bar(before, row, used);
            draw_bar(after, row, used + 2);
            ee_counters_watch(&counters, before, after);
        }
        assert_true(counters.hidden[row]);
        assert_int_equal(ee_counters_left(&counters, after), 22);
        assert_false(ee_counters_spent(&counters, after));
        draw_bar(after, row, 62);
        assert_true(ee_counters_spent(&counters, after));
    }
}

TEST(a_thick_bar_is_hidden_at_the_edge_but_a_growing_block_is_not) {
    for (size_t thickness = 4; thickness <= 8; thickness += 4) {
        ee_counters counters = {0};
        memset(before, 0, EE_ARC_CELLS);
        for (size_t used = 1; used < 12; used++) {
            memcpy(after, before, EE_ARC_CELLS);
            for (size_t row = 0; row < thickness; row++) {
                fill_row(after, row, 10, 10 + used, 7);
            }
            ee_counters_watch(&counters, before, after);
            memcpy(before, after, EE_ARC_CELLS);
        }
        assert_int_equal(counters.hidden[0], thickness == 4);
        assert_int_equal(counters.hidden[3], thickness == 4);
    }
}

static void draw_dot(uint8_t *frame, size_t row, size_t x) {
    memset(frame, 0, EE_ARC_CELLS);
    fill_row(frame, row, x, x + 1, 9);
}

TEST(a_walker_is_no_bar) {
    ee_counters counters = {0};
    for (size_t x = 5; x < 40; x++) {
        draw_dot(before, 3, x);
        draw_dot(after, 3, x + 1);
        assert_false(ee_counters_watch(&counters, before, after));
    }
}

TEST(a_move_is_foreseen_elsewhere_but_not_into_a_wall) {
    EE_AUTO_FREE ee_rules *rules = ee_rules_create();
    const ee_subject subject = {before};
    draw_dot(before, 10, 10);
    draw_dot(after, 10, 11);
    ee_rules_learn(rules, 1, 0, before, after);
    const uint64_t open_floor = ee_rules_setting(rules, 1, subject);
    draw_dot(before, 30, 20);
    draw_dot(after, 30, 21);
    assert_int_equal(ee_rules_foresee(rules, 1, 0, EE_REACH_ANYWHERE, subject),
                     ee_frame_code(before) ^ ee_frame_code(after));
    assert_int_equal(ee_rules_foresee(rules, 1, 0, EE_REACH_FIXED, subject), 0);
    assert_int_equal(ee_rules_setting(rules, 1, subject), open_floor);
    fill_row(before, 30, 21, 22, 1);
    assert_int_equal(ee_rules_foresee(rules, 1, 0, EE_REACH_ANYWHERE, subject), 0);
    assert_int_not_equal(ee_rules_setting(rules, 1, subject), open_floor);
}

/* Every frame is new, so the map fills up; the actions on offer and the state change at random. */
TEST(noise_gets_only_legal_actions) {
    static ee_arc_view view = {.frames = 1, .actions_left = 1};
    uint64_t generator = 5;
    EE_AUTO(ee_mind_free) ee_mind *mind = NULL;
    assert_ok(ee_mind_create(&mind, 1));
    int most_states = 0;
    for (int step = 0; step < EE_MAP_STATES + 800; step++) {
        const uint64_t draw = ee_splitmix64_next(&generator);
        view.frame[(10 + draw % 12) * EE_ARC_SIDE + 10 + (draw >> 8) % 24] = step % 15 + 1;
        view.state = step && (draw >> 16) % 50 == 0 ? EE_ARC_GAME_OVER : EE_ARC_NOT_FINISHED;
        for (int id = EE_ARC_UP; id < EE_ARC_ACTIONS; id++) {
            view.action_mask[id] = draw >> (32 + id) & 1;
        }
        ee_mind_learn(mind, &view);
        assert_null(ee_arc_check(&view, ee_mind_choose(mind, &view)).code);
        most_states = mind->map.count > most_states ? mind->map.count : most_states;
    }
    assert_int_equal(most_states, EE_MAP_STATES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bar_is_hidden_and_read),
        cmocka_unit_test(a_thick_bar_is_hidden_at_the_edge_but_a_growing_block_is_not),
        cmocka_unit_test(a_walker_is_no_bar),
        cmocka_unit_test(a_move_is_foreseen_elsewhere_but_not_into_a_wall),
        cmocka_unit_test(noise_gets_only_legal_actions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
