/* What claims need to know of each cell's episodes. Its size does not depend on their number. */
#ifndef EE_CLAIMS_TALLY_H
#define EE_CLAIMS_TALLY_H

#include "claims/amount.h"
#include "protocol/protocol.h"

/* One column of one cell. A total is NaN if an episode had no value. */
typedef struct ee_figures {
    double total;     /* of all episodes, as they were measured */
    ee_amount scored; /* this total and the extremes leave out the episodes that failed */
    ee_amount lowest, highest;
    bool not_binary; /* some value is neither 0 nor 1 */
} ee_figures;

typedef struct ee_cell_counts {
    uint32_t failures;
    uint32_t seen;  /* episodes whose start is one that the player trained on */
    uint64_t trace; /* a hash of its episodes, less their seeds */
    uint64_t first; /* the same of its first episode alone */
    bool varies;    /* some episode differs from that one */
} ee_cell_counts;

enum {
    EE_RANGE_LIMIT = 8, /* different ranges of episodes in all claims */
    EE_CURVE_POINTS = 30,
    EE_CURVE_ARMS = EE_PAGE_SERIES_LIMIT
};

/* Of each cell's episodes, from 0. */
typedef struct ee_episode_range {
    size_t first, count;
} ee_episode_range;

static inline bool ee_ranges_equal(ee_episode_range a, ee_episode_range b) {
    return a.first == b.first && a.count == b.count;
}

/* Totals over an arm's cells in one world, for one stretch of their episodes. */
typedef struct ee_curve_point {
    double episodes, episode_return, success;
} ee_curve_point;

typedef struct ee_tally {
    const ee_protocol *protocol;
    ee_episode_range range;
    ee_cell_counts *counts; /* by cell */
    ee_figures *figures;
    ee_metric *reach;       /* by world, then for all worlds: how far each column went in any arm */
    uint64_t *identities;   /* see ee_replicates_identify */
    ee_curve_point *curves; /* see ee_tally_curve */
    struct ee_tally *next;  /* of another range that a claim chose; it borrows the three above */
} ee_tally;

/* `files` are the lock's. */
ee_status ee_tally_open(ee_tally *out, const ee_protocol *protocol, const json_t *files);
void ee_tally_free(ee_tally *tally);

/* `row` has the episode's value, or NaN, for each column. */
void ee_tally_add(ee_tally *tally, const ee_cell *cell, const ee_episode *episode,
                  const double *row, bool seen);

/* The tally of a range that one of the protocol's requirements chose. */
const ee_tally *ee_tally_of_range(const ee_tally *tally, ee_episode_range range);

/* How many episodes of a cell make one point of a learning curve; the last may have fewer. */
static inline size_t ee_curve_stretch(const ee_protocol *protocol) {
    return (protocol->episodes + EE_CURVE_POINTS - 1) / EE_CURVE_POINTS;
}

/* EE_CURVE_POINTS of them, for one of the first EE_CURVE_ARMS arms. */
ee_curve_point *ee_tally_curve(const ee_tally *tally, size_t world, size_t arm);

const ee_figures *ee_tally_at(const ee_tally *tally, size_t cell, size_t column);

/* Over an arm's replicates and blocks in one world. */
typedef struct ee_arm_counts {
    double episodes, failures, seen;
} ee_arm_counts;

ee_arm_counts ee_tally_counts(const ee_tally *tally, size_t world, const ee_arm *arm);

/* The column's bounds in that cell; both NaN if an episode of any arm contradicts them. */
ee_metric ee_tally_bounds(const ee_tally *tally, const ee_cell *cell, size_t column);

#endif
