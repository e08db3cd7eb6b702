/* A llama.cpp server that runs already, or one that we start and stop. */
#include "llm/llama.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    START_SECONDS = 300,
    PROBE_SECONDS = 30,
    POLL_MICROSECONDS = 20000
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

/* llama-server reads its LLAMA_ variables as arguments, which no lock would hold. So `env` starts
 * it without them. This gives that command's words, each with its zero byte. */
static ee_status unset_variables(ee_buffer *words, const ee_host *host) {
    for (char **variable = environ; *variable; variable++) {
        const int length = (int)strcspn(*variable, "=");
        if (!ee_starts_with(*variable, "LLAMA_")) {
            continue;
        }
        ee_buffer_printf(words, "--unset=%.*s%c", length, *variable, '\0');
        if (ee_starts_with(*variable, "LLAMA_ARG_")) {
            EE_TRY(ee_warn(host->warnings,
                           "%.*s is kept from llama-server, since the lock would not hold it; put "
                           "its option among the provider file's \"arguments\"",
                           length, *variable));
        }
    }
    return ee_buffer_status(words);
}

static ee_status start_server(ee_llama *llama, const char *program, const char *gguf,
                              const json_t *arguments) {
    int number = 0;
    EE_TRY(find_free_port(&number));
    char port[16];
    snprintf(port, sizeof port, "%d", number);
    EE_TRY(ee_server_set(&llama->base.server, ee_phrase_of("http://127.0.0.1:%s", port).text, ""));
    ee_digest alias;
    EE_TRY(ee_random_secret(&alias, sizeof alias));
    llama->alias = ee_digest_hex(&alias);

    const char *const ours[] = {"--model", gguf, "--host",  "127.0.0.1",
                                "--port",  port, "--alias", llama->alias.text};
    ee_path found;
    if (!ee_program_find(&found, program)) {
        return ee_fail(EE_LACKING, "program_missing",
                       "there is no program %s; llama-server is part of llama.cpp, and \"server\" "
                       "in the provider file may give its path",
                       program);
    }
    EE_AUTO(ee_buffer_free) ee_buffer unset = {0};
    EE_TRY(unset_variables(&unset, llama->base.host));
    EE_AUTO_FREE const char **command = NULL;
    EE_NEW(command, unset.size + json_array_size(arguments) + EE_COUNT(ours) + 3);
    size_t count = 0;
    if (unset.size) {
        command[count++] = "/usr/bin/env";
    }
    for (size_t at = 0; at < unset.size; at += strlen(unset.data + at) + 1) {
        command[count++] = unset.data + at;
    }
    command[count++] = program;
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        command[count++] = json_string_value(json_array_get(arguments, i));
    }
    memcpy(command + count, ours, sizeof ours);
    return ee_child_start(&llama->child, command, llama->base.server.stop);
}

ee_status ee_llama_check_alive(ee_llama *llama, ee_status status) {
    if (status == EE_TURNED_AWAY && llama->child && ee_child_usage_of(llama->child).ended) {
        return ee_fail(EE_LACKING, "model_unreachable", "the model's server ended with status %d",
                       ee_child_usage_of(llama->child).status);
    }
    return status;
}

/* By default its slots share one context, and when that runs out, all their calls fail. /props does
 * not say whether they do. */
bool ee_llama_limit_queue(ee_provider *provider, const json_t *properties) {
    const int64_t slots = ee_json_int(properties, "total_slots", 0);
    if (slots > 0 && !json_object_get(provider->file, "concurrency")) {
        const json_t *settings = json_object_get(properties, "default_generation_settings");
        provider->queue.slots = slots;
        provider->queue.context = ee_json_int(settings, "n_ctx", 0);
    }
    return slots > 0;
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
            ee_http(&response, &llama->base.server, "/health", NULL, PROBE_SECONDS);
        /* Only a server that we have just started may refuse us for a while. */
        if (status == EE_INTERRUPTED || (status != EE_OK && !llama->child)) {
            return status == EE_TURNED_AWAY ? EE_LACKING : status;
        }
        if (status == EE_OK && response.status && response.status != 503) {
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
    const ee_status status = ee_http(&response, &llama->base.server, "/props", NULL, PROBE_SECONDS);
    if (status != EE_OK) {
        return status == EE_TURNED_AWAY ? EE_LACKING : status;
    }
    if (response.status != 200 || !ee_json_text(response.body, "build_info", NULL)) {
        return ee_fail(EE_LACKING, "model_bad_answer",
                       "/props answered %ld with no version (%s); the provider must be llama.cpp's "
                       "llama-server, with no API key, unless its file has \"api\": \"openai\"",
                       response.status, ee_response_reason(&response, &llama->base.server).text);
    }
    if (llama->child && !ee_json_is(response.body, "model_alias", llama->alias.text)) {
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
        return ee_at("url", ee_server_set(&(ee_server){0}, url, ""));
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
    if (llama->base.server.loopback && served[0] == '/' && ee_path_exists(served)) {
        return ee_file_digest(out, NULL, served);
    }
    return ee_fail(EE_BAD_INPUT, "provider_model_unknown",
                   "the server's model cannot be hashed from here; add its \"gguf\" or its "
                   "\"model_sha256\" to the provider file");
}

/* Unless it is told, llama-server fits its context to the memory that it finds. */
static bool fixes_context(const json_t *arguments) {
    bool fixed = false;
    for (size_t i = 0; i + 1 < json_array_size(arguments); i++) {
        const char *name = json_string_value(json_array_get(arguments, i));
        if (!strcmp(name, "-c") || !strcmp(name, "--ctx-size") || !strcmp(name, "--ctx_size")) {
            fixed = strtol(json_string_value(json_array_get(arguments, i + 1)), NULL, 10) > 0;
        }
    }
    return fixed;
}

static json_t *identity_of(const json_t *file, const json_t *properties, const ee_digest *model) {
    const char *template = ee_json_text(properties, "chat_template", "");
    const ee_digest template_digest = ee_sha256(template, strlen(template));
    const json_t *settings = json_object_get(properties, "default_generation_settings");
    const json_t *arguments = json_object_get(file, "arguments");
    const bool ours = !json_object_get(file, "url");
    /* Of a server that runs already, we know neither the arguments nor the variables. */
    json_t *sampler = ours ? NULL : json_deep_copy(json_object_get(settings, "params"));
    /* These two default to the context's size. */
    json_object_del(sampler, "dry_penalty_last_n");
    json_object_del(sampler, "n_ctx");
    return json_pack(
        "{so sb so so so* sO* so*}", "model_sha256", ee_json_hex(model), "started_by_echoexam",
        ours, "server_version", ee_json_printable(ee_json_text(properties, "build_info", "")),
        "template_sha256", ee_json_hex(&template_digest), "context_tokens",
        fixes_context(arguments) ? json_integer(ee_json_int(settings, "n_ctx", 0)) : NULL,
        "arguments", arguments, "sampler", sampler);
}

static ee_status open_llama(ee_provider *provider, const char *path) {
    ee_llama *llama = (ee_llama *)provider;
    const json_t *file = provider->file;
    llama->controls = EE_MEMO_EMPTY;
    const char *gguf = ee_json_text(file, "gguf", NULL);
    const ee_path model_path = resolve(path, gguf ? gguf : "");
    ee_digest model;
    if (gguf && ee_file_digest(&model, NULL, model_path.text) != EE_OK) {
        return ee_fail(EE_LACKING, "model_missing", "%s: %s", path, ee_last_error_message());
    }
    if (json_object_get(file, "url")) {
        /* People paste the server's OpenAI-style address, but its own routes lie above that. */
        EE_TRY(ee_server_set(&provider->server, ee_json_text(file, "url", ""), "/v1"));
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
    ee_llama_limit_queue(provider, properties);
    return ee_json_merge(provider->identity, identity_of(file, properties, &model));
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
    EE_SERVER_FIELDS,
    {0},
};

const ee_provider_kind ee_llama_provider = {
    .name = "llama.cpp",
    .fields = FIELDS,
    .size = sizeof(ee_llama),
    .check = check,
    .open = open_llama,
    .count = ee_llama_count,
    .infer = ee_llama_infer,
    .close = close_llama,
};
