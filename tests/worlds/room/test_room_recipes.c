/* The published vectors, the generator and the geometry. */
#include "support/check.h"

#include "base/splitmix64.h"
#include "worlds/room/inventory.h"

static ee_package example(void) {
    ee_package package;
    assert_ok(ee_package_load(&package, SOURCE_DIR "/examples/room/one-wall"));
    return package;
}

static ee_hex fingerprint(const ee_room *room) {
    ee_digest digest;
    assert_ok(ee_room_fingerprint(&digest, room));
    return ee_digest_hex(&digest);
}

static ee_digest filled(int byte) {
    ee_digest digest;
    memset(digest.bytes, byte, sizeof digest.bytes);
    return digest;
}

TEST(the_example_has_its_published_figures) {
    const ee_package package = example();
    assert_string_equal(ee_digest_hex(&package.fingerprint).text,
                        "18c2efb91a497d2f12725ce563bd0a7e60e13a4913278fa89f90cdbb5b62a1f4");
    assert_memory_equal(package.route.approach.at, ((int32_t[]){3000, 0, 550}), 12);
    assert_int_equal(package.route.spawn_cells, 125);
    assert_int_equal(package.route.approach_cells, 50);
}

TEST(generated_rooms_have_their_published_fingerprints) {
    static const char *const starts[] = {"3ed81a82faa9cd84", "e86fe8445e960677",
                                         "a551acdcc677208a"};
    for (int i = 0; i < 3; i++) {
        ee_room room;
        assert_ok(ee_room_generate(&room, (char)('A' + i), 4 * (uint64_t)i));
        assert_memory_equal(fingerprint(&room).text, starts[i], 16);
    }
}

TEST(the_rehearsal_secret_gives_the_published_commitment_seed_and_ids) {
    const ee_digest secret = filled(1);
    ee_digest protocol;
    require(ee_hex_decode(protocol.bytes, EE_DIGEST_SIZE,
                          "b3be07e1d4933a716fce9207bfdda33dcc799ec413e5f749c56b859ab86f6c45"));
    const ee_digest commitment = ee_sim3_commitment(&protocol, &secret);
    assert_string_equal(ee_digest_hex(&commitment).text,
                        "aea59bf8d1fa915a01ffb9f8fdd209a765d3607b4d648e27b68d0534c67e3b66");
    uint64_t seed;
    assert_ok(ee_sim3_seed(&seed, &secret, 'A', 0));
    assert_int_equal(seed, 0x2eefca45a2af446aU);
    assert_int_equal(ee_sim3_package_id(&secret, 'A', 0), 0x73e0dcb3241663a5U);
    assert_int_equal(ee_sim3_package_id(&secret, 'B', 0), 0xa15b6f99a2cee25aU);
}

TEST(an_inventory_follows_its_recipe_in_any_order_and_refuses_a_change) {
    const ee_digest salt = filled(2);
    ee_inventory_row rows[] = {{'B', 0, filled(0x33), filled(0x44)},
                               {'A', 10, filled(0x11), filled(0x22)}};
    EE_AUTO(ee_buffer_free) ee_buffer recipe = {0};
    ee_buffer_add(&recipe, "SIM3/v1/inventory", 18);
    ee_buffer_add(&recipe, salt.bytes, EE_DIGEST_SIZE);
    for (int i = 1; i >= 0; i--) {
        ee_buffer_printf(&recipe,
                         "%s{\"fingerprint_sha256\":\"%s\",\"index\":%u,\"package_sha256\":\"%s\","
                         "\"split\":\"%c\"}%s",
                         i ? "[" : ",", ee_digest_hex(&rows[i].fingerprint).text, rows[i].index,
                         ee_digest_hex(&rows[i].package).text, rows[i].split, i ? "" : "]");
    }
    const ee_digest commitment = ee_sha256(recipe.data, recipe.size);
    assert_ok(ee_inventory_verify(&commitment, &salt, rows, 2));
    assert_refused(ee_inventory_verify(&commitment, &commitment, rows, 2), EE_BAD_EVIDENCE,
                   "inventory_mismatch");
    rows[0].index++;
    assert_refused(ee_inventory_verify(&commitment, &salt, rows, 2), EE_BAD_EVIDENCE,
                   "inventory_mismatch");
}

TEST(a_shape_ignores_moves_and_symmetries_but_not_sizes) {
    ee_room room;
    assert_ok(ee_room_generate(&room, 'B', 5));
    const ee_digest shape = ee_room_shape(&room);
    for (int turn = 0; turn < 8; turn++) {
        for (size_t i = 0; i < room.count; i++) {
            const ee_box box = room.models[i].box;
            room.models[i].box = turn % 2 ? (ee_box){{box.low[1], box.low[0] + 70, box.low[2]},
                                                     {box.high[1], box.high[0] + 70, box.high[2]}}
                                          : (ee_box){{-box.high[0], box.low[1], box.low[2]},
                                                     {-box.low[0], box.high[1], box.high[2]}};
        }
        assert_memory_equal(ee_room_shape(&room).bytes, shape.bytes, EE_DIGEST_SIZE);
    }
    room.models[1].box.high[0] += 2;
    assert_memory_not_equal(ee_room_shape(&room).bytes, shape.bytes, EE_DIGEST_SIZE);
}

static void add_barrier(ee_room *room, ee_box box) {
    room->models[room->count++] = (ee_room_model){.name = "added", .box = box};
}

TEST(each_geometric_fault_has_its_code_and_its_exact_edge) {
    static const struct {
        ee_box barrier;
        const char *code;
    } cases[] = {
        {{{-2750, -100, 900}, {-2700, 100, 1100}}, "spawn_inside_solid"},
        {{{-2749, -100, 900}, {-2700, 100, 1100}}, "goal_unreachable"},
        {{{-2699, -100, 900}, {-2600, 100, 1100}}, NULL},
        {{{-3100, -100, 0}, {-2900, 100, 100}}, "spawn_column_blocked"},
        {{{2900, -100, 800}, {3100, 100, 900}}, "station_column_blocked"},
        {{{2900, -100, 900}, {3100, 100, 1000}}, "goal_unreachable"},
        {{{1000, -8000, 0}, {1200, 8000, 3400}}, "goal_unreachable"},
        {{{1000, -8000, 0}, {1200, 8000, 3399}}, NULL},
    };
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        ee_package package = example();
        add_barrier(&package.room, cases[i].barrier);
        const ee_status status = ee_room_check_geometry(&package.route, &package.room);
        assert_string_equal(status ? ee_last_error_code() : "", cases[i].code ? cases[i].code : "");
    }
    ee_package package = example();
    package.room.spawn.at[0] = -5751;
    assert_refused(ee_room_check_geometry(&package.route, &package.room), EE_BAD_INPUT,
                   "spawn_off_floor");
    package.room.spawn.at[2] = 999;
    assert_refused(ee_room_check_geometry(&package.route, &package.room), EE_BAD_INPUT,
                   "spawn_height");
}

/* Two walls from side to side, one open above and one below, force the fill up and down again. */
TEST(a_path_may_have_to_climb_and_dive) {
    ee_package package = example();
    add_barrier(&package.room, (ee_box){{-1600, -8000, 0}, {-1400, 8000, 3000}});
    add_barrier(&package.room, (ee_box){{1400, -8000, 800}, {1600, 8000, 4000}});
    assert_ok(ee_room_check_geometry(&package.route, &package.room));
    package.room.models[package.room.count - 1].box.low[2] = 400;
    assert_refused(ee_room_check_geometry(&package.route, &package.room), EE_BAD_INPUT,
                   "goal_unreachable");
}

TEST(any_seed_gives_a_package_that_reads_back_as_the_same_room) {
    uint64_t stream = 7;
    for (int i = 0; i < 90; i++) {
        ee_room room;
        ee_package package;
        EE_AUTO(ee_package_files_free) ee_package_files files = {0};
        assert_ok(ee_room_generate(&room, (char)('A' + i % 3), ee_splitmix64_next(&stream)));
        strcpy(room.models[1].name, "<\"a\" & 'b'>\t\xc3\xa9");
        assert_ok(ee_package_make(&files, &room, NULL));
        assert_ok(ee_package_check(&package, &files, "generated"));
        assert_string_equal(ee_digest_hex(&package.fingerprint).text, fingerprint(&room).text);
        assert_string_equal(package.room.models[1].name, room.models[1].name);
        assert_memory_equal(&package.room.spawn, &room.spawn, sizeof room.spawn);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_has_its_published_figures),
        cmocka_unit_test(generated_rooms_have_their_published_fingerprints),
        cmocka_unit_test(the_rehearsal_secret_gives_the_published_commitment_seed_and_ids),
        cmocka_unit_test(an_inventory_follows_its_recipe_in_any_order_and_refuses_a_change),
        cmocka_unit_test(a_shape_ignores_moves_and_symmetries_but_not_sizes),
        cmocka_unit_test(each_geometric_fault_has_its_code_and_its_exact_edge),
        cmocka_unit_test(a_path_may_have_to_climb_and_dive),
        cmocka_unit_test(any_seed_gives_a_package_that_reads_back_as_the_same_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
