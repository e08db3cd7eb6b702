/* `play`, once its protocol is composed: the episode as text, JSON and a GIF. */
#include "cell/loop.h"
#include "cli/cli.h"
#include "report/gif.h"

#include <math.h>
#include <stdlib.h>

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
    self->gif.frame_rate = loop->world->frame_rate;
    EE_AUTO_FREE uint8_t *pixels = NULL;
    size_t width, height;
    EE_TRY(methods->draw_rgb(loop->world, state, &pixels, &width, &height));
    return ee_gif_add(&self->gif, pixels, width, height);
}

/* A number, a text, or a list or object of the parts. An array is one flat list. */
static json_t *value_json(const ee_space *space, const char *value) {
    if (space->type == EE_SPACE_TEXT) {
        uint32_t size;
        memcpy(&size, value, sizeof size);
        return json_stringn(value + sizeof size, size);
    }
    if (space->type == EE_SPACE_DISCRETE) {
        return ee_json_number(ee_element_get(space->dtype, value, 0));
    }
    json_t *parts = space->type == EE_SPACE_DICT ? json_object() : json_array();
    for (size_t i = 0; i < space->child_count; i++) {
        const ee_space *child = space->children[i];
        json_t *part = value_json(child, value + child->offset);
        if (child->name) {
            json_object_set_new(parts, child->name, part);
        } else {
            json_array_append_new(parts, part);
        }
    }
    for (size_t i = 0; i < space->elements; i++) {
        json_array_append_new(parts, ee_json_number(ee_element_get(space->dtype, value, i)));
    }
    return parts;
}

static const char *ending_of(const ee_episode *episode) {
    if (episode->ending & EE_ENDED_TERMINATED) {
        return "terminated";
    }
    if (episode->ending & EE_ENDED_RESIGNED) {
        return "resigned";
    }
    return episode->ending ? "truncated" : "unfinished";
}

static ee_status describe(ee_call *call, const ee_loop *loop, const viewer *seen) {
    const ee_episode *episode = loop->played.items;
    const ee_protocol *protocol = loop->runtime->protocol;
    const char *ending = episode->failure[0] ? episode->failure : ending_of(episode);
    json_t *actions = json_array();
    call->document = json_pack("{s:s, s:o, s:s, s:o}", "world", loop->cell.world->name, "seed",
                               ee_json_u64(episode->seed), "ending", ending, "actions", actions);
    ee_buffer_printf(&call->text, seen->first.size ? "At the start:\n%s\n" : "", seen->first.data);
    ee_buffer_printf(&call->text, seen->last.size ? "At the end:\n%s\n" : "", seen->last.data);
    const ee_space *space = loop->world->action_space;
    for (size_t i = 0; call->document && i < episode->turns; i++) {
        const char *action = episode->actions.data + i * space->size;
        EE_TRY(ee_json_push(actions, value_json(space, action)));
        if (space->type == EE_SPACE_DISCRETE) {
            ee_buffer_printf(&call->text, "%s%.0f%s", i ? "," : "actions ",
                             ee_element_get(EE_INT64, action, 0),
                             i + 1 == episode->turns ? "\n" : "");
        }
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

ee_status ee_cli_play_episode(ee_call *call, ee_runtime *runtime) {
    const ee_protocol *protocol = runtime->protocol;
    size_t world = 0;
    while (strcmp(protocol->worlds[world].name, call->operands[0]) != 0) {
        world++;
    }
    const ee_cell cell = ee_cell_at(protocol, ee_cell_index(protocol, world, 0, 0));
    EE_AUTO(free_viewer) viewer seen = {.gif_path = ee_call_text(call, "gif")};
    EE_AUTO(ee_episode_free) ee_episode script = {0};
    EE_AUTO(ee_loop_close)
    ee_loop loop = {.watch = view, .watch_context = &seen, .pictures = seen.gif_path};
    EE_TRY(ee_loop_open(&loop, runtime, &cell));
    const char *actions = ee_call_text(call, "actions");
    const bool scripted = !ee_call_flag(call, "agent");
    script.action_size = (uint32_t)loop.world->action_space->size;
    if (actions) {
        EE_TRY(read_actions(&script, actions, loop.world->action_space));
    }
    const ee_status status = ee_loop_play(
        &loop,
        &(ee_round){.count = 1, .script = scripted ? &script : NULL, .without_agent = scripted});
    EE_TRY(status == EE_BAD_EVIDENCE ? EE_BAD_INPUT : status);
    if (seen.gif_path) {
        EE_TRY(ee_gif_save(&seen.gif, seen.gif_path));
    }
    return describe(call, &loop, &seen);
}
