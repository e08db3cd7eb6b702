#include "llm/provider.h"

#include "base/fields.h"
#include "base/files.h"
#include "llm/llama.h"

#include <stdlib.h>

enum {
    FILE_LIMIT = 1 << 20,
    START_SECONDS = 300,
    SCRIPT_TOKEN_BYTES = 4
};

struct ee_provider {
    json_t *identity;
    json_t *script; /* or NULL for a server */
    ee_llama llama;
};

static const ee_field FIELDS[] = {
    {"format", EE_FIELD_INT, true, 1, 1},
    {"gguf", EE_FIELD_TEXT},
    {"server", EE_FIELD_TEXT},
    {"arguments", EE_FIELD_TEXTS},
    {"url", EE_FIELD_TEXT},
    {"model_sha256", EE_FIELD_TEXT},
    {"start_seconds", EE_FIELD_REAL, false, 0.001, 86400},
    {"script", EE_FIELD_TEXTS},
    {0},
};

static ee_status check_conflicts(const json_t *file) {
    static const char *const conflicts[][2] = {
        {"script", "gguf"},      {"script", "url"},           {"script", "server"},
        {"script", "arguments"}, {"script", "model_sha256"},  {"url", "server"},
        {"url", "arguments"},    {"script", "start_seconds"}, {"gguf", "model_sha256"}};
    for (size_t i = 0; i < EE_COUNT(conflicts); i++) {
        if (json_object_get(file, conflicts[i][0]) && json_object_get(file, conflicts[i][1])) {
            return ee_at(conflicts[i][1],
                         ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                 "it has no use beside \"%s\"; remove one", conflicts[i][0]));
        }
    }
    return EE_OK;
}

static ee_status check_document(const json_t *file) {
    EE_TRY(ee_fields_check(file, FIELDS, NULL));
    EE_TRY(check_conflicts(file));
    const char *url = ee_json_text(file, "url", NULL);
    const char *declared = ee_json_text(file, "model_sha256", NULL);
    if (!url && !json_object_get(file, "gguf") &&
        !json_array_size(json_object_get(file, "script"))) {
        return ee_fail(EE_BAD_INPUT, "missing_key",
                       "give \"gguf\" for a server that echoexam starts, \"url\" for one that "
                       "runs, or a \"script\" of at least one reply");
    }
    ee_digest digest;
    if (declared && !ee_hex_decode(&digest, sizeof digest, declared)) {
        return ee_at("model_sha256", ee_fail(EE_BAD_INPUT, "wrong_type", "give 64 hex digits"));
    }
    ee_endpoint endpoint;
    EE_TRY(url ? ee_at("url", ee_endpoint_set(&endpoint, url)) : EE_OK);
    return ee_at("arguments", ee_llama_check_arguments(json_object_get(file, "arguments")));
}

static ee_status load(json_t **out, const char *path) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path, FILE_LIMIT));
    EE_TRY(ee_json_parse(out, text.data, text.size, path));
    return ee_json_locate(check_document(*out), path, text.data);
}

static ee_status create(ee_provider **out) {
    EE_NEW(*out, 1);
    (*out)->llama.controls = EE_MEMO_EMPTY;
    return EE_OK;
}

void ee_provider_close(ee_provider **provider) {
    if (*provider) {
        ee_child_close(&(*provider)->llama.child);
        ee_memo_free(&(*provider)->llama.controls);
        json_decref((*provider)->identity);
        json_decref((*provider)->script);
        free(*provider);
    }
    *provider = NULL;
}

static ee_status hand_over(ee_provider **out, ee_provider **provider) {
    if (!(*provider)->identity) {
        return ee_fail_memory();
    }
    *out = *provider;
    *provider = NULL;
    return EE_OK;
}

ee_status ee_provider_open_script(ee_provider **out, const json_t *script) {
    json_auto_t *file = json_pack("{si sO*}", "format", 1, "script", script);
    EE_TRY(check_document(file));
    EE_AUTO(ee_provider_close) ee_provider *provider = NULL;
    EE_TRY(create(&provider));
    provider->script = json_deep_copy(script);
    ee_digest digest;
    EE_TRY(ee_json_digest(&digest, provider->script, 0));
    provider->identity =
        json_pack("{ss so}", "kind", "scripted", "script_sha256", ee_json_hex(&digest));
    return hand_over(out, &provider);
}

/* A path as people write it in a provider file: from its folder, or from ~/. */
static ee_path resolve(const char *provider_path, const char *name) {
    const char *home = getenv("HOME");
    return home && strncmp(name, "~/", 2) == 0
               ? ee_path_join(home, name + 2)
               : ee_path_join(ee_path_parent(provider_path).text, name);
}

/* For a server that runs already, when the provider file names no GGUF. */
static ee_status find_model_digest(ee_digest *out, const ee_llama *llama, const json_t *file,
                                   const json_t *properties) {
    if (ee_hex_decode(out, sizeof *out, ee_json_text(file, "model_sha256", NULL))) {
        return EE_OK;
    }
    const char *served = ee_json_text(properties, "model_path", "");
    if (llama->endpoint.loopback && served[0] == '/' && ee_path_exists(served)) {
        return ee_file_digest(out, NULL, served);
    }
    return ee_fail(EE_BAD_INPUT, "provider_model_unknown",
                   "the server's model cannot be hashed from here; add its \"gguf\" or its "
                   "\"model_sha256\" to the provider file");
}

static json_t *identity_of(const json_t *file, const json_t *properties, const ee_digest *model) {
    const char *template = ee_json_text(properties, "chat_template", "");
    const ee_digest template_digest = ee_sha256(template, strlen(template));
    const json_t *settings = json_object_get(properties, "default_generation_settings");
    return json_pack("{ss so sb so so sI sO*}", "kind", "llama.cpp", "model_sha256",
                     ee_json_hex(model), "started_by_echoexam", !json_object_get(file, "url"),
                     "server_version",
                     ee_json_printable(ee_json_text(properties, "build_info", "")),
                     "template_sha256", ee_json_hex(&template_digest), "context_tokens",
                     (json_int_t)ee_json_int(settings, "n_ctx", 0), "arguments",
                     json_object_get(file, "arguments"));
}

static ee_status connect_server(ee_provider *provider, const json_t *file, const char *path) {
    ee_llama *llama = &provider->llama;
    const char *gguf = ee_json_text(file, "gguf", NULL);
    const ee_path model_path = resolve(path, gguf ? gguf : "");
    ee_digest model;
    if (gguf && ee_file_digest(&model, NULL, model_path.text) != EE_OK) {
        return ee_fail(EE_LACKING, "model_missing", "%s: %s", path, ee_last_error_message());
    }
    if (json_object_get(file, "url")) {
        EE_TRY(ee_endpoint_set(&llama->endpoint, ee_json_text(file, "url", "")));
    } else {
        const char *server = ee_json_text(file, "server", "llama-server");
        const ee_path program =
            strchr(server, '/') ? resolve(path, server) : ee_path_of("%s", server);
        EE_TRY(ee_llama_start(llama, program.text, model_path.text,
                              json_object_get(file, "arguments")));
    }
    json_auto_t *properties = NULL;
    EE_TRY(ee_llama_await(llama, &properties, ee_json_real(file, "start_seconds", START_SECONDS)));
    EE_TRY(gguf ? EE_OK : find_model_digest(&model, llama, file, properties));
    provider->identity = identity_of(file, properties, &model);
    return EE_OK;
}

ee_status ee_provider_open(ee_provider **out, const char *path, const _Atomic bool *stop) {
    json_auto_t *file = NULL;
    EE_TRY(load(&file, path));
    if (json_object_get(file, "script")) {
        return ee_provider_open_script(out, json_object_get(file, "script"));
    }
    EE_AUTO(ee_provider_close) ee_provider *provider = NULL;
    EE_TRY(create(&provider));
    provider->llama.endpoint.stop = stop;
    EE_TRY(connect_server(provider, file, path));
    return hand_over(out, &provider);
}

const json_t *ee_provider_identity(const ee_provider *provider) {
    return provider->identity;
}

void ee_prompt_free(ee_prompt *prompt) {
    json_decref(prompt->ids);
    *prompt = (ee_prompt){0};
}

/* A script has no tokeniser. Its stand-in charges one token to end a text, and one for every
 * four bytes or part of four. */
static size_t script_tokens(size_t bytes) {
    return 1 + (bytes + SCRIPT_TOKEN_BYTES - 1) / SCRIPT_TOKEN_BYTES;
}

ee_status ee_provider_count(ee_provider *provider, ee_prompt *out, const json_t *messages) {
    if (!provider->script) {
        return ee_llama_count(&provider->llama, out, messages);
    }
    out->tokens = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const char *content = ee_json_text(json_array_get(messages, i), "content", "");
        out->tokens += script_tokens(strlen(content));
    }
    return EE_OK;
}

ee_status ee_provider_infer(ee_provider *provider, json_t **out, const ee_inference *inference) {
    if (!provider->script) {
        return ee_llama_infer(&provider->llama, out, inference);
    }
    const size_t place = inference->number % json_array_size(provider->script);
    const char *text = json_string_value(json_array_get(provider->script, place));
    size_t size = strlen(text);
    const bool capped = script_tokens(size) > inference->max_tokens;
    const size_t tokens = capped ? inference->max_tokens : script_tokens(size);
    size = size < tokens * SCRIPT_TOKEN_BYTES ? size : tokens * SCRIPT_TOKEN_BYTES;
    while (((unsigned char)text[size] & 0xc0) == 0x80) {
        size--; /* to the start of a character */
    }
    *out = json_pack("{ss ss% sI sI}", "outcome", capped ? "length" : "ok", "text", text, size,
                     "input_tokens", (json_int_t)inference->prompt->tokens, "output_tokens",
                     (json_int_t)tokens);
    return *out ? EE_OK : ee_fail_memory();
}
