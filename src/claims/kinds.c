#include "claims/kinds.h"

/* A row names the ee_requirement_kind that a file of this folder defines. */
#define KINDS(ROW)                                                                                 \
    ROW(ee_ratio_kind)                                                                             \
    ROW(ee_margin_kind)                                                                            \
    ROW(ee_mean_kind)                                                                              \
    ROW(ee_range_kind)                                                                             \
    ROW(ee_unseen_kind)                                                                            \
    ROW(ee_check_kind)                                                                             \
    ROW(ee_any_kind)

#define TESTS(ROW)                                                                                 \
    ROW(ee_wilcoxon_test)                                                                          \
    ROW(ee_permutation_test)                                                                       \
    ROW(ee_stratified_test)                                                                        \
    ROW(ee_binomial_test)                                                                          \
    ROW(ee_betting_test)

#define DECLARE(kind) extern const ee_requirement_kind kind;
#define LIST(kind) &(kind),

KINDS(DECLARE)
TESTS(DECLARE)
const ee_requirement_kind *const ee_requirement_kinds[] = {KINDS(LIST) NULL};
const ee_requirement_kind *const ee_tests[] = {TESTS(LIST) NULL};
