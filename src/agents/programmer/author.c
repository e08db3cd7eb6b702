#include "agents/programmer/author.h"

#include "agents/programmer/prompt.h"
#include "base/text.h"

enum {
    /* Turns leave the prompt this many at a time, so that the server's cache mostly holds. */
    TURNS_A_BLOCK = 4
};

static const char *policy_of(const ee_author *author) {
    return ee_json_text(author->entry, "prompt", ee_default_policy);
}

static ee_status read_program(json_t **out, const char *path) {
    EE_AUTO(ee_buffer_free) ee_buffer file = {0};
    EE_TRY(ee_file_read(&file, path, EE_PROGRAM_SOURCE_LIMIT));
    const char *text = ee_buffer_string(&file);
    *out = strlen(text) == file.size ? json_string(text) : NULL;
    if (!*out) {
        return ee_fail(EE_BAD_INPUT, "program_not_text", "%s is not UTF-8; save it as that", path);
    }
    return EE_OK;
}

/* Leaves *out NULL for an arm with no script. */
static ee_status read_script(const ee_author *author, json_t **out) {
    const json_t *files = json_object_get(author->entry, "programs");
    *out = files ? json_array() : json_deep_copy(json_object_get(author->entry, "script"));
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        json_t *source = NULL;
        EE_TRY(read_program(&source, ee_path_join(author->setup->host->base, name).text));
        EE_TRY(ee_json_push(*out, source));
    }
    return EE_OK;
}

ee_status ee_author_open(ee_author *author) {
    return read_script(author, &author->script);
}

void ee_author_close(ee_author *author) {
    json_decref(author->script);
    json_decref(author->messages);
    ee_buffer_free(&author->news);
}

static ee_status add_hash(json_t *hashes, const char *name, const char *text) {
    const ee_digest digest = ee_sha256(text, strlen(text));
    return ee_json_set(hashes, name, ee_json_hex(&digest));
}

ee_status ee_author_hashes(const ee_author *author, json_t **out) {
    json_auto_t *hashes = json_object();
    json_auto_t *script = NULL;
    EE_TRY(read_script(author, &script));
    if (!script) {
        EE_TRY(add_hash(hashes, "prompt", policy_of(author)));
    }
    for (size_t i = 0; i < json_array_size(script); i++) {
        const char *file =
            json_string_value(json_array_get(json_object_get(author->entry, "programs"), i));
        EE_TRY(add_hash(hashes, file ? file : ee_phrase_of("script[%zu]", i).text,
                        json_string_value(json_array_get(script, i))));
    }
    *out = json_incref(hashes);
    return EE_OK;
}

ee_status ee_author_begin(ee_author *author, uint64_t seed) {
    json_decref(author->messages);
    ee_buffer_free(&author->news);
    *author = (ee_author){author->entry,  author->setup, author->request_limit,
                          author->script, seed,          json_array()};
    return ee_json_push(author->messages,
                        json_pack("{ss ss}", "role", "system", "content", policy_of(author)));
}

static ee_status remember(ee_author *author, const char *role, const char *content) {
    return ee_json_push(author->messages, json_pack("{ss ss sI}", "role", role, "content", content,
                                                    "block", author->calls / TURNS_A_BLOCK));
}

/* Only the latest message shows a frame, and it is in no block, so it is never dropped. */
static ee_status ask_model(ee_author *author, json_t **reply, const ee_program_setup *shared) {
    ee_prompt_add_status(&author->news, shared);
    EE_AUTO(ee_buffer_free) ee_buffer latest = {0};
    ee_buffer_text(&latest, ee_buffer_string(&author->news));
    ee_prompt_add_frame(&latest, shared);
    EE_TRY(ee_buffer_status(&author->news));
    EE_TRY(ee_buffer_status(&latest));
    json_auto_t *messages = json_copy(author->messages);
    EE_TRY(ee_json_push(messages, json_pack("{ss ss}", "role", "user", "content", latest.data)));
    json_auto_t *request =
        json_pack("{sO sf sI}", "messages", messages, "temperature",
                  ee_json_real(author->entry, "temperature", 0), "seed",
                  (json_int_t)((author->seed + (uint64_t)author->calls) % INT32_MAX));
    if (!request) {
        return ee_fail_memory();
    }
    ee_service *service = author->setup->service;
    EE_TRY(service->complete(service, reply, 0, request));
    author->input_tokens += ee_json_int(*reply, "input_tokens", 0);
    author->output_tokens += ee_json_int(*reply, "output_tokens", 0);
    author->charged_tokens += ee_json_int(*reply, "charged", 0);
    EE_TRY(remember(author, "user", author->news.data));
    EE_TRY(remember(author, "assistant", ee_json_text(*reply, "text", "")));
    ee_buffer_free(&author->news);
    author->calls += ee_json_int(*reply, "charged", 0) > 0;
    return EE_OK;
}

static const char *reason_for(const char *outcome) {
    static const char *const reasons[][2] = {
        {"budget_spent", "budget_spent"},     {"prompt_too_long", "prompt_too_long"},
        {"context_full", "context_full"},     {"template_refused", "template_refused"},
        {"interrupted", "model_interrupted"},
    };
    for (size_t i = 0; i < EE_COUNT(reasons); i++) {
        if (strcmp(outcome, reasons[i][0]) == 0) {
            return reasons[i][1];
        }
    }
    return "model_failed";
}

static ee_status write_by_model(ee_author *author, json_t **source, const char **reason,
                                ee_program_setup *shared) {
    if (!author->setup->service) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "a programmer with a model plays only under `echoexam run`");
    }
    while (author->calls < author->request_limit) {
        json_auto_t *reply = NULL;
        EE_TRY(ask_model(author, &reply, shared));
        EE_TRY(ee_thought_add(&shared->thought, "model", json_copy(reply)));
        const char *outcome = ee_json_text(reply, "outcome", "");
        const bool whole = strcmp(outcome, "ok") == 0;
        if (!whole && strcmp(outcome, "length") != 0) {
            *reason = reason_for(outcome);
            return EE_OK;
        }
        size_t size = 0;
        const char *code = ee_prompt_find_code(&size, ee_json_text(reply, "text", ""), whole);
        if (code && size <= EE_PROGRAM_SOURCE_LIMIT) {
            *source = json_stringn(code, size);
            return *source ? EE_OK : ee_fail_memory();
        }
        ee_buffer_text(&author->news, "Your reply was too long, so nothing was run.\n");
    }
    *reason = "requests_spent";
    return EE_OK;
}

ee_status ee_author_write(ee_author *author, json_t **source, const char **reason,
                          ee_program_setup *shared) {
    if (!author->script) {
        return write_by_model(author, source, reason, shared);
    }
    const size_t count = json_array_size(author->script);
    if ((size_t)shared->requests < count || ee_json_bool(author->entry, "repeat", false)) {
        *source = json_incref(json_array_get(author->script, (size_t)shared->requests % count));
    } else {
        *reason = "script_ended";
    }
    return EE_OK;
}

void ee_author_hear(ee_author *author, const ee_model_program *program) {
    if (!author->script) {
        ee_prompt_add_ending(&author->news, program);
    }
}
