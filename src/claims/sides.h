/* The arms that a requirement measures, with their failed episodes scored against the claim. */
#ifndef EE_CLAIMS_SIDES_H
#define EE_CLAIMS_SIDES_H

#include "claims/requirement.h"

/* One arm over the chosen worlds. Starts zeroed. */
typedef struct ee_side {
    const ee_protocol *protocol;
    size_t units;      /* of the requirement's `unit` */
    ee_amount *totals; /* by unit */
    /* By unit, a hash that is the same for those that only repeat each other: of a training run's
     * bytes and arguments, and otherwise of the episodes. */
    uint64_t *traces;
    ee_amount total;
    size_t failures;
    double players;  /* the arm's replicates, or 1 */
    double episodes; /* of one player */
} ee_side;

typedef struct ee_sides {
    ee_side ours, theirs;
} ee_sides;

/* Both add to the judgement's `failures`, and set its `reason` if a side cannot be measured. The
 * second also adds the arms' totals and means to its figures; with no control, `theirs` is empty.
 */
ee_status ee_side_measure(ee_side *out, ee_judgement *judgement, const ee_judging *judging,
                          const ee_arm *arm);
ee_status ee_sides_measure(ee_sides *out, ee_judgement *judgement, const ee_judging *judging);
/* Measures them for no judgement. */
ee_status ee_sides_of(ee_sides *out, const ee_requirement *requirement, const ee_judging *judging);
void ee_side_free(ee_side *side);
void ee_sides_free(ee_sides *sides);

/* The mean per episode, of all and in one unit. */
double ee_side_mean(const ee_side *side);
double ee_side_unit_mean(const ee_side *side, size_t unit);
/* The arm's mean in one unit, less the control's if there is one. */
double ee_sides_difference(const ee_sides *sides, size_t unit);

/* The arm's lead in one unit, times both numbers of players, so that whole totals tie exactly. */
ee_amount ee_sides_lead(const ee_sides *sides, size_t unit);

/* Where several worlds are pooled, gives the judgement its `weights`: each chosen world's share of
 * how far the arm's mean is from `factor` times the control's, plus `shift`. It is negative for a
 * world that speaks against the claim. */
ee_status ee_sides_weigh(ee_judgement *judgement, const ee_judging *judging, double factor,
                         double shift);

/* Draws the chart of a comparison that could be measured, and whose kind has one. */
ee_status ee_sides_chart(ee_page *page, const char *title, const ee_judgement *judgement,
                         const ee_judging *judging);

#endif
