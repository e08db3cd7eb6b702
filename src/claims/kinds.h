/* The kinds of requirement, and the tests. NULL ends each table. */
#ifndef EE_CLAIMS_KINDS_H
#define EE_CLAIMS_KINDS_H

#include "claims/requirement.h"

extern const ee_requirement_kind *const ee_requirement_kinds[], *const ee_tests[];

/* Those that other code asks for. */
extern const ee_requirement_kind ee_any_kind, ee_margin_kind, ee_wilcoxon_test, ee_betting_test;

#endif
