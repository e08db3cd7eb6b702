#include "llm/llama.h"

#include "base/clock.h"
#include "base/files.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PROBE_SECONDS = 30,
    POLL_MICROSECONDS = 20000
};

ee_status ee_llama_check_arguments(const json_t *arguments) {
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

ee_status ee_llama_start(ee_llama *llama, const char *program, const char *gguf,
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

ee_status ee_llama_await(ee_llama *llama, json_t **properties, double seconds) {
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
