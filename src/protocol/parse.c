/* The top level of a protocol. */
#include "protocol/parse.h"

#include "protocol/model_metrics.h"

#include "base/text.h"
#include "protocol/study.h"

#include <math.h>
#include <stdlib.h>

enum {
    FORMAT = 1,
    DEFAULT_STEP_LIMIT = 100000
};

const ee_field ee_protocol_fields[] = {
    {"$schema", EE_FIELD_TEXT},
    {"format", EE_FIELD_INT, true},
    {"title", EE_FIELD_TEXT},
    {"parameters", EE_FIELD_OBJECT},
    {"worlds", EE_FIELD_OBJECT, true},
    {"training", EE_FIELD_OBJECT},
    {"arms", EE_FIELD_OBJECT, true},
    {"blocks", EE_FIELD_INT, true, 1, EE_CELL_LIMIT},
    {"episodes", EE_FIELD_INT, true, 1, EE_EPISODE_LIMIT},
    {"stop_early", EE_FIELD_BOOL},
    {"step_limit", EE_FIELD_INT, false, 1, 5000000},
    {"seeds", EE_FIELD_ANY},
    {"alpha", EE_FIELD_REAL, false, 1e-12, 0.25},
    {"bounds", EE_FIELD_OBJECT},
    {"claims", EE_FIELD_LIST},
    {"study", EE_FIELD_OBJECT},
    {"show", EE_FIELD_TEXTS},
    {"limitations", EE_FIELD_TEXTS},
    {0},
};

bool ee_is_note(const char *key, const json_t *value) {
    return strcmp(key, "note") == 0 && !json_is_object(value);
}

static double end_of(const json_t *end, double if_null) {
    if (json_is_null(end)) {
        return if_null;
    }
    return json_is_number(end) ? json_number_value(end) : NAN;
}

ee_status ee_parse_range(double *low, double *high, const json_t *range) {
    *low = end_of(json_array_get(range, 0), -INFINITY);
    *high = end_of(json_array_get(range, 1), INFINITY);
    if (json_array_size(range) != 2 || !(*low <= *high)) {
        return ee_fail(EE_BAD_INPUT, "wrong_type",
                       "this must be [low, high]: two numbers in order, or null for no bound");
    }
    return EE_OK;
}

ee_status ee_find_column(size_t *out, const ee_protocol *protocol, const char *name) {
    const int column = ee_column_find(protocol, name);
    if (column >= 0) {
        *out = (size_t)column;
        return EE_OK;
    }
    ee_nearest nearest = {.word = name};
    for (size_t i = 0; i < protocol->column_count; i++) {
        ee_nearest_offer(&nearest, protocol->columns[i]);
    }
    return ee_fail_unknown("metric", &nearest);
}

static ee_status parse_seeds(ee_protocol *protocol, const json_t *seeds) {
    protocol->sealed = json_is_string(seeds);
    if (protocol->sealed && strcmp(json_string_value(seeds), "sealed") != 0) {
        return ee_fail_unknown("value", &(ee_nearest){json_string_value(seeds), "sealed", 1});
    }
    if (!protocol->sealed) {
        EE_TRY(ee_fields_check(seeds, ee_seed_formula_fields, NULL));
    }
    protocol->seeds = ee_seed_formula_of(seeds, protocol->episodes);
    for (size_t i = 0; !protocol->sealed && i < protocol->world_count; i++) {
        EE_TRY(ee_seed_formula_check(&protocol->seeds, protocol->blocks, protocol->episodes,
                                     &protocol->worlds[i]));
    }
    return EE_OK;
}

static ee_status add_columns(ee_protocol *protocol, const ee_metrics *metrics, size_t reserved) {
    for (size_t i = 0; i < metrics->count; i++) {
        const int column = ee_column_find(protocol, metrics->items[i].name);
        if (column >= 0 && (size_t)column < reserved) {
            return ee_fail(EE_BAD_INPUT, "bad_name",
                           "\"%s\" is the metric of a world and of an agent; rename the world's",
                           metrics->items[i].name);
        }
        if (column < 0 && protocol->column_count == EE_COLUMN_LIMIT) {
            return ee_fail(EE_BAD_INPUT, "too_many_metrics",
                           "there may be %d metrics in all, steps, return and success included",
                           EE_COLUMN_LIMIT);
        }
        if (column < 0) {
            protocol->columns[protocol->column_count++] = metrics->items[i].name;
        }
    }
    return EE_OK;
}

static ee_status collect_columns(ee_protocol *protocol) {
    EE_TRY(add_columns(protocol, &(ee_metrics){3, {{"steps"}, {"return"}, {"success"}}}, 0));
    for (size_t i = 0; i < protocol->world_count; i++) {
        EE_TRY(add_columns(protocol, &protocol->worlds[i].facts.metrics, 0));
    }
    const size_t of_worlds = protocol->column_count;
    for (size_t i = 0; i < protocol->player_count; i++) {
        EE_TRY(add_columns(protocol, &protocol->players[i].facts.metrics, of_worlds));
    }
    ee_model_metrics_add(protocol);
    return EE_OK;
}

static ee_status check_column_uses(const ee_protocol *protocol) {
    size_t column;
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (json_object_get(protocol->resolved, "bounds"), key, value) {
        double low, high;
        if (!ee_is_note(key, value)) {
            EE_TRY(ee_at("bounds", ee_at(key, ee_find_column(&column, protocol, key))));
            EE_TRY(ee_at("bounds", ee_at(key, ee_parse_range(&low, &high, value))));
        }
    }
    json_array_foreach (json_object_get(protocol->resolved, "show"), index, value) {
        EE_TRY(ee_at("show", ee_at_index(index, ee_find_column(&column, protocol,
                                                               json_string_value(value)))));
    }
    return EE_OK;
}

static ee_status check_size(const ee_protocol *protocol) {
    const size_t cells = ee_cell_count(protocol);
    if (cells > EE_CELL_LIMIT) {
        return ee_at("blocks", ee_fail(EE_BAD_INPUT, "too_many_cells",
                                       "worlds x arms x blocks is %zu, past the limit of %d; use "
                                       "fewer blocks with more episodes each",
                                       cells, EE_CELL_LIMIT));
    }
    size_t episodes = cells * protocol->episodes;
    for (size_t i = 0; i < protocol->training_count; i++) {
        episodes += protocol->blocks * protocol->trainings[i].worlds.count *
                    protocol->trainings[i].episodes;
    }
    if (episodes > EE_EPISODE_LIMIT) {
        return ee_at("episodes", ee_fail(EE_BAD_INPUT, "too_many_episodes",
                                         "there are %zu episodes in all, past the limit of %d",
                                         episodes, EE_EPISODE_LIMIT));
    }
    return EE_OK;
}

static ee_status parse_study(ee_protocol *protocol, const ee_study *const *studies) {
    ee_nearest nearest = {.word = ee_json_text(protocol->study_entry, "name", "")};
    for (; studies && *studies; studies++) {
        if (strcmp((*studies)->name, nearest.word) == 0) {
            protocol->study = *studies;
            return ee_fields_check(protocol->study_entry, protocol->study->fields, NULL);
        }
        ee_nearest_offer(&nearest, (*studies)->name);
    }
    return ee_at("name", ee_fail_unknown("study", &nearest));
}

ee_status ee_parse_protocol(ee_protocol *protocol, const ee_study *const *studies) {
    const json_t *root = protocol->resolved;
    if (ee_json_int(root, "format", FORMAT) != FORMAT) {
        return ee_at("format",
                     ee_fail(EE_BAD_INPUT, "format_unknown",
                             "this release reads format %d; a later format needs a later release",
                             FORMAT));
    }
    EE_TRY(ee_fields_check(root, ee_protocol_fields, NULL));
    protocol->planned_blocks = protocol->blocks = (size_t)ee_json_int(root, "blocks", 1);
    protocol->stops_early = ee_json_bool(root, "stop_early", false);
    protocol->episodes = (size_t)ee_json_int(root, "episodes", 1);
    protocol->step_limit = (uint32_t)ee_json_int(root, "step_limit", DEFAULT_STEP_LIMIT);
    protocol->alpha = ee_json_real(root, "alpha", 0.01);
    protocol->study_entry = json_object_get(root, "study");
    if (protocol->study_entry) {
        EE_TRY(ee_at("study", parse_study(protocol, studies)));
    }
    EE_TRY(ee_at("worlds", ee_parse_worlds(protocol)));
    EE_TRY(ee_at("training", ee_parse_trainings(protocol)));
    EE_TRY(ee_at("arms", ee_parse_arms(protocol)));
    EE_TRY(check_size(protocol));
    EE_TRY(ee_at("seeds", parse_seeds(protocol, json_object_get(root, "seeds"))));
    EE_TRY(collect_columns(protocol));
    return check_column_uses(protocol);
}

void ee_protocol_free(ee_protocol **protocol) {
    ee_protocol *self = *protocol;
    if (!self) {
        return;
    }
    free(self->claims);
    for (size_t i = 0; i < self->player_count; i++) {
        ee_player_free(&self->players[i]);
    }
    for (size_t i = 0; i < self->training_count; i++) {
        ee_player_free(&self->trainings[i].player);
        ee_training_worlds_free(&self->trainings[i].worlds);
    }
    for (size_t i = 0; i < self->world_count; i++) {
        json_decref(self->worlds[i].facts.inputs);
    }
    free(self->players);
    free(self->arms);
    free(self->trainings);
    free(self->worlds);
    json_decref(self->inputs);
    json_decref(self->overrides);
    json_decref(self->resolved);
    json_decref(self->document);
    free(self);
    *protocol = NULL;
}
