#include "base/splitmix64.h"
#include "support/boards.h"
#include "worlds/universe/universe.h"

static table universe(size_t index, int size) {
    return table_open("{'board': '%s', 'options': {'size': %d}, 'family': 'F', 'regime': 'A2'}",
                      ee_universe_id_at(index), size);
}

/* This is why no fixed rule can win in both. */
TEST(a_pair_looks_the_same_and_pays_the_opposite) {
    uint64_t random = 1;
    for (size_t index = 0; ee_universe_id_at(index); index += 2) {
        int endings[2] = {0};
        for (int size = EE_UNIVERSE_SMALLEST; size <= EE_UNIVERSE_LARGEST; size++) {
            EE_AUTO(table_close) table one = universe(index, size);
            EE_AUTO(table_close) table other = universe(index + 1, size);
            for (uint64_t seed = 0; seed < 8; seed++) {
                table_reset(&one, seed);
                table_reset(&other, seed);
                while (!one.last.terminated && !one.last.truncated) {
                    const int64_t action = (int64_t)ee_splitmix64_below(&random, 3);
                    table_step(&one, action);
                    table_step(&other, action);
                    require(memcmp(one.last.observation, other.last.observation,
                                   one.world->observation_space->size) == 0);
                    require(one.last.reward == -other.last.reward);
                    require(one.last.terminated == (one.last.reward != 0));
                }
                endings[one.last.reward > 0] += one.last.terminated;
            }
        }
        assert_true(endings[0] > 10 && endings[1] > 10);
    }
}

typedef struct census {
    int count[EE_UNIVERSE_CELL_COUNT], in_wall[EE_UNIVERSE_CELL_COUNT];
    int moved[EE_UNIVERSE_CELL_COUNT];
} census;

static census take_census(ee_contrast contrast, int size, uint64_t seed) {
    const ee_universe model = {contrast, EE_UNIVERSE_FIRST, size};
    ee_universe_state before;
    ee_universe_reset(&model, &before, seed);
    ee_universe_state after = before;
    ee_universe_step(&model, &after, &(ee_step){0}, 0);
    census result = {0};
    for (int cell = 0; cell < size * size; cell++) {
        const uint8_t kind = before.cells[cell];
        result.count[kind]++;
        result.in_wall[kind] += cell / size % (size - 1) == 0 || cell % size % (size - 1) == 0;
        result.moved[kind] += after.cells[cell] != kind;
    }
    return result;
}

TEST(each_contrast_tells_its_two_things_apart) {
    for (uint64_t seed = 0; seed < 520; seed++) {
        const int size = EE_UNIVERSE_SMALLEST + (int)(seed % 26);
        const census motion = take_census(EE_CONTRAST_MOTION, size, seed);
        assert_true(motion.moved[EE_UNIVERSE_FIRST] && !motion.moved[EE_UNIVERSE_SECOND]);
        const census number = take_census(EE_CONTRAST_NUMBER, size, seed);
        assert_true(number.count[EE_UNIVERSE_FIRST] == 1 && number.count[EE_UNIVERSE_SECOND] > 1);
        const census place = take_census(EE_CONTRAST_PLACE, size, seed);
        assert_true(place.in_wall[EE_UNIVERSE_FIRST] && !place.in_wall[EE_UNIVERSE_SECOND]);
        const census sizes = take_census(EE_CONTRAST_SIZE, size, seed);
        assert_int_equal(sizes.count[EE_UNIVERSE_FIRST], 2 * sizes.count[EE_UNIVERSE_SECOND]);
        assert_true(sizes.count[EE_UNIVERSE_SECOND] > 1 && !sizes.moved[EE_UNIVERSE_FIRST]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pair_looks_the_same_and_pays_the_opposite),
        cmocka_unit_test(each_contrast_tells_its_two_things_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
