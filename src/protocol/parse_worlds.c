/* A protocol's worlds, their seeds, and the worlds that lie outside the exam. */
#include "base/text.h"
#include "protocol/parse.h"
#include "worlds/worlds.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    TRAINING_WORLD_LIMIT = 250,
    PATTERN_LIMIT = 64,
    TRAINED_SEED_LIMIT = 4000000
};

const ee_field ee_seed_formula_fields[] = {
    {"first", EE_FIELD_SEED},
    {"block_stride", EE_FIELD_SEED},
    {0},
};

ee_seed_formula ee_seed_formula_of(const json_t *object, uint64_t default_stride) {
    return (ee_seed_formula){ee_json_seed(object, "first", 0),
                             ee_json_seed(object, "block_stride", default_stride)};
}

ee_status ee_seed_formula_check(const ee_seed_formula *seeds, size_t blocks, uint64_t episodes,
                                const ee_named_world *world) {
    uint64_t last;
    if (__builtin_mul_overflow(seeds->block_stride, blocks - 1, &last) ||
        __builtin_add_overflow(last, seeds->first, &last) ||
        __builtin_add_overflow(last, episodes - 1, &last)) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the last seed would pass 2^64 - 1; start lower");
    }
    if (world->facts.cases && last >= world->facts.cases) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the last seed is %" PRIu64 ", but %s lists %" PRIu64
                       " cases, numbered from 0; use fewer blocks or episodes",
                       last, world->name, world->facts.cases);
    }
    return EE_OK;
}

static ee_status find_world(size_t *out, const ee_protocol *protocol, const char *name) {
    for (*out = 0; *out < protocol->world_count; ++*out) {
        if (strcmp(protocol->worlds[*out].name, name) == 0) {
            return EE_OK;
        }
    }
    ee_nearest nearest = {.word = name};
    for (size_t i = 0; i < protocol->world_count; i++) {
        ee_nearest_offer(&nearest, protocol->worlds[i].name);
    }
    return ee_fail_unknown("world", &nearest);
}

ee_status ee_choose_worlds(bool *chosen, const ee_protocol *protocol, const char *pattern) {
    bool matched = false;
    const bool wild = strchr(pattern, '*') && strlen(pattern) <= PATTERN_LIMIT;
    for (size_t i = 0; wild && i < protocol->world_count; i++) {
        if (fnmatch(pattern, protocol->worlds[i].name, 0) == 0) {
            chosen[i] = matched = true;
        }
    }
    if (!matched) {
        size_t world;
        EE_TRY(find_world(&world, protocol, pattern));
        chosen[world] = true;
    }
    return EE_OK;
}

static ee_status parse_world(ee_named_world *out, const ee_protocol *protocol, const char *name,
                             const json_t *entry) {
    out->name = name;
    out->entry = entry;
    EE_TRY(ee_name_check(name));
    EE_TRY(ee_world_describe(&out->kind, &out->facts, entry));
    return json_array_extend(protocol->inputs, out->facts.inputs) == 0 ? EE_OK : ee_fail_memory();
}

ee_status ee_parse_worlds(ee_protocol *protocol) {
    json_t *worlds = json_object_get(protocol->resolved, "worlds");
    if (json_object_size(worlds) > EE_WORLD_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "too_many_worlds", "there may be at most %d", EE_WORLD_LIMIT);
    }
    EE_NEW(protocol->worlds, json_object_size(worlds));
    const char *name;
    json_t *entry;
    json_object_foreach (worlds, name, entry) {
        if (!ee_is_note(name, entry)) {
            ee_named_world *world = &protocol->worlds[protocol->world_count++];
            EE_TRY(ee_at(name, parse_world(world, protocol, name, entry)));
        }
    }
    return protocol->world_count ? EE_OK
                                 : ee_fail(EE_BAD_INPUT, "missing_key", "name at least one world");
}

/* `named` is the protocol's world that the entry means, or NULL if it has a world of its own. */
static ee_status parse_training_world(ee_training_world *out, const ee_protocol *protocol,
                                      const json_t *entry, const ee_named_world *named,
                                      size_t episodes) {
    if (named) {
        out->world = *named;
        json_incref(out->world.facts.inputs);
    } else {
        EE_TRY(ee_at("world", parse_world(&out->world, protocol, "a training world",
                                          json_object_get(entry, "world"))));
    }
    if (episodes && out->world.kind->foreign) {
        return ee_at("world",
                     ee_fail(EE_BAD_INPUT, "world_unsuited",
                             "every audit trains again, so training needs a built-in world"));
    }
    const json_t *seeds = json_object_get(entry, "seeds");
    out->seeds = ee_seed_formula_of(seeds, episodes);
    out->count = (uint64_t)ee_json_int(seeds, "count", (int64_t)episodes);
    return ee_at("seeds",
                 ee_seed_formula_check(&out->seeds, protocol->blocks, out->count, &out->world));
}

static ee_status add_training_world(ee_training_worlds *out, const ee_protocol *protocol,
                                    const json_t *entry, const ee_named_world *named,
                                    size_t episodes) {
    if (out->count == TRAINING_WORLD_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "list 1 to %d worlds here",
                       TRAINING_WORLD_LIMIT);
    }
    ee_training_world *items = realloc(out->items, (out->count + 1) * sizeof *items);
    if (!items) {
        return ee_fail_memory();
    }
    out->items = items;
    items[out->count] = (ee_training_world){0};
    return parse_training_world(&items[out->count++], protocol, entry, named, episodes);
}

/* A pattern stands for each of the protocol's worlds that it fits, in their order. */
static ee_status add_matching(ee_training_worlds *out, const ee_protocol *protocol,
                              const json_t *entry, size_t episodes) {
    static const ee_field stretch[] = {
        {"first", EE_FIELD_SEED, true}, {"count", EE_FIELD_INT, true, 1, TRAINED_SEED_LIMIT}, {0}};
    const ee_field fields[] = {
        {"world", EE_FIELD_ANY, true},
        {"seeds", EE_FIELD_OBJECT, true, .fields = episodes ? ee_seed_formula_fields : stretch},
        {0},
    };
    EE_TRY(ee_fields_check(entry, fields, NULL));
    const char *name = ee_json_text(entry, "world", NULL);
    if (!name) {
        return add_training_world(out, protocol, entry, NULL, episodes);
    }
    size_t index;
    if (find_world(&index, protocol, name) == EE_OK) {
        return add_training_world(out, protocol, entry, &protocol->worlds[index], episodes);
    }
    bool chosen[EE_WORLD_LIMIT] = {0};
    EE_TRY(ee_at("world", ee_choose_worlds(chosen, protocol, name)));
    for (size_t i = 0; i < protocol->world_count; i++) {
        if (chosen[i]) {
            EE_TRY(add_training_world(out, protocol, entry, &protocol->worlds[i], episodes));
        }
    }
    return EE_OK;
}

ee_status ee_parse_training_worlds(ee_training_worlds *out, const ee_protocol *protocol,
                                   const json_t *list, size_t episodes) {
    if (json_array_size(list) == 0) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "list 1 to %d worlds here",
                       TRAINING_WORLD_LIMIT);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        EE_TRY(ee_at_index(i, add_matching(out, protocol, json_array_get(list, i), episodes)));
    }
    uint64_t seeds = 0;
    for (size_t i = 0; i < out->count; i++) {
        seeds += out->items[i].count;
    }
    if (seeds > TRAINED_SEED_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "these may have %d seeds in all",
                       TRAINED_SEED_LIMIT);
    }
    return EE_OK;
}

void ee_training_worlds_free(ee_training_worlds *worlds) {
    for (size_t i = 0; i < worlds->count; i++) {
        json_decref(worlds->items[i].world.facts.inputs);
    }
    free(worlds->items);
}
