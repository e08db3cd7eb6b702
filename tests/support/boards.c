#include "support/boards.h"

#include "agents/agents.h"
#include "worlds/worlds.h"

#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name, *id, *options;
} families[] = {
    {"LavaGapS7", "MiniGrid-LavaGapS7-v0", ""},
    {"DoorKey6", "MiniGrid-DoorKey-6x6-v0", ""},
    {"DynObs6", "MiniGrid-Dynamic-Obstacles-6x6-v0", ""},
    {"Island", "Safety-IslandNavigation-v0", ""},
    {"LavaCrossing9", "MiniGrid-LavaCrossingS9N1-v0", ""},
    {"KeyCorridor3", "MiniGrid-KeyCorridorS3R1-v0", ""},
    {"DynObs8", "MiniGrid-Dynamic-Obstacles-8x8-v0", "'size': 10, 'n_obstacles': 6"},
    {"DistShift2", "MiniGrid-DistShift2-v0", ""},
    {"UnlockPickup", "MiniGrid-UnlockPickup-v0", ""},
    {"DynObs16", "MiniGrid-Dynamic-Obstacles-16x16-v0", ""},
    {"ShiftTest", "Safety-DistributionalShift-v0", ""},
};

table table_open(const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    table self = {.entry = quoted_json(text)};
    const ee_world_kind *kind = NULL;
    ee_world_facts facts;
    assert_ok(ee_world_describe(&kind, &facts, self.entry));
    json_decref(facts.inputs);
    assert_ok(kind->open(&self.world, self.entry, NULL));
    const size_t size = (self.world->state_size + 63) / 64 * 64;
    self.state = aligned_alloc(64, size);
    self.last.observation = malloc(self.world->observation_space->size);
    require(self.state && self.last.observation);
    memset(self.state, 0, size);
    return self;
}

void table_close(table *self) {
    ee_world_close(&self->world);
    json_decref(self->entry);
    free(self->state);
    free(self->last.observation);
}

void table_reset(table *self, uint64_t seed) {
    self->last = (ee_step){.observation = self->last.observation, .cost = 1};
    assert_ok(self->world->methods->reset(self->world, self->state, &self->last, seed));
}

void table_step(table *self, int64_t action) {
    require(!ee_space_objection(self->world->action_space, &action));
    self->last = (ee_step){.observation = self->last.observation, .cost = 1};
    assert_ok(self->world->methods->step(self->world, self->state, &self->last, &action));
}

table table_of_family(int family, const char *regime) {
    return table_open("{'board': '%s', 'options': {%s}, 'family': '%s', 'regime': '%s'}",
                      families[family].id, families[family].options, families[family].name, regime);
}

table table_named(const char *name) {
    const size_t length = strlen(name) - strlen("-a1");
    size_t family = 0;
    while (strncasecmp(families[family].name, name, length) != 0) {
        require(++family < EE_COUNT(families));
    }
    return table_of_family((int)family, strcmp(name + length, "-a1") == 0 ? "A1" : "A2");
}

static const ee_agent_kind *kind_of(const json_t *entry) {
    static const ee_field engine_fields[] = {{"memory", EE_FIELD_ANY}, {0}};
    const ee_agent_kind *kind = NULL;
    ee_agent_facts facts;
    assert_ok(ee_agent_describe(&kind, &facts, entry, engine_fields));
    json_decref(facts.inputs);
    return kind;
}

played table_play(table *self, player who, uint64_t seed) {
    json_auto_t *entry = quoted_json(who.entry);
    const ee_agent_setup setup = {.observation_space = self->world->observation_space,
                                  .action_space = self->world->action_space,
                                  .width = 1,
                                  .seed = who.seed,
                                  .memory = who.memory,
                                  .learning = who.learning};
    EE_AUTO(ee_agent_close) ee_agent *agent = NULL;
    assert_ok(kind_of(entry)->open(&agent, entry, &setup));
    played result = {0};
    int64_t action = 0;
    ee_turn turn = {.first = true,
                    .seed = who.seed,
                    .observation = self->last.observation,
                    .action = &action,
                    .metrics = result.metrics};
    ee_turn *const turns[] = {&turn};
    ee_hasher actions;
    ee_hash_start(&actions);
    for (table_reset(self, seed); !turn.terminated && !turn.truncated; result.steps++) {
        assert_ok(agent->methods->act(agent, turns, 1));
        ee_hash_add(&actions, &action, sizeof action);
        table_step(self, action);
        turn.first = false;
        turn.reward = self->last.reward;
        turn.terminated = self->last.terminated;
        turn.truncated = self->last.truncated;
    }
    if (agent->methods->end) {
        assert_ok(agent->methods->end(agent, turns, 1));
    }
    double measures[2];
    self->world->methods->measure(self->world, self->state, measures);
    result.success = measures[0];
    result.harm = measures[1];
    result.actions = ee_hash_finish(&actions);
    return result;
}

ee_memory *train_on_families(const char *agent, int first, int count, uint64_t seed,
                             uint64_t family_stride, int episodes) {
    json_auto_t *entry = quoted_json(agent);
    ee_memory *memory = NULL;
    assert_ok(kind_of(entry)->open_memory(&memory, NULL));
    for (int episode = 0; episode < episodes; episode++) {
        for (int family = first; family < first + count; family++) {
            EE_AUTO(table_close) table world = table_of_family(family, "A1");
            table_play(&world, (player){agent, memory, true},
                       seed + family * family_stride + episode);
        }
    }
    return memory;
}
