/* Claims, and the verdict that they give on a tally. See docs/reference/protocol.md. */
#ifndef EE_CLAIMS_CLAIMS_H
#define EE_CLAIMS_CLAIMS_H

#include "claims/requirement.h"
#include "echoexam/exam.h"

enum {
    EE_REQUIREMENT_LIMIT = 100
};

typedef struct ee_claim {
    const char *name, *note;
    bool decides;
    size_t count;
    ee_requirement requirements[EE_REQUIREMENT_LIMIT]; /* the options of an "any" follow it */
} ee_claim;

typedef struct ee_judged_claim {
    const ee_claim *claim;
    bool holds;
    bool lopsided;            /* it got a warning for its worlds' weights */
    ee_judgement *judgements; /* one for each requirement */
} ee_judged_claim;

/* Starts zeroed. */
typedef struct ee_judged_claims {
    ee_verdict verdict;
    size_t count;
    ee_judged_claim *items;
} ee_judged_claims;

/* "none", "green" and "red". */
extern const char *const ee_verdict_words[];

ee_status ee_claims_judge(ee_judged_claims *out, const ee_judging *judging);
void ee_judged_claims_free(ee_judged_claims *claims);

/* Whether the claim holds, given each test's p-value and whether each other requirement holds. It
 * fills in `p_holm` and `holds` for the tests, and `holds` for each "any". */
bool ee_claim_decide(const ee_claim *claim, ee_judgement *judgements, double alpha,
                     ee_result_format format);

#endif
