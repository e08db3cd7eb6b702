#include "llm/texts.h"

#include "llm/chat.h"

#include <stdlib.h>

enum {
    SAVING = 4096,         /* a request that repeats less is stored whole, for people to read */
    LINE_BYTES = 400000,   /* of text in one receipt; escaped, it may take twice that */
    BLOCK = 32,            /* the bytes that find a match */
    SHORTEST_COPY = 48,    /* a shorter one would save next to nothing */
    LEFT_BEHIND = 128,     /* a text takes the slot of one that it holds but for so many bytes */
    MEMORY_AIM = 64 << 20, /* past this it always does */
    STRIDE = 256
};

void ee_texts_free(ee_texts *texts) {
    for (size_t i = 0; i < EE_TEXT_SLOTS; i++) {
        ee_buffer_free(&texts->slots[i].text);
    }
    ee_buffer_free(&texts->draft);
}

static void keep_draft(ee_texts *texts, size_t slot, int64_t episode, bool plain) {
    ee_buffer_free(&texts->slots[slot].text);
    texts->slots[slot].text = texts->draft;
    texts->slots[slot].episode = episode;
    texts->slots[slot].age = ++texts->clock;
    texts->slots[slot].plain = plain;
    texts->draft = (ee_buffer){0};
}

static size_t shared_length(const ee_buffer *a, size_t a_at, const ee_buffer *b, size_t b_at) {
    const size_t most = a->size - a_at < b->size - b_at ? a->size - a_at : b->size - b_at;
    size_t size = 0;
    while (size + STRIDE <= most && !memcmp(a->data + a_at + size, b->data + b_at + size, STRIDE)) {
        size += STRIDE;
    }
    while (size < most && a->data[a_at + size] == b->data[b_at + size]) {
        size++;
    }
    return size;
}

typedef struct copy {
    size_t at, from, size; /* in the new text, in the earlier one, and how much */
} copy;

/* How a text is made from the one in a slot. */
typedef struct recipe {
    size_t slot, copied;
    ee_buffer copies;
} recipe;

static void free_recipe(recipe *self) {
    ee_buffer_free(&self->copies);
}

static size_t hash_block(const char *at, size_t count) {
    uint64_t words[BLOCK / 8];
    memcpy(words, at, BLOCK);
    uint64_t hash = 0;
    for (size_t i = 0; i < EE_COUNT(words); i++) {
        hash = (hash ^ words[i] ^ hash >> 29) * 0x9e3779b97f4a7c15;
    }
    return (size_t)((hash >> 32) * count >> 32);
}

static bool within_character(const ee_buffer *text, size_t at) {
    return ((unsigned char)text->data[at] & 0xc0) == 0x80;
}

/* Widens a match, back to `floor` at most, and cuts it to whole characters. */
static copy widen(const ee_buffer *text, const ee_buffer *base, copy match, size_t floor) {
    match.size = shared_length(text, match.at, base, match.from);
    while (match.size && match.at > floor && match.from &&
           text->data[match.at - 1] == base->data[match.from - 1]) {
        match = (copy){match.at - 1, match.from - 1, match.size + 1};
    }
    while (match.size && within_character(text, match.at)) {
        match = (copy){match.at + 1, match.from + 1, match.size - 1};
    }
    while (match.size && within_character(text, match.at + match.size)) {
        match.size--;
    }
    return match;
}

static ee_status find_copies(recipe *out, const ee_texts *texts) {
    const ee_buffer *text = &texts->draft;
    const ee_buffer *base = &texts->slots[out->slot].text;
    const size_t count = 1 + 2 * base->size / BLOCK;
    EE_AUTO_FREE uint32_t *places = NULL;
    EE_NEW(places, count);
    for (size_t block = base->size / BLOCK; block-- > 0;) {
        places[hash_block(base->data + block * BLOCK, count)] = (uint32_t)(block * BLOCK);
    }
    for (size_t at = 0, done = 0; base->size >= BLOCK && at + BLOCK <= text->size;) {
        const size_t from = at ? places[hash_block(text->data + at, count)] : 0;
        const bool alike = memcmp(text->data + at, base->data + from, sizeof(uint64_t)) == 0;
        const copy match = alike ? widen(text, base, (copy){at, from}, done) : (copy){0};
        if (match.size < SHORTEST_COPY || match.at + match.size <= at) {
            at++;
            continue;
        }
        ee_buffer_add(&out->copies, &match, sizeof match);
        out->copied += match.size;
        at = done = match.at + match.size;
    }
    return ee_buffer_status(&out->copies);
}

/* Tries the text that starts most alike, and the episode's latest, whose start may have been cut.
 */
static ee_status find_recipe(recipe *out, const ee_texts *texts, int64_t episode) {
    EE_AUTO(free_recipe) recipe latest = {0};
    size_t longest = 0;
    uint64_t age = 0;
    for (size_t i = 0; i < EE_TEXT_SLOTS; i++) {
        const size_t length = shared_length(&texts->draft, 0, &texts->slots[i].text, 0);
        if (length > longest ||
            (length == longest && texts->slots[i].age > texts->slots[out->slot].age)) {
            longest = length;
            out->slot = i;
        }
        if (texts->slots[i].episode == episode && texts->slots[i].age > age) {
            age = texts->slots[i].age;
            latest.slot = i;
        }
    }
    EE_TRY(find_copies(out, texts));
    if (age && latest.slot != out->slot) {
        EE_TRY(find_copies(&latest, texts));
    }
    if (latest.copied > out->copied) {
        const recipe worse = *out;
        *out = latest;
        latest = worse;
    }
    return EE_OK;
}

static size_t choose_slot(const ee_texts *texts, const recipe *made) {
    size_t oldest = 0;
    size_t memory = 0;
    for (size_t i = 0; i < EE_TEXT_SLOTS; i++) {
        memory += texts->slots[i].text.size;
        oldest = texts->slots[i].age < texts->slots[oldest].age ? i : oldest;
    }
    const bool continues = made->copied + LEFT_BEHIND >= texts->slots[made->slot].text.size;
    return continues || memory > MEMORY_AIM ? made->slot : oldest;
}

static ee_status write_pieces(ee_receipts *writer, const ee_buffer *text, const recipe *made) {
    const copy *next = (const copy *)made->copies.data;
    size_t left = made->copies.size / sizeof *next;
    for (size_t at = 0; at < text->size;) {
        json_auto_t *line = json_pack("{ss sI sI s[]}", "kind", "text", "from",
                                      (json_int_t)made->slot, "at", (json_int_t)at, "pieces");
        json_t *pieces = json_object_get(line, "pieces");
        for (size_t used = 0; at < text->size && used + BLOCK < LINE_BYTES; used += BLOCK) {
            if (left && next->at == at) {
                EE_TRY(ee_json_push(
                    pieces, json_pack("[II]", (json_int_t)next->from, (json_int_t)next->size)));
                at += next++->size;
                left--;
                continue;
            }
            size_t size = (left ? next->at : text->size) - at;
            size = size < LINE_BYTES - used ? size : LINE_BYTES - used;
            while (within_character(text, at + size)) {
                size--;
            }
            EE_TRY(ee_json_push(pieces, json_stringn(text->data + at, size)));
            at += size;
            used += size;
        }
        EE_TRY(ee_receipts_add(writer, line));
    }
    return EE_OK;
}

ee_status ee_texts_write(ee_texts *texts, ee_receipts *writer, const json_t *call) {
    const int64_t episode = ee_json_int(call, "episode", 0);
    ee_buffer_free(&texts->draft);
    ee_json_write(&texts->draft, json_object_get(call, ee_call_key(call)), 0);
    EE_TRY(ee_buffer_status(&texts->draft));
    if (texts->draft.size < SAVING) {
        return ee_receipts_add(writer, call);
    }
    EE_AUTO(free_recipe) recipe made = {0};
    EE_TRY(find_recipe(&made, texts, episode));
    const size_t slot = choose_slot(texts, &made);
    const bool plain = made.copied < SAVING && texts->draft.size < LINE_BYTES;
    json_auto_t *stored = json_copy((json_t *)call);
    if (!plain) {
        if (texts->slots[made.slot].plain) {
            ee_buffer_free(&made.copies);
        }
        EE_TRY(write_pieces(writer, &texts->draft, &made));
        EE_TRY(ee_json_set(stored, ee_call_key(call), json_integer((json_int_t)slot)));
    }
    EE_TRY(ee_receipts_add(writer, stored));
    keep_draft(texts, slot, episode, plain);
    return EE_OK;
}

static ee_status fail_text(void) {
    return ee_fail(EE_BAD_EVIDENCE, "ledger_mismatch", "a request's pieces do not fit together");
}

static ee_status read_pieces(ee_texts *texts, const json_t *receipt) {
    const int64_t slot = ee_json_int(receipt, "from", -1);
    const int64_t at = ee_json_int(receipt, "at", -1);
    if (at == 0) {
        ee_buffer_free(&texts->draft);
    }
    if (slot < 0 || slot >= EE_TEXT_SLOTS || at != (int64_t)texts->draft.size) {
        return fail_text();
    }
    const ee_buffer *base = &texts->slots[slot].text;
    const json_t *pieces = json_object_get(receipt, "pieces");
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        const json_t *piece = json_array_get(pieces, i);
        const size_t from = (size_t)json_integer_value(json_array_get(piece, 0));
        const size_t size = (size_t)json_integer_value(json_array_get(piece, 1));
        if (json_is_string(piece)) {
            ee_buffer_add(&texts->draft, json_string_value(piece), json_string_length(piece));
        } else if (size && from <= base->size && size <= base->size - from) {
            ee_buffer_add(&texts->draft, base->data + from, size);
        } else {
            return fail_text();
        }
        if (texts->draft.size > EE_CHAT_LIMIT) {
            return fail_text();
        }
    }
    return ee_buffer_status(&texts->draft);
}

ee_status ee_texts_read(json_t **out, ee_texts *texts, const json_t *receipt) {
    *out = NULL;
    if (ee_json_is(receipt, "kind", "text")) {
        return read_pieces(texts, receipt);
    }
    const json_t *slot = json_object_get(receipt, ee_call_key(receipt));
    if (!json_is_integer(slot)) {
        *out = json_incref((json_t *)receipt);
        return EE_OK;
    }
    json_auto_t *request = NULL;
    if ((uint64_t)json_integer_value(slot) >= EE_TEXT_SLOTS ||
        ee_chat_parse_stored(&request, ee_buffer_string(&texts->draft), texts->draft.size) !=
            EE_OK) {
        return fail_text();
    }
    keep_draft(texts, (size_t)json_integer_value(slot), ee_json_int(receipt, "episode", 0), false);
    *out = json_copy((json_t *)receipt);
    return ee_json_set(*out, ee_call_key(receipt), json_incref(request));
}
