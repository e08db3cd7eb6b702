#include "llm/provider.h"

#include "base/clock.h"
#include "base/files.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

enum {
    FILE_LIMIT = 1 << 20,
    CONCURRENCY = 8,
    RETRY_SECONDS = 90,
    LONGEST_PAUSE = 8
};

/* A row names the ee_provider_kind that a file of this folder defines. The last is the default. */
#define PROVIDERS(ROW)                                                                             \
    ROW(ee_script_provider)                                                                        \
    ROW(ee_openai_provider)                                                                        \
    ROW(ee_llama_provider)

#define DECLARE(kind) extern const ee_provider_kind kind;
#define LIST(kind) &(kind),

PROVIDERS(DECLARE)
static const ee_provider_kind *const KINDS[] = {PROVIDERS(LIST)};
static const ee_field FIELDS[] = {{"format", EE_FIELD_INT, true, 1, 1}, {0}};

const ee_field ee_price_fields[] = {{"input_per_million", EE_FIELD_REAL, true, 0, 1e9},
                                    {"output_per_million", EE_FIELD_REAL, true, 0, 1e9},
                                    {0}};

const ee_provider_kind *ee_provider_kind_of(const json_t *identity) {
    const ee_provider_kind *const *kind = KINDS;
    while (kind < KINDS + EE_COUNT(KINDS) - 1 &&
           strcmp((*kind)->name, ee_json_text(identity, "kind", "")) != 0) {
        kind++;
    }
    return *kind;
}

double ee_provider_price(const json_t *identity, int64_t input_tokens, int64_t output_tokens) {
    const json_t *prices = json_object_get(identity, "prices");
    return ((double)input_tokens * ee_json_real(prices, "input_per_million", 0) +
            (double)output_tokens * ee_json_real(prices, "output_per_million", 0)) /
           1e6;
}

static ee_status check_file(const ee_provider_kind *kind, const json_t *file) {
    const ee_field *tables[EE_COUNT(KINDS) + 2] = {FIELDS};
    for (size_t i = 0; i < EE_COUNT(KINDS); i++) {
        tables[i + 1] = KINDS[i]->fields;
    }
    if (json_object_get(file, "api_key")) {
        return ee_at("api_key", ee_fail(EE_BAD_INPUT, "unknown_key",
                                        "a key stays out of this file; export it, and name that "
                                        "variable, as in \"key_variable\": \"OPENAI_API_KEY\""));
    }
    EE_TRY(ee_fields_check_keys(file, tables));
    if (ee_fields_check_keys(file, (const ee_field *[]){FIELDS, kind->fields, NULL}) != EE_OK) {
        const ee_error stray = *ee_last_error();
        if (!kind->key) {
            return ee_at(stray.place, ee_fail(EE_BAD_INPUT, "missing_key",
                                              "it is another API's; add \"api\": \"openai\""));
        }
        return ee_at(stray.place, ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                          "it has no use beside \"%s\"; remove one", kind->key));
    }
    EE_TRY(ee_fields_check(file, FIELDS, kind->fields));
    if (json_object_get(file, "max_cost") && !json_object_get(file, "prices")) {
        return ee_at("max_cost", ee_fail(EE_BAD_INPUT, "missing_key", "it needs \"prices\""));
    }
    return kind->check ? kind->check(file) : EE_OK;
}

/* Of the kinds whose key the file has: the one that its value names, or else the first. */
static const ee_provider_kind *select_kind(const json_t *file) {
    const ee_provider_kind *first = NULL;
    for (size_t i = 0; i < EE_COUNT(KINDS) - 1; i++) {
        if (ee_json_is(file, KINDS[i]->key, KINDS[i]->name)) {
            return KINDS[i];
        }
        if (!first && json_object_get(file, KINDS[i]->key)) {
            first = KINDS[i];
        }
    }
    return first ? first : KINDS[EE_COUNT(KINDS) - 1];
}

/* The prices are locked, since claims may rest on them. The cap is not, so it can be raised. */
static ee_status begin_identity(ee_provider *provider) {
    const json_t *prices = json_object_get(provider->file, "prices");
    provider->identity = json_pack("{ss}", "kind", provider->kind->name);
    if (!prices) {
        return provider->identity ? EE_OK : ee_fail_memory();
    }
    json_t *locked = json_object();
    EE_TRY(ee_json_set(provider->identity, "prices", locked));
    for (const ee_field *field = ee_price_fields; field->key; field++) {
        EE_TRY(
            ee_json_set(locked, field->key, ee_json_number(ee_json_real(prices, field->key, 0))));
    }
    return EE_OK;
}

static ee_status open_file(ee_provider **out, json_t *file, const char *path, const char *text,
                           const ee_host *host) {
    const ee_provider_kind *kind = select_kind(file);
    EE_TRY(ee_json_locate(check_file(kind, file), path, text));
    *out = ee_alloc(1, kind->size);
    if (!*out) {
        return EE_LACKING;
    }
    **out = (ee_provider){kind, host, json_incref(file), .server.stop = host->stop};
    (*out)->queue.slots = ee_json_int(file, "concurrency", CONCURRENCY);
    (*out)->queue.cap = ee_json_real(file, "max_cost", 0);
    EE_TRY(begin_identity(*out));
    return kind->open(*out, path);
}

ee_status ee_provider_open(ee_provider **out, const char *path, const ee_host *host) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    json_auto_t *file = NULL;
    EE_TRY(ee_file_read(&text, path, FILE_LIMIT));
    EE_TRY(ee_json_parse(&file, text.data, text.size, path));
    return open_file(out, file, path, text.data, host);
}

ee_status ee_provider_open_script(ee_provider **out, const json_t *script) {
    json_auto_t *file = json_pack("{si so*}", "format", 1, "script", json_deep_copy(script));
    static const ee_host none;
    return open_file(out, file, "the model", NULL, &none);
}

void ee_provider_close(ee_provider **provider) {
    if (*provider) {
        if ((*provider)->kind->close) {
            (*provider)->kind->close(*provider);
        }
        ee_server_free(&(*provider)->server);
        json_decref((*provider)->identity);
        json_decref((*provider)->file);
        free(*provider);
    }
    *provider = NULL;
}

/* A server that answers other calls meanwhile is busy, not away. */
ee_status ee_provider_back_off(ee_provider *provider, ee_backoff *backoff) {
    const double now = ee_seconds();
    backoff->since = fmax(backoff->pause > 0 ? backoff->since : now, provider->served_at);
    backoff->pause = fmin(fmax(2 * backoff->pause, 0.25), LONGEST_PAUSE);
    const double patience = ee_json_real(provider->file, "retry_seconds", RETRY_SECONDS);
    const double end = backoff->since + patience;
    const double not_before = provider->server.not_before;
    if (now >= end) {
        ee_error_append("; it was tried for %g s, the file's \"retry_seconds\"", patience);
        return EE_LACKING;
    }
    if (not_before > end) {
        ee_error_append("; it asks for a wait of %.0f s, past the file's \"retry_seconds\"",
                        not_before - now);
        return EE_LACKING;
    }
    /* The clock's last digits keep calls that failed together from coming back together. */
    const double pause = backoff->pause * (1 + fmod(now * 1e5, 1) / 4);
    for (const double until = fmax(fmin(now + pause, end), not_before); ee_seconds() < until;) {
        if (provider->host->stop && *provider->host->stop) {
            return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for the model");
        }
        poll(NULL, 0, 20);
    }
    return EE_OK;
}
