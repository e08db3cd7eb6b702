#include "result/ledgers.h"

#include "cell/calls.h"
#include "cell/providers.h"

#include <math.h>
#include <stdlib.h>

typedef struct pass {
    ee_ledgers *out;
    const ee_venue *venue;
    const json_t *locked;
    ee_hasher hasher;
} pass;

static ee_status check_calls(const pass *self, const ee_cell *cell, const ee_accounts *accounts) {
    const ee_protocol *protocol = self->venue->protocol;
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
    return model && (!identity || strcmp(ee_json_text(identity, "kind", ""), "scripted") == 0);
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

static ee_status add_costs(json_t *row, const ee_accounts *accounts) {
    const ee_model_costs *costs = &accounts->costs;
    const struct {
        const char *key;
        int64_t count;
    } counts[] = {{"calls", costs->calls},
                  {"refused_calls", costs->refused_calls},
                  {"failed_calls", costs->failed_calls},
                  {"input_tokens", costs->input_tokens},
                  {"output_tokens", costs->output_tokens},
                  {"charged_tokens", costs->charged_tokens}};
    EE_TRY(ee_json_set(row, "provider", json_incref(accounts->provider)));
    for (size_t i = 0; i < EE_COUNT(counts); i++) {
        EE_TRY(ee_json_set(row, counts[i].key,
                           json_integer(ee_json_int(row, counts[i].key, 0) + counts[i].count)));
    }
    const double seconds = ee_json_real(row, "seconds", 0) + costs->seconds;
    return ee_json_set(row, "seconds", ee_json_number(round(seconds * 1000) / 1000));
}

static ee_status add_chain(pass *self, json_t *row, const ee_cell *cell) {
    const ee_venue *venue = self->venue;
    if (!ee_calls_exist(venue, cell)) {
        return EE_OK;
    }
    ee_calls calls = {0};
    EE_AUTO(ee_accounts_free)
    ee_accounts accounts = {ee_calls_model(venue->protocol, cell)};
    EE_TRY(ee_calls_locate(&calls, venue->folder, ee_calls_name(cell).text));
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
    return add_costs(row, &accounts);
}

static ee_status keep_row(const pass *self, json_t *row) {
    return json_object_get(row, "calls") ? ee_json_push(self->out->models, json_incref(row))
                                         : EE_OK;
}

static ee_status gather_cells(pass *self) {
    const ee_protocol *protocol = self->venue->protocol;
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < protocol->arm_count; i++) {
        EE_TRY(ee_json_push(rows, json_pack("{ss}", "arm", protocol->arms[i].name)));
    }
    for (size_t i = 0; i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        EE_TRY(add_chain(self, json_array_get(rows, cell.player->arm), &cell));
    }
    for (size_t i = 0; i < protocol->arm_count; i++) {
        EE_TRY(keep_row(self, json_array_get(rows, i)));
    }
    return EE_OK;
}

ee_status ee_ledgers_gather(ee_ledgers *out, const ee_venue *venue, const json_t *locked) {
    const ee_study *study = venue->protocol->study;
    pass self = {out, venue, locked};
    out->models = json_array();
    ee_hash_start_labelled(&self.hasher, "echoexam/v1/ledgers");
    if (ee_path_exists(ee_path_join(venue->folder, "receipts").text)) {
        EE_TRY(gather_cells(&self));
    }
    if (study) {
        json_auto_t *row = json_pack("{ss}", "study", study->name);
        EE_TRY(add_chain(&self, row, NULL));
        EE_TRY(keep_row(&self, row));
    }
    out->digest = ee_hash_finish(&self.hasher);
    return EE_OK;
}

void ee_ledgers_free(ee_ledgers *ledgers) {
    json_decref(ledgers->models);
}
