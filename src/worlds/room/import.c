#include "worlds/room/import.h"

#include "base/c_locale.h"
#include "base/text.h"
#include "worlds/room/poses.h"

#include <math.h>

enum {
    GREY = 600,
    GROUND_THICKNESS = 100
};

typedef struct importer {
    ee_room *room;
    json_t *account;
    bool failed; /* memory ran out */
} importer;

static void note(importer *self, const char *part, const json_t *element, const char *phrase) {
    json_t *phrases = json_object_get(self->account, part);
    json_object_update_missing_new(phrases, json_pack("{s:[]}", phrase));
    self->failed |=
        json_array_append(json_object_get(phrases, phrase), json_object_get(element, "line")) != 0;
}

static void note_tag(importer *self, const char *part, const json_t *element) {
    note(self, part, element, ee_phrase_of("<%.60s>", ee_xml_tag(element)).text);
}

static bool is_among(const json_t *element, const char *tags) {
    return strstr(tags, ee_phrase_of(" %s ", ee_xml_tag(element)).text);
}

static size_t count_boxes(const json_t *element) {
    size_t count = is_among(element, " collision ");
    size_t index;
    json_t *child;
    json_array_foreach (json_object_get(element, "children"), index, child) {
        count += is_among(child, " model link collision ") ? count_boxes(child) : 0;
    }
    return count;
}

/* The lengths along its own axes. This and the next give NULL, or why it cannot be taken. */
static const char *read_box(double *size, const json_t *box) {
    const json_t *stated = ee_xml_child(box, "size", NULL);
    size[0] = size[1] = size[2] = 1;
    if ((stated && ee_xml_numbers(size, 3, stated) != 3) ||
        !(fmin(size[0], fmin(size[1], size[2])) > 0)) {
        return "a <size> that is not three positive lengths";
    }
    return NULL;
}

static const char *place_box(double *low, double *high, ee_pose *pose, const json_t *box) {
    double size[3];
    const char *fault = read_box(size, box);
    if (fault) {
        return fault;
    }
    if (!ee_pose_square(pose)) {
        return "a slanted box; turn it by quarter turns";
    }
    for (int axis = 0; axis < 3; axis++) {
        const double *row = pose->turn[axis];
        const double half = 500 * fabs(row[0] * size[0] + row[1] * size[1] + row[2] * size[2]);
        low[axis] = 1000 * pose->at[axis] - half;
        high[axis] = 1000 * pose->at[axis] + half;
    }
    return NULL;
}

/* To a body, Gazebo's plane has no edge. */
static const char *place_ground(double *low, double *high, const ee_pose *pose,
                                const json_t *plane) {
    double normal[3] = {0, 0, 1};
    const int count = ee_xml_numbers(normal, 3, ee_xml_child(plane, "normal", NULL));
    const double *up = pose->turn[2];
    const double rise = up[0] * normal[0] + up[1] * normal[1] + up[2] * normal[2];
    if ((count != 0 && count != 3) ||
        !(rise > (1 - 1e-9) * hypot(normal[0], hypot(normal[1], normal[2])))) {
        return "a <plane> that does not face upwards; use a box";
    }
    low[0] = low[1] = -EE_ROOM_HALF_WIDTH;
    high[0] = high[1] = EE_ROOM_HALF_WIDTH;
    high[2] = 1000 * pose->at[2];
    low[2] = high[2] - GROUND_THICKNESS;
    return NULL;
}

/* Nothing can reach what lies under the bottom, nor ground past the edge. */
static bool cut_to_bounds(double *low, double *high) {
    const double before = low[0] + low[1] + low[2] - high[0] - high[1];
    for (int axis = 0; high[2] < 0.5 && axis < 2; axis++) {
        low[axis] = fmax(low[axis], -EE_ROOM_HALF_WIDTH);
        high[axis] = fmin(high[axis], EE_ROOM_HALF_WIDTH);
    }
    low[2] = fmax(low[2], EE_ROOM_BOTTOM);
    return before != low[0] + low[1] + low[2] - high[0] - high[1];
}

/* Sizes must be even. The top stays, since other boxes stand on it, unless the bounds forbid. */
static const char *round_box(ee_box *out, bool *moved, const double *low, const double *high) {
    static const int32_t least[] = {-EE_ROOM_HALF_WIDTH, -EE_ROOM_HALF_WIDTH, EE_ROOM_BOTTOM};
    for (int axis = 0; axis < 3; axis++) {
        if (!(low[axis] < high[axis] && fmax(-low[axis], high[axis]) < 1e6)) {
            return "a box outside x and y -8 to 8 m, z -0.2 to 4 m";
        }
        out->high[axis] = (int32_t)round(high[axis]);
        out->low[axis] = (int32_t)fmin(round(low[axis]), out->high[axis] - 2);
        if ((out->high[axis] - out->low[axis]) % 2) {
            out->low[axis] += out->low[axis] > least[axis] ? -1 : 1;
        }
        *moved |= fabs(out->low[axis] - low[axis]) + fabs(out->high[axis] - high[axis]) > 1e-6;
    }
    return ee_box_in_bounds(out) ? NULL : "a box outside x and y -8 to 8 m, z -0.2 to 4 m";
}

static const char *add_model(ee_room *room, const ee_room_model *model) {
    const ee_point centre = ee_box_centre(&model->box);
    for (size_t i = 0; i < room->count; i++) {
        const ee_point other = ee_box_centre(&room->models[i].box);
        if (memcmp(&centre, &other, sizeof centre) == 0) {
            return "a box with the same centre as an earlier one; move one by a millimetre";
        }
        if (strcmp(room->models[i].name, model->name) == 0) {
            return "a box with the same name as an earlier one";
        }
    }
    if (room->count == EE_ROOM_MOST_MODELS) {
        return "a box past the limit of 64";
    }
    room->models[room->count++] = *model;
    return NULL;
}

static const char *take_shape(importer *self, const ee_sdf_place *place, const json_t *shape,
                              const char *name) {
    const bool ground = is_among(shape, " plane ");
    ee_room_model model = {.ambient = GREY, GREY, ground ? EE_ROLE_FLOOR : EE_ROLE_BARRIER};
    if (!name[0] || strlen(name) >= sizeof model.name) {
        return "a name that is missing, or longer than 255 bytes with those around it";
    }
    memcpy(model.name, name, strlen(name));
    ee_pose pose;
    double low[3], high[3];
    const char *fault = ee_pose_find(&pose, place);
    if (!fault) {
        fault = ground ? place_ground(low, high, &pose, shape) : place_box(low, high, &pose, shape);
    }
    if (fault) {
        return fault;
    }
    bool moved = false;
    const bool cut = cut_to_bounds(low, high);
    fault = round_box(&model.box, &moved, low, high);
    const char *const changes[] = {ground ? "a plane, to a box that covers the room" : NULL,
                                   cut ? "ground, cut to the room's bounds" : NULL,
                                   pose.rounded ? "a turn, rounded to quarter turns" : NULL,
                                   moved ? "a box, rounded to even millimetres" : NULL};
    for (size_t i = 0; !fault && i < EE_COUNT(changes); i++) {
        if (changes[i]) {
            note(self, "changed", place->element, changes[i]);
        }
    }
    return fault ? fault : add_model(self->room, &model);
}

static void take_collision(importer *self, const ee_sdf_place *place, const char *name) {
    const json_t *geometry = ee_xml_child(place->element, "geometry", NULL);
    const json_t *shape = json_array_get(json_object_get(geometry, "children"), 0);
    if (!shape || is_among(shape, " empty ")) {
        note(self, "dropped", place->element, "a <collision> with no shape");
    } else if (!is_among(shape, " box plane ")) {
        note_tag(self, "refused", shape);
    } else {
        const char *fault = take_shape(self, place, shape, name);
        if (fault) {
            note(self, "refused", place->element, fault);
        }
    }
    size_t index;
    json_t *child;
    json_array_foreach (json_object_get(place->element, "children"), index, child) {
        if (!is_among(child, " pose geometry ")) {
            note_tag(self, "dropped", child);
        }
    }
}

/* Gazebo Classic saves where each model and link has been moved to, and loads it from there. */
static void check_state(importer *self, const json_t *state) {
    double scale[3] = {1, 1, 1};
    const json_t *scaled = ee_xml_child(state, "scale", NULL);
    if (ee_xml_numbers(scale, 3, scaled) < 0 || scale[0] != 1 || scale[1] != 1 || scale[2] != 1) {
        note(self, "refused", scaled, "a <scale> in the saved <state>; give the box its size");
    }
    size_t index;
    json_t *child;
    json_array_foreach (json_object_get(state, "children"), index, child) {
        if (is_among(child, " insertions deletions ") &&
            json_array_size(json_object_get(child, "children"))) {
            note_tag(self, "refused", child);
        }
    }
}

static bool is_static(const ee_sdf_place *place) {
    const json_t *flag = ee_xml_child(place->element, "static", NULL);
    return strpbrk(ee_json_text(flag, "text", ""), "tT1") ||
           (place->outer && is_static(place->outer));
}

/* A box is named after the outermost element that holds no other. */
static void take_children(importer *self, const ee_sdf_place *place, const char *name) {
    const bool several = !place->outer || count_boxes(place->element) > 1;
    check_state(self, place->state);
    size_t index;
    json_t *child;
    json_array_foreach (json_object_get(place->element, "children"), index, child) {
        const char *own = ee_xml_attribute(child, "name");
        const ee_sdf_place inner = {child, place,
                                    ee_xml_child(place->state, ee_xml_tag(child), own)};
        const ee_phrase longer = ee_phrase_of("%s%s%s", name, name[0] ? "::" : "", own);
        if (is_among(child, " model link ")) {
            if (is_among(child, " model ") && !is_static(&inner)) {
                note(self, "changed", child, "a model that could move, to a static one");
            }
            take_children(self, &inner, several ? longer.text : name);
        } else if (is_among(child, " collision ") && is_among(place->element, " link ")) {
            take_collision(self, &inner, several ? longer.text : name);
        } else if (is_among(child, " include population actor road collision world ")) {
            note_tag(self, "refused", child);
        } else if (is_among(child, " visual ") && !count_boxes(place->element)) {
            note(self, "dropped", child,
                 "a <visual> with no <collision>, so nothing is there to meet");
        } else if (is_among(child, " state ")) {
            note(self, "changed", child, "the poses, to those that <state> saved");
        } else if (!is_among(child, " pose static frame ")) {
            note_tag(self, "dropped", child);
        }
    }
}

void ee_sdf_account_write(ee_buffer *out, const json_t *account, const char *part,
                          const char *front) {
    const char *phrase;
    json_t *lines;
    json_object_foreach (json_object_get(account, part), phrase, lines) {
        ee_buffer_printf(out, "%s%s (line%s", front, phrase,
                         ee_plural((double)json_array_size(lines)));
        for (size_t i = 0; i < json_array_size(lines); i++) {
            ee_buffer_printf(out, "%s %lld", i ? "," : "",
                             json_integer_value(json_array_get(lines, i)));
        }
        ee_buffer_text(out, ")\n");
    }
}

ee_status ee_sdf_import(ee_room *out, json_t *account, const char *text, size_t size,
                        const char *name) {
    EE_IN_C_LOCALE;
    json_auto_t *root = NULL;
    EE_TRY(ee_xml_read(&root, text, size, name));
    *out = (ee_room){0};
    importer self = {out, account};
    json_object_update_new(account,
                           json_pack("{s:{}, s:{}, s:{}}", "dropped", "changed", "refused"));
    /* The building editor saves a model with no world around it. */
    const json_t *world = ee_xml_child(root, "world", NULL);
    if (!world || json_array_size(json_object_get(root, "children")) > 1) {
        world = root;
    }
    take_children(&self, &(ee_sdf_place){world, NULL, ee_xml_child(world, "state", NULL)}, "");
    EE_AUTO(ee_buffer_free) ee_buffer refused = {0};
    ee_sdf_account_write(&refused, account, "refused", "  ");
    if (self.failed || refused.failed) {
        return ee_fail_memory();
    }
    if (refused.size) {
        return ee_fail(EE_BAD_INPUT, "sdf_unsupported_element",
                       "%s has what a room of upright boxes cannot take; replace or remove:\n%.*s",
                       name, (int)refused.size - 1, refused.data);
    }
    if (out->count < EE_ROOM_FEWEST_MODELS) {
        return ee_fail(EE_BAD_INPUT, "sdf_model_count",
                       "%s has %zu collision boxes; it needs a floor, a station and a barrier",
                       name, out->count);
    }
    return EE_OK;
}
