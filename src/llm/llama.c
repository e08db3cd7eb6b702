/* A llama.cpp server that runs already, or one that we start and stop. */
#include "llm/llama.h"

#include "base/clock.h"
#include "base/files.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    START_SECONDS = 300,
    PROBE_SECONDS = 30,
    POLL_MICROSECONDS = 20000,
    /* Even with every byte escaped, the reply then fits in a receipt. */
    TEXT_LIMIT = 160 * 1024,
    OVERSHOOT_LIMIT = 1 << 20
};

static ee_status check_arguments(const json_t *arguments) {
    static const char *const ours[] = {"-m",      "--model",      "--host", "--port",       "-a",
                                       "--alias", "--api-prefix", "-mu",    "--model-url",  "-hf",
                                       "-hfr",    "--hf-repo",    "-dr",    "--docker-repo"};
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *argument = json_string_value(json_array_get(arguments, i));
        const size_t length = strcspn(argument, "= ");
        for (size_t k = 0; k < EE_COUNT(ours); k++) {
            if (length == strlen(ours[k]) && strncmp(argument, ours[k], length) == 0) {
                return ee_at_index(i,
                                   ee_fail(EE_BAD_INPUT, "provider_bad_argument",
                                           "echoexam sets the model and the address, so remove "
                                           "%s, or start the server yourself and give its \"url\"",
                                           ours[k]));
            }
        }
    }
    return EE_OK;
}

static ee_status find_free_port(int *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EE_AUTO(ee_close) int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&address, size) != 0 ||
        getsockname(probe, (struct sockaddr *)&address, &size) != 0) {
        return ee_fail_errno("find a free port on", "loopback");
    }
    *port = ntohs(address.sin_port);
    return EE_OK;
}

static ee_status start_server(ee_llama *llama, const char *program, const char *gguf,
                              const json_t *arguments) {
    int number = 0;
    EE_TRY(find_free_port(&number));
    char port[16];
    snprintf(port, sizeof port, "%d", number);
    EE_TRY(ee_endpoint_set(&llama->endpoint, ee_path_of("http://127.0.0.1:%s", port).text));
    ee_digest alias;
    EE_TRY(ee_random_secret(&alias, sizeof alias));
    llama->alias = ee_digest_hex(&alias);

    const char *const ours[] = {"--model", gguf, "--host",  "127.0.0.1",
                                "--port",  port, "--alias", llama->alias.text};
    const size_t count = json_array_size(arguments);
    EE_AUTO_FREE const char **command = NULL;
    EE_NEW(command, 1 + count + EE_COUNT(ours) + 1);
    command[0] = program;
    for (size_t i = 0; i < count; i++) {
        command[1 + i] = json_string_value(json_array_get(arguments, i));
    }
    memcpy(command + 1 + count, ours, sizeof ours);
    const ee_status status = ee_child_start(&llama->child, command, llama->endpoint.stop);
    if (status == EE_LACKING) {
        ee_error_append("; llama-server is part of llama.cpp, and \"server\" in the provider file "
                        "may give its path");
    }
    return status;
}

static ee_status fail_start(ee_llama *llama, const char *fault) {
    if (!llama->child) {
        return ee_fail(EE_LACKING, "model_not_ready", "the model's server %s", fault);
    }
    return ee_child_blame(
        ee_child_fail(llama->child, "child_not_ready", "the model's server %s", fault), "model",
        EE_LACKING);
}

static ee_status await_health(ee_llama *llama, double seconds) {
    EE_AUTO(ee_response_free) ee_response response = {0};
    for (const double deadline = ee_seconds() + seconds; ee_seconds() < deadline;) {
        const ee_status status =
            ee_http(&response, &llama->endpoint, "/health", NULL, PROBE_SECONDS);
        /* Only a server that we have just started may refuse us for a while. */
        if (status == EE_INTERRUPTED || (status != EE_OK && !llama->child)) {
            return status;
        }
        if (status == EE_OK && response.status != 503) {
            return EE_OK;
        }
        if (llama->child && ee_child_usage_of(llama->child).ended) {
            return fail_start(llama, "ended before it was ready; check the GGUF and the arguments");
        }
        usleep(POLL_MICROSECONDS);
    }
    return fail_start(llama, "is still loading; raise \"start_seconds\" in the provider file");
}

static ee_status await_properties(ee_llama *llama, json_t **properties, double seconds) {
    EE_TRY(await_health(llama, seconds));
    EE_AUTO(ee_response_free) ee_response response = {0};
    EE_TRY(ee_http(&response, &llama->endpoint, "/props", NULL, PROBE_SECONDS));
    if (response.status != 200 || !ee_json_text(response.body, "build_info", NULL)) {
        return ee_fail(EE_LACKING, "model_bad_answer",
                       "/props answered %ld with no version (%s); the provider must be llama.cpp's "
                       "llama-server, with no API key",
                       response.status, ee_response_reason(&response));
    }
    if (llama->child &&
        strcmp(ee_json_text(response.body, "model_alias", ""), llama->alias.text) != 0) {
        return fail_start(llama, "lost its port to another server; try again");
    }
    *properties = json_incref(response.body);
    return EE_OK;
}

static ee_status check(const json_t *file) {
    static const char *const conflicts[][2] = {
        {"url", "server"}, {"url", "arguments"}, {"gguf", "model_sha256"}};
    for (size_t i = 0; i < EE_COUNT(conflicts); i++) {
        if (json_object_get(file, conflicts[i][0]) && json_object_get(file, conflicts[i][1])) {
            return ee_at(conflicts[i][1],
                         ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                 "it has no use beside \"%s\"; remove one", conflicts[i][0]));
        }
    }
    const char *url = ee_json_text(file, "url", NULL);
    const char *declared = ee_json_text(file, "model_sha256", NULL);
    if (!url && !json_object_get(file, "gguf")) {
        return ee_fail(EE_BAD_INPUT, "missing_key",
                       "give \"gguf\" for a server that echoexam starts, \"url\" for one that "
                       "runs, or a \"script\" of at least one reply");
    }
    ee_digest digest;
    if (declared && !ee_hex_decode(&digest, sizeof digest, declared)) {
        return ee_at("model_sha256", ee_fail(EE_BAD_INPUT, "wrong_type", "give 64 hex digits"));
    }
    if (url) {
        return ee_at("url", ee_endpoint_set(&(ee_endpoint){0}, url));
    }
    return ee_at("arguments", check_arguments(json_object_get(file, "arguments")));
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

static ee_status open_llama(ee_provider *provider, const char *path) {
    ee_llama *llama = (ee_llama *)provider;
    const json_t *file = provider->file;
    llama->controls = EE_MEMO_EMPTY;
    llama->endpoint.stop = provider->stop;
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
        EE_TRY(
            start_server(llama, program.text, model_path.text, json_object_get(file, "arguments")));
    }
    json_auto_t *properties = NULL;
    EE_TRY(
        await_properties(llama, &properties, ee_json_real(file, "start_seconds", START_SECONDS)));
    if (!gguf) {
        EE_TRY(find_model_digest(&model, llama, file, properties));
    }
    provider->identity = identity_of(file, properties, &model);
    return EE_OK;
}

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

static ee_status infer(ee_provider *provider, json_t **out, const ee_inference *inference) {
    json_auto_t *body = completion_body(inference);
    if (!body) {
        return ee_fail_memory();
    }
    EE_AUTO(ee_response_free) ee_response response = {0};
    const ee_status status = ee_http(&response, &((ee_llama *)provider)->endpoint, "/completion",
                                     body, inference->seconds);
    if (status != EE_OK && !response.timed_out) {
        return status;
    }
    *out = status == EE_OK ? reply_of(&response, inference)
                           : unmetered("failed", 0, "no answer within the budget's seconds");
    return *out ? EE_OK : ee_fail_memory();
}

static void close_llama(ee_provider *provider) {
    ee_child_close(&((ee_llama *)provider)->child);
    ee_memo_free(&((ee_llama *)provider)->controls);
}

static const ee_field FIELDS[] = {
    {"gguf", EE_FIELD_TEXT},
    {"server", EE_FIELD_TEXT},
    {"arguments", EE_FIELD_TEXTS},
    {"url", EE_FIELD_TEXT},
    {"model_sha256", EE_FIELD_TEXT},
    {"start_seconds", EE_FIELD_REAL, false, 0.001, 86400},
    {0},
};

const ee_provider_kind ee_llama_provider = {
    NULL, FIELDS, sizeof(ee_llama), .check = check, open_llama, ee_llama_count, infer, close_llama};
