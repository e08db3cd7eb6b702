#include "worlds/arc/arc.h"

#include "base/text.h"
#include "process/python.h"
#include "process/values.h"
#include "process/wire.h"
#include "worlds/arc/games.h"
#include "worlds/arc/page.h"
#include "worlds/arc/play.h"

enum {
    ANSWER_LIMIT = 8 << 20, /* the engine draws up to 1,001 frames for an action */
    STEP_SECONDS = 60
};

typedef struct game_world {
    ee_arc_world arc;
    const json_t *entry;
    const ee_host *host;
    ee_wire wire;
    json_t *about; /* the bridge's first answer */
    uint32_t lanes;
} game_world;

typedef struct game_state {
    ee_arc_play play;
    uint32_t lane; /* from 1; 0 until its first reset */
} game_state;

/* An empty one lets a protocol's parameter default to the host's. */
static const char *interpreter_of(const game_world *self) {
    const char *interpreter = ee_json_text(self->entry, "interpreter", "");
    return interpreter[0] ? interpreter : NULL;
}

static ee_status blame(const game_world *self, ee_status status) {
    if (status == EE_CHILD_FAILED) {
        ee_error_prefix("the game %s: ", ee_json_text(self->entry, "arc", ""));
    }
    return ee_child_blame(status, "backend", EE_LACKING);
}

static bool read_frames(ee_arc_view *view, const json_t *grids) {
    uint8_t frames[EE_ARC_ANIMATION + 1][EE_ARC_CELLS];
    const size_t earlier = ee_arc_animation_count(view);
    const size_t shape[] = {earlier + 1, EE_ARC_SIDE, EE_ARC_SIDE};
    if (ee_array_read(frames, EE_UINT8, EE_COUNT(shape), shape, grids)) {
        return false;
    }
    uint8_t bits = 0;
    for (size_t i = 0; i <= earlier; i++) {
        for (size_t cell = 0; cell < EE_ARC_CELLS; cell++) {
            bits |= frames[i][cell];
        }
    }
    memcpy(view->frame, frames[earlier], EE_ARC_CELLS);
    memset(view->animation, 0, sizeof view->animation);
    memcpy(view->animation, frames, earlier * EE_ARC_CELLS);
    return bits < EE_ARC_COLORS;
}

static bool read_view(ee_arc_view *view, const json_t *answer) {
    const char *state = ee_json_text(answer, "state", "");
    view->state = 0;
    while (view->state < EE_ARC_STATES && strcmp(ee_arc_state_names[view->state], state) != 0) {
        view->state++;
    }
    view->levels_completed = ee_json_int(answer, "levels_completed", -1);
    view->levels = ee_json_int(answer, "levels", -1);
    view->frames = ee_json_int(answer, "frames", 0);
    memset(view->action_mask, 0, sizeof view->action_mask);
    const json_t *offered = json_object_get(answer, "available_actions");
    for (size_t i = 0; i < json_array_size(offered); i++) {
        const json_int_t id = json_integer_value(json_array_get(offered, i));
        if (id < 0 || id >= EE_ARC_ACTIONS) {
            return false;
        }
        view->action_mask[id] = 1;
    }
    return view->state < EE_ARC_STATES && (uint64_t)view->levels <= EE_ARC_LEVEL_LIMIT &&
           (uint64_t)view->levels_completed <= EE_ARC_LEVEL_LIMIT && view->frames > 0 &&
           view->frames <= INT32_MAX && read_frames(view, json_object_get(answer, "grids"));
}

/* Sends the message that was begun. */
static ee_status exchange(game_world *self, ee_arc_view *view, ee_step *out) {
    json_auto_t *answer = NULL;
    EE_TRY(ee_wire_send(&self->wire));
    EE_TRY(ee_wire_receive(&self->wire, &answer));
    const char *raised = ee_json_text(answer, "raised", "");
    if (raised[0] && out->error) {
        ee_text_printable(out->error, raised, strlen(raised), true);
    } else if (!read_view(view, answer)) {
        return ee_child_fail(self->wire.child, "child_bad_answer",
                             "it must give frames of 64 by 64 cells in the colours 0 to 15, the "
                             "actions 1 to 7 and at most 254 levels");
    }
    return EE_OK;
}

static const char *const info_keys[] = {"frames", "available_actions", "game_id", NULL};

bool ee_arc_tells(const json_t *entry, const char *key) {
    return ee_json_lists(json_object_get(entry, "info"), key);
}

/* What the entry lists. An agent of the toolkit's also gets the rest, but for the game's id. */
static ee_status write_info(game_world *self, const game_state *game, ee_buffer *out, bool native) {
    json_auto_t *answer = NULL;
    json_auto_t *info = json_object();
    EE_TRY(blame(self, ee_wire_ask(&self->wire, &answer,
                                   json_pack("{sssi}", "op", "info", "of", (int)game->lane))));
    for (const char *const *key = info_keys; *key; key++) {
        json_t *value = json_object_get(answer, *key);
        if (value &&
            (ee_arc_tells(self->entry, *key) || (native && strcmp(*key, "game_id") != 0))) {
            EE_TRY(ee_json_set(info, *key, json_incref(value)));
        }
    }
    ee_buffer_resize(out, 0);
    ee_json_write(out, info, 0);
    return ee_buffer_status(out);
}

static ee_status native_info(ee_world *world, const void *state, ee_buffer *out) {
    return write_info((game_world *)world, state, out, true);
}

static ee_status inform(game_world *self, const game_state *game, ee_step *out) {
    if (!out->info || !json_object_get(self->entry, "info") || (out->error && out->error->size)) {
        return EE_OK;
    }
    return write_info(self, game, out->info, false);
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    game_world *self = (game_world *)world;
    game_state *game = state;
    game->lane = game->lane ? game->lane : ++self->lanes;
    /* NumPy's global generator takes 32 bits. */
    ee_buffer_printf(ee_wire_begin(&self->wire), ",\"op\":\"reset\",\"lane\":%u,\"seed\":%u",
                     game->lane, (uint32_t)seed);
    game->play.view.state = EE_ARC_NOT_FINISHED; /* if it raises, nothing was won */
    EE_TRY(blame(self, exchange(self, &game->play.view, out)));
    ee_arc_play_begin(&game->play, &self->arc, out);
    return inform(self, game, out);
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    game_world *self = (game_world *)world;
    game_state *game = state;
    const ee_arc_action *taken = action;
    ee_buffer_printf(ee_wire_begin(&self->wire),
                     ",\"op\":\"step\",\"lane\":%u,\"action\":%d,\"x\":%d,\"y\":%d", game->lane,
                     (int)taken->id, (int)taken->x, (int)taken->y);
    EE_TRY(blame(self, exchange(self, &game->play.view, out)));
    if (!out->error || !out->error->size) {
        ee_arc_play_advance(&game->play, out);
    }
    return inform(self, game, out);
}

static ee_status environment(ee_world *world, json_t **out) {
    const game_world *self = (const game_world *)world;
    json_auto_t *modules = json_pack("[sss]", "arc_agi", "arcengine", "numpy");
    json_auto_t *found = NULL;
    EE_TRY(ee_python_environment(&found, self->host, interpreter_of(self), modules));
    EE_TRY(ee_json_set(found, "game", json_incref(json_object_get(self->about, "game"))));
    EE_TRY(ee_json_set(found, "files", json_incref(json_object_get(self->about, "files"))));
    if (self->host->format != EE_FORMAT_1) {
        EE_TRY(ee_json_set(found, "baseline_actions",
                           json_incref(json_object_get(self->about, "baseline_actions"))));
    }
    *out = json_incref(found);
    return EE_OK;
}

static ee_status note(ee_world *world, const void *state, json_t **out) {
    (void)state;
    game_world *self = (game_world *)world;
    json_auto_t *answer = NULL;
    EE_TRY(blame(self, ee_wire_ask(&self->wire, &answer, json_pack("{ss}", "op", "costs"))));
    return ee_json_give(out, json_pack("{sO?}", "host", json_object_get(answer, "host")));
}

static void release(ee_world *world) {
    game_world *self = (game_world *)world;
    ee_wire_close(&self->wire);
    json_decref(self->about);
}

static ee_status find_folder(ee_path *out, const json_t *entry, const ee_host *host) {
    const ee_path games = ee_path_join(host->base, ee_json_text(entry, "games", ""));
    const char *game = ee_json_text(entry, "arc", "");
    json_auto_t *versions = NULL;
    EE_TRY(ee_arc_games_list(&versions, games.text, game));
    const char *first = json_string_value(json_array_get(versions, 0));
    if (json_array_size(versions) > 1) {
        return ee_fail(EE_BAD_INPUT, "game_ambiguous",
                       "%s holds several versions of %s; name one, such as \"%s\"", games.text,
                       game, first);
    }
    *out = ee_arc_game_folder(games.text, first);
    return EE_OK;
}

static ee_status read_baseline(game_world *self) {
    const json_t *baseline = json_object_get(self->about, "baseline_actions");
    for (size_t i = 0; i < json_array_size(baseline); i++) {
        const json_int_t actions = json_integer_value(json_array_get(baseline, i));
        if (i == EE_ARC_LEVEL_LIMIT || actions < 1 || actions > UINT32_MAX) {
            return ee_child_fail(self->wire.child, "child_bad_answer",
                                 "the baseline_actions of its metadata.json must be at most 254 "
                                 "positive numbers");
        }
        self->arc.baseline[self->arc.baseline_count++] = (uint32_t)actions;
    }
    return EE_OK;
}

static ee_status start(game_world *self) {
    EE_TRY(ee_arc_world_init(&self->arc, self->entry));
    ee_path folder;
    EE_TRY(find_folder(&folder, self->entry, self->host));
    ee_limits defaults = ee_default_limits;
    defaults.step_seconds = STEP_SECONDS;
    EE_AUTO(ee_sandbox_free)
    ee_sandbox sandbox = {.host = self->host,
                          .limits =
                              ee_limits_read(json_object_get(self->entry, "limits"), &defaults)};
    EE_TRY(ee_sandbox_copy(&sandbox, folder.text, EE_SANDBOX_FOLDER "/games/game"));
    EE_TRY(ee_sandbox_set(&sandbox, "OPENBLAS_NUM_THREADS", "1"));
    EE_TRY(ee_python_start(&self->wire.child, &sandbox, interpreter_of(self), "arc"));
    self->wire.line_limit = ANSWER_LIMIT;
    self->wire.timeout = sandbox.limits.startup_seconds;
    EE_TRY(ee_wire_ask(&self->wire, &self->about,
                       json_pack("{ssss}", "op", "open", "on_error",
                                 ee_json_text(self->entry, "on_error", "stop"))));
    self->wire.timeout = sandbox.limits.step_seconds;
    const char *missing = ee_json_text(self->about, "missing", NULL);
    if (missing) {
        return ee_fail(EE_LACKING, "toolkit_missing",
                       "the ARC toolkit is not installed (%s); under Python 3.12 run `pip install "
                       "arc-agi arcengine`, and name that interpreter with %s",
                       missing, self->host->stranger ? "--interpreter PATH" : "--set python=PATH");
    }
    return read_baseline(self);
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = ee_arc_measure,
                                             .release = release,
                                             .veto = ee_arc_refuse,
                                             .native_info = native_info,
                                             .draw_text = ee_arc_draw_text,
                                             .draw_rgb = ee_arc_draw_rgb,
                                             .environment = environment,
                                             .note = note};
    game_world *self;
    EE_NEW(self, 1);
    self->arc.base.methods = &methods;
    self->arc.base.state_size = sizeof(game_state);
    self->entry = entry;
    self->host = host;
    *out = &self->arc.base;
    return blame(self, start(self));
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    const char *game = ee_json_text(entry, "arc", "");
    EE_TRY(ee_at("arc", ee_arc_game_check(game)));
    const ee_path folder = ee_arc_game_folder(ee_json_text(entry, "games", ""), game);
    EE_TRY(ee_at("games", ee_inputs_add(facts->inputs, folder.text)));
    const json_t *keys = json_object_get(entry, "info");
    for (size_t i = 0; i < json_array_size(keys); i++) {
        json_auto_t *one = json_pack("{sO}", "info", json_array_get(keys, i));
        EE_TRY(ee_fields_check(
            one, (ee_field[]){{"info", EE_FIELD_TEXT, .choices = info_keys}, {0}}, NULL));
    }
    return ee_arc_describe(facts, entry);
}

/* A game goes by its id, unless the folder holds several versions of it. */
static ee_status list_suite(json_t **out, const json_t *entry, const char *base) {
    const ee_path folder = ee_path_join(base, ee_json_text(entry, "games", ""));
    json_auto_t *games = NULL;
    EE_TRY(ee_arc_games_list(&games, folder.text, NULL));
    json_auto_t *suite = json_object();
    for (size_t i = 0; i < json_array_size(games); i++) {
        const char *game = json_string_value(json_array_get(games, i));
        const ee_path id = ee_path_of("%.*s", (int)strcspn(game, "-"), game);
        json_auto_t *versions = NULL;
        EE_TRY(ee_arc_games_list(&versions, folder.text, id.text));
        EE_TRY(
            ee_json_set(suite, json_array_size(versions) > 1 ? game : id.text, json_string(game)));
    }
    *out = json_incref(suite);
    return EE_OK;
}

static const ee_field fields[] = {
    {"arc", EE_FIELD_TEXT, true},
    {"games", EE_FIELD_TEXT, true},
    EE_ARC_ACTIONS_FIELD,
    EE_ON_ERROR_FIELD,
    {"info", EE_FIELD_TEXTS},
    {"interpreter", EE_FIELD_TEXT},
    {"limits", EE_FIELD_OBJECT, .fields = ee_limits_fields},
    {0},
};

const ee_world_kind ee_arc_game_world = {
    .key = "arc",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .list_suite = list_suite,
    .describe = describe,
    .open = open_world,
    .view = &ee_arc_page,
};
