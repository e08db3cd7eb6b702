#include "agents/programmer/prompt.h"

enum {
    OUTPUT_SHOWN = 300, /* bytes from each end */
    CHANGES_SHOWN = 6
};

const char ee_default_policy[] =
    "You play a game on a 64x64 grid of colours 0-15. Find its rules by acting, and finish its "
    "levels in few actions. Reply with one short Python program in a ```python block. Actions are "
    "real and cannot be taken back. Each program starts afresh, with this object:\n"
    "echo.observe() -> dict: frame[y][x], terminal, available_actions\n"
    "echo.objects() -> list of dict: color, size, x, y\n"
    "echo.changes(), echo.agency(), echo.contacts() -> what your actions seem to do\n"
    "echo.act(n): 0 reset, 1 up, 2 down, 3 left, 4 right, 5 interact, 7 undo\n"
    "echo.act(6, data={'x': 12, 'y': 8}): click\n"
    "echo.execute([4, 4, 1]): several actions\n"
    "echo.plan(grid, [row, col], [row, col], wall_colors=[1])['arc_actions']: a shortest path\n"
    "echo.keep(source): runs that source before each later program\n"
    "You are shown what you print. A frame is written as ROWS: runs, where ax3 is three cells of "
    "colour a (hex).";

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static void add_ends(ee_buffer *out, const char *text) {
    const size_t size = strlen(text);
    size_t head = size;
    size_t tail = size;
    if (size > (size_t)2 * OUTPUT_SHOWN) {
        head = OUTPUT_SHOWN;
        tail = size - OUTPUT_SHOWN;
        while (is_continuation(text[head])) {
            head--;
        }
        while (is_continuation(text[tail])) {
            tail++;
        }
    }
    ee_buffer_printf(out, "%.*s%s%s\n", (int)head, text, head < size ? " [...] " : "", text + tail);
}

static void add_changes(ee_buffer *out, const ee_senses *senses) {
    ee_buffer_printf(out, "The last action changed %zu cells", senses->changes.cells);
    if (senses->view.frames > 1) {
        ee_buffer_printf(out, ", in an animation of %d frames", (int)senses->view.frames);
    }
    int shown = 0;
    for (size_t i = 0; i < senses->before.count && shown < CHANGES_SHOWN; i++) {
        const ee_fate fate = senses->changes.fates[i];
        const ee_object *old = &senses->before.objects[i];
        const ee_object *now = &senses->now.objects[senses->changes.heirs[i]];
        if (fate == EE_FATE_KEPT || fate == EE_FATE_RESHAPED) {
            continue;
        }
        shown++;
        ee_buffer_printf(out, "; colour %d at x=%d y=%d ", old->color, old->x, old->y);
        if (fate == EE_FATE_MOVED) {
            ee_buffer_printf(out, "moved to x=%d y=%d", now->x, now->y);
        } else if (fate == EE_FATE_RECOLORED) {
            ee_buffer_printf(out, "became colour %d", now->color);
        } else {
            ee_buffer_text(out, "vanished");
        }
    }
    ee_buffer_text(out, ".\n");
}

void ee_prompt_add_ending(ee_buffer *out, const ee_model_program *program) {
    const size_t actions = json_array_size(program->actions);
    const char *detail = ee_json_text(program->ending, "detail", "");
    const char *output = ee_json_text(program->ending, "output", "");
    ee_buffer_printf(out, "Your program took %zu actions and ended: %s%s", actions,
                     ee_json_text(program->ending, "outcome", ""), *detail ? ": " : "");
    add_ends(out, detail);
    if (*output) {
        ee_buffer_text(out, "It printed:\n");
        add_ends(out, output);
    }
    if (actions && !program->shared->senses.level_won) {
        add_changes(out, &program->shared->senses);
    }
}

void ee_prompt_add_status(ee_buffer *out, const ee_program_setup *shared) {
    const ee_arc_view *view = &shared->senses.view;
    ee_buffer_printf(out, "%s, %d of %d levels done, %d actions left. Available actions:",
                     ee_arc_state_names[view->state], (int)view->levels_completed,
                     (int)view->levels, (int)view->actions_left);
    for (int id = 0; id < EE_ARC_ACTIONS; id++) {
        if (view->action_mask[id]) {
            ee_buffer_printf(out, " %d", id);
        }
    }
    ee_buffer_text(out, "\n");
}

void ee_prompt_add_frame(ee_buffer *out, const ee_program_setup *shared) {
    ee_buffer_text(out, "Frame:\n");
    ee_arc_frame_encode(out, shared->senses.view.frame);
    ee_buffer_text(out, "Write the next program.");
}

const char *ee_prompt_find_code(size_t *size, const char *reply, bool whole) {
    const char *fence = strstr(reply, "```");
    const char *line_end = fence ? strchr(fence, '\n') : NULL;
    const char *code = line_end ? line_end + 1 : reply;
    const char *end = line_end ? strstr(code, "```") : NULL;
    *size = end ? (size_t)(end - code) : strlen(code);
    return end || whole ? code : NULL;
}
