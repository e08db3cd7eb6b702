#include "agents/programmer/senses.h"

#include <inttypes.h>
#include <stdio.h>

void ee_senses_begin(ee_senses *senses, const ee_arc_view *view) {
    memset(senses, 0, sizeof *senses);
    senses->view = *view;
    ee_objects_read(&senses->now, view->frame, false);
}

void ee_senses_update(ee_senses *senses, ee_arc_action action, const ee_arc_view *view) {
    senses->acted = true;
    senses->level_won = view->levels_completed > senses->view.levels_completed;
    senses->view = *view;
    senses->before = senses->now;
    ee_objects_read(&senses->now, view->frame, false);
    ee_changes_find(&senses->changes, &senses->before, &senses->now);
    const ee_transition transition = {.action = action,
                                      .before = &senses->before,
                                      .after = &senses->now,
                                      .changes = &senses->changes,
                                      .level_won = senses->level_won,
                                      .game_over = view->state == EE_ARC_GAME_OVER};
    ee_guesses_update(&senses->hypotheses, &transition);
}

/* Takes over both, and returns the first with the members of the second. */
static json_t *merge(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *ee_senses_status(const ee_senses *senses) {
    const ee_arc_view *view = &senses->view;
    json_t *offered = json_array();
    for (int id = EE_ARC_UP; id < EE_ARC_ACTIONS && view->state != EE_ARC_WIN; id++) {
        if (view->action_mask[id]) {
            ee_json_append(&offered, json_integer(id));
        }
    }
    return json_pack("{ss sb si si so}", "state", ee_arc_state_names[view->state], "terminal",
                     view->state != EE_ARC_NOT_FINISHED, "levels_completed",
                     (int)view->levels_completed, "levels", (int)view->levels, "available_actions",
                     offered);
}

static json_t *frame_json(const uint8_t *frame) {
    char hex[2 * EE_ARC_CELLS + 1];
    ee_hex_encode(hex, frame, EE_ARC_CELLS);
    return json_string_nocheck(hex);
}

json_t *ee_senses_observe(const ee_senses *senses) {
    const ee_arc_view *view = &senses->view;
    json_t *animation = json_array();
    for (size_t i = 0; i < ee_arc_animation_count(view); i++) {
        ee_json_append(&animation, frame_json(view->animation[i]));
    }
    return merge(ee_senses_status(senses),
                 json_pack("{so so si}", "frame", frame_json(view->frame), "animation", animation,
                           "frames", (int)view->frames));
}

static json_t *look_json(const ee_object *object) {
    char shape[17];
    snprintf(shape, sizeof shape, "%016" PRIx64, object->shape);
    return json_pack("{si si ss}", "color", object->color, "size", object->size, "shape", shape);
}

static json_t *object_json(const ee_object *object) {
    return merge(look_json(object),
                 json_pack("{s[iiii] si si}", "box", object->top, object->left, object->bottom,
                           object->right, "x", object->x, "y", object->y));
}

json_t *ee_senses_objects(const ee_senses *senses) {
    json_t *list = json_array();
    for (size_t i = 0; i < senses->now.count; i++) {
        ee_json_append(&list, object_json(&senses->now.objects[i]));
    }
    return list;
}

static json_t *fate_json(const ee_object *old, const ee_object *now, ee_fate fate) {
    switch (fate) {
    case EE_FATE_MOVED:
        return merge(object_json(now),
                     json_pack("{si si}", "dx", now->left - old->left, "dy", now->top - old->top));
    case EE_FATE_RECOLORED:
        return merge(object_json(now), json_pack("{si}", "old_color", old->color));
    case EE_FATE_RESHAPED:
        return merge(object_json(now), json_pack("{si}", "old_size", old->size));
    default:
        return object_json(old);
    }
}

static json_t *with_fate(const ee_senses *senses, ee_fate fate) {
    json_t *list = json_array();
    for (size_t i = 0; i < senses->before.count; i++) {
        if (senses->changes.fates[i] == fate) {
            ee_json_append(&list, fate_json(&senses->before.objects[i],
                                            &senses->now.objects[senses->changes.heirs[i]], fate));
        }
    }
    return list;
}

json_t *ee_senses_changes(const ee_senses *senses) {
    json_t *added = json_array();
    for (size_t i = 0; senses->acted && i < senses->now.count; i++) {
        if (!senses->changes.inherited[i]) {
            ee_json_append(&added, object_json(&senses->now.objects[i]));
        }
    }
    return json_pack("{si so so so so so}", "cells", (int)senses->changes.cells, "moved",
                     with_fate(senses, EE_FATE_MOVED), "added", added, "removed",
                     with_fate(senses, EE_FATE_REMOVED), "recolored",
                     with_fate(senses, EE_FATE_RECOLORED), "reshaped",
                     with_fate(senses, EE_FATE_RESHAPED));
}

json_t *ee_senses_agency(const ee_senses *senses) {
    const ee_guesses *hypotheses = &senses->hypotheses;
    json_t *list = json_array();
    for (size_t i = 0; i < hypotheses->follower_count; i++) {
        const ee_follower *follower = &hypotheses->followers[i];
        for (int id = EE_ARC_UP; id < EE_ARC_ACTIONS; id++) {
            const ee_shift *shift = &follower->shifts[id][0];
            if (shift->seen) {
                ee_json_append(&list,
                               merge(look_json(&follower->object),
                                     json_pack("{si si si si si}", "action", id, "dx", shift->dx,
                                               "dy", shift->dy, "seen", (int)shift->seen, "of",
                                               (int)hypotheses->tries[id])));
            }
        }
    }
    return list;
}

static void push_contacts(json_t **list, int by, int touched, const uint32_t *effects) {
    uint32_t total = 0;
    for (size_t i = 0; i < EE_EFFECTS; i++) {
        total += effects[i];
    }
    for (size_t i = 0; i < EE_EFFECTS; i++) {
        if (effects[i]) {
            ee_json_append(list,
                           json_pack("{so si ss si si}", "by",
                                     by == EE_BY_CLICK ? json_string("click") : json_integer(by),
                                     "color", touched, "effect", ee_effect_names[i], "seen",
                                     (int)effects[i], "of", (int)total));
        }
    }
}

json_t *ee_senses_contacts(const ee_senses *senses) {
    json_t *list = json_array();
    for (int by = 0; by <= EE_BY_CLICK; by++) {
        for (int touched = 0; touched < EE_ARC_COLORS; touched++) {
            push_contacts(&list, by, touched, senses->hypotheses.contacts[by][touched]);
        }
    }
    return list;
}
