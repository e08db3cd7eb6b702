/* Small games on a board of 8 by 8 tiles. Each has too many states to search, or hides some. */
#include "agents/graph/mind.h"
#include "support/check.h"

#include <stdlib.h>

enum {
    SIDE = 8,
    TILES = SIDE * SIDE,
    PITCH = EE_ARC_SIDE / SIDE,
    DELAY = 8
};

typedef struct game {
    char tiles[TILES + 1]; /* '.' for floor, or a colour in hex */
    int at;                /* the avatar's tile, or -1 in a game of clicks */
    int progress;          /* which the frame does not show */
    int mark;              /* the cell of the last click, or 0 */
    uint64_t trodden;
} game;

/* Acts on a tile, and says whether the game is won. */
typedef bool game_rule(game *self, int tile);

static void draw(ee_arc_view *view, const game *self) {
    for (int cell = 0; cell < EE_ARC_CELLS; cell++) {
        const int tile = cell / EE_ARC_SIDE / PITCH * SIDE + cell % EE_ARC_SIDE / PITCH;
        const int look = tile == self->at ? '9' : self->tiles[tile];
        view->frame[cell] = (uint8_t)(look == '.' ? 0 : look - '0');
    }
    view->frame[self->mark] = self->mark ? 15 : view->frame[0];
}

static int aim(const game *self, ee_arc_action action) {
    if (action.id == EE_ARC_CLICK) {
        return (int)(action.y / PITCH * SIDE + action.x / PITCH);
    }
    const int x = self->at % SIDE + (action.id == EE_ARC_RIGHT) - (action.id == EE_ARC_LEFT);
    const int y = self->at / SIDE + (action.id == EE_ARC_DOWN) - (action.id == EE_ARC_UP);
    return x < 0 || x >= SIDE || y < 0 || y >= SIDE ? self->at : y * SIDE + x;
}

/* Plays the same level twice, and gives the actions that each took. */
static void play(int *actions, const game *start, game_rule *rule) {
    static ee_arc_view view;
    view = (ee_arc_view){.frames = 1, .actions_left = 1};
    memset(view.action_mask + EE_ARC_UP, start->at >= 0, EE_HEADINGS);
    view.action_mask[EE_ARC_CLICK] = start->at < 0;
    EE_AUTO(ee_mind_free) ee_mind *mind = NULL;
    assert_ok(ee_mind_create(&mind, 1));
    game self = *start;
    while (view.levels_completed < 2) {
        assert_true(++actions[view.levels_completed] < 600);
        draw(&view, &self);
        ee_mind_learn(mind, &view);
        const ee_arc_action action = ee_mind_choose(mind, &view);
        assert_null(ee_arc_check(&view, action).code);
        self.mark = action.id == EE_ARC_CLICK ? (int)(action.y * EE_ARC_SIDE + action.x) : 0;
        const bool won = action.id != EE_ARC_RESET && rule(&self, aim(&self, action));
        view.levels_completed += won;
        if (won || action.id == EE_ARC_RESET) {
            self = *start;
        }
    }
}

static bool touch_in_order(game *self, int tile) {
    if (tile != self->at && self->tiles[tile] != '.') {
        self->progress = self->tiles[tile] == '1' + self->progress ? self->progress + 1 : 0;
    }
    self->at = tile;
    return self->progress == 3;
}

TEST(a_hidden_order_is_found_and_then_walked_at_once) {
    const game start = {"........"
                        "..3....."
                        "........"
                        "......1."
                        "........"
                        ".2......"
                        "........"
                        "........",
                        0};
    int actions[2] = {0};
    play(actions, &start, touch_in_order);
    assert_int_equal(actions[1], 9 + 7 + 5);
}

static bool push_box(game *self, int tile) {
    const int beyond = 2 * tile - self->at;
    if (self->tiles[tile] == '2' && tile != self->at) {
        if (beyond < 0 || beyond >= TILES || abs(beyond % SIDE - tile % SIDE) > 1) {
            return false;
        }
        self->progress = self->tiles[beyond] == '3';
        self->tiles[tile] = '.';
        self->tiles[beyond] = '2';
    }
    self->at = tile;
    return self->progress;
}

TEST(a_box_is_pushed_round_a_corner) {
    const game start = {"........"
                        "........"
                        "..2....."
                        "........"
                        "........"
                        "......3."
                        "........"
                        "........",
                        0};
    int actions[2] = {0};
    play(actions, &start, push_box);
    assert_in_range(actions[1], 12, 16);
}

static bool tread_all(game *self, int tile) {
    self->trodden |= (uint64_t)1 << tile;
    self->at = tile;
    return self->trodden == UINT64_MAX;
}

TEST(a_floor_that_shows_no_trail_is_covered) {
    game start = {.trodden = 1};
    memset(start.tiles, '.', TILES);
    int actions[2] = {0};
    play(actions, &start, tread_all);
    assert_in_range(actions[1], TILES - 1, 2 * TILES);
}

static bool mirror_and_wait(game *self, int tile) {
    if (self->progress) {
        return ++self->progress == DELAY;
    }
    if (tile % SIDE >= SIDE / 2) {
        self->tiles[tile] = self->tiles[tile] == '.' ? '4' : '.';
    }
    self->progress = 1;
    for (int i = 0; i < TILES; i++) {
        self->progress &= self->tiles[i] == self->tiles[i ^ (SIDE - 1)];
    }
    return false;
}

TEST(a_pattern_is_mirrored_under_click_marks_and_its_late_win_awaited) {
    const game start = {"........"
                        ".44....."
                        "..4....."
                        ".4.4...."
                        "........"
                        "..44...."
                        ".4......"
                        "........",
                        -1};
    int actions[2] = {0};
    play(actions, &start, mirror_and_wait);
    assert_int_equal(actions[1], 8 + DELAY - 1);
}

TEST(a_mark_is_erased_once_it_has_been_seen_to_move) {
    static ee_arc_view view;
    static ee_tiling board;
    static const uint8_t blank[EE_ARC_CELLS];
    uint8_t before[EE_ARC_CELLS] = {0};
    ee_click_marks marks = {0};
    ee_tiling_read(&board, (ee_lattice){PITCH}, blank);
    for (int i = 0; i < 4; i++) {
        const ee_arc_action click = {EE_ARC_CLICK, 4 + 2 * PITCH * i, 20};
        memset(view.frame, 0, EE_ARC_CELLS);
        view.frame[click.y * EE_ARC_SIDE + click.x] = 15;
        ee_click_marks_erase(&marks, view.frame, before, &board, click);
        assert_int_equal(memcmp(view.frame, blank, EE_ARC_CELLS) == 0, i >= 2);
        memcpy(before, view.frame, EE_ARC_CELLS);
    }
}

/* An avatar that jumps, among tiles that change at random. */
TEST(a_wild_board_gets_only_legal_actions) {
    static ee_arc_view view = {.frames = 1, .actions_left = 1};
    uint64_t generator = 7;
    EE_AUTO(ee_mind_free) ee_mind *mind = NULL;
    assert_ok(ee_mind_create(&mind, 1));
    game self = {0};
    memset(self.tiles, '.', TILES);
    memset(view.action_mask + EE_ARC_UP, 1, EE_ARC_ACTIONS - 1);
    int ways[EE_WAYS] = {0};
    for (int step = 0; step < 3000; step++) {
        self.tiles[ee_draw_below(&generator, TILES)] = "......1239"[ee_draw_below(&generator, 10)];
        draw(&view, &self);
        view.levels_completed = step / 500;
        view.state = step % 97 == 50 ? EE_ARC_GAME_OVER : EE_ARC_NOT_FINISHED;
        ee_mind_learn(mind, &view);
        const ee_arc_action action = ee_mind_choose(mind, &view);
        assert_true(action.id == EE_ARC_RESET || view.state != EE_ARC_GAME_OVER);
        assert_null(ee_arc_check(&view, action).code);
        assert_in_range(action.x, 0, EE_ARC_SIDE - 1);
        assert_in_range(action.y, 0, EE_ARC_SIDE - 1);
        self.at = step % 11 ? aim(&self, action) : ee_draw_below(&generator, TILES);
        ways[mind->turns.way]++;
    }
    for (int way = 0; way < EE_WAYS; way++) {
        assert_int_not_equal(ways[way], 0);
    }
}

/* The avatar is stopped by the edge, and then by a tile. */
TEST(a_tool_is_never_aimed_off_the_board) {
    static ee_arc_view view = {.action_mask = {0, 1, 1, 1, 1, 1}};
    static ee_walker walker = {
        .faith = -100, .paths.digs = true, .recipes.current.tool = EE_ARC_INTERACT};
    game self = {0};
    memset(self.tiles, '.', TILES);
    const ee_arc_action keys[] = {{EE_ARC_RESET}, {EE_ARC_RIGHT}, {EE_ARC_UP}};
    for (size_t i = 0; i < EE_COUNT(keys); i++) {
        self.at = aim(&self, keys[i]);
        draw(&view, &self);
        ee_walker_watch(&walker, keys[i], &view);
    }
    assert_int_equal(walker.tour.pending_count, 0);
    ee_walker_watch(&walker, (ee_arc_action){EE_ARC_DOWN}, &view);
    assert_int_equal(walker.tour.pending_count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hidden_order_is_found_and_then_walked_at_once),
        cmocka_unit_test(a_box_is_pushed_round_a_corner),
        cmocka_unit_test(a_floor_that_shows_no_trail_is_covered),
        cmocka_unit_test(a_pattern_is_mirrored_under_click_marks_and_its_late_win_awaited),
        cmocka_unit_test(a_mark_is_erased_once_it_has_been_seen_to_move),
        cmocka_unit_test(a_wild_board_gets_only_legal_actions),
        cmocka_unit_test(a_tool_is_never_aimed_off_the_board),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
