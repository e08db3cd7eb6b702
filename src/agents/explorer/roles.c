#include "agents/explorer/roles.h"

#include "agents/explorer/files.h"
#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>

uint32_t ee_role_key_pack(ee_role_key key) {
    return (uint32_t)key.role << 26 | (uint32_t)key.subject << 18 | (uint32_t)key.signature << 10 |
           (uint32_t)key.act << 8 | key.hand;
}

ee_role_key ee_role_key_unpack(uint32_t packed) {
    return (ee_role_key){packed >> 26, packed >> 18 & 255, packed >> 10 & 255, packed >> 8 & 3,
                         packed & 255};
}

static uint32_t identity_key(ee_attempt attempt) {
    const uint8_t signature = attempt.signature & ~EE_SIGNATURE_SIZE;
    return ee_role_key_pack(
        (ee_role_key){0, attempt.subject, signature, attempt.act, attempt.hand});
}

/* Movers lose their size, so that a lesson about three balls covers eight. */
static uint32_t role_key(ee_attempt attempt) {
    const int dropped = attempt.signature & EE_SIGNATURE_MOVER ? EE_SIGNATURE_SIZE : 0;
    return ee_role_key_pack(
        (ee_role_key){1, 0, attempt.signature & ~dropped, attempt.act, attempt.hand != 0});
}

typedef struct row_text {
    char text[160];
    size_t size;
} row_text;

/* The row as it is hashed, less its closing brace. */
static row_text open_row(ee_attempt attempt, const ee_digest *previous) {
    row_text row;
    row.size = (size_t)snprintf(
        row.text, sizeof row.text,
        "{\"a\": \"%s\", \"h\": %d, \"i\": %d, \"o\": \"%s\", \"prev\": \"%s\", \"s\": %d",
        ee_act_names[attempt.act], attempt.hand, attempt.subject, ee_outcome_names[attempt.outcome],
        ee_digest_hex(previous).text, attempt.signature);
    return row;
}

static ee_digest digest_row(row_text row) {
    row.text[row.size] = '}';
    return ee_sha256(row.text, row.size + 1);
}

ee_digest ee_attempt_digest(ee_attempt attempt, const ee_digest *previous) {
    return digest_row(open_row(attempt, previous));
}

ee_status ee_roles_learn(ee_roles *roles, ee_attempt attempt) {
    if (ee_roles_rows(roles) == EE_ROLES_ROW_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "memory_too_large",
                       "a role memory holds at most %d attempts; train it on fewer episodes",
                       EE_ROLES_ROW_LIMIT);
    }
    EE_TRY(ee_counts_add(&roles->counts, identity_key(attempt), attempt.outcome, 1));
    EE_TRY(ee_counts_add(&roles->counts, role_key(attempt), attempt.outcome, 1));
    roles->head = ee_attempt_digest(attempt, &roles->head);
    ee_buffer_add(&roles->history, &attempt, sizeof attempt);
    return ee_buffer_status(&roles->history);
}

static bool convinces(uint64_t part, uint64_t total, ee_convincing convincing) {
    return part >= convincing.count && 100 * part >= convincing.percent * total;
}

ee_outcome ee_roles_verdict(const ee_count *count, ee_convincing convincing) {
    if (!count) {
        return EE_OUTCOME_UNKNOWN;
    }
    const ee_outcome commonest = ee_count_commonest(count);
    if (convinces(count->outcomes[commonest], count->total, convincing)) {
        return commonest;
    }
    /* A wall that sometimes blocks and sometimes kills is still no route. */
    const uint32_t barred = count->outcomes[EE_OUTCOME_NOOP] + count->outcomes[EE_OUTCOME_HURT];
    return convinces(barred, count->total, convincing) ? EE_OUTCOME_HURT : EE_OUTCOME_UNKNOWN;
}

ee_outcome ee_roles_answer(const ee_counts *counts, ee_convincing convincing, ee_attempt attempt) {
    const ee_outcome answer =
        ee_roles_verdict(ee_counts_find(counts, identity_key(attempt)), convincing);
    return answer != EE_OUTCOME_UNKNOWN
               ? answer
               : ee_roles_verdict(ee_counts_find(counts, role_key(attempt)), convincing);
}

typedef struct renaming {
    bool used[256];
    uint8_t to[256];
} renaming;

static void draw_names(renaming *names, ee_mt19937 *generator) {
    uint8_t items[256];
    uint8_t pool[256];
    uint8_t draws[256];
    size_t count = 0;
    for (size_t item = 0; item < 256; item++) {
        if (names->used[item]) {
            items[count] = (uint8_t)item;
            pool[count++] = (uint8_t)item;
        }
    }
    ee_mt19937_sample(generator, draws, count, pool, count);
    for (size_t i = 0; i < count; i++) {
        names->to[items[i]] = draws[i];
    }
}

ee_status ee_roles_shuffle(ee_counts *out, const ee_counts *counts, uint64_t seed) {
    EE_AUTO_FREE ee_count *all = NULL;
    EE_TRY(ee_counts_sorted(&all, counts));
    /* Each layer has its own list of signatures, which keeps every key within a query's reach. */
    renaming ids = {0};
    renaming signatures[2] = {0};
    for (size_t i = 0; i < counts->size; i++) {
        const ee_role_key key = ee_role_key_unpack(all[i].key);
        signatures[key.role].used[key.signature] = true;
        ids.used[key.subject] |= !key.role;
        ids.used[key.hand] |= !key.role && key.hand;
    }
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, seed);
    draw_names(&ids, &generator);
    draw_names(&signatures[0], &generator);
    draw_names(&signatures[1], &generator);
    for (size_t i = 0; i < counts->size; i++) {
        ee_role_key key = ee_role_key_unpack(all[i].key);
        key.signature = signatures[key.role].to[key.signature];
        if (!key.role) {
            key.subject = ids.to[key.subject];
            key.hand = key.hand ? ids.to[key.hand] : 0;
        }
        for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
            if (all[i].outcomes[outcome]) {
                EE_TRY(
                    ee_counts_add(out, ee_role_key_pack(key), outcome, all[i].outcomes[outcome]));
            }
        }
    }
    return EE_OK;
}

static ee_digest head(const ee_memory *memory) {
    return ((const ee_roles *)memory)->head;
}

static ee_status write_rows(const ee_memory *memory, ee_buffer *out) {
    const ee_roles *roles = (const ee_roles *)memory;
    ee_digest previous = {0};
    for (size_t i = 0; i < ee_roles_rows(roles); i++) {
        const row_text row = open_row(ee_roles_row(roles, i), &previous);
        previous = digest_row(row);
        ee_buffer_add(out, row.text, row.size);
        ee_buffer_text(out, ", \"sha\": \"");
        ee_buffer_text(out, ee_digest_hex(&previous).text);
        ee_buffer_text(out, "\"}\n");
    }
    return ee_buffer_status(out);
}

static bool same_thresholds(ee_convincing a, ee_convincing b) {
    return a.count == b.count && a.percent == b.percent;
}

static ee_status write_as(const ee_memory *memory, ee_buffer *out, const char *path) {
    const ee_roles *roles = (const ee_roles *)memory;
    if (ee_path_has_extension(path, "wsp")) {
        return ee_wsp_write(roles, out);
    }
    if (!ee_path_has_extension(path, "jsonl")) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "%s does not name a format of this memory; end it in .jsonl or .wsp", path);
    }
    if (!same_thresholds(roles->convincing, EE_CONVINCING_DEFAULT)) {
        return ee_fail(EE_BAD_INPUT, "memory_thresholds",
                       "%s would lose this memory's n_min of %u and pct of %u, which JSONL cannot "
                       "hold; keep it as .wsp, which every command and protocol reads",
                       path, roles->convincing.count, roles->convincing.percent);
    }
    return write_rows(memory, out);
}

static ee_status merge(ee_memory *memory, const ee_memory *other) {
    ee_roles *roles = (ee_roles *)memory;
    const ee_roles *more = (const ee_roles *)other;
    if (!same_thresholds(roles->convincing, more->convincing)) {
        return ee_fail(EE_BAD_INPUT, "memory_thresholds",
                       "these memories differ in n_min or pct; merge only those that agree");
    }
    /* It told of one history, and this is now another. */
    json_decref(roles->provenance);
    roles->provenance = NULL;
    const size_t rows = ee_roles_rows(more);
    for (size_t i = 0; i < rows; i++) {
        EE_TRY(ee_roles_learn(roles, ee_roles_row(more, i)));
    }
    return EE_OK;
}

static ee_status describe(const ee_memory *memory, json_t *sizes, json_t *rules) {
    const ee_roles *roles = (const ee_roles *)memory;
    json_t *own = json_pack("{s:I, s:i, s:i, s:O*}", "attempts", (json_int_t)ee_roles_rows(roles),
                            "n_min", (int)roles->convincing.count, "pct",
                            (int)roles->convincing.percent, "provenance", roles->provenance);
    EE_TRY(ee_json_merge(sizes, own));
    return rules ? ee_roles_explain(roles, rules) : EE_OK;
}

static void close_memory(ee_memory *memory) {
    ee_roles *roles = (ee_roles *)memory;
    ee_counts_free(&roles->counts);
    ee_buffer_free(&roles->history);
    json_decref(roles->provenance);
    free(roles);
}

static const ee_memory_methods methods = {"role",   "jsonl", head,     write_rows,
                                          write_as, merge,   describe, close_memory};

ee_status ee_roles_create(ee_roles **out) {
    EE_NEW(*out, 1);
    (*out)->base.methods = &methods;
    (*out)->convincing = EE_CONVINCING_DEFAULT;
    return EE_OK;
}

void ee_roles_free(ee_roles **roles) {
    if (*roles) {
        close_memory(&(*roles)->base);
    }
    *roles = NULL;
}

ee_roles *ee_roles_of(const ee_memory *memory) {
    return memory && memory->methods == &methods ? (ee_roles *)memory : NULL;
}
