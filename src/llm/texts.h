/* A dialogue repeats itself in every request. So a chain keeps a long request as pieces of an
 * earlier one, in "text" receipts, and grows only by what is new. docs/reference/seal-formats.md
 * has them. */
#ifndef EE_LLM_TEXTS_H
#define EE_LLM_TEXTS_H

#include "evidence/receipts.h"

enum {
    EE_TEXT_SLOTS = 64
};

/* Starts zeroed. A writer goes on with the one that has read its chain. */
typedef struct ee_texts {
    struct {
        ee_buffer text;
        int64_t episode;
        uint64_t age;
        bool plain; /* the writer stored it whole, so a reader does not have it here */
    } slots[EE_TEXT_SLOTS];
    uint64_t clock;
    ee_buffer draft;
} ee_texts;

void ee_texts_free(ee_texts *texts);

/* Adds a call's receipt to the chain. */
ee_status ee_texts_write(ee_texts *texts, ee_receipts *writer, const json_t *call);

/* Gives a new reference to the next receipt as it was meant, or NULL for a "text". */
ee_status ee_texts_read(json_t **out, ee_texts *texts, const json_t *receipt);

/* The member of a call's receipt that holds its request. */
static inline const char *ee_call_key(const json_t *call) {
    return json_object_get(call, "chat") ? "chat" : "request";
}

#endif
