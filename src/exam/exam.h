/* A run: from a protocol to a finished result folder. */
#ifndef EE_EXAM_EXAM_H
#define EE_EXAM_EXAM_H

#include "evidence/seal.h"
#include "report/report.h"

/* Starts zeroed but for its first two members. */
typedef struct ee_exam {
    const ee_run_options *options;
    const ee_study *const *studies;

    ee_protocol *protocol;
    ee_runtime *runtime;
    ee_custody custody;
    json_t *limits;
    ee_digest stamp; /* of the user's files when they were hashed */
    ee_seal seal;
    ee_report report; /* once it has finished, unless it is a shard */

    bool holds_folder;
    int marker;
    double started_at;
} ee_exam;

void ee_exam_close(ee_exam *exam);

/* Loads the protocol, makes or checks the lock, and rehearses. It writes nothing, so options->out
 * may be NULL. */
ee_status ee_exam_prepare(ee_exam *exam, const char *origin);

/* The whole run. A shard's report has only a document, {"shard", "verdict": "none"}. */
ee_status ee_exam_run(ee_exam *exam);

/* Plays those of the blocks' cells that are unfinished, on all threads. */
ee_status ee_exam_play(ee_exam *exam, size_t first_block, size_t block_count);

/* Plays a run with "stop_early", and cuts the protocol's blocks. */
ee_status ee_exam_play_to_stop(ee_exam *exam);

/* Opens options->seal for this run or, with a count, for that many shards together. */
ee_status ee_exam_open_seal(ee_exam *exam, uint32_t shard_count);

/* With all cells played: reveals and consumes the seal, writes the derived files and lets go of
 * the folder. */
ee_status ee_exam_finish(ee_exam *exam);

/* Makes the report again of a folder that a resume found finished. */
ee_status ee_exam_recall(ee_exam *exam);

/* Joins finished shards into options->out; NULL ends `folders`. It reads `out`, `resume`, `seal`
 * and `sign`. */
ee_status ee_exam_merge(ee_exam *exam, const char *const *folders);

#endif
