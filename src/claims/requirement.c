#include "claims/requirement.h"

#include "base/text.h"
#include "protocol/imported.h"
#include "protocol/model_metrics.h"
#include "protocol/parse.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *const ee_relation_words[] = {"greater", "at_least", "less", "at_most", NULL};
const char *const ee_relation_phrases[] = {"above", "at least", "below", "at most", NULL};
const char *const ee_unit_words[] = {"block", "world", "replicate", "replicate", "episode", NULL};

const ee_field ee_episode_range_fields[] = {
    {"first", EE_FIELD_INT, true, 0, EE_EPISODE_LIMIT},
    {"count", EE_FIELD_INT, false, 1, EE_EPISODE_LIMIT},
    {0},
};

const ee_field ee_measure_fields[] = {
    {"metric", EE_FIELD_TEXT, true},
    {"arm", EE_FIELD_TEXT, true},
    {"worlds", EE_FIELD_TEXTS},
    EE_EPISODES_FIELD,
    {0},
};

const ee_field ee_comparison_fields[] = {
    {"metric", EE_FIELD_TEXT, true},
    {"arm", EE_FIELD_TEXT, true},
    {"is", EE_FIELD_TEXT, true, .choices = ee_relation_words},
    {"than", EE_FIELD_TEXT, true},
    {"worlds", EE_FIELD_TEXTS},
    EE_EPISODES_FIELD,
    {0},
};

const ee_field ee_threshold_fields[] = {
    {"metric", EE_FIELD_TEXT, true},
    {"arm", EE_FIELD_TEXT, true},
    {"is", EE_FIELD_TEXT, true, .choices = ee_relation_words},
    {"than", EE_FIELD_ANY, true},
    {"worlds", EE_FIELD_TEXTS},
    EE_EPISODES_FIELD,
    {0},
};

size_t ee_requirement_units(const ee_requirement *requirement, const ee_protocol *protocol) {
    switch (requirement->unit) {
    case EE_UNIT_BLOCK:
        return protocol->blocks;
    case EE_UNIT_WORLD:
        return requirement->world_count;
    case EE_UNIT_EPISODE:
        return protocol->blocks * requirement->episodes.count;
    default:
        return requirement->arm->player_count;
    }
}

bool ee_requirement_next_cell(ee_cell *out, size_t *next, const ee_requirement *requirement,
                              const ee_protocol *protocol, const ee_arm *arm) {
    const size_t per_world = arm->player_count * protocol->blocks;
    while (*next / per_world < protocol->world_count && !requirement->worlds[*next / per_world]) {
        *next += per_world;
    }
    if (*next / per_world >= protocol->world_count) {
        return false;
    }
    *out = ee_cell_at(protocol, ee_cell_index(protocol, *next / per_world, arm->first_player, 0) +
                                    *next % per_world);
    ++*next;
    return true;
}

ee_judging ee_judging_for(const ee_requirement *requirement, const ee_judging *whole) {
    ee_judging own = *whole;
    own.tally = ee_tally_of_range(whole->tally, requirement->episodes);
    return own;
}

ee_status ee_requirement_refuse(const char *key, const char *why) {
    return ee_at(key, ee_fail(EE_BAD_INPUT, "bad_claim", "%s", why));
}

ee_status ee_requirement_arm(const ee_arm **out, const ee_requirement *requirement,
                             const ee_protocol *protocol, const char *key) {
    return ee_at(key, ee_find_arm(out, protocol, ee_json_text(requirement->entry, key, "")));
}

ee_status ee_requirement_column(size_t *out, const ee_requirement *requirement,
                                const ee_protocol *protocol, const char *key, const ee_arm *arm) {
    const char *metric = ee_json_text(requirement->entry, key, "");
    EE_TRY(ee_at(key, ee_find_column(out, protocol, metric)));
    ee_cell cell;
    for (size_t next = 0; ee_requirement_next_cell(&cell, &next, requirement, protocol, arm);
         next += protocol->blocks - 1) {
        if (ee_is_imported(cell.player) && requirement->episodes.count < protocol->episodes) {
            return ee_requirement_refuse(
                "episodes",
                "imported scores have no order of episodes to choose from; remove this");
        }
        if (!ee_has_column(protocol, cell.world, cell.player, metric)) {
            return ee_at(key, ee_fail(EE_BAD_INPUT, "metric_missing",
                                      "the arm %s has no \"%s\" on the world %s; choose other "
                                      "\"worlds\"",
                                      arm->name, metric, cell.world->name));
        }
    }
    return EE_OK;
}

bool ee_related(const ee_judging *judging, ee_amount a, ee_relation relation, ee_amount b) {
    if (judging->format == EE_FORMAT_1) {
        a.slack = b.slack = 0;
    }
    const int order = ee_amount_compare(a, b);
    const bool outcomes[] = {order > 0, order >= 0, order < 0, order <= 0};
    return outcomes[relation];
}

ee_status ee_judgement_add(ee_judgement *out, json_t *figures) {
    return ee_json_merge(out->figures, figures);
}

void ee_judgement_require(ee_judgement *out, const ee_judging *judging, const char *format, ...) {
    ee_phrase rest;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest.text, sizeof rest.text, format, arguments);
    va_end(arguments);
    const ee_requirement *self = out->requirement;
    const ee_protocol *protocol = judging->tally->protocol;
    ee_buffer_printf(&out->required, "%s of %s", protocol->columns[self->column], self->arm->name);
    if (self->episodes.count < protocol->episodes) {
        ee_buffer_printf(&out->required, " in episodes %zu to %zu of %zu", self->episodes.first + 1,
                         self->episodes.first + self->episodes.count, protocol->episodes);
    }
    ee_buffer_printf(&out->required, " is %s", rest.text);
}

void ee_judgement_miss(ee_judgement *out, const char *what, double measured, double limit) {
    if (fabs(measured - limit) <= 0x1p-23 * fabs(limit)) {
        ee_buffer_printf(&out->missed, "Missed at the limit: %s is %.10g, and the limit is %.10g.",
                         what, measured, limit);
    } else {
        ee_buffer_printf(&out->missed, "Missed by %s: %s is %s, and the limit is %s.",
                         ee_figure(fabs(measured - limit)).text, what, ee_figure(measured).text,
                         ee_figure(limit).text);
    }
}
