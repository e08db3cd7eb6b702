#include "llm/answer.h"

#include "llm/chat.h"

void ee_answer_json(ee_http_answer *out, json_t *made) {
    json_auto_t *value = made;
    out->status = 200;
    ee_buffer_free(&out->body);
    ee_json_write(&out->body, value, 0);
}

static void write_error(ee_http_answer *out, unsigned status, const char *type, const char *code,
                        json_t *message) {
    ee_answer_json(out, json_pack("{s{so ss sn ss}}", "error", "message", message, "type", type,
                                  "param", "code", code));
    out->status = status;
    out->events = false;
}

void ee_answer_error(ee_http_answer *out, unsigned status, const char *code, const char *message) {
    json_auto_t *printable = ee_json_printable(message);
    write_error(out, status, status < 500 ? "invalid_request_error" : "server_error", code,
                printable ? json_sprintf("%s: %s", code, json_string_value(printable)) : NULL);
}

/* False for a reply that is no failure. */
static bool answer_failure(ee_http_answer *out, const json_t *reply) {
    static const struct {
        const char *outcome;
        unsigned status;
        const char *type, *code, *meaning;
    } failures[] = {
        {"budget_spent", 429, "insufficient_quota", "insufficient_quota",
         "this episode's budget has too few tokens or calls left"},
        {"prompt_too_long", 400, "invalid_request_error", "context_length_exceeded",
         "the prompt is past the maximum context length, which is the budget's input_tokens"},
        {"context_full", 400, "invalid_request_error", "context_length_exceeded",
         "the prompt is past the model's maximum context length"},
        {"rejected", 400, "invalid_request_error", "rejected", "the server refused the request"},
        {"failed", 502, "server_error", "failed", "the server gave no reply that can be used"},
        {"interrupted", 503, "server_error", "interrupted", "the run was killed during this call"},
    };
    const char *outcome = ee_json_text(reply, "outcome", "");
    const char *detail = ee_json_text(reply, "detail", "");
    for (size_t i = 0; i < EE_COUNT(failures); i++) {
        if (strcmp(outcome, failures[i].outcome) == 0) {
            write_error(out, failures[i].status, failures[i].type, failures[i].code,
                        json_sprintf("%s: %s%s%s", outcome, failures[i].meaning,
                                     detail[0] ? "; " : "", detail));
            out->retry = failures[i].status == 503;
            return true;
        }
    }
    return false;
}

/* Puts a reply together again, and fills in what a script or a terse server left out. */
static ee_status completion_of(json_t **out, const json_t *reply) {
    const bool capped = ee_json_is(reply, "outcome", "length");
    const json_int_t input = ee_json_int(reply, "input_tokens", 0);
    const json_int_t output = ee_json_int(reply, "output_tokens", 0);
    *out =
        json_pack("{ss ss si ss ss* s[{si s{ss ss} ss}]}", "id", "chatcmpl-echoexam", "object",
                  "chat.completion", "created", 0, "model", ee_json_text(reply, "model", "model"),
                  "system_fingerprint", ee_json_text(reply, "system_fingerprint", NULL), "choices",
                  "index", 0, "message", "role", "assistant", "content", "", "finish_reason",
                  capped ? "length" : "stop");
    if (input) {
        EE_TRY(ee_json_set(*out, "usage",
                           json_pack("{sI sI sI}", "prompt_tokens", input, "completion_tokens",
                                     output, "total_tokens", input + output)));
    }
    json_object_update(*out, json_object_get(reply, "host"));
    if (json_object_get(reply, "choices")) {
        EE_TRY(ee_json_set(*out, "choices", json_deep_copy(json_object_get(reply, "choices"))));
    }
    json_t *first = json_array_get(json_object_get(*out, "choices"), 0);
    json_t *message = json_object_get(first, "message");
    if (ee_json_text(message, "content", NULL)) {
        return ee_json_set(message, "content", json_incref(json_object_get(reply, "text")));
    }
    return *out ? EE_OK : ee_fail_memory();
}

ee_status ee_answer_chat(ee_http_answer *out, const json_t *reply, const json_t *sent) {
    if (answer_failure(out, reply)) {
        return EE_OK;
    }
    json_auto_t *completion = NULL;
    EE_TRY(completion_of(&completion, reply));
    if (!ee_json_bool(sent, "stream", false)) {
        ee_answer_json(out, json_incref(completion));
        return EE_OK;
    }
    out->status = 200;
    out->events = true;
    return ee_stream_write(
        &out->body, completion, json_object_get(completion, "pieces"),
        ee_json_bool(json_object_get(sent, "stream_options"), "include_usage", false));
}
