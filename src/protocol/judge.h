/* Measuring one requirement. */
#ifndef EE_PROTOCOL_JUDGE_H
#define EE_PROTOCOL_JUDGE_H

#include "protocol/claims.h"

/* `figures` is the requirement's object in report.json, which gets "reason" if the requirement
 * could not be measured. A test leaves `holds` false, for Holm's procedure to decide from `p`. */
typedef struct ee_judgement {
    json_t *figures;
    bool holds;
    double p;
} ee_judgement;

ee_status ee_requirement_judge(ee_judgement *out, const ee_requirement *requirement,
                               const ee_judging *judging);

/* What a comparison rests on: one of its two arms' mean per episode in each unit, with failed
 * episodes scored against the claim. The caller frees *out. */
ee_status ee_requirement_means(double **out, size_t *count, const ee_requirement *requirement,
                               const ee_tally *tally, const ee_arm *arm);

#endif
