/* {"unseen": ARM}: no start of the exam is one that the arm trained on. */
#include "claims/requirement.h"

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(ee_requirement_arm(&self->arm, self, protocol, "unseen"));
    for (size_t i = 0; i < self->arm->player_count; i++) {
        if (!protocol->players[self->arm->first_player + i].trained_on.count) {
            return ee_requirement_refuse(
                "unseen", "this arm does not say what it has seen; give it \"trained_on\"");
        }
    }
    return EE_OK;
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const ee_protocol *protocol = judging->tally->protocol;
    json_int_t seen = 0;
    json_int_t episodes = 0;
    ee_cell cell;
    for (size_t next = 0; ee_requirement_next_cell(&cell, &next, self, protocol, self->arm);) {
        seen += judging->tally->counts[cell.index].seen;
        episodes += (json_int_t)self->episodes.count;
    }
    out->holds = seen == 0;
    ee_buffer_printf(&out->required, "%s trained on none of the starts", self->arm->name);
    ee_buffer_printf(&out->measured, "it had seen the start of %lld of %lld episodes", seen,
                     episodes);
    return ee_judgement_add(out, json_pack("{s:I, s:I}", "seen", seen, "episodes", episodes));
}

static const ee_field fields[] = {{"unseen", EE_FIELD_TEXT, true}, {"worlds", EE_FIELD_TEXTS}, {0}};

const ee_requirement_kind ee_unseen_kind = {"unseen", fields, NULL, judge, check};
