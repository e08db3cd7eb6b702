#include "agents/programmer/thought.h"

enum {
    VETOES_LOGGED = 20
};

ee_status ee_thought_open(ee_thought *thought, const char *path) {
    ee_thought_close(thought);
    EE_TRY(ee_draft_open(&thought->file, path, EE_WRITE_REPLACE));
    return ee_draft_publish(&thought->file);
}

void ee_thought_close(ee_thought *thought) {
    ee_draft_close(&thought->file);
    *thought = (ee_thought){0};
}

ee_status ee_thought_add(ee_thought *thought, const char *event, json_t *members) {
    json_auto_t *line = json_pack("{ss}", "event", event);
    EE_TRY(ee_json_merge(line, members));
    thought->vetoes_in_a_row = strcmp(event, "veto") == 0 ? thought->vetoes_in_a_row + 1 : 0;
    if (!thought->file.open) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, line, 0);
    ee_buffer_text(&text, "\n");
    EE_TRY(ee_buffer_status(&text));
    return ee_draft_write(&thought->file, text.data, text.size);
}

static ee_status add_with_view(ee_thought *thought, const char *event, json_t *members,
                               const ee_senses *senses) {
    json_auto_t *held = members;
    EE_TRY(ee_json_merge(held, ee_senses_status(senses)));
    if (!senses->acted || senses->changes.cells) {
        EE_AUTO(ee_buffer_free) ee_buffer frame = {0};
        ee_arc_frame_encode(&frame, senses->view.frame);
        EE_TRY(ee_buffer_status(&frame));
        EE_TRY(ee_json_set(held, "frame", json_string(frame.data)));
    }
    return ee_thought_add(thought, event, json_incref(held));
}

ee_status ee_thought_episode(ee_thought *thought, const ee_senses *senses, json_t *members) {
    json_auto_t *event = json_pack("{si sI}", "format", EE_THOUGHT_FORMAT, "episode_actions",
                                   (json_int_t)senses->view.actions_left);
    EE_TRY(ee_json_merge(event, members));
    return add_with_view(thought, "episode", json_incref(event), senses);
}

static json_t *action_json(ee_arc_action action) {
    return json_pack(action.id == EE_ARC_CLICK ? "{sI sI sI}" : "{sI}", "action",
                     (json_int_t)action.id, "x", (json_int_t)action.x, "y", (json_int_t)action.y);
}

ee_status ee_thought_action(ee_thought *thought, ee_arc_action action, const ee_senses *senses,
                            json_t *quotas_left) {
    json_auto_t *event = action_json(action);
    EE_TRY(ee_json_set(event, "quotas_left", quotas_left));
    EE_TRY(ee_json_set(event, "changed", json_integer((json_int_t)senses->changes.cells)));
    EE_TRY(ee_json_set(event, "frames", json_integer(senses->view.frames)));
    return add_with_view(thought, "action", json_incref(event), senses);
}

ee_status ee_thought_veto(ee_thought *thought, ee_arc_action action, ee_arc_veto veto) {
    if (thought->vetoes_in_a_row == VETOES_LOGGED) {
        return EE_OK;
    }
    json_auto_t *event = action_json(action);
    EE_TRY(ee_json_set(event, "veto", json_string(veto.code)));
    EE_TRY(ee_json_set(event, "reason", json_string(veto.reason)));
    return ee_thought_add(thought, "veto", json_incref(event));
}
