/* Recordings of probes on past cases. Only this file's functions move a body; replay reads. */
#ifndef EE_STUDIES_DREAM_ARCHIVE_H
#define EE_STUDIES_DREAM_ARCHIVE_H

#include "agents/diagnoser/interpreter.h"
#include "protocol/study.h"

enum {
    EE_ARCHIVE_BATCHES = 32,
    EE_ARCHIVE_KEYS = 9841, /* the probes of up to eight steps, and the empty one */
    EE_READING_TERMINAL = 255
};

/* For each step 1 + 8 * energy band + temperature band, then zeros. All zeros is no recording. */
typedef struct ee_recording {
    uint8_t readings[EE_PROBE_LIMIT];
} ee_recording;

/* One probe, or one path of probes, on every case of a batch. */
typedef struct ee_column {
    char name[EE_PROBE_LIMIT + 1];
    ee_recording cases[];
} ee_column;

typedef struct ee_archive_batch {
    size_t count;
    uint64_t *seeds;
    ee_hypotheses *calibrated;
    ee_column **columns; /* by key; NULL where nothing was recorded */
    bool by_path;
    json_t *entry;
    ee_practice *practice;
} ee_archive_batch;

/* Starts zeroed but for its first two members. */
typedef struct ee_archive {
    ee_policy catalogue; /* the probes that a new batch gets recordings of */
    bool by_path;        /* a recording counts only after the probes that came before it */
    size_t count;
    ee_archive_batch batches[EE_ARCHIVE_BATCHES];
    uint64_t calibration_steps;
} ee_archive;

void ee_archive_free(ee_archive *archive);

/* Adds a batch: these seeds of the body world that a checked `entry` describes, or all its cases if
 * `seeds` is NULL. It records every catalogue probe that is safe at the start or, by path, every
 * one that a policy could reach. */
ee_status ee_archive_add(ee_archive *archive, const ee_study_context *context, const json_t *entry,
                         const uint64_t *seeds, size_t count);

/* Records whatever an open policy would ask a batch for and not find. The batch is keyed by
 * probe. */
ee_status ee_archive_collect(ee_archive_batch *batch, const ee_policy *policy);

/* The steps that all recordings took, as the worlds counted them. */
uint64_t ee_archive_physics_steps(const ee_archive *archive);

/* The key of a probe that follows the one under the key `previous`, which is 0 at the start. */
size_t ee_archive_key(const ee_archive_batch *batch, size_t previous, const ee_policy *policy,
                      int probe);

/* The recording, or NULL. */
const ee_recording *ee_archive_find(const ee_archive_batch *batch, size_t index, size_t key);

/* Updates the hypotheses. A recording that is terminal or of another length leaves none. */
void ee_recording_apply(ee_hypotheses *hypotheses, const ee_recording *recording,
                        const ee_probe *probe);

/* A new document with the batch's seeds and recordings, or NULL. */
json_t *ee_archive_json(const ee_archive_batch *batch);

/* Of every recording in the archive. */
ee_digest ee_archive_digest(const ee_archive *archive);

#endif
