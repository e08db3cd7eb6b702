#include "agents/graph/rules.h"

#include "agents/perception/objects.h"

enum {
    SLOTS = 1 << 13,
    RULES = 1 << 13,
    EDITS = 1 << 19,
    LARGEST_RULE = 768, /* cells */
    RULES_TRIED = 48,
    RULES_SOUGHT = 12,
    MOST_ANCHORS = 128
};

typedef struct edit {
    int16_t offset;
    uint8_t from, to;
} edit;

/* Its first edit is the one whose colour was rarest, which fails fastest. */
typedef struct rule {
    uint64_t key;
    uint64_t pattern; /* equal for the same edits at any place */
    uint32_t first, count;
    uint16_t older; /* the rule before it in its slot, or 0 */
    bool anchored;  /* that colour was rare enough to search for */
    bool repeated;  /* an older rule has the pattern */
} rule;

struct ee_rules {
    uint16_t newest[SLOTS];
    uint32_t rule_count, edit_count;
    rule rules[RULES];
    edit edits[EDITS];
};

ee_rules *ee_rules_create(void) {
    return ee_alloc(1, sizeof(ee_rules));
}

void ee_rules_clear(ee_rules *rules) {
    memset(rules->newest, 0, sizeof rules->newest);
    rules->rule_count = 0;
    rules->edit_count = 0;
}

uint32_t ee_rules_count(const ee_rules *rules) {
    return rules->rule_count;
}

static uint64_t cell_code(size_t cell, uint8_t color) {
    const uint64_t spread = (cell << 5 | color) * 0x9e3779b97f4a7c15U + 1;
    return (spread ^ spread >> 29) * 0xbf58476d1ce4e5b9U;
}

uint64_t ee_frame_code(const uint8_t *frame) {
    uint64_t code = 0;
    for (size_t cell = 0; cell < EE_ARC_CELLS; cell++) {
        code ^= cell_code(cell, frame[cell]);
    }
    return code;
}

static bool collect_edits(rule *fresh, edit *edits, int origin, const uint8_t *before,
                          const uint8_t *after) {
    for (int row = 0; row < EE_ARC_CELLS; row += EE_ARC_SIDE) {
        if (memcmp(before + row, after + row, EE_ARC_SIDE) == 0) {
            continue;
        }
        for (int cell = row; cell < row + EE_ARC_SIDE; cell++) {
            if (before[cell] == after[cell]) {
                continue;
            }
            if (fresh->count == LARGEST_RULE) {
                return false;
            }
            edits[fresh->count++] = (edit){(int16_t)(cell - origin), before[cell], after[cell]};
            const uint64_t place = (uint64_t)(cell - origin - edits[0].offset);
            fresh->pattern = ee_mix(fresh->pattern, place << 16 | before[cell] << 8 | after[cell]);
        }
    }
    return fresh->count > 0;
}

static void put_rarest_first(rule *fresh, edit *edits, const uint8_t *before) {
    uint16_t counts[EE_ARC_COLORS + 1] = {0};
    for (uint32_t i = 0; i < fresh->count; i++) {
        const uint8_t color = edits[i].from;
        if (counts[color] == 0) {
            uint16_t count = 0;
            for (size_t cell = 0; cell < EE_ARC_CELLS; cell++) {
                count += before[cell] == color;
            }
            counts[color] = count;
        }
        if (counts[color] < counts[edits[0].from]) {
            const edit rarer = edits[i];
            edits[i] = edits[0];
            edits[0] = rarer;
        }
    }
    fresh->anchored = counts[edits[0].from] <= MOST_ANCHORS;
}

void ee_rules_learn(ee_rules *rules, uint64_t key, int origin, const uint8_t *before,
                    const uint8_t *after) {
    if (rules->rule_count + 1 == RULES || rules->edit_count + LARGEST_RULE > EDITS) {
        ee_rules_clear(rules);
    }
    uint16_t *slot = &rules->newest[key % SLOTS];
    rule fresh = {.key = key, .first = rules->edit_count, .older = *slot};
    edit *edits = &rules->edits[fresh.first];
    if (!collect_edits(&fresh, edits, origin, before, after)) {
        return;
    }
    put_rarest_first(&fresh, edits, before);
    for (uint16_t i = *slot; i; i = rules->rules[i].older) {
        const rule *old = &rules->rules[i];
        if (old->key == key && old->pattern == fresh.pattern) {
            if (rules->edits[old->first].offset == edits[0].offset) {
                return;
            }
            fresh.repeated = true;
        }
    }
    rules->edit_count += fresh.count;
    *slot = (uint16_t)++rules->rule_count;
    rules->rules[*slot] = fresh;
}

static uint64_t apply(const edit *edits, uint32_t count, int origin, const uint8_t *frame) {
    uint64_t change = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t cell = (size_t)((ptrdiff_t)origin + edits[i].offset);
        if (cell >= EE_ARC_CELLS || frame[cell] != edits[i].from) {
            return 0;
        }
        change ^= cell_code(cell, edits[i].from) ^ cell_code(cell, edits[i].to);
    }
    return change;
}

static uint64_t apply_anywhere(const edit *edits, uint32_t count, const uint8_t *frame) {
    const uint8_t *const end = frame + EE_ARC_CELLS;
    uint64_t found = 0;
    for (const uint8_t *at = frame; (at = memchr(at, edits->from, (size_t)(end - at))); at++) {
        const uint64_t change = apply(edits, count, (int)(at - frame) - edits->offset, frame);
        if (change && found) {
            return 0;
        }
        found = change ? change : found;
    }
    return found;
}

uint64_t ee_rules_foresee(const ee_rules *rules, uint64_t key, int origin, ee_reach reach,
                          ee_subject subject) {
    const uint8_t *const frame = subject.frame;
    int budget = reach == EE_REACH_FIXED ? RULES_TRIED : RULES_SOUGHT;
    uint64_t change = 0;
    for (uint16_t i = rules->newest[key % SLOTS]; i > subject.rules_tried && budget && !change;
         i = rules->rules[i].older) {
        const rule *old = &rules->rules[i];
        const edit *edits = &rules->edits[old->first];
        if (old->key == key && reach == EE_REACH_FIXED) {
            change = apply(edits, old->count, origin, frame);
            budget--;
        } else if (old->key == key && old->anchored && !old->repeated) {
            change = apply_anywhere(edits, old->count, frame);
            budget--;
        }
    }
    return change;
}

/* 0 unless every cell of the anchor's colour is in its place. */
static uint64_t hash_footprint(const edit *edits, uint32_t count, int origin,
                               const uint8_t *frame) {
    uint64_t hash = 1;
    for (uint32_t i = 0; i < count; i++) {
        const size_t cell = (size_t)((ptrdiff_t)origin + edits[i].offset);
        const uint8_t color = cell < EE_ARC_CELLS ? frame[cell] : EE_ARC_COLORS;
        if (edits[i].from == edits->from && color != edits->from) {
            return 0;
        }
        hash = hash * 0x100000001b3U + color;
    }
    return hash;
}

uint64_t ee_rules_setting(const ee_rules *rules, uint64_t key, ee_subject subject) {
    const uint8_t *const frame = subject.frame;
    const uint8_t *const end = frame + EE_ARC_CELLS;
    int budget = RULES_SOUGHT;
    uint64_t setting = 0;
    for (uint16_t i = rules->newest[key % SLOTS]; i > subject.rules_tried && budget && !setting;
         i = rules->rules[i].older) {
        const rule *old = &rules->rules[i];
        const edit *edits = &rules->edits[old->first];
        if (old->key != key || !old->anchored || old->repeated) {
            continue;
        }
        budget--;
        for (const uint8_t *at = frame; (at = memchr(at, edits->from, (size_t)(end - at))); at++) {
            setting += hash_footprint(edits, old->count, (int)(at - frame) - edits->offset, frame);
        }
    }
    return setting ? ee_mix(setting, key) : 0;
}
