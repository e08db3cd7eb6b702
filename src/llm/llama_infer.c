#include "llm/chat.h"
#include "llm/llama.h"

enum {
    /* Even with every byte escaped, the reply then fits in a receipt. */
    TEXT_LIMIT = 160 * 1024,
    OVERSHOOT_LIMIT = 1 << 20
};

static json_t *completion_body(const ee_inference *inference) {
    const json_t *request = inference->request.body;
    return json_pack(
        "{sO sI sf sI sO* sO* sO* sb s[sssss]}", "prompt", inference->ids, "n_predict",
        (json_int_t)inference->max_tokens, "temperature", ee_json_real(request, "temperature", 0),
        "seed", (json_int_t)ee_json_int(request, "seed", 0), "stop",
        json_object_get(request, "stop"), "grammar", json_object_get(request, "grammar"),
        "json_schema", json_object_get(request, "schema"), "cache_prompt", true, "response_fields",
        "content", "tokens_evaluated", "tokens_predicted", "stop_type", "truncated");
}

static json_t *reply_of(const ee_response *response, const ee_server *server,
                        const ee_inference *inference) {
    const json_t *body = response->body;
    const json_t *content = json_object_get(body, "content");
    const json_int_t input = ee_json_int(body, "tokens_evaluated", -1);
    const json_int_t output = ee_json_int(body, "tokens_predicted", -1);
    if (response->status != 200 || response->fault || !json_is_string(content) ||
        input != inference->prompt_tokens || output < 0 || output > OVERSHOOT_LIMIT) {
        return ee_response_failure(response, server, "malformed");
    }
    if (json_string_length(content) > TEXT_LIMIT) {
        return ee_response_failure(response, server, "too_large");
    }
    const bool capped = ee_json_is(body, "stop_type", "limit");
    const char *outcome = capped ? "length" : "ok";
    return json_pack("{ss so sI sI}", "outcome",
                     ee_json_bool(body, "truncated", false) ? "context_full" : outcome, "text",
                     ee_server_text(server, content), "input_tokens", input, "output_tokens",
                     output);
}

ee_status ee_llama_infer(ee_provider *provider, json_t **out, const ee_inference *inference) {
    const bool chat = inference->request.chat;
    json_auto_t *body = chat ? ee_chat_body(inference) : completion_body(inference);
    if (!body) {
        return ee_fail_memory();
    }
    EE_AUTO(ee_response_free) ee_response response = {0};
    const char *route = chat ? "/v1/chat/completions" : "/completion";
    EE_TRY(
        ee_llama_check_alive((ee_llama *)provider, ee_http_infer(&response, &provider->server,
                                                                 route, body, inference->seconds)));
    if (!chat) {
        return ee_json_give(out, reply_of(&response, &provider->server, inference));
    }
    EE_TRY(ee_chat_reply(out, &response, &provider->server, inference));
    /* That is a path on this machine, or our random alias. The lock has the model's hash. */
    json_object_del(*out, "model");
    return EE_OK;
}
