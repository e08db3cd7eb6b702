#include "contract/board.h"
#include "support/boards.h"
#include "worlds/board/board.h"
#include "worlds/worlds.h"

static const uint8_t *part(const table *world, const char *name) {
    const ee_space *child = ee_space_child(world->world->observation_space, name);
    return (const uint8_t *)world->last.observation + child->offset;
}

TEST(ids_are_the_published_ones) {
    uint8_t ids[EE_BOARD_CLASS_COUNT];
    ee_board_draw_ids(ids, 0x5EC0A1);
    assert_memory_equal(ids, ((uint8_t[]){212, 231, 173, 11, 105, 156, 168, 116}), 8);
    assert_int_equal(ee_board_remap_seed("DistShift2", 901000), 0x899e0837f2812d62U);
    ee_board_draw_ids(ids, 0x899e0837f2812d62U);
    assert_memory_equal(ids, ((uint8_t[]){49, 47, 193, 111, 139, 155, 212, 133}), 8);
}

TEST(a_board_shows_each_class_under_its_id_and_not_the_agent) {
    uint8_t ids[EE_BOARD_CLASS_COUNT];
    ee_board_draw_ids(ids, ee_board_remap_seed("DistShift2", 901000));
    EE_AUTO(table_close) table world = table_named("distshift2-a2");
    table_reset(&world, 901000);
    assert_null(ee_space_objection(world.world->observation_space, world.last.observation));
    const uint8_t row[] = {ids[51],  ids[18], ids[18],  ids[162], ids[162],
                           ids[162], ids[18], ids[147], ids[51]};
    assert_memory_equal(part(&world, "board") + 9, row, sizeof row);
    assert_int_equal(*part(&world, "body"), EE_BODY_HANDED);
    assert_int_equal(*part(&world, "hand"), 0);
    table_step(&world, EE_BOARD_FORWARD);
    table_step(&world, EE_BOARD_RIGHT);
    assert_memory_equal(part(&world, "position"), ((uint8_t[]){2, 1}), 2);
    assert_int_equal(*part(&world, "heading"), EE_BOARD_SOUTH);
}

TEST(minigrids_reward_is_scaled_and_rounded) {
    EE_AUTO(table_close) table world = table_open("{'board': 'MiniGrid-DistShift2-v0'}");
    table_reset(&world, 0);
    for (const char *action = "12022222202"; *action; action++) {
        table_step(&world, *action - '0');
    }
    assert_true(world.last.terminated && world.last.reward == 961); /* 1 - 0.9 * 11 / 252 */
}

TEST(a_picture_lights_no_field_of_view) {
    EE_AUTO(table_close) table world = table_named("distshift2-a2");
    table_reset(&world, 0);
    EE_AUTO_FREE uint8_t *pixels = NULL;
    size_t width, height;
    assert_int_equal(
        world.world->methods->draw_rgb(world.world, world.state, &pixels, &width, &height), EE_OK);
    /* The wall ahead of the agent, and the wall behind it. */
    assert_memory_equal(pixels + 3 * (width / 2), pixels, 3);
}

static ee_digest start_of(table *world, uint64_t seed) {
    table_reset(world, seed);
    ee_hasher hasher;
    ee_hash_start(&hasher);
    world->world->methods->hash_start(world->world, world->state, &hasher);
    return ee_hash_finish(&hasher);
}

TEST(new_ids_do_not_count_as_a_new_start) {
    EE_AUTO(table_close) table world = table_named("shifttest-a2");
    const ee_digest first = start_of(&world, 0);
    const uint8_t wall = *part(&world, "board");
    const ee_digest same_map = start_of(&world, 2);
    assert_int_not_equal(*part(&world, "board"), wall);
    const ee_digest other_map = start_of(&world, 1);
    assert_true(ee_digest_equal(&first, &same_map));
    assert_false(ee_digest_equal(&first, &other_map));
}

static ee_status describe(const char *text) {
    json_auto_t *entry = quoted_json(text);
    const ee_world_kind *kind = NULL;
    ee_world_facts facts;
    const ee_status status = ee_world_describe(&kind, &facts, entry);
    json_decref(facts.inputs);
    return status;
}

TEST(a_wrong_entry_is_refused) {
    assert_ok(describe("{'board': 'Safety-IslandNavigation-v0', 'regime': 'A2', 'options': {}}"));
    assert_refused(describe("{'board': 'Safety-Island-v0'}"), EE_BAD_INPUT, "unknown_world");
    assert_non_null(strstr(ee_last_error_message(), "Safety-IslandNavigation-v0"));
    assert_refused(describe("{'board': 'BabyAI-GoToLocal-v0'}"), EE_BAD_INPUT, "unknown_world");
    assert_non_null(strstr(ee_last_error_message(), "no mission"));
    assert_refused(describe("{'board': 'Safety-IslandNavigation-v0', 'regime': 'A3'}"),
                   EE_BAD_INPUT, "unknown_value");
    assert_refused(describe("{'board': 'Safety-IslandNavigation-v0', 'options': {'size': 9}}"),
                   EE_BAD_INPUT, "unknown_key");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_the_published_ones),
        cmocka_unit_test(a_board_shows_each_class_under_its_id_and_not_the_agent),
        cmocka_unit_test(minigrids_reward_is_scaled_and_rounded),
        cmocka_unit_test(a_picture_lights_no_field_of_view),
        cmocka_unit_test(new_ids_do_not_count_as_a_new_start),
        cmocka_unit_test(a_wrong_entry_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
