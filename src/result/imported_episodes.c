#include "result/imported_episodes.h"

#include <math.h>
#include <stdio.h>

/* One turn that earns the whole return. */
static ee_status fill(ee_episode *out, double score, const char *failure) {
    const double reward = isnan(score) ? 0 : score;
    out->turns = 1;
    out->value_count = EE_VALUE_OWN;
    out->values[EE_VALUE_STEPS] = out->values[EE_VALUE_SUCCESS] = NAN;
    out->values[EE_VALUE_RETURN] = score;
    (void)snprintf(out->failure, sizeof out->failure, "%s", failure);
    ee_buffer_resize(&out->rewards, 0);
    ee_buffer_add(&out->rewards, &reward, sizeof reward);
    return ee_buffer_status(&out->rewards);
}

ee_status ee_imported_episode(ee_episode *out, ee_score_rows rows, size_t index) {
    const ee_sheet_row *row = &rows.first[index];
    out->index = (uint32_t)index;
    ee_buffer_resize(&out->detail, 0);
    if (row->cells[EE_SCORE_FAILURE][0]) {
        ee_buffer_printf(&out->detail, "line %zu of the file of scores says so", row->line);
    }
    return fill(out, row->numbers[0], row->cells[EE_SCORE_FAILURE]);
}

void ee_imported_values(double *out, const ee_episode *episode) {
    for (size_t i = 0; i < EE_COLUMN_LIMIT; i++) {
        out[i] = i < episode->value_count ? episode->values[i] : NAN;
    }
}

ee_status ee_imported_tally(ee_tally *tally, const ee_cell *cell, ee_score_rows rows) {
    const size_t due = tally->protocol->episodes;
    size_t failures = 0;
    double total = 0;
    for (const ee_sheet_row *row = rows.first; row < rows.first + rows.count; row++) {
        const bool failed = row->cells[EE_SCORE_FAILURE][0];
        failures += failed;
        total += failed ? 0 : row->numbers[0];
    }
    /* Equal scores do not show that two cells played the same episodes. */
    EE_AUTO(ee_episode_free) ee_episode episode = {.start = cell->index};
    for (size_t i = 0; i < due; i++) {
        if (rows.count == due) {
            EE_TRY(ee_imported_episode(&episode, rows, i));
        } else if (i * rows.count < failures * due) {
            EE_TRY(fill(&episode, NAN, "failed"));
        } else {
            EE_TRY(fill(&episode, total / (double)(rows.count - failures), ""));
        }
        double values[EE_COLUMN_LIMIT];
        ee_imported_values(values, &episode);
        episode.index = (uint32_t)i;
        ee_tally_add(tally, cell, &episode, values, false);
    }
    return EE_OK;
}
