/* The edits that the self-test makes to receipts. The copy has no key, as a stranger's has none. */
#include "audit/self_test.h"
#include "cell/calls.h"

typedef struct rechain {
    ee_status (*change)(json_t *reply);
    ee_receipts writer;
    bool done;
} rechain;

static void free_rechain(rechain *self) {
    ee_receipts_close(&self->writer);
}

static ee_status copy_receipt(void *context, const json_t *body) {
    rechain *self = context;
    json_t *reply = json_object_get(body, "reply");
    if (!self->done && json_object_get(reply, "output_tokens")) {
        self->done = true;
        EE_TRY(self->change(reply));
    }
    return ee_receipts_add(&self->writer, body);
}

static ee_status rewrite_chain(bool *done, const ee_forger *forger, const ee_cell *cell,
                               ee_status (*change)(json_t *reply)) {
    if (!ee_calls_exist(forger->clean->runtime, cell)) {
        return EE_OK;
    }
    ee_calls clean = {0};
    ee_calls copy = {0};

    EE_AUTO(free_rechain) rechain self = {change};
    EE_TRY(ee_calls_locate(&clean, forger->clean->runtime->folder, ee_calls_name(cell).text));
    EE_TRY(ee_calls_locate(&copy, forger->folder, clean.name.text));
    EE_TRY(ee_tree_remove(copy.path.text));
    EE_TRY(ee_receipts_open(&self.writer, &copy.chain));
    EE_TRY(ee_receipts_read(NULL, &clean.chain, copy_receipt, &self));
    *done = self.done;
    return EE_OK;
}

/* Changes the first reply that a model wrote for a cell, or else for the study. An agent that is
 * run again gets that reply, and the study's verifier always does. */
static ee_status rewrite_first(ee_forger *forger, ee_status (*change)(json_t *reply),
                               const char *if_rerun, const char *if_study) {
    const ee_protocol *protocol = forger->clean->protocol;
    bool done = false;
    for (size_t i = 0; !done && i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        EE_TRY(rewrite_chain(&done, forger, &cell, change));
        forger->expected =
            done && ee_audit_reruns(forger->clean, &cell) ? if_rerun : forger->expected;
    }
    if (!done && if_study) {
        EE_TRY(rewrite_chain(&done, forger, NULL, change));
        forger->expected = if_study;
    }
    forger->skipped = done ? NULL : "no model was called";
    return EE_OK;
}

static ee_status lower_charge(json_t *reply) {
    return ee_json_set(reply, "charged", json_integer(ee_json_int(reply, "charged", 0) - 1));
}

static ee_status pad_text(json_t *reply) {
    return ee_json_set(reply, "text", json_sprintf("%s ", ee_json_text(reply, "text", "")));
}

static ee_status forge_charge(ee_forger *forger) {
    return rewrite_first(forger, lower_charge, forger->expected, forger->expected);
}

static ee_status forge_reply(ee_forger *forger) {
    const ee_study *study = forger->clean->protocol->study;
    const char *if_study = study ? study->changed_reply : NULL;
    EE_TRY(rewrite_first(
        forger, pad_text,
        "action_mismatch or receipt_missing or receipt_unused or " EE_EVIDENCE_DIFFERS, if_study));
    /* No report can be derived from a reply that the study's own files contradict. */
    return forger->skipped || forger->expected == if_study ? EE_OK : ee_forge_derived(forger);
}

const ee_forgery ee_receipt_forgeries[] = {
    {"a changed charge", "ledger_mismatch", forge_charge},
    {"a changed reply", EE_EVIDENCE_DIFFERS, forge_reply},
    {0},
};
