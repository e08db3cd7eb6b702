#include "agents/learner/learner.h"

#include "agents/learner/advice.h"
#include "agents/learner/choose.h"
#include "base/files.h"

#include <math.h>
#include <stdlib.h>

typedef struct learner {
    ee_agent base;
    ee_grid_senses senses;
    const ee_agent_setup *setup;
    bool replays, has_model;
    ee_memory *own;
    const ee_learner_memory *memory;
    ee_learner_memory *learning; /* the same, or NULL if it is frozen */
    ee_learner_play play;
    ee_rulebook draft; /* what a frozen memory's rules become in one episode */
} learner;

static void begin(learner *self, const ee_percept *percept, uint64_t seed) {
    ee_learner_memory *learning = self->learning;
    if (!learning) {
        ee_rulebook_copy(&self->draft, &self->memory->book);
    }
    self->play.map.book = learning ? &learning->book : &self->draft;
    const ee_mission mission =
        ee_mission_split(&self->memory->lexicon, learning ? &learning->lexicon : NULL,
                         percept->mission, percept->letters);
    ee_learner_begin(&self->play, percept, &mission, seed);
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    learner *self = (learner *)agent;
    const ee_percept percept = ee_grid_senses_read(&self->senses, turns[0]->observation);
    if (turns[0]->first) {
        begin(self, &percept, turns[0]->seed);
    } else {
        ee_learner_observe(&self->play, &percept, false, false);
    }
    const int64_t action = ee_learner_choose(&self->play, &percept);
    memcpy(turns[0]->action, &action, sizeof action);
    return EE_OK;
}

static ee_status learn(learner *self, ee_advice *advice, bool died) {
    ee_learner_memory *memory = self->learning;
    const ee_learner_play *play = &self->play;
    memory->episodes++;
    memory->steps += play->steps;
    memory->deaths += died;
    ee_lexicon_count(&memory->lexicon, &play->story);
    if (!self->replays || play->story_overflowed) {
        return EE_OK;
    }
    if (!memory->archive) {
        EE_NEW(memory->archive, 1);
    }
    ee_story_archive *archive = memory->archive;
    const bool surprised =
        ee_stories_add(archive, &memory->lexicon, &play->story, memory->book.put, play->steps);
    if (surprised && self->has_model && self->setup->service) {
        EE_TRY(ee_advice_ask(advice, self->setup->service, memory, &play->story));
    }
    ee_stories_replay(archive, &memory->lexicon);
    return EE_OK;
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    learner *self = (learner *)agent;
    const ee_turn *turn = turns[0];
    const bool won = turn->terminated && turn->reward > 0;
    const bool died = turn->terminated && !won;
    ee_advice advice = {0};
    if (turn->terminated || turn->truncated) {
        const ee_percept percept = ee_grid_senses_read(&self->senses, turn->observation);
        ee_learner_observe(&self->play, &percept, won, died);
        if (self->learning) {
            EE_TRY(learn(self, &advice, died));
        }
    }
    turn->metrics[0] = died;
    if (self->has_model) {
        turn->metrics[1] = advice.proposed;
        turn->metrics[2] = advice.adopted;
    }
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    ee_memory_close(&((learner *)agent)->own);
    free(agent);
}

static ee_status read_memory(ee_learner_memory *memory, const char *path) {
    json_auto_t *document = NULL;
    if (ee_path_has_extension(path, "json")) {
        EE_TRY(ee_json_load(&document, path, EE_LEARNER_FILE_LIMIT));
    }
    if (!ee_json_is(document, "memory", ee_learner_agent.id)) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "%s is not a learner's memory; train one with \"agent\": \"learner\"", path);
    }
    return ee_json_locate(ee_learner_memory_read(memory, document), path, NULL);
}

static ee_status open_memory(ee_memory **out, const char *path) {
    ee_learner_memory *memory = NULL;
    EE_TRY(ee_learner_memory_create(&memory));
    EE_AUTO(ee_memory_close) ee_memory *held = &memory->base;
    if (path) {
        EE_TRY(read_memory(memory, path));
    }
    *out = held;
    held = NULL;
    return EE_OK;
}

static const char *const probe_orders[] = {"chosen", "fixed", NULL};

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    static const ee_agent_methods methods = {.act = act, .close = close_agent, .end = end};
    learner *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    EE_AUTO(ee_agent_close) ee_agent *agent = &self->base;
    EE_TRY(ee_grid_senses_open(&self->senses, setup));
    self->setup = setup;
    self->has_model = json_object_get(entry, "model");
    if (!setup->memory) {
        EE_TRY(open_memory(&self->own, NULL));
    }
    ee_learner_memory *memory = (ee_learner_memory *)(self->own ? self->own : setup->memory);
    const bool learns = ee_json_bool(entry, "remember", true) && (self->own || setup->learning);
    self->memory = memory;
    self->learning = learns ? memory : NULL;
    self->replays = ee_json_bool(entry, "replay", true);
    self->play.lexicon = &memory->lexicon;
    self->play.fixed_probes = ee_field_choice(entry, "probes", probe_orders, 0);
    self->play.plan.action_count = self->senses.actions;
    *out = agent;
    agent = NULL;
    return EE_OK;
}

static ee_status describe(ee_agent_facts *facts, const json_t *entry) {
    const bool frozen = json_object_get(entry, "memory");
    const bool remembers = ee_json_bool(entry, "remember", true);
    if (frozen && (json_object_get(entry, "remember") || json_object_get(entry, "replay"))) {
        return ee_fail(EE_BAD_INPUT, "conflicting_keys",
                       "an arm's \"memory\" is frozen, so \"remember\" and \"replay\" would do "
                       "nothing; move them to the training phase");
    }
    facts->learns = remembers && !frozen;
    EE_TRY(ee_metrics_add(&facts->metrics, "died", 0, 1));
    if (!json_object_get(entry, "model")) {
        return EE_OK;
    }
    if (frozen || !remembers || !ee_json_bool(entry, "replay", true)) {
        return ee_at("model",
                     ee_fail(EE_BAD_INPUT, "conflicting_keys",
                             "a model's proposals go through replay, which a frozen learner "
                             "or one without replay never does; remove this"));
    }
    EE_TRY(ee_metrics_add(&facts->metrics, "proposed", 0, INFINITY));
    return ee_metrics_add(&facts->metrics, "adopted", 0, INFINITY);
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true},
                                  {"remember", EE_FIELD_BOOL},
                                  {"replay", EE_FIELD_BOOL},
                                  {"probes", EE_FIELD_TEXT, .choices = probe_orders},
                                  {0}};

const ee_agent_kind ee_learner_agent = {
    .key = "agent",
    .id = "learner",
    .summary = "learns what things do and what missions mean, from a partial view of a grid",
    .fields = fields,
    .rules = 1,
    .calls_model = true,
    .describe = describe,
    .open = open_agent,
    .open_memory = open_memory,
};
