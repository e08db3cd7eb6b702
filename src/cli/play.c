/* `play`: finding the world and the agent, and composing a protocol of them. */
#include "agents/agents.h"
#include "base/text.h"
#include "cell/memories.h"
#include "cli/cli.h"
#include "load/load.h"
#include "studies/studies.h"
#include "worlds/universe/universe.h"
#include "worlds/worlds.h"

typedef struct request {
    const char *world, *agent;
    uint64_t seed;
    ee_protocol *given; /* by --protocol, or NULL */
    json_t *sources;    /* the protocols that lend their worlds, arms and training */
} request;

static void free_request(request *self) {
    ee_protocol_free(&self->given);
    json_decref(self->sources);
}

static ee_status load_sources(request *self, const char *protocol) {
    self->sources = json_array();
    if (protocol) {
        EE_TRY(ee_protocol_load(&self->given, &(ee_protocol_source){protocol, NULL, ee_studies}));
        return ee_json_push(self->sources, json_incref(self->given->resolved));
    }
    ee_path name;
    const char *text;
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        json_t *document = NULL;
        EE_TRY(ee_json_parse(&document, text, strlen(text), name.text));
        EE_TRY(ee_json_push(self->sources, document));
    }
    return EE_OK;
}

static bool is_built_in(const char *agent) {
    const ee_agent_kind *const *kind = ee_agent_kinds;
    while (*kind && !((*kind)->id && strcmp((*kind)->id, agent) == 0)) {
        kind++;
    }
    return *kind != NULL;
}

/* How much a protocol has to lend. An arm with a memory, or a name of its own, is worth having on
 * any world. A world that is only its id is nothing to lend. */
static int fitness(const json_t *protocol, const request *wanted) {
    const json_t *arm = json_object_get(json_object_get(protocol, "arms"), wanted->agent);
    const json_t *world = json_object_get(json_object_get(protocol, "worlds"), wanted->world);
    const bool plain = json_object_size(world) == 1 && ee_json_is(world, "id", wanted->world);
    if (json_is_object(world) &&
        (!plain || (wanted->given && wanted->given->resolved == protocol))) {
        return arm ? 3 : 2;
    }
    return arm && (json_object_get(arm, "memory") || !is_built_in(wanted->agent));
}

/* The given protocol, or the first bundled one that has the most to lend, or NULL. */
static const json_t *choose_source(const request *wanted) {
    const json_t *best = wanted->given ? wanted->given->resolved : NULL;
    for (size_t i = 0; i < json_array_size(wanted->sources); i++) {
        const json_t *source = json_array_get(wanted->sources, i);
        best = fitness(source, wanted) > fitness(best, wanted) ? source : best;
    }
    return best;
}

/* A protocol of one episode. A world that the source does not name is the value of `key` in a new
 * entry. */
static ee_status compose(ee_protocol **out, const request *wanted, const char *key) {
    const char *world = wanted->world;
    const char *agent = wanted->agent;
    const ee_protocol *given = wanted->given;
    const json_t *source = choose_source(wanted);
    json_auto_t *worlds = json_pack("{s:{s:s}}", world, key, world);
    json_object_update(worlds, json_object_get(source, "worlds"));
    json_t *arm = json_object_get(json_object_get(source, "arms"), agent);
    json_auto_t *document =
        json_pack("{s:i, s:O, s:O*, s:O*, s:{s:o}, s:i, s:i, s:{s:o}}", "format", 1, "worlds",
                  worlds, "parameters", json_object_get(source, "parameters"), "training",
                  json_object_get(source, "training"), "arms", agent,
                  arm ? json_incref(arm) : json_pack("{s:s}", "agent", agent), "blocks", 1,
                  "episodes", 1, "seeds", "first", ee_json_u64(wanted->seed));
    if (!document) {
        return ee_fail(EE_BAD_INPUT, "usage", "names are UTF-8 text");
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, document, 0);
    EE_TRY(ee_buffer_status(&text));
    EE_TRY(ee_protocol_read(out, text.data, text.size, &(ee_protocol_source){"play"}));
    (*out)->base = given ? given->base : ee_path_of(".");
    (*out)->file = given ? given->file : (*out)->file;
    return EE_OK;
}

static ee_status play_as(ee_call *call, const request *wanted, const char *key) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_AUTO(ee_runtime_close) ee_runtime *runtime = NULL;
    json_auto_t *loaded = NULL;
    json_auto_t *trained = NULL;
    EE_TRY(compose(&protocol, wanted, key));
    EE_TRY(ee_runtime_open(&runtime, protocol, &(ee_runtime_options){.python = call->python}));
    EE_TRY(ee_memories_load(&loaded, runtime));
    EE_TRY(ee_memories_train(&trained, runtime));
    return ee_cli_play_episode(call, runtime);
}

static void offer_entries(ee_nearest *nearest, const request *wanted, const char *table) {
    for (size_t i = 0; i < json_array_size(wanted->sources); i++) {
        const char *name;
        json_t *entry;
        json_object_foreach (json_object_get(json_array_get(wanted->sources, i), table), name,
                             entry) {
            if (json_is_object(entry) && strcmp(name, nearest->word) != 0) {
                ee_nearest_offer(nearest, name);
            }
        }
    }
}

static ee_status refuse_world(const request *wanted) {
    ee_nearest nearest = {.word = wanted->world};
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        for (size_t i = 0; strcmp((*kind)->key, "id") == 0 && (*kind)->id_at(i); i++) {
            ee_nearest_offer(&nearest, (*kind)->id_at(i));
        }
    }
    for (size_t i = 0; ee_universe_id_at(i); i++) {
        ee_nearest_offer(&nearest, ee_universe_id_at(i));
    }
    offer_entries(&nearest, wanted, "worlds");
    ee_error_unknown("world", &nearest);
    ee_error_append("; see `echoexam list`, or name a world of your own with --protocol");
    return EE_BAD_INPUT;
}

static ee_status refuse_agent(const request *wanted) {
    ee_nearest nearest = {.word = wanted->agent};
    for (const ee_agent_kind *const *kind = ee_agent_kinds; *kind; kind++) {
        if ((*kind)->id) {
            ee_nearest_offer(&nearest, (*kind)->id);
        }
    }
    offer_entries(&nearest, wanted, "arms");
    return ee_fail_unknown("agent", &nearest);
}

/* Some agents play only boards, and some worlds exist only as one. */
static ee_status play_plain_or_board(ee_call *call, const request *wanted) {
    const ee_status plain = play_as(call, wanted, "id");
    if (ee_cause_of(plain) == EE_CAUSE_UNKNOWN_WORLD &&
        ee_world_name_is_gymnasiums(wanted->world)) {
        return play_as(call, wanted, "gymnasium");
    }
    if (ee_cause_of(plain) != EE_CAUSE_AGENT_UNSUITED &&
        ee_cause_of(plain) != EE_CAUSE_UNKNOWN_WORLD) {
        return plain;
    }
    const ee_error refusal = *ee_last_error();
    const ee_status board = play_as(call, wanted, "board");
    if (ee_cause_of(board) == EE_CAUSE_UNKNOWN_WORLD) {
        *ee_last_error() = refusal;
    }
    return board;
}

static ee_status play(ee_call *call) {
    const char *agent = ee_call_text(call, "agent");
    EE_AUTO(free_request) request wanted = {call->operands[0], agent ? agent : "random"};
    EE_TRY(ee_call_number(&wanted.seed, call, "seed", 0, UINT64_MAX));
    if (agent && ee_call_flag(call, "actions")) {
        return ee_fail(EE_BAD_INPUT, "usage", "give --actions or --agent, not both");
    }
    EE_TRY(load_sources(&wanted, ee_call_text(call, "protocol")));
    const ee_status status = play_plain_or_board(call, &wanted);
    /* The composed protocol's own refusals know only the built-in names. */
    if (ee_cause_of(status) == EE_CAUSE_UNKNOWN_WORLD) {
        return refuse_world(&wanted);
    }
    return ee_cause_of(status) == EE_CAUSE_UNKNOWN_AGENT ? refuse_agent(&wanted) : status;
}

static const ee_option options[] = {
    {"seed", "N", "the world's seed; 0 by default"},
    {"actions", "0,1,2", "take these actions"},
    {"agent", "NAME", "let a built-in agent play, or a protocol's arm such as learned"},
    {"protocol", "PROTOCOL", "look the world and the arm up here; by default in the bundled ones"},
    {"gif", "FILE", "write the episode as a new GIF"},
    {0},
};

const ee_command ee_play_command = {
    "play",
    "WORLD",
    "show one episode",
    "play unlockpickup-a1 --seed 7 --agent learned --gif episode.gif",
    options,
    play,
};
