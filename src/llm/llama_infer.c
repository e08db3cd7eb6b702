#include "llm/llama.h"

enum {
    /* Even with every byte escaped, the reply then fits in a receipt. */
    TEXT_LIMIT = 160 * 1024,
    OVERSHOOT_LIMIT = 1 << 20
};

static json_t *completion_body(const ee_inference *inference) {
    const json_t *request = inference->request;
    return json_pack(
        "{sO sI sf sI sO* sO* sO* sb s[sssss]}", "prompt", inference->prompt->ids, "n_predict",
        (json_int_t)inference->max_tokens, "temperature", ee_json_real(request, "temperature", 0),
        "seed", (json_int_t)ee_json_int(request, "seed", 0), "stop",
        json_object_get(request, "stop"), "grammar", json_object_get(request, "grammar"),
        "json_schema", json_object_get(request, "schema"), "cache_prompt", true, "response_fields",
        "content", "tokens_evaluated", "tokens_predicted", "stop_type", "truncated");
}

/* A zero byte would cut the text short in C, so it becomes U+FFFD. */
static json_t *without_zeros(const json_t *content) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    const char *end = json_string_value(content) + json_string_length(content);
    for (const char *at = json_string_value(content); at < end; at += strlen(at) + 1) {
        ee_buffer_printf(&text, "%s%s", at, at + strlen(at) < end ? "\xef\xbf\xbd" : "");
    }
    return text.failed ? NULL : json_string(ee_buffer_string(&text));
}

static json_t *unmetered(const char *outcome, long status, const char *reason) {
    EE_AUTO(ee_buffer_free) ee_buffer detail = {0};
    if (status) {
        ee_buffer_printf(&detail, "status %ld: ", status);
    }
    ee_buffer_printf(&detail, "%.300s", reason);
    return json_pack("{ss ss so}", "outcome", outcome, "text", "", "detail",
                     ee_json_printable(ee_buffer_string(&detail)));
}

static json_t *reply_of(const ee_response *response, const ee_inference *inference) {
    const json_t *body = response->body;
    if (response->status != 200) {
        const char *type = ee_json_text(json_object_get(body, "error"), "type", "");
        const bool full = strcmp(type, "exceed_context_size_error") == 0;
        return unmetered(full ? "context_full" : "failed", response->status,
                         ee_response_reason(response));
    }
    const json_t *content = json_object_get(body, "content");
    const json_int_t input = ee_json_int(body, "tokens_evaluated", -1);
    const json_int_t output = ee_json_int(body, "tokens_predicted", -1);
    if (!json_is_string(content) || input != (json_int_t)inference->prompt->tokens || output < 0 ||
        output > OVERSHOOT_LIMIT) {
        return unmetered("failed", 0, "the answer lacks its text or the counts of this prompt");
    }
    if (json_string_length(content) > TEXT_LIMIT) {
        return unmetered("failed", 0, "the text is too long to keep");
    }
    const bool capped = strcmp(ee_json_text(body, "stop_type", ""), "limit") == 0;
    const char *outcome = capped ? "length" : "ok";
    return json_pack("{ss so sI sI}", "outcome",
                     ee_json_bool(body, "truncated", false) ? "context_full" : outcome, "text",
                     without_zeros(content), "input_tokens", input, "output_tokens", output);
}

ee_status ee_llama_infer(ee_llama *llama, json_t **out, const ee_inference *inference) {
    json_auto_t *body = completion_body(inference);
    if (!body) {
        return ee_fail_memory();
    }
    EE_AUTO(ee_response_free) ee_response response = {0};
    const ee_status status =
        ee_http(&response, &llama->endpoint, "/completion", body, inference->seconds);
    if (status != EE_OK && strcmp(ee_last_error_code(), "model_timeout") != 0) {
        return status;
    }
    *out = status == EE_OK ? reply_of(&response, inference)
                           : unmetered("failed", 0, "no answer within the budget's seconds");
    return *out ? EE_OK : ee_fail_memory();
}
