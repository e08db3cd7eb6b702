/* Claims, and the verdict that they give on a tally. */
#ifndef EE_PROTOCOL_CLAIMS_H
#define EE_PROTOCOL_CLAIMS_H

#include "protocol/tally.h"

enum {
    EE_REQUIREMENT_LIMIT = 100
};

/* The lists of words are in the order of their enums, and end in NULL. */
typedef enum ee_requirement_kind {
    EE_REQUIRE_TEST,
    EE_REQUIRE_RATIO,
    EE_REQUIRE_MARGIN,
    EE_REQUIRE_MEAN,
    EE_REQUIRE_RANGE,
    EE_REQUIRE_UNSEEN,
    EE_REQUIRE_CHECK,
    EE_REQUIRE_ANY
} ee_requirement_kind;
extern const char *const ee_requirement_keys[];

typedef enum ee_relation {
    EE_GREATER,
    EE_AT_LEAST,
    EE_LESS,
    EE_AT_MOST
} ee_relation;
extern const char *const ee_relation_words[];

typedef enum ee_unit {
    EE_UNIT_BLOCK,
    EE_UNIT_WORLD,
    EE_UNIT_REPLICATE
} ee_unit;
extern const char *const ee_unit_words[];

typedef struct ee_requirement {
    ee_requirement_kind kind;
    const json_t *entry;
    size_t options; /* of an "any": they are the requirements that follow it */
    size_t column;
    size_t per; /* the column that a mean is taken over, if the entry has a "per" */
    const ee_arm *arm, *control;
    ee_relation relation;
    ee_unit unit;
    double number;    /* the ratio, the margin or the mean */
    double low, high; /* the range */
    size_t world_count;
    bool worlds[EE_WORLD_LIMIT];
} ee_requirement;

typedef struct ee_claim {
    const char *name;
    bool decides;
    size_t count;
    ee_requirement *requirements;
} ee_claim;

/* How many paired units a Wilcoxon test has. */
size_t ee_requirement_units(const ee_protocol *protocol, const ee_requirement *test);

/* Alpha, with room for a p-value that only rounding has put above its share of it. */
double ee_claims_level(const ee_protocol *protocol, ee_result_format format);

/* Whether the claim holds, given which of its requirements do. It fills in each "any". */
bool ee_claim_holds(const ee_claim *claim, bool *holds);

/* Refuses a claim whose tests could not pass on any data, and says what it needs. */
ee_status ee_claim_check_power(const ee_protocol *protocol, const ee_claim *claim);

/* Adds the smallest p-value that each of the claim's tests can reach, before Holm's correction. */
ee_status ee_claim_list_floors(json_t *list, const ee_protocol *protocol, const ee_claim *claim);

typedef struct ee_judging {
    const ee_tally *tally;
    const json_t *checks;    /* a study's, or NULL */
    ee_result_format format; /* whose rules apply */
    ee_warnings *warnings;   /* or NULL */
} ee_judging;

/* report.json's "claims", and "green", "red" or "none". */
ee_status ee_claims_judge(json_t **out, const char **verdict, const ee_judging *judging);

#endif
