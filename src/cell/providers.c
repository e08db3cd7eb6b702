#include "cell/providers.h"

#include "cell/calls.h"

#include <stdlib.h>

static const char *label_of(const json_t *model) {
    return ee_json_text(model, "provider", "");
}

static const ee_binding *find_binding(const ee_runtime *runtime, const char *label) {
    for (size_t i = 0; i < runtime->binding_count; i++) {
        if (strcmp(runtime->bindings[i].label, label) == 0) {
            return &runtime->bindings[i];
        }
    }
    return NULL;
}

ee_provider *ee_providers_find(const ee_runtime *runtime, const json_t *model) {
    const ee_binding *binding = model ? find_binding(runtime, label_of(model)) : NULL;
    return binding ? binding->provider : NULL;
}

json_t *ee_providers_locked(const json_t *locked, const json_t *model) {
    if (label_of(model)[0]) {
        return json_incref(json_object_get(json_object_get(locked, "labels"), label_of(model)));
    }
    json_t *identity = json_object_get(locked, "kind") ? json_copy((json_t *)locked) : NULL;
    json_object_del(identity, "labels");
    return identity;
}

/* Reads "FILE" or "LABEL=FILE". A file's own name may hold that sign. */
static ee_status add_binding(ee_runtime *runtime, const char *text) {
    ee_binding binding = {.path = text};
    const size_t length = ee_label_length(text);
    if (length && text[length] == '=' && !ee_path_exists(text)) {
        memcpy(binding.label, text, length);
        binding.path = text + length + 1;
    }
    if (find_binding(runtime, binding.label)) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "--provider is given twice for %s; write LABEL=FILE once for each label",
                       binding.label[0] ? binding.label : "the arms with no label");
    }
    runtime->bindings[runtime->binding_count++] = binding;
    return EE_OK;
}

static ee_status read_bindings(ee_runtime *runtime) {
    const ee_runtime_options *options = &runtime->options;
    size_t count = 0;
    while (options->providers && options->providers[count]) {
        count++;
    }
    EE_NEW(runtime->bindings, count + 1);
    for (size_t i = 0; i < count; i++) {
        EE_TRY(add_binding(runtime, options->providers[i]));
    }
    return options->provider ? add_binding(runtime, options->provider) : EE_OK;
}

/* The protocol's players, and after them its study. */
typedef struct caller {
    const char *kind, *name;
    const json_t *model; /* NULL if it calls none */
    const json_t *written;
} caller;

static caller caller_at(const ee_protocol *protocol, size_t index) {
    if (index == protocol->player_count) {
        const json_t *model = ee_calls_model(protocol, NULL);
        return (caller){"study", model ? protocol->study->name : "", model, model};
    }
    const ee_player *player = &protocol->players[index];
    return (caller){"arm", player->name, ee_calls_model(protocol, &(ee_cell){.player = player}),
                    json_object_get(player->entry, "model")};
}

static ee_status check_served(const ee_runtime *runtime, caller one) {
    const char *label = label_of(one.model);
    if (label[ee_label_length(label)]) {
        return ee_fail(EE_BAD_INPUT, "bad_name",
                       "the \"provider\" of the %s %s must be a label of letters, digits, _ and -, "
                       "such as \"small\"; only --provider LABEL=FILE says where that is",
                       one.kind, one.name);
    }
    if (one.model && !find_binding(runtime, label) &&
        !json_array_size(json_object_get(one.model, "script"))) {
        return ee_fail(EE_LACKING, "model_missing",
                       "the %s %s calls a model; say where that is with --provider %s%sFILE, as "
                       "docs/reference/providers.md describes",
                       one.kind, one.name, label, label[0] ? "=" : "");
    }
    return EE_OK;
}

static ee_status check_wanted(const ee_protocol *protocol, const char *label) {
    for (size_t i = 0; i <= protocol->player_count; i++) {
        const json_t *model = caller_at(protocol, i).written;
        if (model && strcmp(label_of(model), label) == 0) {
            return EE_OK;
        }
    }
    if (label[0]) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "no \"model\" in this protocol has \"provider\": \"%s\"; mend the label",
                       label);
    }
    return ee_fail(EE_BAD_INPUT, "usage",
                   "nothing in this protocol calls a model with no label; give an arm the key "
                   "\"model\", write --provider LABEL=FILE, or leave it out");
}

/* Labels of one file share its server, its queue and its cap. */
static ee_status open_binding(ee_runtime *runtime, ee_binding *binding) {
    for (const ee_binding *earlier = runtime->bindings; earlier < binding; earlier++) {
        if (strcmp(earlier->path, binding->path) == 0) {
            binding->provider = earlier->provider;
            return EE_OK;
        }
    }
    binding->owns = true;
    return ee_provider_open(&binding->provider, binding->path, &runtime->host);
}

static ee_status warn_of_unequal_defaults(ee_runtime *runtime) {
    const ee_provider *first = NULL;
    for (size_t i = 0; i < runtime->protocol->player_count; i++) {
        const json_t *model = caller_at(runtime->protocol, i).model;
        const ee_provider *provider = ee_providers_find(runtime, model);
        const ee_budget roomy = ee_budget_of(model, true);
        const ee_budget tight = ee_budget_of(model, false);
        if (!provider || (roomy.input_tokens == tight.input_tokens &&
                          roomy.output_tokens == tight.output_tokens &&
                          roomy.episode_tokens == tight.episode_tokens &&
                          roomy.episode_calls == tight.episode_calls)) {
            continue;
        }
        first = first ? first : provider;
        if (first->kind->roomy != provider->kind->roomy) {
            return ee_warn(&runtime->warnings,
                           "the arms' providers have different default budgets; for equal ones, "
                           "write them out in each \"model\"");
        }
    }
    return EE_OK;
}

/* A cap holds for the whole run, so it counts what was spent before a resume. */
static ee_status count_spent(const ee_runtime *runtime, const ee_cell *cell) {
    const json_t *model = ee_calls_model(runtime->protocol, cell);
    ee_provider *provider = ee_providers_find(runtime, model);
    if (!provider || provider->queue.cap == 0 || !runtime->folder ||
        !ee_calls_exist(runtime, cell)) {
        return EE_OK;
    }
    ee_calls calls = {0};
    EE_TRY(ee_calls_locate(&calls, runtime->folder, ee_calls_name(cell).text));
    return ee_ledger_add_money(&provider->queue.spent, &calls.chain, model);
}

static ee_status lock_identities(json_t **out, const ee_runtime *runtime) {
    const ee_binding *plain = find_binding(runtime, "");
    json_auto_t *labels = json_object();
    for (const ee_binding *one = runtime->bindings;
         one < runtime->bindings + runtime->binding_count; one++) {
        if (one != plain) {
            EE_TRY(ee_json_set(labels, one->label, json_deep_copy(one->provider->identity)));
        }
    }
    *out = plain ? json_deep_copy(plain->provider->identity) : json_object();
    if (json_object_size(labels)) {
        return ee_json_set(*out, "labels", json_incref(labels));
    }
    return *out ? EE_OK : ee_fail_memory();
}

static int label_order(const void *a, const void *b) {
    return strcmp(((const ee_binding *)a)->label, ((const ee_binding *)b)->label);
}

ee_status ee_providers_connect(json_t **out, ee_runtime *runtime) {
    const ee_protocol *protocol = runtime->protocol;
    EE_TRY(read_bindings(runtime));
    qsort(runtime->bindings, runtime->binding_count, sizeof *runtime->bindings, label_order);
    for (size_t i = 0; i <= protocol->player_count; i++) {
        EE_TRY(check_served(runtime, caller_at(protocol, i)));
    }
    for (size_t i = 0; i < runtime->binding_count; i++) {
        EE_TRY(check_wanted(protocol, runtime->bindings[i].label));
    }
    for (size_t i = 0; i < runtime->binding_count; i++) {
        EE_TRY(open_binding(runtime, &runtime->bindings[i]));
    }
    EE_TRY(warn_of_unequal_defaults(runtime));
    EE_TRY(count_spent(runtime, NULL));
    for (size_t i = 0; runtime->binding_count && i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        EE_TRY(count_spent(runtime, &cell));
    }
    return lock_identities(out, runtime);
}
