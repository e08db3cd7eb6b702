/* A run with "stop_early": blocks are played a little ahead of the one that is being judged, so
 * that no thread idles, and those past the stop are then removed. */
#include "base/clock.h"
#include "exam/exam.h"
#include "result/stop.h"

#include <ctype.h>
#include <stdlib.h>

/* Blocks that take less than this are played in larger lots. */
static const double SHORT_LOT = 0.05;

typedef struct supply {
    ee_exam *exam;
    size_t played, lot;
    bool wary; /* a lot has failed, so no block is played ahead any more */
} supply;

static ee_status supply_block(void *context, size_t block) {
    supply *self = context;
    const size_t left = self->exam->protocol->blocks - block;
    if (block < self->played) {
        return EE_OK;
    }
    const double start = ee_seconds();
    const size_t count = self->lot < left ? self->lot : left;
    const uint64_t done = self->exam->runtime->pool.episodes_done;
    const ee_status status = ee_exam_play(self->exam, block, count);
    if (status == EE_LACKING && count > 1) {
        /* The fault may lie in a block that the run will never need. */
        *self = (supply){self->exam, block, .lot = 1, .wary = true};
        self->exam->runtime->pool.episodes_done = done;
        self->exam->runtime->pool.stop = false;
        return supply_block(self, block);
    }
    EE_TRY(status);
    self->played += count;
    self->lot *= !self->wary && ee_seconds() - start < SHORT_LOT ? 2 : 1;
    return EE_OK;
}

static ee_status remove_if_past(void *context, const char *name, const struct stat *facts) {
    (void)facts;
    const ee_exam *exam = context;
    const char *slash = strchr(name, '/');
    ee_cell cell;
    if (!slash || !isdigit((unsigned char)slash[1]) ||
        ee_cell_numbered(&cell, exam->protocol, strtoul(slash + 1, NULL, 10))) {
        return EE_OK;
    }
    return ee_tree_remove(ee_path_join(exam->options->out, name).text);
}

ee_status ee_exam_play_to_stop(ee_exam *exam) {
    const size_t cells = exam->protocol->world_count * exam->protocol->player_count;
    supply blocks = {exam, .lot = (exam->runtime->pool.jobs + cells - 1) / cells};
    EE_TRY(ee_stop_find(exam->protocol, exam->runtime, supply_block, &blocks));
    return ee_tree_walk(exam->options->out, remove_if_past, exam);
}
