/* Whether a run with "stop_early" may end, asked after each block in turn. */
#ifndef EE_CLAIMS_STOP_H
#define EE_CLAIMS_STOP_H

#include "claims/claims.h"
#include "stats/betting.h"

/* A betting test so far. Starts zeroed. */
typedef struct ee_bet {
    ee_bettor bettor;
    double p;           /* the bettor's, once the blocks vary */
    uint64_t traces[2]; /* of the last block's sides */
    bool started, varies, voided;
    bool measured[2]; /* some episode of the side did not fail */
} ee_bet;

/* Takes a tally of the next block alone, and gives the p-value that judging all so far would. */
ee_status ee_bet_advance(double *p, ee_bet *bet, const ee_requirement *test, const ee_tally *block);

/* The same for all deciding claims. `bets` has EE_REQUIREMENT_LIMIT for each claim. */
ee_status ee_claims_advance(bool *green, ee_bet *bets, const ee_tally *block);

#endif
