/* A protocol's arms, their replicates, and the training phases that give them memories. */
#include "agents/agents.h"
#include "base/text.h"
#include "llm/request.h"
#include "protocol/checkpoint.h"
#include "protocol/imported.h"
#include "protocol/parse.h"

#include <stdlib.h>

enum {
    TRAINING_LIMIT = 200,
    MEMORY_LIMIT = 2000,
    WIDTH_LIMIT = 4096
};

static const ee_field public_seed_fields[] = {
    {"first", EE_FIELD_SEED, true},
    {"block_stride", EE_FIELD_SEED},
    {"add_world_seed", EE_FIELD_BOOL},
    {0},
};

const ee_field ee_arm_fields[] = {
    {"batch", EE_FIELD_INT, false, 1, WIDTH_LIMIT},
    {"fresh", EE_FIELD_BOOL},
    {"workers", EE_FIELD_INT, false, 1, 4096},
    {"memory", EE_FIELD_ANY},
    {"model", EE_FIELD_OBJECT, .fields = ee_budget_fields},
    {"public_seed", EE_FIELD_OBJECT, .fields = public_seed_fields},
    {"trained_on", EE_FIELD_LIST},
    {"checkpoint", EE_FIELD_TEXT},
    {"replicates", EE_FIELD_ANY},
    {0},
};

const ee_field ee_training_fields[] = {
    {"episodes", EE_FIELD_INT, true, 1, 1000000},
    {"worlds", EE_FIELD_LIST, true},
    {0},
};

void ee_player_free(ee_player *player) {
    json_decref(player->entry);
    json_decref(player->facts.inputs);
    free(player->trainings);
    ee_training_worlds_free(&player->trained_on);
}

static ee_status unsuited(const char *key, const char *why) {
    return ee_at(key, ee_fail(EE_BAD_INPUT, "agent_unsuited", "%s", why));
}

static ee_status parse_training(ee_training *out, const ee_protocol *protocol, const char *name,
                                json_t *entry) {
    ee_player *player = &out->player;
    *player = (ee_player){.name = name, .entry = json_incref(entry), .width = 1, .fresh = true};
    EE_TRY(ee_name_check(name));
    EE_TRY(ee_agent_describe(&player->kind, &player->facts, entry, ee_training_fields));
    if (!player->kind->open_memory) {
        return unsuited(player->kind->key, "this agent has no memory to train");
    }
    out->episodes = (size_t)ee_json_int(entry, "episodes", 1);
    return ee_at("worlds",
                 ee_parse_training_worlds(&out->worlds, protocol, json_object_get(entry, "worlds"),
                                          out->episodes));
}

ee_status ee_parse_trainings(ee_protocol *protocol) {
    json_t *trainings = json_object_get(protocol->resolved, "training");
    const size_t count = json_object_size(trainings);
    if (count > TRAINING_LIMIT || count * protocol->blocks > MEMORY_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "there may be %d phases, and %d memories (phases x blocks)", TRAINING_LIMIT,
                       MEMORY_LIMIT);
    }
    EE_NEW(protocol->trainings, count);
    const char *name;
    json_t *entry;
    json_object_foreach (trainings, name, entry) {
        if (!ee_is_note(name, entry)) {
            ee_training *training = &protocol->trainings[protocol->training_count++];
            EE_TRY(ee_at(name, parse_training(training, protocol, name, entry)));
        }
    }
    return EE_OK;
}

ee_status ee_find_training(const ee_training **out, const ee_protocol *protocol, const char *name) {
    ee_nearest nearest = {.word = name};
    for (size_t i = 0; i < protocol->training_count; i++) {
        *out = &protocol->trainings[i];
        if (strcmp((*out)->player.name, name) == 0) {
            return EE_OK;
        }
        ee_nearest_offer(&nearest, (*out)->player.name);
    }
    return ee_fail_unknown("training", &nearest);
}

ee_status ee_find_arm(const ee_arm **out, const ee_protocol *protocol, const char *name) {
    for (*out = protocol->arms; *out < protocol->arms + protocol->arm_count; ++*out) {
        if (strcmp((*out)->name, name) == 0) {
            return EE_OK;
        }
    }
    ee_nearest nearest = {.word = name};
    for (size_t i = 0; i < protocol->arm_count; i++) {
        ee_nearest_offer(&nearest, protocol->arms[i].name);
    }
    return ee_fail_unknown("arm", &nearest);
}

/* Gives the named phase's memory to each of the worlds that has none yet. */
static ee_status assign_training(ee_player *player, const ee_protocol *protocol, const char *worlds,
                                 const json_t *name) {
    if (!json_is_string(name)) {
        return ee_fail(EE_BAD_INPUT, "wrong_type", "this must be the name of a training phase");
    }
    const ee_training *training = NULL;
    EE_TRY(ee_find_training(&training, protocol, json_string_value(name)));
    if (training->player.kind->open_memory != player->kind->open_memory) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited", "another kind of agent trains that memory");
    }
    bool chosen[EE_WORLD_LIMIT] = {0};
    EE_TRY(ee_choose_worlds(chosen, protocol, worlds));
    bool given = false;
    for (size_t i = 0; i < protocol->world_count; i++) {
        if (chosen[i] && !player->trainings[i]) {
            player->trainings[i] = training;
            given = true;
        }
    }
    /* A tool that sorts keys puts "*" first, which would give every world the same memory. */
    if (!given && strcmp(worlds, "*") != 0) {
        return ee_fail(EE_BAD_INPUT, "conflicting_keys",
                       "earlier patterns take every world that this one fits; move it before them");
    }
    return EE_OK;
}

static ee_status assign_by_world(ee_player *player, const ee_protocol *protocol, json_t *by_world) {
    const char *worlds;
    json_t *name;
    json_object_foreach (by_world, worlds, name) {
        if (!ee_is_note(worlds, name)) {
            EE_TRY(ee_at(worlds, assign_training(player, protocol, worlds, name)));
        }
    }
    for (size_t i = 0; i < protocol->world_count; i++) {
        if (!player->trainings[i]) {
            return ee_fail(EE_BAD_INPUT, "missing_key",
                           "the world %s has no memory; name it here, or end with \"*\"",
                           protocol->worlds[i].name);
        }
    }
    return EE_OK;
}

static ee_status parse_memory(ee_player *player, const ee_protocol *protocol,
                              const json_t *memory) {
    static const ee_field fields[] = {{"file", EE_FIELD_TEXT}, {"by_world", EE_FIELD_OBJECT}, {0}};
    if (!player->kind->open_memory) {
        return ee_fail(
            EE_BAD_INPUT, "agent_unsuited",
            "this agent takes no trained memory; to limit its RAM, see docs/guides/agents.md");
    }
    json_t *by_world = json_object_get(memory, "by_world");
    if (!json_is_string(memory)) {
        EE_TRY(ee_fields_check(memory, fields, NULL));
        player->memory_file = ee_json_text(memory, "file", NULL);
        if (!player->memory_file == !by_world) {
            return ee_fail(EE_BAD_INPUT, by_world ? "conflicting_keys" : "missing_key",
                           "give either \"file\" or \"by_world\"");
        }
    }
    if (player->memory_file) {
        return ee_at("file", ee_inputs_add(player->facts.inputs, player->memory_file));
    }
    EE_NEW(player->trainings, protocol->world_count);
    return by_world ? ee_at("by_world", assign_by_world(player, protocol, by_world))
                    : assign_training(player, protocol, "*", memory);
}

/* A built-in world's start is its state, and that of outside code its first observation. The two
 * never match, so every start would pass for unseen. */
static ee_status parse_trained_on(ee_player *player, const ee_protocol *protocol,
                                  const json_t *list) {
    EE_TRY(ee_parse_training_worlds(&player->trained_on, protocol, list, 0));
    bool examined[2] = {false, false};
    for (size_t i = 0; i < protocol->world_count; i++) {
        examined[protocol->worlds[i].kind->foreign] = true;
    }
    for (size_t i = 0; i < player->trained_on.count; i++) {
        if (!examined[player->trained_on.items[i].world.kind->foreign]) {
            return ee_at_index(
                i,
                ee_fail(
                    EE_BAD_INPUT, "starts_not_comparable",
                    "the starts of a built-in world cannot be compared with those of outside code; "
                    "name the world in the way that the exam does, such as by its \"id\""));
        }
    }
    return EE_OK;
}

static ee_status parse_player(ee_player *player, const ee_protocol *protocol) {
    const json_t *entry = player->entry;
    EE_TRY(ee_agent_describe(&player->kind, &player->facts, entry, ee_arm_fields));
    const json_t *public_seed = json_object_get(entry, "public_seed");
    player->width = (size_t)ee_json_int(entry, "batch", 1);
    player->workers = (size_t)ee_json_int(entry, "workers", 0);
    player->fresh = ee_json_bool(entry, "fresh", false);
    player->has_public_seed = public_seed != NULL;
    player->public_seed = ee_seed_formula_of(public_seed, 0);
    player->adds_world_seed = ee_json_bool(public_seed, "add_world_seed", false);
    if (public_seed && player->kind->foreign) {
        return unsuited("public_seed",
                        "only a built-in agent may take its seed from a public formula");
    }
    if (player->width > 1 && player->kind->id) {
        return unsuited("batch", "a built-in agent plays one episode at a time; remove this");
    }
    player->width = player->width < protocol->episodes ? player->width : protocol->episodes;
    EE_TRY(ee_at("checkpoint", ee_checkpoint_parse(player, protocol)));
    player->per_world |= ee_is_imported(player);
    const json_t *memory = json_object_get(entry, "memory");
    const json_t *trained_on = json_object_get(entry, "trained_on");
    if (memory) {
        EE_TRY(ee_at("memory", parse_memory(player, protocol, memory)));
    }
    if (trained_on) {
        EE_TRY(ee_at("trained_on", parse_trained_on(player, protocol, trained_on)));
    }
    return json_array_extend(protocol->inputs, player->facts.inputs) == 0 ? EE_OK
                                                                          : ee_fail_memory();
}

/* Lays a replicate over a copy of its arm: lists of paths are joined, and objects merged. */
static ee_status overlay(json_t *entry, json_t *replicate) {
    const char *key;
    json_t *value;
    json_object_foreach (replicate, key, value) {
        json_t *shared = json_object_get(entry, key);
        const bool paths = strcmp(key, "files") == 0 || strcmp(key, "folders") == 0;
        int failed;
        if (json_is_object(shared) && json_is_object(value)) {
            failed = json_object_update(shared, value);
        } else if (paths && json_is_array(shared) && json_is_array(value)) {
            failed = json_array_extend(shared, value);
        } else {
            failed = json_object_set(entry, key, value);
        }
        if (failed) {
            return ee_fail_memory();
        }
    }
    return EE_OK;
}

/* A label is text or a whole number. A replicate that has none is known by its position. */
static ee_status parse_label(ee_player *player, const json_t *replicate) {
    ee_phrase label = ee_phrase_of("%zu", player->replicate);
    if (json_is_string(replicate)) {
        label = ee_phrase_of("%s", json_string_value(replicate));
    } else if (json_is_integer(replicate)) {
        label = ee_phrase_of("%" JSON_INTEGER_FORMAT, json_integer_value(replicate));
    } else if (replicate &&
               (!json_is_object(replicate) || json_object_get(replicate, "replicates"))) {
        return ee_fail(EE_BAD_INPUT, "wrong_type",
                       "a replicate is a label, or an object with the keys in which it differs "
                       "from its arm");
    }
    EE_TRY(ee_name_check(label.text));
    memcpy(player->label, label.text, strlen(label.text) + 1);
    for (const ee_player *earlier = player - player->replicate; earlier != player; earlier++) {
        if (strcmp(earlier->label, player->label) == 0) {
            return ee_fail(EE_BAD_INPUT, "bad_name", "two replicates have the label %s",
                           label.text);
        }
    }
    return EE_OK;
}

static ee_status parse_replicate(ee_player *player, const ee_protocol *protocol, json_t *shared,
                                 json_t *replicate) {
    EE_TRY(ee_at("replicates", ee_at_index(player->replicate, parse_label(player, replicate))));
    player->entry = json_deep_copy(shared);
    if (!player->entry) {
        return ee_fail_memory();
    }
    if (!json_is_object(replicate)) {
        return parse_player(player, protocol);
    }
    EE_TRY(overlay(player->entry, replicate));
    return ee_at("replicates", ee_at_index(player->replicate, parse_player(player, protocol)));
}

/* 0 unless it is a list or a count. A count is cut just past the limit, so that no sum wraps. */
static size_t count_replicates(const json_t *replicates) {
    const json_int_t count = json_integer_value(replicates);
    if (count > EE_PLAYER_LIMIT) {
        return EE_PLAYER_LIMIT + 1;
    }
    return count > 0 ? (size_t)count : json_array_size(replicates);
}

static ee_status parse_arm(ee_protocol *protocol, const char *name, json_t *entry) {
    const json_t *replicates = json_object_get(entry, "replicates");
    ee_arm *arm = &protocol->arms[protocol->arm_count++];
    *arm = (ee_arm){name, protocol->player_count, replicates ? count_replicates(replicates) : 1,
                    replicates != NULL};
    EE_TRY(ee_name_check(name));
    if (arm->player_count == 0) {
        return ee_at(
            "replicates",
            ee_fail(EE_BAD_INPUT, "wrong_type",
                    "this must be the number of training runs, or a list of their labels"));
    }
    json_auto_t *shared = json_copy(entry);
    json_object_del(shared, "replicates");
    for (size_t i = 0; i < arm->player_count; i++) {
        ee_player *player = &protocol->players[protocol->player_count++];
        *player = (ee_player){
            .name = name, .arm = protocol->arm_count - 1, .replicate = i, .examined = true};
        if (!replicates) {
            player->entry = json_incref(entry);
            return parse_player(player, protocol);
        }
        EE_TRY(parse_replicate(player, protocol, shared, json_array_get(replicates, i)));
    }
    return EE_OK;
}

ee_status ee_parse_arms(ee_protocol *protocol) {
    json_t *arms = json_object_get(protocol->resolved, "arms");
    size_t players = 0;
    size_t copied_size = 0;
    const char *name;
    json_t *entry;
    json_object_foreach (arms, name, entry) {
        const size_t replicates = count_replicates(json_object_get(entry, "replicates"));
        players += replicates ? replicates : 1;
        copied_size += replicates * json_dumpb(entry, NULL, 0, JSON_COMPACT);
    }
    if (players > EE_PLAYER_LIMIT || copied_size > (size_t)16 * EE_PROTOCOL_SIZE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "too_many_arms",
                       "there may be %d arms and replicates, of 16 MiB when all are written out",
                       EE_PLAYER_LIMIT);
    }
    EE_NEW(protocol->arms, json_object_size(arms));
    EE_NEW(protocol->players, players);
    json_object_foreach (arms, name, entry) {
        if (!ee_is_note(name, entry)) {
            EE_TRY(ee_at(name, parse_arm(protocol, name, entry)));
        }
    }
    return protocol->arm_count ? EE_OK
                               : ee_fail(EE_BAD_INPUT, "missing_key", "name at least one arm");
}
