/* The parts of a result's page, in their order. One with nothing to show adds nothing. */
#ifndef EE_REPORT_PARTS_PARTS_H
#define EE_REPORT_PARTS_PARTS_H

#include "base/text.h"
#include "report/report.h"

/* The page shows the first so many. */
enum {
    EE_SHOWN_ARMS = EE_PAGE_SERIES_LIMIT,
    EE_SHOWN_WORLDS = 60,
    EE_SHOWN_METRICS = 4
};

typedef ee_status ee_part(ee_page *page, const ee_exam_result *result);

ee_part ee_part_verdict;
ee_part ee_part_arc;
ee_part ee_part_claims;
ee_part ee_part_study;
ee_part ee_part_world_views;
ee_part ee_part_effort;
ee_part ee_part_curves;
ee_part ee_part_differences;
ee_part ee_part_arms;
ee_part ee_part_splits;
ee_part ee_part_aggregates;
ee_status ee_part_replays(ee_page *page, const ee_exam_result *result, ee_filming filming);
/* Within the replays. */
ee_status ee_part_transcript(ee_page *page, const ee_runtime *runtime, const ee_cell *cell,
                             size_t episode);
ee_part ee_part_failures;
ee_part ee_part_costs;
ee_part ee_part_limitations;
ee_part ee_part_audit;

static inline size_t ee_at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

ee_phrase ee_name_worlds(const ee_requirement *rule, const ee_protocol *protocol);

/* The measured columns of the protocol's "show". `out` holds EE_SHOWN_METRICS. */
size_t ee_shown_columns(size_t *out, const ee_exam_result *result);

size_t ee_arc_game_count(const ee_protocol *protocol);
/* What the lock says of a world's software. */
const json_t *ee_locked_world(const ee_exam_result *result, const ee_named_world *world);

#endif
