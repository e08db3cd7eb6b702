#include "cell/calls.h"

#include "cell/providers.h"

ee_path ee_calls_name(const ee_cell *cell) {
    return cell ? ee_path_of("receipts/%06zu.jsonl", cell->number)
                : ee_path_of("receipts/study.jsonl");
}

static bool has_idle_model(const ee_player *player) {
    const bool calls = !player->kind->id || player->kind->calls_model;
    return !calls && json_object_get(player->entry, "model");
}

const json_t *ee_calls_model(const ee_protocol *protocol, const ee_cell *cell) {
    if (cell && has_idle_model(cell->player) && protocol->format != EE_FORMAT_1) {
        return NULL;
    }
    const json_t *model =
        json_object_get(cell ? cell->player->entry : protocol->study_entry, "model");
    return json_is_object(model) ? model : NULL;
}

bool ee_calls_exist(const ee_runtime *runtime, const ee_cell *cell) {
    return ee_folder_has(runtime->folder, ee_calls_name(cell).text);
}

ee_status ee_calls_locate(ee_calls *calls, const char *folder, const char *name) {
    bool has_key = false;
    calls->name = ee_path_of("%s", name);
    calls->path = ee_path_join(folder, name);
    EE_TRY(ee_receipts_key_find(&calls->key, &has_key, folder));
    calls->chain = (ee_chain){calls->path.text, calls->name.text, has_key ? &calls->key : NULL};
    return EE_OK;
}

ee_status ee_calls_open(ee_calls *calls, const ee_runtime *runtime, const ee_cell *cell) {
    const json_t *model = ee_calls_model(runtime->protocol, cell);
    const json_t *script = json_object_get(model, "script");
    EE_TRY(ee_receipts_key_ensure(&calls->key, runtime->folder));
    EE_TRY(ee_calls_locate(calls, runtime->folder, ee_calls_name(cell).text));
    ee_provider *provider = ee_providers_find(runtime, model);
    if (script && !provider) {
        EE_TRY(ee_provider_open_script(&calls->script, script));
        provider = calls->script;
    }
    return ee_ledger_open(&calls->ledger, &(ee_ledger_setup){calls->chain, model, provider});
}

ee_status ee_calls_replay(ee_calls *calls, const ee_runtime *runtime, const ee_cell *cell) {
    const json_t *model = ee_calls_model(runtime->protocol, cell);
    EE_TRY(ee_calls_locate(calls, runtime->folder, ee_calls_name(cell).text));
    return ee_ledger_open(&calls->ledger, &(ee_ledger_setup){calls->chain, model, .replay = true});
}

void ee_calls_close(ee_calls *calls) {
    ee_ledger_close(&calls->ledger);
    ee_provider_close(&calls->script);
}

ee_status ee_calls_warn_idle(ee_runtime *runtime) {
    for (size_t i = 0; i < runtime->protocol->player_count; i++) {
        const ee_player *player = &runtime->protocol->players[i];
        if (has_idle_model(player)) {
            EE_TRY(ee_warn(&runtime->warnings,
                           "the arm %s has a \"model\", but the built-in agent %s never calls "
                           "one; leave the key out",
                           player->name, player->kind->id));
        }
    }
    return EE_OK;
}
