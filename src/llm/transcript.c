#include "llm/transcript.h"

#include "base/text.h"
#include "llm/texts.h"

#include <inttypes.h>

typedef struct transcriber {
    int64_t episode;
    ee_utterance_visit *visit;
    void *context;
    ee_texts texts;
    json_t *open;   /* calls, by id */
    json_t *latest; /* by episode: a mark of each message of its last request, and of the reply */
    ee_buffer text;
} transcriber;

static void free_transcriber(transcriber *self) {
    ee_texts_free(&self->texts);
    json_decref(self->open);
    json_decref(self->latest);
    ee_buffer_free(&self->text);
}

static void add_line(ee_buffer *out, const char *text) {
    ee_buffer_text(out, out->size && text[0] ? "\n" : "");
    ee_buffer_text(out, text);
}

static void add_call(ee_buffer *out, const json_t *function) {
    if (function) {
        add_line(out, "[calls ");
        ee_buffer_printf(out, "%s(%s)]", ee_json_text(function, "name", ""),
                         ee_json_text(function, "arguments", ""));
    }
}

static void add_message(ee_buffer *out, const json_t *message) {
    const json_t *parts = json_object_get(message, "content");
    add_line(out, ee_json_text(message, "content", ""));
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        add_line(out, ee_json_text(part, "text", ee_json_text(part, "refusal", "[an image]")));
    }
    add_line(out, ee_json_text(message, "refusal", ""));
    add_call(out, json_object_get(message, "function_call"));
    const json_t *calls = json_object_get(message, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        add_call(out, json_object_get(json_array_get(calls, i), "function"));
    }
}

static json_t *mark_of(const ee_buffer *text) {
    const ee_digest digest = ee_sha256(text->data, text->size);
    return text->failed ? NULL : json_integer((json_int_t)ee_digest_u64(&digest));
}

/* What is new comes after the last reply, if the request quotes that, or else after the start that
 * it shares with the last request. The last message is always shown. */
static size_t first_new(const json_t *messages, const json_t *marks, const json_t *earlier) {
    const size_t count = json_array_size(messages);
    size_t end = count;
    while (end && !ee_json_is(json_array_get(messages, end - 1), "role", "assistant")) {
        end--;
    }
    if (end && json_equal(json_array_get(marks, end - 1),
                          json_array_get(earlier, json_array_size(earlier) - 1))) {
        return end < count ? end : count - 1;
    }
    size_t shared = 0;
    while (shared + 1 < count &&
           json_equal(json_array_get(marks, shared), json_array_get(earlier, shared))) {
        shared++;
    }
    return shared;
}

static ee_status say(transcriber *self, int64_t episode, const char *speaker, const char *outcome) {
    EE_TRY(ee_buffer_status(&self->text));
    return self->visit(self->context,
                       &(ee_utterance){episode, speaker, ee_buffer_string(&self->text), outcome});
}

static ee_status tell_exchange(transcriber *self, const json_t *call, const json_t *reply) {
    const int64_t episode = ee_json_int(call, "episode", 0);
    const json_t *messages = json_object_get(json_object_get(call, ee_call_key(call)), "messages");
    const ee_phrase key = ee_phrase_of("%" PRId64, episode);
    json_auto_t *marks = json_array();
    for (size_t i = 0; i < json_array_size(messages); i++) {
        ee_buffer_resize(&self->text, 0);
        add_message(&self->text, json_array_get(messages, i));
        EE_TRY(ee_json_push(marks, mark_of(&self->text)));
    }
    for (size_t i = first_new(messages, marks, json_object_get(self->latest, key.text));
         i < json_array_size(messages); i++) {
        ee_buffer_resize(&self->text, 0);
        add_message(&self->text, json_array_get(messages, i));
        EE_TRY(say(self, episode, ee_json_text(json_array_get(messages, i), "role", ""), NULL));
    }
    const json_t *choices = json_object_get(reply, "choices");
    ee_buffer_resize(&self->text, 0);
    add_line(&self->text, ee_json_text(reply, "text", ""));
    for (size_t i = 0; i < json_array_size(choices); i++) {
        add_line(&self->text, i ? "[another choice]" : "");
        add_message(&self->text, json_object_get(json_array_get(choices, i), "message"));
    }
    EE_TRY(ee_json_push(marks, mark_of(&self->text)));
    if (!self->text.size) {
        add_line(&self->text, ee_json_text(reply, "detail", ""));
    }
    EE_TRY(say(self, episode, "model", ee_json_text(reply, "outcome", "")));
    return ee_json_set(self->latest, key.text, json_incref(marks));
}

static ee_status take_receipt(void *context, const json_t *stored) {
    transcriber *self = context;
    json_auto_t *receipt = NULL;
    EE_TRY(ee_texts_read(&receipt, &self->texts, stored));
    if (self->episode >= 0 && ee_json_int(receipt, "episode", -1) != self->episode) {
        return EE_OK;
    }
    const ee_phrase id = ee_phrase_of("%" PRId64, ee_json_int(receipt, "id", -1));
    const char *kind = ee_json_text(receipt, "kind", "");
    if (strcmp(kind, "call") == 0) {
        return ee_json_set(self->open, id.text, json_incref(receipt));
    }
    if (strcmp(kind, "reply") == 0) {
        EE_TRY(tell_exchange(self, json_object_get(self->open, id.text),
                             json_object_get(receipt, "reply")));
    }
    if (strcmp(kind, "reply") == 0 || strcmp(kind, "withdrawal") == 0) {
        json_object_del(self->open, id.text);
    }
    return EE_OK;
}

ee_status ee_transcript_read(const ee_chain *chain, int64_t episode, ee_utterance_visit *visit,
                             void *context) {
    EE_AUTO(free_transcriber)
    transcriber self = {episode, visit, context, .open = json_object(), .latest = json_object()};
    return ee_receipts_read_so_far(chain, take_receipt, &self);
}
