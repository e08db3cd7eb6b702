/* Instructions and threads change no result. */
#include "base/pcg64.h"
#include "echoexam/batch.h"
#include "support/check.h"
#include "worlds/minigrid/kernels/kernels.h"
#include "worlds/minigrid/view.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static ee_batch *open_seeded(ee_batch_options options) {
    options.size = sizeof options;
    ee_batch *batch = NULL;
    assert_ok(ee_batch_open(&batch, &options));
    EE_AUTO_FREE uint64_t *seeds = ee_alloc(options.count, sizeof *seeds);
    require(seeds);
    for (size_t world = 0; world < options.count; world++) {
        seeds[world] = world;
    }
    assert_ok(ee_batch_reset(batch, NULL, seeds, NULL));
    return batch;
}

/* Hashes all that random play gives, and the states that it ends in. Each buffer is an allocation
 * of the exact size, so that the sanitizers see a byte too many. */
static uint64_t play(ee_batch *batch, int steps) {
    ee_batch_facts facts = {.size = sizeof facts};
    assert_ok(ee_batch_describe(batch, &facts));
    const size_t count = facts.count;
    const size_t widths[] = {facts.observation_size, 8, 4, 8, 1, 1, facts.observation_size, 8, 4};
    void *arrays[EE_COUNT(widths)];
    for (size_t i = 0; i < EE_COUNT(widths); i++) {
        arrays[i] = ee_alloc(count, widths[i]);
    }
    const ee_batch_buffers out = {sizeof out, arrays[0], arrays[1], arrays[2], arrays[3],
                                  arrays[4],  arrays[5], arrays[6], arrays[7], arrays[8]};
    EE_AUTO_FREE int64_t *actions = ee_alloc(count, sizeof *actions);
    EE_AUTO_FREE uint8_t *saved = ee_alloc(count, facts.state_size);
    require(actions && saved);
    ee_pcg64 random;
    ee_pcg64_seed(&random, 1);
    ee_hasher hasher;
    ee_hash_start(&hasher);
    for (int step = 0; step < steps; step++) {
        for (size_t world = 0; world < count; world++) {
            const uint32_t action = ee_pcg64_below(&random, 10);
            actions[world] = action < 7 ? action : 2;
        }
        assert_ok(ee_batch_step(batch, &out, actions));
        for (size_t i = 0; i < EE_COUNT(widths); i++) {
            ee_hash_add(&hasher, arrays[i], count * widths[i]);
        }
    }
    assert_ok(ee_batch_save(batch, saved, count * facts.state_size, 0));
    assert_ok(ee_batch_load(batch, saved, count * facts.state_size, 0));
    ee_hash_add(&hasher, saved, count * facts.state_size);
    for (size_t i = 0; i < EE_COUNT(widths); i++) {
        free(arrays[i]);
    }
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

static uint64_t run(ee_batch_options options, int steps) {
    ee_batch *batch = open_seeded(options);
    const uint64_t hash = play(batch, steps);
    ee_batch_close(batch);
    return hash;
}

static void compare_instructions(ee_batch_options options, int steps) {
    options.instructions = EE_INSTRUCTIONS_SCALAR;
    const uint64_t expected = run(options, steps);
    while (options.instructions++ < EE_INSTRUCTIONS_AVX512) {
        if (run(options, steps) != expected) {
            fail_msg("%s %s differs", options.id, options.arguments);
        }
    }
}

TEST(every_id_plays_the_same_with_all_instructions) {
    for (size_t i = 0; ee_batch_id(i); i++) {
        compare_instructions((ee_batch_options){.id = ee_batch_id(i),
                                                .arguments = "{\"max_steps\": 45}",
                                                .count = 65 + i % 20,
                                                .autoreset = (ee_batch_autoreset)(i % 3)},
                             100);
    }
}

TEST(crowded_obstacles_play_the_same_with_all_instructions) {
    for (int size = 5; size <= 18; size++) {
        char arguments[96];
        snprintf(arguments, sizeof arguments, "{\"size\": %d, \"n_obstacles\": %d}", size,
                 size / 2 + size % 2);
        compare_instructions((ee_batch_options){.id = "MiniGrid-Dynamic-Obstacles-Random-6x6-v0",
                                                .arguments = arguments,
                                                .count = 100,
                                                .autoreset = (ee_batch_autoreset)(size % 3)},
                             150);
    }
}

/* Any cells and any place to stand, the outer ring included, but never inside a wall. */
static void scramble(const ee_minigrid *model, ee_minigrid_state *state, ee_pcg64 *random) {
    const uint32_t kinds = ee_pcg64_below(random, 2) ? 12 : 40;
    for (int square = 0; square < model->width * model->height; square++) {
        const uint32_t kind = 1 + ee_pcg64_below(random, kinds);
        const bool thing = kind > EE_GRID_EMPTY && kind < EE_GRID_KIND_COUNT;
        state->cells[square] =
            thing ? EE_GRID_CELL(kind, ee_pcg64_below(random, 6)) : EE_GRID_EMPTY;
    }
    state->x = (uint8_t)ee_pcg64_below(random, (uint32_t)model->width);
    state->y = (uint8_t)ee_pcg64_below(random, (uint32_t)model->height);
    state->heading = (uint8_t)ee_pcg64_below(random, 4);
    state->carried = ee_pcg64_below(random, 2) ? EE_GRID_CELL(EE_GRID_BOXED_KEY, EE_GRID_BLUE) : 0;
    state->cells[state->y * model->width + state->x] = EE_GRID_EMPTY;
}

TEST(every_observer_equals_the_general_one_on_any_board) {
    static const int sides[][2] = {{3, 3},  {8, 8},   {9, 7},   {16, 16}, {20, 11},
                                   {21, 4}, {3, 249}, {3, 255}, {255, 3}};
    ee_pcg64 random;
    ee_pcg64_seed(&random, 2);
    for (size_t i = 0; i < 2 * EE_COUNT(sides); i++) {
        json_auto_t *options = json_pack("{si si sb}", "width", sides[i / 2][0], "height",
                                         sides[i / 2][1], "see_through_walls", (int)(i % 2));
        EE_AUTO(ee_minigrid_free) ee_minigrid *model = NULL;
        assert_ok(ee_minigrid_open(&model, "MiniGrid-DistShift1-v0", options));
        EE_AUTO_FREE ee_minigrid_state *state = ee_alloc(1, model->state_size);
        require(state);
        for (int board = 0; board < 2000; board++) {
            uint8_t expected[147];
            uint8_t image[147];
            scramble(model, state, &random);
            ee_grid_observe_any_size(model, state, 1, expected);
            for (int limit = EE_INSTRUCTIONS_SCALAR; limit <= EE_INSTRUCTIONS_AVX512; limit++) {
                ee_grid_choose_instructions(model, (ee_batch_instructions)limit);
                ee_minigrid_observe(model, state, image);
                assert_memory_equal(image, expected, sizeof image);
            }
        }
    }
}

/* Play never meets these: a draw that is rejected comes once in 2^32, and a boxed-in ball seldom.
 */
static uint64_t step_rare_obstacles(ee_batch_instructions instructions, bool boxed_in) {
    enum {
        WORLDS = 8
    };
    EE_AUTO(ee_minigrid_free) ee_minigrid *model = NULL;
    assert_ok(ee_minigrid_open(&model, "MiniGrid-Dynamic-Obstacles-8x8-v0", NULL));
    ee_grid_choose_instructions(model, instructions);
    EE_AUTO_FREE char *states = ee_alloc(WORLDS, model->state_size);
    require(states);
    for (size_t world = 0; world < WORLDS; world++) {
        assert_ok(ee_minigrid_reset(model, (void *)(states + world * model->state_size), world));
    }
    ee_minigrid_state *odd = (void *)(states + 3 * model->state_size);
    static const uint16_t corner[] = {14, 13, 21, 22};
    if (boxed_in) {
        memcpy(odd->cells, model->scenery, 64);
        memcpy(odd->cells + 64, corner, sizeof corner);
        for (size_t i = 0; i < EE_COUNT(corner); i++) {
            odd->cells[corner[i]] = EE_GRID_OBSTACLE_CELL;
        }
    } else {
        odd->random.has_spare = 1;
        odd->random.spare = 0;
    }
    model->step(model, (void *)states, WORLDS, (int64_t[WORLDS]){0}, &(ee_grid_steps){0});
    if (boxed_in) {
        assert_memory_equal(odd->cells + 64, corner, sizeof corner[0]);
    } else {
        assert_int_equal(odd->random.has_spare, 0);
    }
    const ee_digest digest = ee_sha256(states, WORLDS * model->state_size);
    return ee_digest_u64(&digest);
}

TEST(rare_moves_of_obstacles_are_the_same_with_all_instructions) {
    for (int boxed_in = 0; boxed_in < 2; boxed_in++) {
        assert_int_equal(step_rare_obstacles(EE_INSTRUCTIONS_BEST, boxed_in),
                         step_rare_obstacles(EE_INSTRUCTIONS_SCALAR, boxed_in));
    }
}

TEST(one_hash_holds_at_every_thread_count) {
    static const size_t threads[] = {1, 2, 3, 7, 64};
    for (size_t i = 0; i < EE_COUNT(threads); i++) {
        const ee_batch_options options = {.id = "MiniGrid-Dynamic-Obstacles-16x16-v0",
                                          .count = 500,
                                          .threads = threads[i],
                                          .autoreset = EE_AUTORESET_SAME_STEP};
        assert_int_equal(run(options, 60), 0x69f821ef717e6b55);
    }
}

TEST(every_form_is_the_same_on_threads) {
    for (int form = EE_FORM_PARTIAL; form <= EE_FORM_RGB_PARTIAL; form++) {
        ee_batch_options options = {.id = "MiniGrid-PutNear-6x6-N2-v0",
                                    .count = 130,
                                    .form = (ee_batch_form)form,
                                    .autoreset = EE_AUTORESET_SAME_STEP,
                                    .tile_size = 3};
        const uint64_t alone = run(options, 12);
        options.threads = 3;
        assert_int_equal(run(options, 12), alone);
    }
}

TEST(a_threaded_batch_goes_on_in_both_processes_after_a_fork) {
    const ee_batch_options options = {.id = "MiniGrid-DoorKey-5x5-v0", .count = 300, .threads = 3};
    const uint64_t expected = run(options, 50);
    ee_batch *batch = open_seeded(options);
    const pid_t child = fork();
    require(child >= 0);
    const uint64_t hash = play(batch, 50);
    ee_batch_close(batch);
    if (child == 0) {
        _exit(hash == expected ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(hash, expected);
}

static void say_what_is_compared(void) {
    static const char *const names[] = {"", "scalar code only", "scalar and AVX2",
                                        "scalar, AVX2 and AVX-512"};
    ee_minigrid model = {0};
    printf("This processor runs %s.\n",
           names[ee_grid_choose_instructions(&model, EE_INSTRUCTIONS_BEST)]);
}

int main(void) {
    say_what_is_compared();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_id_plays_the_same_with_all_instructions),
        cmocka_unit_test(crowded_obstacles_play_the_same_with_all_instructions),
        cmocka_unit_test(every_observer_equals_the_general_one_on_any_board),
        cmocka_unit_test(rare_moves_of_obstacles_are_the_same_with_all_instructions),
        cmocka_unit_test(one_hash_holds_at_every_thread_count),
        cmocka_unit_test(every_form_is_the_same_on_threads),
        cmocka_unit_test(a_threaded_batch_goes_on_in_both_processes_after_a_fork)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
