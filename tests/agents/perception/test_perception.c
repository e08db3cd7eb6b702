#include "agents/perception/hypotheses.h"
#include "agents/perception/plan.h"
#include "support/check.h"

static uint8_t frame[EE_ARC_CELLS];
static ee_objects before, after;
static ee_changes changes;

static void paint(int top, int left, int rows, int columns, uint8_t color) {
    for (int y = top; y < top + rows; y++) {
        memset(&frame[y * EE_ARC_SIDE + left], color, (size_t)columns);
    }
}

static void scribble(uint64_t *generator, uint64_t colors) {
    for (size_t cell = 0; cell < EE_ARC_CELLS; cell++) {
        frame[cell] = (uint8_t)ee_splitmix64_below(generator, colors);
    }
}

/* The plain way: flood each cell that has no number yet. */
static size_t flood(int *numbers, bool diagonal) {
    static int stack[EE_ARC_CELLS];
    size_t count = 0;
    memset(numbers, -1, EE_ARC_CELLS * sizeof *numbers);
    for (int seed = 0; seed < EE_ARC_CELLS; seed++) {
        size_t depth = 0;
        if (numbers[seed] < 0) {
            numbers[seed] = (int)count++;
            stack[depth++] = seed;
        }
        while (depth) {
            const int cell = stack[--depth];
            for (int i = 0; i < 9; i++) {
                const int x = cell % EE_ARC_SIDE + i % 3 - 1;
                const int y = cell / EE_ARC_SIDE + i / 3 - 1;
                const int next = y * EE_ARC_SIDE + x;
                if ((diagonal || i % 2) && x >= 0 && x < EE_ARC_SIDE && y >= 0 && y < EE_ARC_SIDE &&
                    numbers[next] < 0 && frame[next] == frame[cell]) {
                    numbers[next] = numbers[cell];
                    stack[depth++] = next;
                }
            }
        }
    }
    return count;
}

TEST(objects_agree_with_a_flood_fill) {
    static int numbers[EE_ARC_CELLS];
    uint64_t generator = 1;
    for (uint64_t round = 0; round < 64; round++) {
        scribble(&generator, 1 + round / 4);
        ee_objects_read(&after, frame, round % 2);
        assert_int_equal(after.count, flood(numbers, round % 2));
        size_t cells = 0;
        for (int cell = 0; cell < EE_ARC_CELLS; cell++) {
            const ee_object *object = &after.objects[numbers[cell]];
            assert_int_equal(after.owner[cell], numbers[cell]);
            assert_in_range(cell % EE_ARC_SIDE, object->left, object->right);
            assert_in_range(cell / EE_ARC_SIDE, object->top, object->bottom);
            cells += object->y * EE_ARC_SIDE + object->x == cell ? object->size : 0;
        }
        assert_int_equal(cells, EE_ARC_CELLS);
    }
}

TEST(a_shape_ignores_place_and_color) {
    paint(0, 0, 64, 64, 0);
    paint(1, 1, 2, 3, 4);
    paint(10, 40, 2, 3, 5);
    paint(20, 20, 3, 2, 4);
    ee_objects_read(&after, frame, false);
    assert_int_equal(after.objects[1].shape, after.objects[2].shape);
    assert_int_not_equal(after.objects[1].shape, after.objects[3].shape);
}

TEST(each_fate_is_told_apart) {
    paint(0, 0, 64, 64, 0);
    paint(1, 1, 2, 2, 1);
    paint(5, 1, 2, 3, 2);
    paint(10, 1, 2, 4, 3);
    paint(15, 1, 2, 5, 4);
    ee_objects_read(&before, frame, false);
    paint(5, 0, 20, 64, 0);
    paint(6, 9, 2, 3, 2);
    paint(10, 1, 2, 4, 7);
    paint(40, 1, 1, 1, 8);
    ee_objects_read(&after, frame, false);
    ee_changes_find(&changes, &before, &after);
    const uint8_t fates[] = {EE_FATE_RESHAPED, EE_FATE_KEPT, EE_FATE_MOVED, EE_FATE_RECOLORED,
                             EE_FATE_REMOVED};
    assert_memory_equal(changes.fates, fates, sizeof fates);
    assert_true(changes.inherited[3]);
    assert_false(changes.inherited[4]);
    assert_int_equal(changes.cells, 6 + 6 + 8 + 10 + 1);
}

/* Plays strips of cells such as "910", one after another, each reached by a step to the right. */
static void watch(ee_guesses *hypotheses, const char *const *strips, size_t count) {
    for (size_t i = 0; i < count; i++) {
        before = after;
        paint(0, 0, 64, 64, 0);
        for (int x = 0; strips[i][x]; x++) {
            paint(5, 1 + x, 1, 1, (uint8_t)(strips[i][x] - '0'));
        }
        ee_objects_read(&after, frame, false);
        if (i) {
            ee_changes_find(&changes, &before, &after);
            ee_guesses_update(hypotheses,
                              &(ee_transition){{EE_ARC_RIGHT}, &before, &after, &changes});
        }
    }
}

TEST(evidence_is_counted_for_agency_and_contacts) {
    static ee_guesses hypotheses;
    const char *const strips[] = {"902301", "092301", "009301", "000931", "000931"};
    watch(&hypotheses, strips, EE_COUNT(strips));
    const ee_follower *player = &hypotheses.followers[0];
    assert_int_equal(player->object.color, 9);
    assert_int_equal(player->shifts[EE_ARC_RIGHT][0].dx, 1);
    assert_int_equal(player->shifts[EE_ARC_RIGHT][0].seen, 3);
    assert_int_equal(hypotheses.tries[EE_ARC_RIGHT], 4);
    assert_int_equal(hypotheses.contacts[9][0][EE_EFFECT_PASSED], 1);
    assert_int_equal(hypotheses.contacts[9][2][EE_EFFECT_REMOVED], 1);
    assert_int_equal(hypotheses.contacts[9][3][EE_EFFECT_PUSHED], 1);
    assert_int_equal(hypotheses.contacts[9][3][EE_EFFECT_BLOCKED], 1);
}

/* Relaxes every cell until nothing changes. */
static int distance(const ee_maze *maze, int start, int goal) {
    static int best[EE_ARC_CELLS];
    const int cells = maze->rows * maze->columns;
    for (int cell = 0; cell < cells; cell++) {
        best[cell] = cell == start && !maze->walls[start] ? 0 : cells;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < 4 * cells; i++) {
            const int from = i / 4;
            const int across = (int[]){1, -1, 0, 0}[i % 4];
            const int to = from + across + (int[]){0, 0, 1, -1}[i % 4] * maze->columns;
            const int column = from % maze->columns + across;
            if (to >= 0 && to < cells && column >= 0 && column < maze->columns &&
                !maze->walls[to] && best[from] + 1 < best[to]) {
                best[to] = best[from] + 1;
                changed = true;
            }
        }
    }
    return best[goal] < cells ? best[goal] : -1;
}

TEST(plans_are_shortest_and_arrive) {
    uint64_t generator = 2;
    int found = 0;
    for (int round = 0; round < 126; round++) {
        ee_maze maze = {2 + round % 63, round == 62 ? 64 : 2 + round * 11 % 63};
        const int cells = maze.rows * maze.columns;
        for (int cell = 0; cell < cells; cell++) {
            maze.walls[cell] = ee_splitmix64_below(&generator, 4) == 0;
        }
        int at = (int)ee_splitmix64_below(&generator, (uint64_t)cells);
        const int goal = (int)ee_splitmix64_below(&generator, (uint64_t)cells);
        uint8_t steps[EE_ARC_CELLS];
        const int count = ee_maze_plan(steps, &maze, at, goal);
        assert_int_equal(count, distance(&maze, at, goal));
        for (int i = 0; i < count; i++) {
            at += (int[]){-maze.columns, 1, maze.columns, -1}[steps[i]];
            assert_false(maze.walls[at]);
        }
        assert_true(count < 0 || at == goal);
        found += count >= 0;
    }
    assert_in_range(found, 30, 110);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_agree_with_a_flood_fill),
        cmocka_unit_test(a_shape_ignores_place_and_color),
        cmocka_unit_test(each_fate_is_told_apart),
        cmocka_unit_test(evidence_is_counted_for_agency_and_contacts),
        cmocka_unit_test(plans_are_shortest_and_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
