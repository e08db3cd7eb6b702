#include "cell/checkpoints.h"

#include "agents/sb3/sb3.h"
#include "base/text.h"
#include "claims/replicates.h"
#include "evidence/inputs.h"
#include "process/sandbox.h"
#include "protocol/checkpoint.h"

#include <stdlib.h>

enum {
    LISTING_SIZE = 7500, /* what an error's message has room for */
    CONFIG_LIMIT = 1 << 20
};

typedef struct search {
    const ee_host *host;
    const ee_player *player;
    json_t *paths;
} search;

static ee_status find_at(json_t *files, const search *wanted, const char *path) {
    if (wanted->player->kind == &ee_sb3_agent) {
        return ee_sb3_find_files(files, wanted->host, path);
    }
    const ee_path names[] = {ee_path_of("%s", path), ee_path_of("%s.zip", path)};
    for (size_t i = 0; i < EE_COUNT(names); i++) {
        if (ee_folder_has(wanted->host->base, names[i].text)) {
            return ee_json_set(files, "checkpoint", json_string(names[i].text));
        }
    }
    return EE_OK;
}

static ee_status add_values(json_t *list, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        EE_TRY(ee_json_push(list, json_incref(value)));
    }
    return EE_OK;
}

static ee_status stamp_files(json_t **out, json_t *files, const ee_host *host) {
    json_auto_t *paths = json_array();
    ee_digest stamp;
    EE_TRY(add_values(paths, files));
    EE_TRY(ee_inputs_stamp(&stamp, paths, host));
    return ee_json_give(out, ee_json_hex(&stamp));
}

static ee_status search_disk(json_t **out, const void *context) {
    const search *wanted = context;
    json_auto_t *files = json_object();
    for (size_t i = 0; i < json_array_size(wanted->paths) && !json_object_size(files); i++) {
        EE_TRY(find_at(files, wanted, json_string_value(json_array_get(wanted->paths, i))));
    }
    json_t *stamp = NULL;
    EE_TRY(stamp_files(&stamp, files, wanted->host));
    return ee_json_give(
        out, json_pack("{s:O, s:o, s:O}", "files", files, "stamp", stamp, "name",
                       json_array_get(wanted->paths, json_array_size(wanted->paths) - 1)));
}

/* Gives "files" by the names of their arguments, none if it is missing; their "stamp"; and a "name"
 * for messages. */
static ee_status find(json_t **out, const ee_runtime *runtime, const ee_cell *cell) {
    json_auto_t *paths = NULL;
    EE_TRY(ee_checkpoint_paths(&paths, cell->player, cell->world));
    const ee_path key = ee_path_of("checkpoint %s %s", cell->player->kind->key,
                                   json_string_value(json_array_get(paths, 0)));
    return ee_memo_get(out, runtime->host.memo, key.text, search_disk,
                       &(search){&runtime->host, cell->player, paths});
}

static ee_status refuse_missing(json_t *missing) {
    EE_AUTO(ee_buffer_free) ee_buffer listing = {0};
    size_t left = json_object_size(missing);
    const char *name;
    json_t *value;
    json_object_foreach (missing, name, value) {
        if (listing.size + strlen(name) > LISTING_SIZE) {
            ee_buffer_printf(&listing, "\n  and %zu more", left);
            break;
        }
        ee_buffer_printf(&listing, "\n  %s", name);
        left--;
    }
    return ee_fail(EE_BAD_INPUT, "file_missing",
                   "%zu checkpoint%s cannot be found from the protocol's folder:%s",
                   json_object_size(missing), ee_plural((double)json_object_size(missing)),
                   ee_buffer_string(&listing));
}

/* Maps the path of each file to itself, so that a shared one comes once. */
static ee_status find_all(json_t **out, const ee_runtime *runtime) {
    const ee_protocol *protocol = runtime->protocol;
    json_auto_t *missing = json_object();
    *out = json_object();
    for (size_t index = 0; index < ee_cell_count(protocol); index += protocol->blocks) {
        const ee_cell cell = ee_cell_at(protocol, index);
        if (!cell.player->checkpoint) {
            continue;
        }
        json_auto_t *found = NULL;
        EE_TRY(find(&found, runtime, &cell));
        json_t *files = json_object_get(found, "files");
        if (!json_object_size(files)) {
            EE_TRY(ee_json_set(missing, ee_json_text(found, "name", ""), json_true()));
        }
        const char *argument;
        json_t *path;
        json_object_foreach (files, argument, path) {
            EE_TRY(ee_json_set(*out, json_string_value(path), json_incref(path)));
        }
    }
    return json_object_size(missing) ? refuse_missing(missing) : EE_OK;
}

ee_status ee_checkpoints_with_inputs(json_t **out, const ee_runtime *runtime) {
    json_auto_t *paths = NULL;
    EE_TRY(find_all(&paths, runtime));
    *out = json_copy(runtime->protocol->inputs);
    return add_values(*out, paths);
}

static ee_status read_weights(json_t **out, const ee_host *host, const char *name) {
    const ee_path path = ee_path_join(host->base, name);
    struct stat facts;
    if (stat(path.text, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return EE_OK;
    }
    return ee_sb3_weights(out, path.text);
}

ee_status ee_checkpoints_hash_with_inputs(json_t **out, const ee_runtime *runtime) {
    json_auto_t *inputs = NULL;
    EE_TRY(ee_checkpoints_with_inputs(&inputs, runtime));
    EE_TRY(ee_inputs_hash(out, inputs, &runtime->host));
    for (size_t i = json_array_size(runtime->protocol->inputs); i < json_array_size(inputs); i++) {
        const char *name = json_string_value(json_array_get(inputs, i));
        json_t *weights = NULL;
        EE_TRY(read_weights(&weights, &runtime->host, name));
        if (weights) {
            EE_TRY(ee_json_set(json_object_get(*out, name), "weights", weights));
        }
    }
    EE_AUTO_FREE uint64_t *identities = NULL;
    EE_TRY(ee_replicates_identify(&identities, runtime->protocol, *out));
    return ee_replicates_warn(runtime->host.warnings, runtime->protocol, identities);
}

/* The wrappers decide what the world is, so no arm may bring its own. */
static ee_status warn_of_wrappers(const ee_host *host, const ee_cell *cell, const char *config) {
    if (!config || json_object_get(cell->world->entry, "wrappers")) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, ee_path_join(host->base, config).text, CONFIG_LIMIT));
    if (!strstr(ee_buffer_string(&text), "- - env_wrapper")) {
        return EE_OK;
    }
    return ee_warn(host->warnings,
                   "rl-zoo trained the arm %s with an env_wrapper, and the world %s has none. List "
                   "it in the world's \"wrappers\".",
                   cell->player->name, cell->world->name);
}

ee_status ee_checkpoint_assign(json_t **entry, const ee_runtime *runtime, const ee_cell *cell) {
    if (!json_object_get(*entry, "checkpoint")) {
        return EE_OK;
    }
    json_auto_t *found = NULL;
    EE_TRY(find(&found, runtime, cell));
    json_t *files = json_object_get(found, "files");
    if (!json_object_size(files)) {
        json_auto_t *missing = json_pack("{s:b}", ee_json_text(found, "name", ""), true);
        return refuse_missing(missing);
    }
    json_auto_t *own = json_deep_copy(*entry);
    json_auto_t *empty = json_pack("{s:[], s:{}}", "files", "arguments");
    if (json_object_update_missing(own, empty) != 0) {
        return ee_fail_memory();
    }
    json_object_del(own, "checkpoint");
    EE_TRY(add_values(json_object_get(own, "files"), files));
    const char *argument;
    json_t *path;
    json_object_foreach (files, argument, path) {
        EE_TRY(ee_json_set(json_object_get(own, "arguments"), argument,
                           json_string(ee_sandbox_path(json_string_value(path)).text)));
    }
    if (cell->player->kind == &ee_sb3_agent) {
        EE_TRY(warn_of_wrappers(&runtime->host, cell, ee_json_text(files, "config", NULL)));
        EE_TRY(ee_sb3_name_class(own));
    }
    json_decref(*entry);
    *entry = json_incref(own);
    return EE_OK;
}

/* 0 if it is no model of Stable-Baselines3. */
static ee_status measure_weights(uint64_t *out, const ee_runtime *runtime, const ee_cell *cell) {
    json_auto_t *found = NULL;
    json_auto_t *weights = NULL;
    if (cell->player->checkpoint) {
        EE_TRY(find(&found, runtime, cell));
        EE_TRY(read_weights(&weights, &runtime->host,
                            ee_json_text(json_object_get(found, "files"), "checkpoint", "")));
    }
    *out = weights ? strtoull(json_string_value(weights), NULL, 10) : 0;
    return EE_OK;
}

ee_status ee_checkpoint_needs_trial(bool *out, const ee_runtime *runtime, const ee_cell *cell) {
    *out = cell->player->checkpoint;
    if (!cell->player->checkpoint || cell->player->replicate == 0) {
        return EE_OK;
    }
    const ee_cell first = {.world = cell->world, .player = cell->player - cell->player->replicate};
    uint64_t sizes[2];
    EE_TRY(measure_weights(&sizes[0], runtime, &first));
    EE_TRY(measure_weights(&sizes[1], runtime, cell));
    *out = sizes[0] != sizes[1];
    return EE_OK;
}

ee_status ee_checkpoint_touched(bool *out, const ee_runtime *runtime, const ee_cell *cell) {
    *out = false;
    if (!cell->player->checkpoint) {
        return EE_OK;
    }
    json_auto_t *found = NULL;
    json_auto_t *stamp = NULL;
    EE_TRY(find(&found, runtime, cell));
    EE_TRY(stamp_files(&stamp, json_object_get(found, "files"), &runtime->host));
    *out = !json_equal(stamp, json_object_get(found, "stamp"));
    return EE_OK;
}
