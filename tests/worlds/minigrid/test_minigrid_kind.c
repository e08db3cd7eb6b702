/* MiniGrid as a world of a protocol. */
#include "support/check.h"
#include "worlds/minigrid/minigrid.h"
#include "worlds/worlds.h"

#include <stdio.h>

typedef struct table {
    json_t *entry;
    ee_world_facts facts;
    ee_world *world;
    _Alignas(64) uint8_t state[2048];
    uint8_t observation[1024];
} table;

static void clear_table(table *self) {
    ee_world_close(&self->world);
    json_decref(self->facts.inputs);
    json_decref(self->entry);
}

static void lay_table(table *self, const char *entry) {
    const ee_world_kind *kind = NULL;
    self->entry = quoted_json(entry);
    assert_ok(ee_world_describe(&kind, &self->facts, self->entry));
    assert_ok(kind->open(&self->world, self->entry, &(ee_host){0}));
    require(self->world->state_size <= sizeof self->state);
}

static void reset(table *self, uint64_t seed) {
    ee_step out = {self->observation};
    assert_ok(self->world->methods->reset(self->world, self->state, &out, seed));
    assert_null(ee_space_objection(self->world->observation_space, self->observation));
}

static ee_step play(table *self, const char *actions) {
    ee_step out = {0};
    for (; *actions; actions++) {
        out = (ee_step){self->observation};
        assert_ok(
            self->world->methods->step(self->world, self->state, &out, &(int64_t){*actions - '0'}));
    }
    return out;
}

static double success(const table *self) {
    double value = -1;
    self->world->methods->measure(self->world, self->state, &value);
    return value;
}

static const uint8_t *part(const table *self, const char *name) {
    return self->observation + ee_space_child(self->world->observation_space, name)->offset;
}

TEST(reaching_the_goal_is_a_success_and_is_observed_and_drawn) {
    EE_AUTO(clear_table) table self = {0};
    lay_table(&self, "{'id': 'MiniGrid-Empty-5x5-v0', 'options': {'max_steps': 10}}");
    require(self.facts.steps.high == 10 && self.facts.episode_return.low == 0);
    reset(&self, 0);
    play(&self, "221");
    assert_int_equal(*part(&self, "direction"), 1);
    assert_int_equal(part(&self, "image")[(size_t)(3 * 7 + 4) * 3], 8);
    assert_memory_equal(part(&self, "mission") + 4, "get to the green goal square", 28);
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    self.world->methods->draw_text(self.world, self.state, &text);
    assert_string_equal(text.data, "WGWGWGWGWG\nWG    VVWG\nWG      WG\nWG    GGWG\nWGWGWGWGWG\n"
                                   "mission: get to the green goal square\n");
    EE_AUTO_FREE uint8_t *pixels = NULL;
    size_t width = 0;
    size_t height = 0;
    assert_ok(self.world->methods->draw_rgb(self.world, self.state, &pixels, &width, &height));
    require(width == 160 && height == 160 && pixels[0] == 100);
    require(success(&self) == 0);
    const ee_step last = play(&self, "22");
    require(last.terminated && last.reward == 0.55 && success(&self) == 1);
    reset(&self, 0);
    require(success(&self) == 0 && play(&self, "0000000000").truncated && success(&self) == 0);
}

TEST(a_collision_lies_within_the_stated_return) {
    EE_AUTO(clear_table) table self = {0};
    lay_table(&self, "{'id': 'MiniGrid-Dynamic-Obstacles-16x16-v0'}");
    reset(&self, 0);
    require(play(&self, "02").reward == -1 && self.facts.episode_return.low == -1);
    require(success(&self) == 0);
}

TEST(every_babyai_mission_fits_its_space_and_its_stated_step_limit) {
    for (size_t i = 0; ee_minigrid_id_at(i); i++) {
        if (strncmp(ee_minigrid_id_at(i), "BabyAI-", 7) != 0) {
            continue;
        }
        char entry[96];
        snprintf(entry, sizeof entry, "{'id': '%s'}", ee_minigrid_id_at(i));
        EE_AUTO(clear_table) table self = {0};
        lay_table(&self, entry);
        EE_AUTO(ee_minigrid_free) ee_minigrid *model = NULL;
        assert_ok(ee_minigrid_open(&model, ee_minigrid_id_at(i), NULL));
        uint32_t highest = 0;
        for (uint64_t seed = 0; seed < 1000; seed++) {
            reset(&self, seed);
            char mission[EE_MINIGRID_MISSION_SIZE];
            ee_minigrid_mission(model, (void *)self.state, mission);
            assert_in_range(strlen(mission), 10, model->longest_mission);
            assert_memory_equal(part(&self, "mission") + 4, mission, strlen(mission));
            const uint32_t limit = ee_minigrid_step_limit(model, (void *)self.state);
            highest = limit > highest ? limit : highest;
        }
        assert_in_range(highest, self.facts.steps.high / 2 + 1, self.facts.steps.high);
    }
}

static size_t count_starts(const char *entry) {
    EE_AUTO(clear_table) table self = {0};
    lay_table(&self, entry);
    json_auto_t *seen = json_object();
    for (uint64_t seed = 0; seed < 3000; seed++) {
        reset(&self, seed);
        ee_hasher hasher;
        ee_hash_start(&hasher);
        self.world->methods->hash_start(self.world, self.state, &hasher);
        const ee_digest digest = ee_hash_finish(&hasher);
        json_object_set_new(seen, ee_digest_hex(&digest).text, json_null());
    }
    return json_object_size(seen);
}

TEST(starts_are_told_apart_by_what_is_hidden_but_not_by_the_generator) {
    assert_int_equal(count_starts("{'id': 'MiniGrid-DistShift2-v0'}"), 1);
    assert_int_equal(count_starts("{'id': 'MiniGrid-LavaGapS7-v0'}"), 15);
    assert_int_equal(count_starts("{'id': 'MiniGrid-LavaCrossingS9N1-v0'}"), 42);
    assert_int_equal(count_starts("{'id': 'MiniGrid-MemoryS7-v0'}"), 4 * 2 * 2);
    /* Three doorways; the agent has 9 squares and 4 headings, and never faces the door. */
    assert_int_equal(count_starts("{'id': 'BabyAI-OpenRedDoor-v0'}"), 3 * (9 * 4 - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reaching_the_goal_is_a_success_and_is_observed_and_drawn),
        cmocka_unit_test(a_collision_lies_within_the_stated_return),
        cmocka_unit_test(every_babyai_mission_fits_its_space_and_its_stated_step_limit),
        cmocka_unit_test(starts_are_told_apart_by_what_is_hidden_but_not_by_the_generator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
