/* Constructor arguments, from JSON to settings. */
#include "worlds/minigrid/family.h"

const char *const ee_grid_obstacle_names[] = {"lava", "wall", NULL};
const char *const ee_grid_object_names[] = {"key", "ball", "box", NULL};
const char *const ee_grid_colour_names[] = {"red",    "green", "blue", "purple",
                                            "yellow", "grey",  NULL};

static const ee_field shared_fields[] = {
    {"max_steps", EE_FIELD_INT, .low = 1, .high = INT32_MAX},
    {"agent_view_size", EE_FIELD_INT, .low = 3, .high = EE_MINIGRID_VIEW_LIMIT},
    {"see_through_walls", EE_FIELD_BOOL},
    {0}};

#define AT(member) offsetof(ee_minigrid_settings, member)

static const struct {
    const char *key;
    size_t offset;
} places[] = {{"size", AT(size)},
              {"width", AT(width)},
              {"height", AT(height)},
              {"agent_start_dir", AT(start_heading)},
              {"n_obstacles", AT(count)},
              {"numObjs", AT(count)},
              {"num_crossings", AT(count)},
              {"num_quarters", AT(count)},
              {"strip2_row", AT(strip_row)},
              {"random_length", AT(random_length)},
              {"room_size", AT(room_size)},
              {"maxRoomSize", AT(room_size)},
              {"num_rows", AT(rows)},
              {"num_cols", AT(columns)},
              {"minNumRooms", AT(fewest_rooms)},
              {"maxNumRooms", AT(most_rooms)},
              {"key_in_box", AT(key_in_box)},
              {"blocked", AT(blocked)},
              {"num_rooms_visited", AT(rooms_visited)},
              {"num_dists", AT(count)},
              {"num_objs", AT(count)},
              {"objs_per_room", AT(count)},
              {"num_doors", AT(count)},
              {"locations", AT(babyai.locations)},
              {"unblocking", AT(babyai.unblocking)},
              {"implicit_unlock", AT(babyai.implicit_unlock)},
              {"doors_open", AT(babyai.doors_open)},
              {"debug", AT(babyai.strict)},
              {"strict", AT(babyai.strict)},
              {"start_carrying", AT(babyai.start_carrying)},
              {"distractors", AT(babyai.distractors)}};

static ee_status read_pair(int out[2], const json_t *value, int low, int high) {
    for (size_t i = 0; i < 2; i++) {
        const json_t *number = json_array_get(value, i);
        if (json_array_size(value) != 2 || !json_is_integer(number)) {
            return ee_fail(EE_BAD_INPUT, "wrong_type", "this must be two integers, as in [1, 2]");
        }
        if (json_integer_value(number) < low || json_integer_value(number) > high) {
            return ee_fail(EE_BAD_INPUT, "out_of_range", "both numbers must be from %d to %d", low,
                           high);
        }
        out[i] = (int)json_integer_value(number);
    }
    return EE_OK;
}

static ee_status read_position(int out[2], const json_t *options, const char *key) {
    const json_t *value = json_object_get(options, key);
    if (json_is_null(value)) {
        out[0] = 0;
        out[1] = 0;
    } else if (value) {
        return ee_at(key, read_pair(out, value, 1, EE_MINIGRID_SIDE_LIMIT - 2));
    }
    return EE_OK;
}

/* Gives 1 + the position of the value among the choices. */
static ee_status read_choice(int *out, json_t *value, const char *key, const char *const *choices) {
    json_auto_t *alone = json_pack("{sO}", key, value);
    EE_TRY(ee_fields_check(
        alone, (const ee_field[]){{key, EE_FIELD_TEXT, true, .choices = choices}, {0}}, NULL));
    *out = 1 + ee_field_choice(alone, key, choices, 0);
    return EE_OK;
}

static ee_status read_choice_or_null(int *out, const json_t *options, const char *key,
                                     const char *const *choices) {
    json_t *value = json_object_get(options, key);
    if (json_is_null(value)) {
        *out = 0;
    } else if (value) {
        return read_choice(out, value, key, choices);
    }
    return EE_OK;
}

static ee_status read_list(ee_babyai_list *out, const json_t *options, const char *key,
                           const char *const *choices) {
    const json_t *list = json_object_get(options, key);
    if (!list) {
        return EE_OK;
    }
    if (json_array_size(list) == 0 || json_array_size(list) > EE_COUNT(out->items)) {
        return ee_at(key, ee_fail(EE_BAD_INPUT, "out_of_range", "this must have 1 to %zu entries",
                                  EE_COUNT(out->items)));
    }
    *out = (ee_babyai_list){.count = (uint8_t)json_array_size(list)};
    for (size_t i = 0; i < out->count; i++) {
        int choice = 0;
        EE_TRY(read_choice(&choice, json_array_get(list, i), key, choices));
        out->items[i] = (uint8_t)(choice - 1);
    }
    return EE_OK;
}

static ee_status read_babyai(ee_babyai_settings *out, const json_t *options) {
    static const char *const verbs[] = {"goto", "pickup", "open", "putnext", NULL};
    static const char *const shapes[] = {"action", "and", "seq", NULL};
    static const char *const selectors[] = {"color", "loc", NULL};
    out->locked_room_chance = ee_json_real(options, "locked_room_prob", out->locked_room_chance);
    EE_TRY(read_list(&out->verbs, options, "action_kinds", verbs));
    EE_TRY(read_list(&out->shapes, options, "instr_kinds", shapes));
    EE_TRY(read_choice_or_null(&out->colours[0], options, "first_color", ee_grid_colour_names));
    EE_TRY(read_choice_or_null(&out->colours[1], options, "second_color", ee_grid_colour_names));
    return read_choice_or_null(&out->select_by, options, "select_by", selectors);
}

ee_status ee_grid_read_options(ee_minigrid_settings *settings, const ee_field *fields,
                               const json_t *options) {
    EE_TRY(ee_fields_check(options, shared_fields, fields));
    if (ee_json_int(options, "agent_view_size", 1) % 2 == 0) {
        return ee_at("agent_view_size", ee_fail(EE_BAD_INPUT, "out_of_range", "this must be odd"));
    }
    for (size_t i = 0; i < EE_COUNT(places); i++) {
        const json_t *value = json_object_get(options, places[i].key);
        if (value) {
            const int number = json_is_true(value) ? 1 : (int)json_number_value(value);
            memcpy((char *)settings + places[i].offset, &number, sizeof number);
        }
    }
    settings->wall_obstacle =
        ee_field_choice(options, "obstacle_type", ee_grid_obstacle_names, settings->wall_obstacle);
    settings->object_type =
        ee_field_choice(options, "obj_type", ee_grid_object_names, settings->object_type);
    const json_t *room = json_object_get(options, "agent_room");
    if (room) {
        EE_TRY(ee_at("agent_room", read_pair(settings->agent_room, room, 0, 2)));
    }
    EE_TRY(read_babyai(&settings->babyai, options));
    EE_TRY(read_position(settings->start, options, "agent_start_pos"));
    EE_TRY(read_position(settings->start, options, "agent_pos"));
    return read_position(settings->goal, options, "goal_pos");
}

ee_status ee_grid_plan_square(ee_minigrid *model, int steps_per_square) {
    model->width = model->settings.size;
    model->height = model->settings.size;
    model->max_steps = (uint32_t)(steps_per_square * model->width * model->height);
    return EE_OK;
}

ee_status ee_grid_require_odd_size(const ee_minigrid *model) {
    if (model->settings.size % 2 == 0) {
        return ee_at("size", ee_fail(EE_BAD_INPUT, "out_of_range", "this must be odd"));
    }
    return EE_OK;
}
