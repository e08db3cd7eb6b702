/* Any server of the OpenAI API's chat completions: vLLM, Ollama, llama-server, a hosted service. */
#include "llm/chat.h"
#include "llm/llama.h"

#include <stdlib.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

enum {
    PROBE_SECONDS = 5
};

typedef struct openai_provider {
    ee_provider base;
    char *key;
    _Atomic bool probed;
    _Atomic bool is_llama;
    _Atomic bool renames_cap; /* it wants max_completion_tokens, which Ollama would ignore */
} openai_provider;

static ee_status check(const json_t *file) {
    if (!ee_json_text(file, "model", "")[0]) {
        return ee_at("model", ee_fail(EE_BAD_INPUT, "missing_key", "give the model's name"));
    }
    const char *name = ee_json_text(file, "key_variable", "KEY");
    if (!name[0] || name[strspn(name, CAPITALS "abcdefghijklmnopqrstuvwxyz")]) {
        return ee_at("key_variable",
                     ee_fail(EE_BAD_INPUT, "bad_name",
                             "give the name of the variable that holds the key, such as "
                             "OPENAI_API_KEY, with no $, and never the key itself"));
    }
    return ee_at("url", ee_server_set(&(ee_server){0}, ee_json_text(file, "url", ""), ""));
}

static ee_status read_key(openai_provider *self, const char *name, const char *path) {
    const char *value = getenv(name);
    value = value ? value + strspn(value, " \t\r\n") : "";
    size_t size = 0;
    while (value[size] > ' ' && value[size] < 0x7f) {
        size++;
    }
    if (!size || value[size + strspn(value + size, " \t\r\n")]) {
        /* What does not look like a variable's name may be the key, in the wrong place. */
        return ee_fail(EE_LACKING, "model_key_missing",
                       "%s: the variable %s is not set to a key; export it, or remove "
                       "\"key_variable\" if the server needs none",
                       path, name[strspn(name, CAPITALS)] ? "that key_variable names" : name);
    }
    self->base.server.key = self->key = strndup(value, size);
    return self->key ? EE_OK : ee_fail_memory();
}

/* Finds out whether it is a llama-server, which takes grammars and holds only so much at once. */
static ee_status probe(openai_provider *self, ee_response *listing) {
    ee_server *server = &self->base.server;
    EE_TRY(ee_http(listing, server, "/models", NULL, PROBE_SECONDS));
    const json_t *first = json_array_get(json_object_get(listing->body, "data"), 0);
    const char *owner = ee_json_text(first, "owned_by", server->loopback ? "llamacpp" : "");
    if (strcmp(owner, "llamacpp") == 0) {
        EE_AUTO(ee_response_free) ee_response properties = {0};
        EE_TRY(ee_http(&properties, server, "/../props", NULL, PROBE_SECONDS));
        self->is_llama = ee_llama_limit_queue(&self->base, properties.body);
    }
    self->probed = listing->status != 503;
    return EE_OK;
}

/* A lock or a resume may need no server, so what the probe finds stops nothing. */
static ee_status open_openai(ee_provider *provider, const char *path) {
    openai_provider *self = (openai_provider *)provider;
    const char *variable = ee_json_text(provider->file, "key_variable", NULL);
    EE_TRY(ee_server_set(&provider->server, ee_json_text(provider->file, "url", ""),
                         "/chat/completions"));
    if (variable) {
        EE_TRY(read_key(self, variable, path));
    }
    EE_AUTO(ee_response_free) ee_response listing = {0};
    ee_status status = probe(self, &listing);
    if (listing.status == 401) {
        status = ee_response_judge(&listing, &provider->server);
    }
    if (status == EE_INTERRUPTED) {
        return status;
    }
    if (status != EE_OK) {
        EE_TRY(ee_warn(provider->host->warnings, "at the start, %s", ee_last_error_message()));
    }
    return ee_json_set(provider->identity, "model",
                       json_incref(json_object_get(provider->file, "model")));
}

static ee_status constrain(const openai_provider *self, json_t *body, const json_t *request) {
    json_t *grammar = json_object_get(request, "grammar");
    if (grammar && self->is_llama) {
        return ee_json_set(body, "grammar", json_incref(grammar));
    }
    json_t *schema = json_object_get(request, grammar ? "fallback_schema" : "schema");
    if (!schema) {
        return EE_OK;
    }
    EE_TRY(ee_chat_check_schema(schema));
    return ee_json_set(body, "response_format",
                       json_pack("{ss s{ss sO}}", "type", "json_schema", "json_schema", "name",
                                 "reply", "schema", schema));
}

static ee_status post(ee_response *out, ee_server *server, json_t *body, bool rename_cap,
                      double seconds) {
    if (rename_cap) {
        json_t *cap = json_incref(json_object_get(body, "max_tokens"));
        json_object_del(body, "max_tokens");
        EE_TRY(ee_json_set(body, "max_completion_tokens", cap));
    }
    return ee_http_infer(out, server, "/chat/completions", body, seconds);
}

static ee_status infer(ee_provider *provider, json_t **out, const ee_inference *inference) {
    openai_provider *self = (openai_provider *)provider;
    EE_AUTO(ee_response_free) ee_response response = {0};
    if (!self->probed && probe(self, &response) == EE_INTERRUPTED) {
        return EE_INTERRUPTED;
    }
    json_auto_t *body = ee_chat_body(inference);
    EE_TRY(ee_json_set(body, "model", json_incref(json_object_get(provider->file, "model"))));
    const ee_status constrained =
        inference->request.chat ? EE_OK : constrain(self, body, inference->request.body);
    if (constrained == EE_BAD_INPUT) {
        *out = json_pack("{ss ss so}", "outcome", "rejected", "text", "", "detail",
                         ee_json_printable(ee_last_error_message()));
        return EE_OK;
    }
    EE_TRY(constrained);
    const bool renamed = self->renames_cap;
    EE_TRY(post(&response, &provider->server, body, renamed, inference->seconds));
    const json_t *error = json_object_get(response.body, "error");
    if (!renamed && response.status == 400 && ee_json_is(error, "param", "max_tokens") &&
        ee_json_is(error, "code", "unsupported_parameter")) {
        self->renames_cap = true;
        EE_TRY(post(&response, &provider->server, body, true, inference->seconds));
    }
    return ee_chat_reply(out, &response, &provider->server, inference);
}

static void close_openai(ee_provider *provider) {
    free(((openai_provider *)provider)->key);
}

static const char *const APIS[] = {"openai", NULL};

static const ee_field FIELDS[] = {
    {"api", EE_FIELD_TEXT, true, .choices = APIS},
    {"url", EE_FIELD_TEXT, true},
    {"model", EE_FIELD_TEXT, true},
    {"key_variable", EE_FIELD_TEXT},
    EE_SERVER_FIELDS,
    {0},
};

const ee_provider_kind ee_openai_provider = {
    .name = "openai",
    .key = "api",
    .fields = FIELDS,
    .size = sizeof(openai_provider),
    .lacks_grammars = true,
    .roomy = true,
    .check = check,
    .open = open_openai,
    .infer = infer,
    .close = close_openai,
};
