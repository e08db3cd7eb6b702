#include "base/text.h"
#include "cell/loop.h"
#include "cell/memories.h"
#include "cli/cli.h"
#include "report/gif.h"
#include "studies/studies.h"

#include <math.h>
#include <stdlib.h>

/* How much a protocol has to lend. An arm with a memory is worth having on any world. */
static int fitness(const json_t *protocol, const char *world, const char *agent) {
    const json_t *arm = json_object_get(json_object_get(protocol, "arms"), agent);
    if (json_is_object(json_object_get(json_object_get(protocol, "worlds"), world))) {
        return arm ? 3 : 2;
    }
    return json_object_get(arm, "memory") != NULL;
}

/* The first bundled protocol that has the most to lend, or NULL. */
static ee_status find_bundled(json_t **out, const char *world, const char *agent) {
    ee_path name;
    const char *text;
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        json_auto_t *document = NULL;
        EE_TRY(ee_json_parse(&document, text, strlen(text), name.text));
        if (fitness(document, world, agent) > fitness(*out, world, agent)) {
            json_decref(*out);
            *out = json_incref(document);
        }
    }
    return EE_OK;
}

/* A protocol of one episode. Its source, if there is one, lends its entries and its training.
 * A world that the source does not name is the value of `key` in a new entry. */
static ee_status compose(ee_protocol **out, const ee_call *call, uint64_t seed, const char *key) {
    const char *world = call->operands[0];
    const char *agent = ee_call_flag(call, "agent") ? ee_call_text(call, "agent") : "random";
    EE_AUTO(ee_protocol_free) ee_protocol *given = NULL;
    json_auto_t *source = NULL;
    if (ee_call_flag(call, "protocol")) {
        EE_TRY(ee_protocol_load(
            &given, &(ee_protocol_source){ee_call_text(call, "protocol"), NULL, ee_studies}));
        source = json_incref(given->resolved);
    } else {
        EE_TRY(find_bundled(&source, world, agent));
    }
    json_auto_t *worlds = json_pack("{s:{s:s}}", world, key, world);
    json_object_update(worlds, json_object_get(source, "worlds"));
    json_t *arm = json_object_get(json_object_get(source, "arms"), agent);
    json_auto_t *document =
        json_pack("{s:i, s:O, s:O*, s:O*, s:{s:o}, s:i, s:i, s:{s:o}}", "format", 1, "worlds",
                  worlds, "parameters", json_object_get(source, "parameters"), "training",
                  json_object_get(source, "training"), "arms", agent,
                  arm ? json_incref(arm) : json_pack("{s:s}", "agent", agent), "blocks", 1,
                  "episodes", 1, "seeds", "first", ee_json_u64(seed));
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

static ee_status read_actions(ee_episode *script, const char *list, const ee_space *space) {
    if (space->type != EE_SPACE_DISCRETE) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "--actions serves worlds whose actions are numbers; use --agent");
    }
    script->action_size = sizeof(int64_t);
    for (const char *at = list; *at; at += strspn(at, ", "), script->turns++) {
        char *end;
        const int64_t action = strtoll(at, &end, 10);
        if (end == at || ee_space_objection(space, &action)) {
            return ee_fail(EE_BAD_INPUT, "usage",
                           "--actions takes numbers from %g to %g with commas between, not \"%s\"",
                           space->low[0], space->high[0], at);
        }
        ee_buffer_add(&script->actions, &action, sizeof action);
        at = end;
    }
    return ee_buffer_status(&script->actions);
}

typedef struct viewer {
    ee_buffer first, last; /* pictures in text */
    ee_gif gif;
    const char *gif_path;
} viewer;

static void free_viewer(viewer *self) {
    ee_buffer_free(&self->first);
    ee_buffer_free(&self->last);
    ee_gif_free(&self->gif);
}

static ee_status view(void *context, const ee_loop *loop, const void *state) {
    viewer *self = context;
    const ee_world_methods *methods = loop->world->methods;
    ee_buffer *picture = loop->played.items[0].turns ? &self->last : &self->first;
    if (methods->draw_text) {
        ee_buffer_resize(picture, 0);
        methods->draw_text(loop->world, state, picture);
    }
    if (!self->gif_path) {
        return EE_OK;
    }
    if (!methods->draw_rgb) {
        return ee_fail(EE_BAD_INPUT, "usage", "this world cannot be drawn; leave out --gif");
    }
    EE_AUTO_FREE uint8_t *pixels = NULL;
    size_t width, height;
    EE_TRY(methods->draw_rgb(loop->world, state, &pixels, &width, &height));
    return ee_gif_add(&self->gif, pixels, width, height);
}

static ee_status describe(ee_call *call, const ee_loop *loop, const viewer *seen) {
    const ee_episode *episode = loop->played.items;
    const ee_protocol *protocol = loop->venue->protocol;
    const char *ending = episode->failure[0]                     ? episode->failure
                         : episode->ending & EE_ENDED_TERMINATED ? "terminated"
                         : episode->ending & EE_ENDED_RESIGNED   ? "resigned"
                         : episode->ending                       ? "truncated"
                                                                 : "unfinished";
    json_t *actions = json_array();
    call->document = json_pack("{s:s, s:o, s:s, s:o}", "world", loop->cell.world->name, "seed",
                               ee_json_u64(episode->seed), "ending", ending, "actions", actions);
    ee_buffer_printf(&call->text, seen->first.size ? "At the start:\n%s\n" : "", seen->first.data);
    ee_buffer_printf(&call->text, seen->last.size ? "At the end:\n%s\n" : "", seen->last.data);
    for (size_t i = 0; call->document && loop->world->action_space->type == EE_SPACE_DISCRETE &&
                       i < episode->turns;
         i++) {
        const double action = ee_element_get(EE_INT64, episode->actions.data, i);
        ee_buffer_printf(&call->text, "%s%.0f%s", i ? "," : "actions ", action,
                         i + 1 == episode->turns ? "\n" : "");
        EE_TRY(ee_json_push(actions, ee_json_number(action)));
    }
    ee_buffer_text(&call->text, ending);
    for (size_t i = 0; i < protocol->column_count; i++) {
        const int position =
            ee_value_position(loop->cell.world, loop->cell.player, protocol->columns[i]);
        if (position >= 0 && !isnan(episode->values[position])) {
            ee_buffer_printf(&call->text, ", %s %g", protocol->columns[i],
                             episode->values[position]);
            EE_TRY(ee_json_set(call->document, protocol->columns[i],
                               ee_json_number(episode->values[position])));
        }
    }
    ee_buffer_printf(&call->text, episode->detail.size ? "\n%s\n" : "\n", episode->detail.data);
    return EE_OK;
}

static ee_status play_episode(ee_call *call, ee_venue *venue) {
    const ee_protocol *protocol = venue->protocol;
    size_t world = 0;
    while (strcmp(protocol->worlds[world].name, call->operands[0]) != 0) {
        world++;
    }
    const ee_cell cell = ee_cell_at(protocol, ee_cell_index(protocol, world, 0, 0));
    EE_AUTO(free_viewer) viewer seen = {.gif_path = ee_call_text(call, "gif")};
    EE_AUTO(ee_episode_free) ee_episode script = {0};
    EE_AUTO(ee_loop_close) ee_loop loop = {.watch = view, .watch_context = &seen};
    EE_TRY(ee_loop_open(&loop, venue, &cell));
    const char *actions = ee_call_text(call, "actions");
    const bool scripted = !ee_call_flag(call, "agent");
    script.action_size = (uint32_t)loop.world->action_space->size;
    EE_TRY(actions ? read_actions(&script, actions, loop.world->action_space) : EE_OK);
    const ee_status status = ee_loop_play(
        &loop,
        &(ee_round){.count = 1, .script = scripted ? &script : NULL, .without_agent = scripted});
    EE_TRY(status == EE_BAD_EVIDENCE ? EE_BAD_INPUT : status);
    EE_TRY(seen.gif_path ? ee_gif_save(&seen.gif, seen.gif_path) : EE_OK);
    return describe(call, &loop, &seen);
}

static ee_status play_as(ee_call *call, uint64_t seed, const char *key) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_AUTO(ee_venue_close) ee_venue *venue = NULL;
    json_auto_t *loaded = NULL;
    json_auto_t *trained = NULL;
    EE_TRY(compose(&protocol, call, seed, key));
    EE_TRY(ee_venue_open(&venue, protocol, &(ee_venue_options){.python = call->python}));
    EE_TRY(ee_memories_load(&loaded, venue));
    EE_TRY(ee_memories_train(&trained, venue));
    return play_episode(call, venue);
}

static bool failed_with(ee_status status, const char *code) {
    return status != EE_OK && strcmp(ee_last_error_code(), code) == 0;
}

static ee_status play(ee_call *call) {
    uint64_t seed = 0;
    EE_TRY(ee_call_number(&seed, call, "seed", 0, UINT64_MAX));
    if (ee_call_flag(call, "agent") && ee_call_flag(call, "actions")) {
        return ee_fail(EE_BAD_INPUT, "usage", "give --actions or --agent, not both");
    }
    const ee_status plain = play_as(call, seed, "id");
    if (!failed_with(plain, "agent_unsuited") && !failed_with(plain, "unknown_world")) {
        return plain;
    }
    /* Some agents play only boards, and some worlds exist only as one. */
    const ee_error refusal = *ee_last_error();
    const ee_status board = play_as(call, seed, "board");
    if (failed_with(board, "unknown_world")) {
        *ee_last_error() = refusal;
    }
    return board;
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
