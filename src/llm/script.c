/* Fixed replies in place of a model. */
#include "llm/provider.h"

static ee_status check(const json_t *file) {
    return json_array_size(json_object_get(file, "script"))
               ? EE_OK
               : ee_fail(EE_BAD_INPUT, "missing_key", "give a \"script\" of at least one reply");
}

static ee_status open_script(ee_provider *provider, const char *path) {
    (void)path;
    ee_digest digest;
    EE_TRY(ee_json_digest(&digest, json_object_get(provider->file, "script"), 0));
    return ee_json_set(provider->identity, "script_sha256", ee_json_hex(&digest));
}

/* With no tokeniser, a text is one token for its end and one for every four bytes or part. */
static size_t tokens_of(const char *text) {
    return 1 + (strlen(text) + EE_TOKEN_BYTES - 1) / EE_TOKEN_BYTES;
}

static ee_status count(ee_provider *provider, ee_inference *inference) {
    (void)provider;
    const json_t *messages = inference->messages;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        inference->prompt_tokens +=
            (int64_t)tokens_of(ee_json_text(json_array_get(messages, i), "content", ""));
    }
    return EE_OK;
}

static ee_status infer(ee_provider *provider, json_t **out, const ee_inference *inference) {
    const json_t *script = json_object_get(provider->file, "script");
    const char *text =
        json_string_value(json_array_get(script, inference->number % json_array_size(script)));
    const bool capped = tokens_of(text) > (size_t)inference->max_tokens;
    const size_t tokens = capped ? (size_t)inference->max_tokens : tokens_of(text);
    size_t size = strnlen(text, tokens * EE_TOKEN_BYTES);
    while (((unsigned char)text[size] & 0xc0) == 0x80) {
        size--; /* to the start of a character */
    }
    return ee_json_give(out,
                        json_pack("{ss ss% sI sI}", "outcome", capped ? "length" : "ok", "text",
                                  text, size, "input_tokens", (json_int_t)inference->prompt_tokens,
                                  "output_tokens", (json_int_t)tokens));
}

static const ee_field FIELDS[] = {{"script", EE_FIELD_TEXTS}, {0}};

const ee_provider_kind ee_script_provider = {
    .name = "scripted",
    .key = "script",
    .fields = FIELDS,
    .size = sizeof(ee_provider),
    .repeatable = true,
    .check = check,
    .open = open_script,
    .count = count,
    .infer = infer,
};
