/* One requirement of a claim, its judgement, and the interface of a kind of requirement. */
#ifndef EE_CLAIMS_REQUIREMENT_H
#define EE_CLAIMS_REQUIREMENT_H

#include "claims/tally.h"
#include "stats/stats.h"

struct ee_sides; /* claims/sides.h */

enum {
    EE_CHARTED_UNITS = 300,
    EE_CHARTED_WORLDS = 60
};

/* The lists of words are in the order of their enums, and end in NULL. */
typedef enum ee_relation {
    EE_GREATER,
    EE_AT_LEAST,
    EE_LESS,
    EE_AT_MOST
} ee_relation;
extern const char *const ee_relation_words[];   /* as in a protocol */
extern const char *const ee_relation_phrases[]; /* as in a sentence */

typedef enum ee_unit {
    EE_UNIT_BLOCK,
    EE_UNIT_WORLD,
    EE_UNIT_REPLICATE,
    EE_UNIT_RUN, /* a replicate in one world */
    EE_UNIT_EPISODE
} ee_unit;
extern const char *const ee_unit_words[];

/* The members after `entry` are read from it, where it has their keys. */
typedef struct ee_requirement {
    const struct ee_requirement_kind *kind;
    const json_t *entry;
    size_t options; /* of an "any" */
    size_t column;  /* the "metric" */
    const ee_arm *arm, *control;
    ee_relation relation; /* the "is" */
    ee_unit unit;
    double number; /* under the kind's own key, or a "than" that is one */
    double by;
    ee_episode_range episodes;
    size_t world_count;
    bool worlds[EE_WORLD_LIMIT];
} ee_requirement;

typedef struct ee_judging {
    const ee_tally *tally;
    const json_t *checks;    /* a study's, or NULL */
    ee_result_format format; /* whose rules apply */
    ee_warnings *warnings;   /* or NULL */
    bool no_intervals;       /* only whether it holds is wanted, many times over */
} ee_judging;

typedef struct ee_judgement {
    const ee_requirement *requirement;
    bool holds;
    bool p_invalid;     /* the run could stop early, which this test does not allow for */
    const char *reason; /* static: why it could not be measured, and so does not hold; or NULL */
    const char *caveat; /* static: what it assumes or does not show; or NULL */
    double *weights;    /* see ee_sides_weigh; or NULL */
    size_t failures;    /* episodes that were scored against the claim */

    /* A test sets this, with the effect as it is reported, and leaves `holds` to Holm's procedure.
     */
    ee_test_result test;
    double p_holm;
    size_t units, repeats; /* that a test counted, and that only repeated those */

    /* The one set of sentences. The first has no full stop, since the chosen worlds may follow. */
    ee_buffer required; /* "return of mine is above that of chance" */
    ee_buffer measured; /* "totals 3 and 2, a ratio of 1.5" */
    ee_buffer missed;   /* "Missed by 1: …"; shown only if it does not hold */

    json_t *figures; /* what it adds to its entry in report.json; nothing reads them back */
} ee_judgement;

typedef struct ee_requirement_kind {
    const char *name;       /* the key of an entry that selects it, or a test's "test" */
    const ee_field *fields; /* its own keys */
    const ee_field *shared; /* one of the tables below, or NULL */
    /* Measures, decides and words. It finds `out` zeroed but for `requirement` and `figures`. */
    ee_status (*judge)(ee_judgement *out, const ee_judging *judging);

    /* The rest may be NULL. */

    /* Checks the entry further, before the run. */
    ee_status (*check)(ee_requirement *self, const ee_protocol *protocol);
    /* Adds one chart of the first EE_CHARTED_UNITS units that a comparison of arms rests on. */
    void (*chart)(ee_page *page, const char *title, const ee_judgement *judgement,
                  const struct ee_sides *sides);
    /* For a test: its smallest p-value with so many units in each arm or, for 0, as planned. */
    double (*floor)(const ee_requirement *self, const ee_protocol *protocol, size_t units);
} ee_requirement_kind;

extern const ee_field ee_episode_range_fields[];
#define EE_EPISODES_FIELD                                                                          \
    { "episodes", EE_FIELD_OBJECT, .fields = ee_episode_range_fields }

/* "metric", "arm", "worlds" and "episodes"; those with "is" and "than"; and the same with a "than"
 * that may be a number. */
extern const ee_field ee_measure_fields[], ee_comparison_fields[], ee_threshold_fields[];

static inline bool ee_wants_more(const ee_requirement *requirement) {
    return requirement->relation == EE_GREATER || requirement->relation == EE_AT_LEAST;
}

static inline bool ee_compares_runs(const ee_requirement *requirement) {
    return requirement->unit == EE_UNIT_REPLICATE || requirement->unit == EE_UNIT_RUN;
}

/* How many blocks, chosen worlds, replicates of its arm or episodes of a replicate it has. */
size_t ee_requirement_units(const ee_requirement *requirement, const ee_protocol *protocol);

/* Steps through an arm's cells in the chosen worlds. *next starts at 0. */
bool ee_requirement_next_cell(ee_cell *out, size_t *next, const ee_requirement *requirement,
                              const ee_protocol *protocol, const ee_arm *arm);

/* What the requirement is judged on, which is the tally of its own episodes. */
ee_judging ee_judging_for(const ee_requirement *requirement, const ee_judging *whole);

/* For `check`: refuses the value under a key, as bad_claim. */
ee_status ee_requirement_refuse(const char *key, const char *why);
/* For `check`: the arm, or the metric that the arm has in every chosen world, under a key. */
ee_status ee_requirement_arm(const ee_arm **out, const ee_requirement *requirement,
                             const ee_protocol *protocol, const char *key);
ee_status ee_requirement_column(size_t *out, const ee_requirement *requirement,
                                const ee_protocol *protocol, const char *key, const ee_arm *arm);

/* For `judge`: whether `a` is so related to `b`. Rounding never decides. */
bool ee_related(const ee_judging *judging, ee_amount a, ee_relation relation, ee_amount b);
/* For `judge`: takes over a new object, and adds its members to the figures. */
ee_status ee_judgement_add(ee_judgement *out, json_t *figures);
/* For `judge`: writes `required` as "METRIC of ARM is " and the rest. */
EE_PRINTF(3, 4)
void ee_judgement_require(ee_judgement *out, const ee_judging *judging, const char *format, ...);
/* For `judge`: writes `missed`. `what` is such as "the mean". */
void ee_judgement_miss(ee_judgement *out, const char *what, double measured, double limit);

#endif
