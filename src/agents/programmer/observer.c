#include "agents/programmer/observer.h"

#include "agents/programmer/thought.h"
#include "base/text.h"

#include <inttypes.h>

static void add_text(ee_buffer *out, const json_t *event, const char *key) {
    const char *text = ee_json_text(event, key, "?");
    ee_text_printable(out, text, strlen(text), false);
}

/* The margin keeps a program's lines apart from ours. */
static void add_block(ee_buffer *out, const char *margin, const char *text) {
    while (*text) {
        const size_t length = strcspn(text, "\n");
        ee_buffer_text(out, margin);
        ee_text_printable(out, text, length - (length && text[length - 1] == '\r'), false);
        ee_buffer_text(out, "\n");
        text += length + (text[length] == '\n');
    }
}

/* A character shows two cells, one above the other. */
static void add_picture(ee_buffer *out, const uint8_t *frame) {
    for (size_t row = 0; row < EE_ARC_CELLS; row += (size_t)2 * EE_ARC_SIDE) {
        ee_buffer_text(out, "    ");
        int previous = -1;
        for (size_t cell = row; cell < row + EE_ARC_SIDE; cell++) {
            const uint8_t *upper = ee_arc_palette[frame[cell]];
            const uint8_t *lower = ee_arc_palette[frame[cell + EE_ARC_SIDE]];
            const int pair = frame[cell] * EE_ARC_COLORS + frame[cell + EE_ARC_SIDE];
            if (pair != previous) {
                ee_buffer_printf(out, "\033[38;2;%d;%d;%d;48;2;%d;%d;%dm", upper[0], upper[1],
                                 upper[2], lower[0], lower[1], lower[2]);
            }
            ee_buffer_text(out, "▀");
            previous = pair;
        }
        ee_buffer_text(out, "\033[0m\n");
    }
}

void ee_observer_show_frame(ee_observer *observer, ee_buffer *out) {
    if (!observer->frame_unshown || observer->technical) {
        return;
    }
    observer->frame_unshown = false;
    ee_buffer_printf(out, "  Frame after %" PRId64 " action%s:\n", observer->steps,
                     ee_plural((double)observer->steps));
    if (observer->color) {
        add_picture(out, observer->frame);
        return;
    }
    EE_AUTO(ee_buffer_free) ee_buffer runs = {0};
    ee_arc_frame_encode(&runs, observer->frame);
    out->failed |= runs.failed;
    add_block(out, "    ", ee_buffer_string(&runs));
}

static void tell_episode(ee_observer *observer, ee_buffer *out, const json_t *event) {
    const json_t *quotas = json_object_get(event, "quotas");
    ee_buffer_text(out, "Programs from a ");
    add_text(out, event, "author");
    ee_buffer_printf(out,
                     ". Levels: %" PRId64 ". Actions allowed: %" PRId64 ".\n"
                     "Quotas of each program: %" PRId64 " actions, %" PRId64 " s of CPU, %g s in "
                     "all, %" PRId64 " MiB, %" PRId64 " process(es), %" PRId64 " KiB of output.\n",
                     ee_json_int(event, "levels", 0), ee_json_int(event, "episode_actions", 0),
                     ee_json_int(quotas, "actions", 0), ee_json_int(quotas, "cpu_seconds", 0),
                     ee_json_real(quotas, "step_seconds", 0), ee_json_int(quotas, "memory_mib", 0),
                     ee_json_int(quotas, "processes", 0), ee_json_int(quotas, "output_kib", 0));
    ee_observer_show_frame(observer, out);
}

static void tell_model(ee_observer *observer, ee_buffer *out, const json_t *event) {
    (void)observer;
    ee_buffer_text(out, "\nModel call: ");
    add_text(out, event, "outcome");
    ee_buffer_printf(out, "; %" PRId64 " tokens charged, %" PRId64 " left\n",
                     ee_json_int(event, "charged", 0), ee_json_int(event, "tokens_left", 0));
    add_block(out, "  ! ", ee_json_text(event, "detail", ""));
    add_block(out, "  \" ", ee_json_text(event, "text", ""));
}

static void tell_program(ee_observer *observer, ee_buffer *out, const json_t *event) {
    (void)observer;
    ee_buffer_printf(out, "\nProgram %" PRId64 "\n", ee_json_int(event, "request", 0));
    add_block(out, "  | ", ee_json_text(event, "source", ""));
}

static void add_action(ee_buffer *out, const json_t *event) {
    static const char *const names[] = {"reset", "up",       "down",  "left",
                                        "right", "interact", "click", "undo"};
    const int64_t id = ee_json_int(event, "action", -1);
    ee_buffer_printf(out, "%s (%" PRId64 ")", (uint64_t)id < EE_COUNT(names) ? names[id] : "?", id);
    if (id == EE_ARC_CLICK) {
        ee_buffer_printf(out, " at x=%" PRId64 " y=%" PRId64, ee_json_int(event, "x", 0),
                         ee_json_int(event, "y", 0));
    }
}

static void tell_action(ee_observer *observer, ee_buffer *out, const json_t *event) {
    const json_t *left = json_object_get(event, "quotas_left");
    ee_buffer_printf(out, "  Action %" PRId64 ": ", ++observer->steps);
    add_action(out, event);
    ee_buffer_printf(out, ", %" PRId64 " cells changed, ", ee_json_int(event, "changed", 0));
    add_text(out, event, "state");
    ee_buffer_printf(out,
                     ", levels %" PRId64 "/%" PRId64 ", quota left %" PRId64 " (program) %" PRId64
                     " (episode)\n",
                     ee_json_int(event, "levels_completed", 0), ee_json_int(event, "levels", 0),
                     ee_json_int(left, "program_actions", 0),
                     ee_json_int(left, "episode_actions", 0));
}

static void tell_veto(ee_observer *observer, ee_buffer *out, const json_t *event) {
    (void)observer;
    ee_buffer_text(out, "  Vetoed: ");
    add_action(out, event);
    ee_buffer_text(out, ", ");
    add_text(out, event, "reason");
    ee_buffer_text(out, "\n");
}

static void tell_outcome(ee_observer *observer, ee_buffer *out, const json_t *event) {
    add_block(out, "  > ", ee_json_text(event, "output", ""));
    ee_buffer_text(out, "  Ended: ");
    add_text(out, event, "outcome");
    const double actions = ee_json_real(event, "actions", 0);
    ee_buffer_printf(out, ", after %.0f action%s and %.2f s\n", actions, ee_plural(actions),
                     ee_json_real(event, "seconds", 0));
    add_block(out, "  ! ", ee_json_text(event, "detail", ""));
    ee_observer_show_frame(observer, out);
}

static void tell_end(ee_observer *observer, ee_buffer *out, const json_t *event) {
    (void)observer;
    ee_buffer_text(out, "\nStopped: ");
    add_text(out, event, "stopped");
    ee_buffer_printf(out,
                     ". Levels %" PRId64 ", program requests %" PRId64 ", physical actions %" PRId64
                     ", vetoes %" PRId64 ", tokens %" PRId64 ".\n",
                     ee_json_int(event, "levels_completed", 0),
                     ee_json_int(event, "program_requests", 0),
                     ee_json_int(event, "physical_actions", 0), ee_json_int(event, "vetoes", 0),
                     ee_json_int(json_object_get(event, "model"), "charged_tokens", 0));
}

static void tell_facts(ee_buffer *out, const json_t *event) {
    EE_AUTO(ee_buffer_free) ee_buffer line = {0};
    ee_json_write(&line, event, 0);
    out->failed |= line.failed;
    add_block(out, "", ee_buffer_string(&line));
}

ee_status ee_observer_tell(ee_observer *observer, ee_buffer *out, const json_t *event) {
    static const struct {
        const char *name;
        void (*tell)(ee_observer *observer, ee_buffer *out, const json_t *event);
    } tellers[] = {{"episode", tell_episode}, {"model", tell_model}, {"program", tell_program},
                   {"action", tell_action},   {"veto", tell_veto},   {"outcome", tell_outcome},
                   {"end", tell_end}};
    const char *name = ee_json_text(event, "event", "");
    size_t kind = 0;
    while (kind < EE_COUNT(tellers) && strcmp(tellers[kind].name, name) != 0) {
        kind++;
    }
    if (kind == EE_COUNT(tellers) ||
        (!observer->started && ee_json_int(event, "format", 0) != EE_THOUGHT_FORMAT)) {
        return ee_fail(EE_BAD_INPUT, "bad_thought",
                       "this is no event of a thought.jsonl in format %d", EE_THOUGHT_FORMAT);
    }
    const char *frame = ee_json_text(event, "frame", NULL);
    if (frame && !ee_arc_frame_decode(observer->frame, frame)) {
        return ee_fail(EE_BAD_INPUT, "bad_thought", "the frame is damaged");
    }
    observer->frame_unshown |= frame != NULL;
    observer->started = true;
    observer->ended = tellers[kind].tell == tell_end;
    if (observer->technical) {
        tell_facts(out, event);
    } else {
        tellers[kind].tell(observer, out, event);
    }
    return ee_buffer_status(out);
}
