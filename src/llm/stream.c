/* A completion as server-sent events. A receipt holds it whole, so it is joined on the way in and
 * parted again on the way out. */
#include "llm/chat.h"

enum {
    /* Past this a reply is too large to keep, and joining it would only take time. */
    TEXT_LIMIT = 1000 * 1000
};

/* Some servers repeat these in every piece. */
static bool is_name(const char *key) {
    return strcmp(key, "role") == 0 || strcmp(key, "id") == 0 || strcmp(key, "type") == 0 ||
           strcmp(key, "finish_reason") == 0;
}

static ee_status merge(json_t *whole, json_t *piece);

/* An item with an "index" continues the one that has it, unless it brings another "id". */
static ee_status merge_items(json_t *items, const json_t *more) {
    for (size_t i = 0; i < json_array_size(more); i++) {
        json_t *piece = json_array_get(more, i);
        const json_t *index = json_object_get(piece, "index");
        size_t at = index ? json_array_size(items) : 0;
        while (at && !json_equal(json_object_get(json_array_get(items, at - 1), "index"), index)) {
            at--;
        }
        json_t *item = at ? json_array_get(items, at - 1) : NULL;
        const char *id = ee_json_text(piece, "id", "");
        const char *earlier = ee_json_text(item, "id", "");
        if (item && (!id[0] || !earlier[0] || strcmp(id, earlier) == 0)) {
            EE_TRY(merge(item, piece));
        } else {
            EE_TRY(ee_json_push(items, json_incref(piece)));
        }
    }
    return EE_OK;
}

static ee_status extend(json_t *text, const json_t *more) {
    if (json_string_length(text) > TEXT_LIMIT) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer both = {0};
    ee_buffer_add(&both, json_string_value(text), json_string_length(text));
    ee_buffer_add(&both, json_string_value(more), json_string_length(more));
    EE_TRY(ee_buffer_status(&both));
    return json_string_setn_nocheck(text, ee_buffer_string(&both), both.size) ? ee_fail_memory()
                                                                              : EE_OK;
}

static ee_status merge(json_t *whole, json_t *piece) {
    const char *key;
    json_t *value;
    json_object_foreach (piece, key, value) {
        json_t *held = json_object_get(whole, key);
        /* Some servers write "" for what they do not know yet. */
        const bool blank = json_is_string(held) && !json_string_length(held);
        if (!held || json_is_null(held) || (blank && json_is_string(value))) {
            EE_TRY(ee_json_set(whole, key, json_incref(value)));
        } else if (json_is_string(held) && json_is_string(value) && !is_name(key)) {
            EE_TRY(extend(held, value));
        } else if (json_is_object(held)) {
            EE_TRY(merge(held, value));
        } else if (json_is_array(held)) {
            EE_TRY(merge_items(held, value));
        }
    }
    return EE_OK;
}

static ee_status take_event(json_t *completion, json_t *event) {
    const json_t *choices = json_object_get(event, "choices");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_t *choice = json_array_get(choices, i);
        json_t *delta = json_object_get(choice, "delta");
        const size_t size = json_string_length(json_object_get(delta, "content"));
        const json_int_t index = ee_json_int(choice, "index", 0);
        if (size && index == 0) {
            EE_TRY(ee_json_push(json_object_get(completion, "pieces"),
                                json_integer((json_int_t)size)));
        }
        json_auto_t *piece = json_pack("[{sI sO* sO* sO*}]", "index", index, "message", delta,
                                       "logprobs", json_object_get(choice, "logprobs"),
                                       "finish_reason", json_object_get(choice, "finish_reason"));
        EE_TRY(merge_items(json_object_get(completion, "choices"), piece));
    }
    static const char *const latest[] = {"id",    "created", "model", "system_fingerprint",
                                         "usage", "error"};
    for (size_t i = 0; i < EE_COUNT(latest); i++) {
        json_t *value = json_object_get(event, latest[i]);
        if (value && !json_is_null(value)) {
            EE_TRY(ee_json_set(completion, latest[i], json_incref(value)));
        }
    }
    return EE_OK;
}

ee_status ee_stream_join(json_t **out, const ee_buffer *events) {
    json_auto_t *completion = json_pack("{s[] s[]}", "choices", "pieces");
    bool done = false;
    for (const char *line = ee_buffer_string(events); *line && !done;) {
        const size_t size = strcspn(line, "\r\n");
        if (strncmp(line, "data:", 5) == 0) {
            done = strncmp(line + 5 + strspn(line + 5, " "), "[DONE]", 6) == 0;
            json_auto_t *event = json_loadb(line + 5, size - 5, JSON_ALLOW_NUL, NULL);
            if (!event && !done) {
                return EE_OK;
            }
            EE_TRY(take_event(completion, event));
        }
        line += size + strspn(line + size, "\r\n");
    }
    const json_t *first = json_array_get(json_object_get(completion, "choices"), 0);
    /* A gateway may report the break as the reason, and then end the stream in good order. */
    const char *reason = ee_json_text(first, "finish_reason", "");
    if ((done || reason[0]) && strcmp(reason, "error") != 0 &&
        !json_object_get(completion, "error")) {
        *out = json_incref(completion);
    }
    return EE_OK;
}

/* Takes over `members`. */
static ee_status write_event(ee_buffer *out, const json_t *completion, json_t *members) {

    json_auto_t *event =
        json_pack("{sO* ss sO* sO* sO*}", "id", json_object_get(completion, "id"), "object",
                  "chat.completion.chunk", "created", json_object_get(completion, "created"),
                  "model", json_object_get(completion, "model"), "system_fingerprint",
                  json_object_get(completion, "system_fingerprint"));
    EE_TRY(ee_json_merge(event, members));
    ee_buffer_text(out, "data: ");
    ee_json_write(out, event, 0);
    ee_buffer_text(out, "\n\n");
    return EE_OK;
}

/* Takes over `delta`. `last` is the whole choice, for its last piece; or NULL. */
static json_t *piece_of(size_t index, json_t *delta, const json_t *last) {
    return json_pack("{s[{sI so sO? sO?}]}", "choices", "index", (json_int_t)index, "delta", delta,
                     "logprobs", json_object_get(last, "logprobs"), "finish_reason",
                     json_object_get(last, "finish_reason"));
}

/* The text goes in the pieces in which it came, and all else of the message after it. */
static ee_status write_choice(ee_buffer *out, const json_t *completion, size_t index,
                              const json_t *pieces) {
    const json_t *choice = json_array_get(json_object_get(completion, "choices"), index);
    json_auto_t *rest = json_deep_copy(json_object_get(choice, "message"));
    const char *text = ee_json_text(json_object_get(choice, "message"), "content", NULL);
    json_t *start = json_pack("{ss ss?}", "role", "assistant", "content", text ? "" : NULL);
    EE_TRY(write_event(out, completion, piece_of(index, start, NULL)));
    for (size_t i = 0; text && *text; i++) {
        const json_int_t wanted = json_integer_value(json_array_get(pieces, i));
        size_t size = wanted > 0 ? strnlen(text, (size_t)wanted) : strlen(text);
        while (((unsigned char)text[size] & 0xc0) == 0x80) {
            size++; /* to the end of a character */
        }
        json_t *delta = json_pack("{ss%}", "content", text, size);
        EE_TRY(write_event(out, completion, piece_of(index, delta, NULL)));
        text += size;
    }
    json_object_del(rest, "role");
    json_object_del(rest, "content");
    const json_t *calls = json_object_get(rest, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_object_set_new(json_array_get(calls, i), "index", json_integer((json_int_t)i));
    }
    if (json_object_size(rest)) {
        EE_TRY(write_event(out, completion, piece_of(index, json_incref(rest), NULL)));
    }
    return write_event(out, completion, piece_of(index, json_object(), choice));
}

ee_status ee_stream_write(ee_buffer *out, const json_t *completion, const json_t *pieces,
                          bool with_usage) {
    for (size_t i = 0; i < json_array_size(json_object_get(completion, "choices")); i++) {
        EE_TRY(write_choice(out, completion, i, i == 0 ? pieces : NULL));
    }
    const json_t *usage = json_object_get(completion, "usage");
    if (with_usage && usage) {
        EE_TRY(write_event(out, completion, json_pack("{s[] sO}", "choices", "usage", usage)));
    }
    ee_buffer_text(out, "data: [DONE]\n\n");
    return ee_buffer_status(out);
}
