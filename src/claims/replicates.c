#include "claims/replicates.h"

#include "protocol/checkpoint.h"
#include "protocol/imported.h"

/* Keys that say how an agent is run or described, and not what it is. */
static const char *const incidental[] = {"note", "workers", "limits", "trained_on"};

/* Hashes the locked files that `path` names: itself, those in it, those that it names but for their
 * extension, or the absolute folder that it lies in. False if there is none. */
static bool hash_named(ee_hasher *hasher, const char *path, size_t length, const json_t *files) {
    bool found = false;
    const char *name;
    json_t *entry;
    json_object_foreach ((json_t *)files, name, entry) {
        const size_t own = strlen(name);
        if (strncmp(name, path, own < length ? own : length) != 0) {
            continue;
        }
        if (own >= length ? !strchr("/.", name[length]) : path[own] != '/') {
            continue;
        }
        ee_hash_add(hasher, ee_json_text(entry, "sha256", ""), 2 * (size_t)EE_DIGEST_SIZE);
        ee_hash_add(hasher, path + own, own < length ? length - own : 0);
        found = true;
    }
    return found;
}

/* A path may stand alone, or as in "--model=./PATH/" and "PATH:Class". */
static void hash_text(ee_hasher *hasher, const char *text, const json_t *files) {
    while (*text) {
        text += strncmp(text, "./", 2) == 0 ? 2 : 0;
        const size_t length = strcspn(text, "=:");
        const size_t bare = length - (length && text[length - 1] == '/');
        if (!bare || !hash_named(hasher, text, bare, files)) {
            ee_hash_add(hasher, text, length);
        }
        ee_hash_add(hasher, text + length, 1);
        text += length + (text[length] != '\0');
    }
}

/* The members of an object count in any order. */
static uint64_t hash_value(const char *key, const json_t *value, const json_t *files) {
    uint64_t members = 0;
    ee_hasher hasher;
    ee_hash_start(&hasher);
    ee_hash_add(&hasher, key, strlen(key) + 1);
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        members += hash_value(key, member, files);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        members = members * 31 + hash_value("", json_array_get(value, i), files);
    }
    const char *text = json_string_value(value);
    if (text && json_object_get(files, text)) {
        hash_named(&hasher, text, strlen(text), files);
    } else if (text) {
        hash_text(&hasher, text, files);
    }
    const double number = json_is_true(value) ? 1 : json_number_value(value);
    const uint64_t rest[] = {members, (uint64_t)json_integer_value(value), json_typeof(value)};
    ee_hash_add(&hasher, &number, sizeof number);
    ee_hash_add(&hasher, rest, sizeof rest);
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

/* Hashes the locked file, or those in the folder; a model's weights stand for all of them. False if
 * there is none. */
static bool hash_checkpoint_at(uint64_t *out, const char *path, const json_t *files) {
    const json_t *single = json_object_get(files, path);
    single = single ? single : json_object_get(files, ee_path_of("%s.zip", path).text);
    const ee_path folder = ee_path_of("%s/", path);
    const size_t length = strlen(folder.text);
    bool found = false;
    const char *name;
    json_t *entry;
    json_object_foreach ((json_t *)files, name, entry) {
        if (single ? entry != single : strncmp(name, folder.text, length) != 0) {
            continue;
        }
        const char *weights = ee_json_text(entry, "weights", NULL);
        const char *text = weights ? weights : ee_json_text(entry, "sha256", "");
        const ee_digest digest = ee_sha256(text, strlen(text));
        *out = ee_digest_u64(&digest) + (weights ? 0 : *out * 31);
        found = true;
        if (weights) {
            break;
        }
    }
    return found;
}

static ee_status hash_checkpoint(uint64_t *out, const ee_player *player,
                                 const ee_named_world *world, const json_t *files) {
    json_auto_t *paths = NULL;
    EE_TRY(ee_checkpoint_paths(&paths, player, world));
    for (size_t i = 0; i < json_array_size(paths); i++) {
        if (hash_checkpoint_at(out, json_string_value(json_array_get(paths, i)), files)) {
            break;
        }
    }
    return EE_OK;
}

ee_status ee_replicates_identify(uint64_t **out, const ee_protocol *protocol, const json_t *files) {
    const size_t players = protocol->player_count;
    EE_NEW(*out, protocol->world_count * players);
    for (size_t i = 0; i < players; i++) {
        json_auto_t *entry = json_copy(protocol->players[i].entry);
        for (size_t j = 0; j < EE_COUNT(incidental); j++) {
            json_object_del(entry, incidental[j]);
        }
        json_object_del(entry, "checkpoint");
        const uint64_t hash = hash_value("", entry, files);
        for (size_t world = 0; world < protocol->world_count; world++) {
            uint64_t own = ee_is_imported(&protocol->players[i]) ? world * players + i : 0;
            if (protocol->players[i].checkpoint) {
                EE_TRY(
                    hash_checkpoint(&own, &protocol->players[i], &protocol->worlds[world], files));
            }
            (*out)[world * players + i] = hash + own;
        }
    }
    return EE_OK;
}

static ee_status warn_of_arm(ee_warnings *warnings, const ee_protocol *protocol, const ee_arm *arm,
                             const uint64_t *identities) {
    for (size_t world = 0; world < protocol->world_count; world++) {
        const uint64_t *own = identities + world * protocol->player_count + arm->first_player;
        for (size_t i = 0; i < arm->player_count * arm->player_count; i++) {
            const size_t first = i / arm->player_count;
            const size_t second = i % arm->player_count;
            if (first < second && own[first] == own[second]) {
                return ee_warn(
                    warnings,
                    "The replicates %s and %s of %s are identical: they have the same "
                    "bytes and arguments. A test counts such copies as one training run, so "
                    "train each from a seed of its own.",
                    protocol->players[arm->first_player + first].label,
                    protocol->players[arm->first_player + second].label, arm->name);
            }
        }
    }
    return EE_OK;
}

ee_status ee_replicates_warn(ee_warnings *warnings, const ee_protocol *protocol,
                             const uint64_t *identities) {
    for (size_t i = 0; i < protocol->arm_count; i++) {
        EE_TRY(warn_of_arm(warnings, protocol, &protocol->arms[i], identities));
    }
    return EE_OK;
}
