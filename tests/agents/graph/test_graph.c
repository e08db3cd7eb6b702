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

static void draw_block(uint8_t *frame, size_t x, size_t y, size_t side, uint8_t color) {
    for (size_t row = y; row < y + side; row++) {
        fill_row(frame, row, x, x + side, color);
    }
}

/* A block of colour 9 at `x`, and a speck of colour 3 that it may cover. */
static const ee_objects *draw_block_and_speck(size_t x) {
    static ee_objects scene;
    memset(after, 0, EE_ARC_CELLS);
    draw_block(after, 40, 20, 1, 3);
    draw_block(after, x, 20, 2, 9);
    ee_objects_read(&scene, after, true);
    return &scene;
}

TEST(a_target_is_measured_from_what_moves_even_while_it_is_covered) {
    static ee_pieces pieces;
    const int pair = 3 * EE_ARC_COLORS + 9;
    ee_gaps gaps;
    ee_pieces_start(&pieces, draw_block_and_speck(10));
    ee_gaps_measure(&gaps, &pieces, after);
    assert_int_equal(gaps.of[EE_GOAL_COVER + pair], EE_NO_GAP);

    assert_true(ee_pieces_watch(&pieces, draw_block_and_speck(30)));
    ee_gaps_measure(&gaps, &pieces, after);
    assert_int_equal(gaps.of[EE_GOAL_COVER + pair], 16 * 9);
    assert_int_equal(gaps.of[EE_GOAL_REACH + pair], 16 * 10);

    assert_false(ee_pieces_watch(&pieces, draw_block_and_speck(40)));
    ee_gaps_measure(&gaps, &pieces, after);
    assert_int_equal(gaps.of[EE_GOAL_COVER + pair], 0);
    assert_int_equal(gaps.of[EE_GOAL_CLEAR + 3], 0);
}

TEST(a_move_is_taken_to_undo_another_until_it_fails_to) {
    static ee_odds odds;
    static const ee_state state = {.arrival_spot = 1, .parent = 5};
    const ee_graph_move back = {.spot = 2};
    assert_false(ee_odds_returns(&odds, &state, &back));
    ee_odds_count_return(&odds, &state, &back, 5);
    assert_true(ee_odds_returns(&odds, &state, &back));
    assert_false(ee_odds_returns(&odds, &state, &(ee_graph_move){.spot = 3}));
    ee_odds_count_return(&odds, &state, &back, 6);
    assert_false(ee_odds_returns(&odds, &state, &back));
}

/* Four buttons move a block by one cell, so it has 2,500 places. The way is 70 clicks long. */
TEST(buttons_steer_a_block_onto_its_mark) {
    static ee_arc_view view = {.frames = 1, .actions_left = 1, .action_mask[EE_ARC_CLICK] = 1};
    EE_AUTO(ee_mind_free) ee_mind *mind = NULL;
    assert_ok(ee_mind_create(&mind, 1));
    const size_t start = 8;
    size_t at[2] = {start, start};
    for (int actions = 0; at[0] != 48 || at[1] != 38; actions++) {
        assert_true(actions < 400);
        memset(view.frame, 0, EE_ARC_CELLS);
        for (uint8_t button = 0; button < 4; button++) {
            draw_block(view.frame, 7 + 13 * (size_t)button, 56, 3, 1 + button);
        }
        draw_block(view.frame, 47, 37, 5, 9);
        draw_block(view.frame, 48, 38, 3, 0);
        draw_block(view.frame, at[0], at[1], 3, 8);
        ee_mind_learn(mind, &view);
        const ee_arc_action action = ee_mind_choose(mind, &view);
        const int button = view.frame[action.y * EE_ARC_SIDE + action.x] - 1;
        if (action.id == EE_ARC_RESET) {
            at[0] = at[1] = start;
        } else if (button >= 0 && button < 4) {
            size_t *along = &at[button / 2];
            *along += button % 2 == 0 && *along < 53;
            *along -= button % 2 == 1 && *along > 4;
        }
    }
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
        cmocka_unit_test(a_target_is_measured_from_what_moves_even_while_it_is_covered),
        cmocka_unit_test(a_move_is_taken_to_undo_another_until_it_fails_to),
        cmocka_unit_test(buttons_steer_a_block_onto_its_mark),
        cmocka_unit_test(noise_gets_only_legal_actions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
