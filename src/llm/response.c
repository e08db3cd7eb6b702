/* What a server's answer means, and what of its text may be kept. */
#include "base/text.h"
#include "llm/http.h"

#include <stdio.h>

enum {
    REASON_SIZE = 300,
    /* A shorter key is a word that a local server wants for form's sake, such as "ollama". */
    SECRET_SIZE = 8
};

json_t *ee_server_text(const ee_server *server, const json_t *text) {
    const size_t key_size = server->key ? strlen(server->key) : 0;
    EE_AUTO(ee_buffer_free) ee_buffer kept = {0};
    const char *end = json_string_value(text) + json_string_length(text);
    for (const char *at = json_string_value(text); at < end;) {
        const char *key = key_size >= SECRET_SIZE ? strstr(at, server->key) : NULL;
        const size_t size = key ? (size_t)(key - at) : strlen(at);
        ee_buffer_add(&kept, at, size);
        if (at + size < end) {
            ee_buffer_text(&kept, key ? "[key]" : "\xef\xbf\xbd");
        }
        at += size + (key ? key_size : 1);
    }
    return kept.failed ? NULL : json_string(ee_buffer_string(&kept));
}

/* Most servers nest the error's members under "error"; vLLM has had them at the top, and some put
 * the whole in a list. */
static const json_t *error_of(const ee_response *response) {
    const json_t *body = response->body;
    body = json_is_array(body) ? json_array_get(body, 0) : body;
    const json_t *error = json_object_get(body, "error");
    return error ? error : body;
}

ee_server_words ee_response_reason(const ee_response *response, const ee_server *server) {
    const json_t *error = error_of(response);
    const json_t *said = json_is_string(error) ? error : json_object_get(error, "message");
    json_auto_t *clean = json_is_string(said) ? ee_server_text(server, said) : NULL;
    const char *text = clean ? json_string_value(clean) : "no reason given";
    EE_AUTO(ee_buffer_free) ee_buffer printable = {0};
    ee_text_printable(&printable, text, strnlen(text, REASON_SIZE), false);
    ee_server_words words;
    snprintf(words.text, sizeof words.text, "%s", ee_buffer_string(&printable));
    return words;
}

/* A gateway that has sent 200 to keep the connection open gives the real status in its error. */
static long status_of(const ee_response *response) {
    const json_int_t code = ee_json_int(error_of(response), "code", 0);
    const bool late = response->status == 200 && !json_object_get(response->body, "choices");
    return late && code >= 400 && code < 600 ? (long)code : response->status;
}

ee_status ee_response_judge(const ee_response *response, const ee_server *server) {
    const long status = status_of(response);
    if (status == 408 || status == 429 || (status >= 502 && status <= 504) || status == 529) {
        return ee_fail(EE_TURNED_AWAY, "model_unavailable",
                       "the model's server turned the call away with status %ld (%s)", status,
                       ee_response_reason(response, server).text);
    }
    /* Its words are left out, since they tend to quote a part of the key. */
    if (status == 401 || status == 403) {
        return ee_fail(EE_LACKING, "model_key_refused",
                       "the model's server refused the key, with status %ld; check "
                       "\"key_variable\" in the provider file, and that variable's value",
                       status);
    }
    if (status / 100 == 3 || status == 402 || status == 404 || status == 405 || status == 407) {
        return ee_fail(EE_LACKING, "model_not_served",
                       "the model's server answered %ld (%s); check the provider file's \"url\", "
                       "which mostly ends in /v1, its \"model\", and your account",
                       status, ee_response_reason(response, server).text);
    }
    return EE_OK;
}

static bool exceeds_context(const ee_response *response) {
    const json_t *error = error_of(response);
    return ee_json_is(error, "type", "exceed_context_size_error") ||
           ee_json_is(error, "code", "context_length_exceeded") ||
           strstr(ee_json_text(error, "message", ""), "maximum context length");
}

json_t *ee_response_failure(const ee_response *response, const ee_server *server,
                            const char *cause) {
    const long status = status_of(response);
    if (response->fault || status == 200) {
        return json_pack("{ss ss ss}", "outcome", "failed", "text", "", "detail",
                         response->fault ? response->fault : cause);
    }
    const char *outcome = status / 100 == 4 ? "rejected" : "failed";
    return json_pack(
        "{ss ss so}", "outcome", exceeds_context(response) ? "context_full" : outcome, "text", "",
        "detail",
        json_sprintf("status %ld: %s", status, ee_response_reason(response, server).text));
}
