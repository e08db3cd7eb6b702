/* Turns messages into token ids, so that no message can hold a control token.
 *
 * The server applies the template to placeholders, never to the messages. That skeleton is cut at
 * its control tokens, the messages are put into the text between them, and the text is tokenised
 * with control tokens switched off. llama.cpp cuts a prompt at the same places, so ordinary
 * messages get the ids that it would have given them. */
#include "base/text.h"
#include "llm/llama.h"

#include <inttypes.h>
#include <stdlib.h>

#define SLOT "ECHOEXAMSLOT"
#define SLOT_END 'X'

enum {
    COUNT_SECONDS = 120
};

/* Takes over `made`, and gives one member of the answer. */
static ee_status ask(ee_llama *llama, json_t **out, const char *route, json_t *made,
                     const char *key, json_type type) {
    json_auto_t *body = made;
    if (!body) {
        return ee_fail_memory();
    }
    EE_AUTO(ee_response_free) ee_response response = {0};
    ee_server *server = &llama->base.server;
    EE_TRY(ee_llama_check_alive(llama, ee_http(&response, server, route, body, COUNT_SECONDS)));
    EE_TRY(ee_response_judge(&response, server));
    json_t *member = json_object_get(response.body, key);
    if (response.status == 200 && member && json_typeof(member) == type) {
        *out = json_incref(member);
        return EE_OK;
    }
    /* A template that raises an error gives 400 or 500, by the server's version. */
    const bool refused =
        json_object_get(body, "messages") && (response.status == 400 || response.status == 500);
    return ee_fail(refused ? EE_BAD_INPUT : EE_LACKING, "model_bad_answer",
                   "the model's server answered %s with %ld and no \"%s\": %s", route,
                   response.status, key, ee_response_reason(&response, server).text);
}

static ee_status tokenize(ee_llama *llama, json_t **out, const json_t *content, bool controls,
                          const char *option) {
    return ask(llama, out, "/tokenize",
               json_pack("{sO sb sb}", "content", content, "parse_special", controls, option, true),
               "tokens", JSON_ARRAY);
}

static ee_status make_skeleton(ee_llama *llama, json_t **out, const json_t *messages) {
    json_auto_t *slots = json_array();
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const char *role = ee_json_text(json_array_get(messages, i), "role", "");
        EE_TRY(ee_json_push(slots, json_pack("{ss so}", "role", role, "content",
                                             json_sprintf(SLOT "%zu%c", i, SLOT_END))));
    }
    return ask(llama, out, "/apply-template", json_pack("{sO}", "messages", slots), "prompt",
               JSON_STRING);
}

typedef struct token_query {
    ee_llama *llama;
    const json_t *piece;
} token_query;

/* The server does not tell a token's type, but only a control token's text reads in two ways. */
static ee_status find_control(json_t **out, const void *context) {
    const token_query *query = context;
    json_auto_t *with = NULL;
    json_auto_t *without = NULL;
    EE_TRY(tokenize(query->llama, &with, query->piece, true, "with_pieces"));
    EE_TRY(tokenize(query->llama, &without, query->piece, false, "with_pieces"));
    *out = json_boolean(!json_equal(with, without));
    return EE_OK;
}

static ee_status is_control(ee_llama *llama, bool *out, const json_t *token) {
    const token_query query = {llama, json_object_get(token, "piece")};
    const ee_phrase key = ee_phrase_of("%" PRId64, ee_json_int(token, "id", -1));
    json_auto_t *answer = NULL;
    if (json_is_string(query.piece)) {
        EE_TRY(ee_memo_get(&answer, &llama->controls, key.text, find_control, &query));
    }
    *out = json_is_true(answer);
    return EE_OK;
}

typedef struct filling {
    const json_t *messages;
    bool *used;
    json_t *parts; /* texts and control tokens' ids, in turn */
} filling;

/* Adds a stretch of the skeleton, with the messages in their places. */
static ee_status add_text(filling *prompt, const char *from, const char *end) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (const char *slot; (slot = memmem(from, (size_t)(end - from), SLOT, strlen(SLOT)));) {
        char *after = NULL;
        const size_t index = strtoul(slot + strlen(SLOT), &after, 10);
        if (after >= end || *after != SLOT_END || index >= json_array_size(prompt->messages)) {
            break;
        }
        ee_buffer_add(&text, from, (size_t)(slot - from));
        ee_buffer_text(&text, ee_json_text(json_array_get(prompt->messages, index), "content", ""));
        prompt->used[index] = true;
        from = after + 1;
    }
    ee_buffer_add(&text, from, (size_t)(end - from));
    EE_TRY(ee_buffer_status(&text));
    /* The first part is a text even if it is empty, since only then does the server add BOS. */
    const bool wanted = text.size || !json_array_size(prompt->parts);
    return wanted ? ee_json_push(prompt->parts, json_string(ee_buffer_string(&text))) : EE_OK;
}

static ee_status fill_skeleton(ee_llama *llama, filling *prompt, const json_t *skeleton) {
    json_auto_t *tokens = NULL;
    EE_TRY(tokenize(llama, &tokens, skeleton, true, "with_pieces"));
    const char *rest = json_string_value(skeleton);
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        bool control = false;
        EE_TRY(is_control(llama, &control, token));
        const char *piece = ee_json_text(token, "piece", "");
        const char *at = control ? strstr(rest, piece) : NULL;
        if (at) {
            EE_TRY(add_text(prompt, rest, at));
            EE_TRY(ee_json_push(prompt->parts, json_integer(ee_json_int(token, "id", -1))));
            rest = at + strlen(piece);
        }
    }
    return add_text(prompt, rest, rest + strlen(rest));
}

ee_status ee_llama_count(ee_provider *provider, ee_inference *inference) {
    const json_t *messages = inference->messages;
    ee_llama *llama = (ee_llama *)provider;
    json_auto_t *skeleton = NULL;
    EE_TRY(make_skeleton(llama, &skeleton, messages));
    json_auto_t *parts = json_array();
    EE_AUTO_FREE bool *used = NULL;
    EE_NEW(used, json_array_size(messages));
    EE_TRY(fill_skeleton(llama, &(filling){messages, used, parts}, skeleton));
    for (size_t i = 0; i < json_array_size(messages); i++) {
        if (!used[i]) {
            return ee_fail(EE_BAD_INPUT, "model_template_refused",
                           "the model's chat template leaves out message %zu", i);
        }
    }
    EE_TRY(tokenize(llama, &inference->ids, parts, false, "add_special"));
    inference->prompt_tokens = (int64_t)json_array_size(inference->ids);
    return EE_OK;
}
