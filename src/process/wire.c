#include "process/wire.h"

#include "base/text.h"

#include <stddef.h>

enum {
    QUOTED_SIZE = 200,
    REPORT_SIZE = 4000
};

void ee_wire_close(ee_wire *wire) {
    ee_child_close(&wire->child);
    ee_buffer_free(&wire->message);
    ee_buffer_free(&wire->scratch);
}

static ee_buffer *begin_line(ee_wire *wire) {
    ee_buffer_resize(&wire->message, 0);
    ee_buffer_text(&wire->message, "{\"v\":1,\"seq\":");
    ee_text_u64(&wire->message, wire->sent);
    return &wire->message;
}

ee_buffer *ee_wire_begin(ee_wire *wire) {
    wire->frame_count = 0;
    return begin_line(wire);
}

ee_buffer *ee_wire_begin_frame(ee_wire *wire, size_t count) {
    wire->frame_count = (uint32_t)count;
    const ee_frame_header header = {EE_FRAME_VERSION, (uint32_t)wire->sent, wire->frame_count};
    ee_buffer_resize(&wire->message, 0);
    ee_buffer_add(&wire->message, &header, sizeof header);
    return &wire->message;
}

static ee_status transmit(ee_wire *wire, const char *line, size_t size) {
    wire->sent++;
    return ee_child_write(wire->child, line, size, wire->deadline);
}

ee_status ee_wire_send_line(ee_wire *wire, const char *line, size_t size) {
    wire->deadline = ee_child_time(wire->child) + wire->timeout;
    return transmit(wire, line, size);
}

ee_status ee_wire_send(ee_wire *wire) {
    ee_buffer_text(&wire->message, wire->frame_count ? "" : "}\n");
    EE_TRY(ee_buffer_status(&wire->message));
    if (wire->frame_count) {
        const uint32_t size = (uint32_t)(wire->message.size - sizeof(ee_frame_header));
        memcpy(wire->message.data + offsetof(ee_frame_header, size), &size, sizeof size);
    }
    return ee_wire_send_line(wire, wire->message.data, wire->message.size);
}

/* Writes a whole message, in which the object's opening brace becomes a comma. */
static ee_status spell(ee_wire *wire, const json_t *members) {
    if (!members) {
        return ee_fail_memory();
    }
    ee_buffer *message = begin_line(wire);
    const size_t brace = message->size;
    if (json_object_size(members)) {
        ee_json_write(message, members, 0);
        EE_TRY(ee_buffer_status(message));
        message->data[brace] = ',';
    }
    ee_buffer_text(message, json_object_size(members) ? "\n" : "}\n");
    return ee_buffer_status(message);
}

ee_status ee_wire_ask(ee_wire *wire, json_t **answer, json_t *members) {
    json_auto_t *held = members;
    wire->frame_count = 0;
    EE_TRY(spell(wire, held));
    EE_TRY(ee_wire_send_line(wire, wire->message.data, wire->message.size));
    return ee_wire_receive(wire, answer);
}

static ee_status fail_answer(ee_wire *wire, const char *line, size_t size) {
    EE_AUTO(ee_buffer_free) ee_buffer quoted = {0};
    ee_text_printable(&quoted, line, size < QUOTED_SIZE ? size : QUOTED_SIZE, false);
    return ee_child_fail(
        wire->child, "child_bad_answer",
        "it wrote `%s%s` where a JSON object with \"v\":1 and \"ack\":%llu was due; "
        "anything else belongs on standard error",
        ee_buffer_string(&quoted), size > QUOTED_SIZE ? "..." : "",
        (unsigned long long)wire->sent - 1);
}

/* The end of a traceback says the most. */
static ee_status fail_reported(ee_wire *wire, const json_t *answer) {
    const char *report = ee_json_text(answer, "error", "");
    const size_t size = strlen(report);
    const size_t first = size > REPORT_SIZE ? size - REPORT_SIZE : 0;
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_buffer_text(&text, first ? "..." : "");
    ee_text_printable(&text, report + first, size - first, true);
    const char *limit = ee_json_text(answer, "limit", "");
    static const char *const limits[][3] = {
        {"memory", "child_memory", "memory_mib"},
        {"scratch", "child_scratch", "scratch_mib"},
        {"processes", "child_processes", "processes"},
    };
    for (size_t i = 0; i < EE_COUNT(limits); i++) {
        if (strcmp(limit, limits[i][0]) == 0) {
            const int64_t value = ee_json_int(ee_child_limits(wire->child), limits[i][2], 0);
            return ee_child_fail(wire->child, limits[i][1],
                                 "it ran out of %s; its limits.%s is %lld\n%s", limit, limits[i][2],
                                 (long long)value, ee_buffer_string(&text));
        }
    }
    return ee_child_fail(wire->child, "child_crashed", "%s", ee_buffer_string(&text));
}

static bool is_number(const json_t *answer, const char *key, uint64_t number) {
    const json_t *value = json_object_get(answer, key);
    return json_is_integer(value) && (uint64_t)json_integer_value(value) == number;
}

static ee_status receive_one(ee_wire *wire, json_t **answer) {
    char *line = NULL;
    size_t size = 0;
    EE_TRY(ee_child_read_line(wire->child, &line, &size, wire->line_limit, wire->deadline));
    const ee_status parsed = ee_wire_parse(answer, line, size, &wire->scratch);
    if (parsed == EE_LACKING) {
        return parsed;
    }
    if (parsed != EE_OK || !is_number(*answer, "v", 1) ||
        !is_number(*answer, "ack", wire->sent - 1)) {
        return fail_answer(wire, line, size);
    }
    return ee_json_text(*answer, "error", NULL) ? fail_reported(wire, *answer) : EE_OK;
}

static ee_status receive_frame(ee_wire *wire) {
    const char *bytes = NULL;
    ee_frame_header header;
    EE_TRY(ee_child_peek(wire->child, &bytes, sizeof header, wire->deadline));
    memcpy(&header, bytes, sizeof header);
    const uint32_t sequence = (uint32_t)(wire->sent - 1);
    if (header.version != EE_FRAME_VERSION || header.sequence != sequence ||
        header.count != wire->frame_count || header.size > wire->line_limit) {
        return ee_child_fail(wire->child, "child_bad_answer",
                             "its frame starts with %u, %u, %u and %u, where %d, %u, %u and a size "
                             "of at most %zu were due",
                             header.version, header.sequence, header.count, header.size,
                             EE_FRAME_VERSION, sequence, wire->frame_count, wire->line_limit);
    }
    EE_TRY(ee_child_peek(wire->child, &bytes, sizeof header + header.size, wire->deadline));
    ee_child_skip(wire->child, sizeof header + header.size);
    wire->frame = (ee_frame_body){bytes + sizeof header, header.size};
    return EE_OK;
}

ee_status ee_wire_receive(ee_wire *wire, json_t **answer) {
    for (;;) {
        const char *first = NULL;
        EE_TRY(ee_child_peek(wire->child, &first, 1, wire->deadline));
        if (wire->frame_count && *first == EE_FRAME_VERSION) {
            return receive_frame(wire);
        }
        json_auto_t *received = NULL;
        json_auto_t *reply = NULL;
        EE_TRY(receive_one(wire, &received));
        if (wire->serve) {
            const double start = ee_child_time(wire->child);
            EE_TRY(wire->serve(wire->context, &reply, received));
            if (reply && start > wire->deadline) {
                return ee_child_fail(wire->child, "child_timeout", "it did not answer in time");
            }
            wire->deadline += ee_child_time(wire->child) - start;
        }
        if (!reply) {
            if (answer) {
                *answer = json_incref(received);
            }
            return EE_OK;
        }
        EE_TRY(spell(wire, reply));
        EE_TRY(transmit(wire, wire->message.data, wire->message.size));
    }
}
