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
                               const ee_tally *tally, const json_t *checks);

#endif
