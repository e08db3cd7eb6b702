#include "result/ledgers.h"

#include "cell/calls.h"
#include "cell/providers.h"
#include "protocol/model_metrics.h"

#include <math.h>
#include <stdlib.h>

typedef struct pass {
    ee_ledgers *out;
    const ee_runtime *runtime;
    const json_t *locked;
    ee_hasher hasher;
} pass;

static ee_status check_calls(const pass *self, const ee_cell *cell, const ee_accounts *accounts) {
    const ee_protocol *protocol = self->runtime->protocol;
    const json_t *model = ee_calls_model(protocol, cell);
    const json_t *script = json_object_get(model, "script");
    EE_AUTO(ee_provider_close) ee_provider *stand_in = NULL;
    json_auto_t *locked = ee_providers_locked(self->locked, model);
    if (json_array_size(script) && !locked) {
        EE_TRY(ee_provider_open_script(&stand_in, script));
    }
    if (!model || !json_equal(accounts->provider, stand_in ? stand_in->identity : locked)) {
        return ee_fail(EE_BAD_EVIDENCE, "model_mismatch",
                       "%s holds calls to a model that the protocol and the lock do not give it",
                       ee_calls_name(cell).text);
    }
    size_t count;
    const ee_spending *episodes = ee_accounts_episodes(accounts, &count);
    if (cell && count && (uint64_t)episodes[count - 1].episode >= protocol->episodes) {
        return ee_fail(EE_BAD_EVIDENCE, "ledger_mismatch",
                       "%s charges an episode that the cell does not have",
                       ee_calls_name(cell).text);
    }
    return EE_OK;
}

/* Mirrors check_calls: the lock's provider answers, or else the protocol's script. */
static bool calls_script(const json_t *model, const json_t *locked) {
    json_auto_t *identity = ee_providers_locked(locked, model);
    return model && (!identity || ee_json_is(identity, "kind", "scripted"));
}

bool ee_locks_real_model(const json_t *locked) {
    bool real = strcmp(ee_json_text(locked, "kind", "scripted"), "scripted") != 0;
    const char *label;
    json_t *identity;
    json_object_foreach (json_object_get(locked, "labels"), label, identity) {
        real = real || ee_locks_real_model(identity);
    }
    return real;
}

bool ee_is_scripted(const ee_protocol *protocol, const ee_player *player, const json_t *locked) {
    bool scripted = calls_script(ee_calls_model(protocol, NULL), locked);
    for (size_t i = 0; i < (player ? 1 : protocol->player_count); i++) {
        const ee_cell cell = {.player = player ? player : &protocol->players[i]};
        scripted = scripted || cell.player->facts.scripted ||
                   calls_script(ee_calls_model(protocol, &cell), locked);
    }
    return scripted;
}

typedef struct episode_costs {
    size_t cell, episode;
    ee_model_costs costs;
    double money;
} episode_costs;

static double money_of(const ee_model_costs *costs, const json_t *provider) {
    return json_object_get(provider, "prices") ? ee_model_costs_money(costs, provider) : NAN;
}

static ee_status add_costs(ee_model_use *use, const ee_accounts *accounts) {
    json_decref(use->provider);
    use->provider = json_incref(accounts->provider);
    use->served = use->served ? use->served : json_object();
    use->money += money_of(&accounts->costs, accounts->provider);
    ee_model_costs_add(&use->costs, &accounts->costs);
    use->costs.seconds = round(use->costs.seconds * 1000) / 1000;
    const char *name;
    json_t *count;
    json_object_foreach (accounts->served, name, count) {
        EE_TRY(ee_json_set(
            use->served, name,
            json_integer(ee_json_int(use->served, name, 0) + json_integer_value(count))));
    }
    return EE_OK;
}

static ee_status keep_episodes(ee_buffer *out, const ee_cell *cell, const ee_accounts *accounts) {
    size_t count;
    const ee_spending *spent = ee_accounts_episodes(accounts, &count);
    for (size_t i = 0; i < count; i++) {
        const episode_costs row = {cell->index, (size_t)spent[i].episode, spent[i].costs,
                                   money_of(&spent[i].costs, accounts->provider)};
        ee_buffer_add(out, &row, sizeof row);
    }
    return ee_buffer_status(out);
}

static ee_status add_chain(pass *self, ee_model_use *use, const ee_cell *cell) {
    const ee_runtime *runtime = self->runtime;
    if (!ee_calls_exist(runtime, cell)) {
        return EE_OK;
    }
    ee_calls calls = {0};
    EE_AUTO(ee_accounts_free) ee_accounts accounts = {ee_calls_model(runtime->protocol, cell)};
    EE_TRY(ee_calls_locate(&calls, runtime->folder, ee_calls_name(cell).text));
    EE_TRY(ee_ledger_audit(&accounts, &calls.chain));
    self->out->chains++;
    self->out->receipts += accounts.receipts;
    ee_hash_add(&self->hasher, calls.name.text, strlen(calls.name.text) + 1);
    const ee_digest content = ee_accounts_content(&accounts);
    ee_hash_add(&self->hasher, &content, sizeof content);
    if (!accounts.provider) {
        return EE_OK;
    }
    EE_TRY(check_calls(self, cell, &accounts));
    EE_TRY(add_costs(use, &accounts));
    return cell ? keep_episodes(&self->out->episodes, cell, &accounts) : EE_OK;
}

ee_status ee_ledgers_gather(ee_ledgers *out, const ee_runtime *runtime, const json_t *locked) {
    const ee_protocol *protocol = runtime->protocol;
    pass self = {out, runtime, locked};
    ee_hash_start_labelled(&self.hasher, "echoexam/v1/ledgers");
    EE_NEW(out->models, protocol->arm_count + 1);
    out->model_count = protocol->arm_count + 1;
    const bool any = ee_folder_has(runtime->folder, "receipts");
    for (size_t i = 0; any && i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        out->models[cell.player->arm].name = cell.player->name;
        EE_TRY(add_chain(&self, &out->models[cell.player->arm], &cell));
    }
    if (protocol->study) {
        out->models[protocol->arm_count] = (ee_model_use){protocol->study->name, .is_study = true};
        EE_TRY(add_chain(&self, &out->models[protocol->arm_count], NULL));
    }
    out->digest = ee_hash_finish(&self.hasher);
    out->model_count = 0;
    for (size_t i = 0; i <= protocol->arm_count; i++) {
        if (out->models[i].provider) {
            out->models[out->model_count++] = out->models[i];
        }
    }
    return EE_OK;
}

void ee_ledgers_free(ee_ledgers *ledgers) {
    for (size_t i = 0; i < ledgers->model_count; i++) {
        json_decref(ledgers->models[i].provider);
        json_decref(ledgers->models[i].served);
    }
    free(ledgers->models);
    ee_buffer_free(&ledgers->episodes);
}

static int episode_order(const void *a, const void *b) {
    const episode_costs *left = a;
    const episode_costs *right = b;
    if (left->cell != right->cell) {
        return left->cell < right->cell ? -1 : 1;
    }
    return (left->episode > right->episode) - (left->episode < right->episode);
}

/* A reservation is no measure: charged to a control, it could make a claim hold. */
void ee_ledgers_measure(double *out, const ee_ledgers *ledgers, const ee_cell *cell,
                        size_t episode) {
    const episode_costs none = {cell->index, episode};
    const size_t count = ledgers->episodes.size / sizeof none;
    const episode_costs *row =
        count ? bsearch(&none, ledgers->episodes.data, count, sizeof none, episode_order) : NULL;
    row = row ? row : &none;
    const double unknown = row->costs.unmetered_calls ? NAN : 0;
    out[EE_MODEL_CALLS] = (double)row->costs.calls;
    out[EE_MODEL_FAILED_CALLS] = (double)row->costs.failed_calls;
    out[EE_MODEL_REFUSED_CALLS] = (double)row->costs.refused_calls;
    out[EE_MODEL_INPUT_TOKENS] = (double)row->costs.input_tokens + unknown;
    out[EE_MODEL_OUTPUT_TOKENS] = (double)row->costs.output_tokens + unknown;
    out[EE_MODEL_TOKENS] = (double)row->costs.charged_tokens + unknown;
    out[EE_MODEL_MONEY] = row->money + unknown;
}

static ee_status note_unhashed(json_t *limitations, const ee_model_use *use) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_buffer_printf(&text,
                     "The model of %s cannot be hashed, so the lock holds only its name, \"%s\". "
                     "Its server could have run any model, and may change it. Its replies named",
                     use->name, ee_json_text(use->provider, "model", ""));
    const char *name;
    json_t *count;
    const char *comma = "";
    json_object_foreach (use->served, name, count) {
        ee_buffer_printf(&text, "%s \"%s\" (%lld)", comma, name,
                         (long long)json_integer_value(count));
        comma = ",";
    }
    ee_buffer_text(&text, comma[0] ? "." : " none.");
    EE_TRY(ee_buffer_status(&text));
    return ee_json_push(limitations, ee_json_printable(text.data));
}

/* An agent that names a server of its own, and catches the error, plays on with no model. */
static ee_status warn_if_silent(const ee_ledgers *ledgers, const ee_player *player,
                                ee_warnings *warnings) {
    bool silent = player->kind->foreign && json_object_get(player->entry, "model");
    for (size_t i = 0; silent && i < ledgers->model_count; i++) {
        silent = strcmp(ledgers->models[i].name, player->name) != 0;
    }
    if (!silent) {
        return EE_OK;
    }
    return ee_warn(warnings,
                   "The arm %s has a \"model\", but never called it. Its client must take its "
                   "address from OPENAI_BASE_URL, and call in reset, act or end.",
                   player->name);
}

ee_status ee_ledgers_remark(const ee_ledgers *ledgers, const ee_protocol *protocol,
                            ee_warnings *warnings, json_t *limitations) {
    for (size_t i = 0; i < protocol->player_count; i++) {
        EE_TRY(warn_if_silent(ledgers, &protocol->players[i], warnings));
    }
    for (size_t i = 0; i < ledgers->model_count; i++) {
        const ee_model_use *use = &ledgers->models[i];
        if (use->costs.failed_calls) {
            EE_TRY(ee_warn(warnings,
                           "%lld of the %lld model calls of %s failed; \"echoexam observe "
                           "--transcripts\" says why.",
                           (long long)use->costs.failed_calls, (long long)use->costs.calls,
                           use->name));
        }
        if (use->costs.refused_calls) {
            EE_TRY(ee_warn(warnings,
                           "%lld of the requests of %s were refused before they reached the model; "
                           "\"echoexam observe --transcripts\" says why.",
                           (long long)use->costs.refused_calls, use->name));
        }
        if (use->costs.unmetered_calls) {
            EE_TRY(ee_warn(warnings,
                           "The server gave no usage for %lld of the calls of %s. Each was charged "
                           "its reservation, and its episode's tokens are unknown.",
                           (long long)use->costs.unmetered_calls, use->name));
        }
        if (json_object_get(use->provider, "model")) {
            EE_TRY(note_unhashed(limitations, use));
        }
    }
    return EE_OK;
}
