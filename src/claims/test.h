/* What the tests share. */
#ifndef EE_CLAIMS_TEST_H
#define EE_CLAIMS_TEST_H

#include "claims/sides.h"

/* "test", "unit" and "by". */
extern const ee_field ee_test_fields[];

/* For `check`: sets the unit, and refuses what no test can show. */
ee_status ee_test_check(ee_requirement *self, const ee_protocol *protocol, ee_unit unit);

/* For `judge`: words the requirement. The second also measures its arms. */
void ee_test_require(ee_judgement *judgement, const ee_judging *judging);
ee_status ee_test_measure(ee_sides *out, ee_judgement *judgement, const ee_judging *judging);

/* One arm's training runs: the total of each, which is the mean of its copies. */
typedef struct ee_runs {
    double *totals;
    size_t count;
    double slack; /* the most of any */
} ee_runs;

/* The arm's runs, moved by "by", and the control's, in one world for EE_UNIT_RUN and else in world
 * 0. Their totals go into `room`. */
void ee_test_list_runs(ee_runs both[2], double *room, const ee_requirement *self,
                       const ee_sides *sides, size_t world);

/* The result with its effect and interval divided by `scale`, which may be negative, and shifted.
 */
ee_test_result ee_test_per_episode(ee_test_result result, double scale, double shift);

typedef struct ee_test_summary {
    const char *effect;    /* its name, or NULL for arm minus control in one episode */
    double neutral;        /* an effect that speaks neither for the claim nor against it */
    double level;          /* of the interval */
    size_t units, repeats; /* that counted, and that only repeated those */
    bool shows_method;
} ee_test_summary;

/* For `judge`, once the judgement has its `test`: adds its figures and its sentence. */
ee_status ee_test_report(ee_judgement *out, const ee_test_summary *summary);

/* Adds what Holm's procedure made of it. */
void ee_test_conclude(ee_judgement *out, double alpha);

/* A `chart` of each block's or world's difference. */
void ee_test_chart(ee_page *page, const char *title, const ee_judgement *judgement,
                   const ee_sides *sides);

/* For a test's interval. With 0 it gives none, at once. */
static inline double ee_test_alpha(const ee_judging *judging) {
    return judging->no_intervals ? 0 : judging->tally->protocol->alpha;
}

/* The difference, arm minus control, at which the claim begins to be true. */
static inline double ee_test_shift(const ee_requirement *self) {
    return ee_wants_more(self) ? self->by : -self->by;
}

#endif
