#include "studies/dream/archive.h"

#include "worlds/body/body.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PATH_BASE = EE_POLICY_PROBES + 1,
    TEMPERATURE_BANDS = 8
};

/* Both kinds of key are numerals without a zero digit, so no two probes or paths share one. At
 * most two catalogue probes fit the budget, so a path's key stays below 9 * 9. */
size_t ee_archive_key(const ee_archive_batch *batch, size_t previous, const ee_policy *policy,
                      int probe) {
    if (batch->by_path) {
        return previous * PATH_BASE + (size_t)probe + 1;
    }
    size_t key = 0;
    for (const char *move = policy->probes[probe].moves; *move; move++) {
        key = key * EE_BODY_MOVES + (size_t)(*move - '0') + 1;
    }
    return key;
}

const ee_recording *ee_archive_find(const ee_archive_batch *batch, size_t index, size_t key) {
    const ee_column *column = key < EE_ARCHIVE_KEYS ? batch->columns[key] : NULL;
    return column && column->cases[index].readings[0] ? &column->cases[index] : NULL;
}

void ee_recording_apply(ee_hypotheses *hypotheses, const ee_recording *recording,
                        const ee_probe *probe) {
    ee_forecast forecast = {0};
    for (int i = 0; i < EE_PROBE_LIMIT; i++) {
        const int reading = recording->readings[i];
        if (reading == EE_READING_TERMINAL || !reading != !probe->moves[i]) {
            *hypotheses = (ee_hypotheses){0};
        } else if (reading) {
            const uint8_t bands[] = {(uint8_t)((reading - 1) / TEMPERATURE_BANDS),
                                     (uint8_t)((reading - 1) % TEMPERATURE_BANDS)};
            ee_forecast_step(&forecast, probe->moves[i] - '0');
            ee_hypotheses_observe(hypotheses, &forecast, bands);
        }
    }
}

static ee_status open_column(ee_archive_batch *batch, size_t key, const ee_probe *probe) {
    ee_column *column = ee_alloc(1, sizeof(ee_column) + batch->count * sizeof(ee_recording));
    if (!column) {
        return EE_LACKING;
    }
    if (batch->by_path) {
        const ee_column *before = batch->columns[key / PATH_BASE];
        snprintf(column->name, sizeof column->name, "%.4s%s%zu", before ? before->name : "",
                 before ? "," : "", key % PATH_BASE - 1);
    } else {
        memcpy(column->name, probe->moves, sizeof column->name);
    }
    batch->columns[key] = column;
    return EE_OK;
}

typedef struct recorder {
    const char *moves;
    uint8_t *readings;
} recorder;

static ee_status take_reading(void *user, ee_turn *turn) {
    recorder *self = user;
    const ee_body_observation *seen = turn->observation;
    if (!turn->first) {
        const int bands = seen->bands[EE_ENERGY] * TEMPERATURE_BANDS + seen->bands[EE_TEMPERATURE];
        *self->readings++ = turn->terminated ? EE_READING_TERMINAL : (uint8_t)(1 + bands);
    }
    turn->resigned = !*self->moves;
    *(int64_t *)turn->action = *self->moves++ - '0';
    return EE_OK;
}

static ee_status calibrate(void *hypotheses, ee_turn *turn) {
    *(ee_hypotheses *)hypotheses = ee_hypotheses_calibrate(turn->observation);
    turn->resigned = true;
    return EE_OK;
}

/* Runs a probe on the body unless it is recorded already, and updates the inquiry. */
static ee_status record(ee_archive_batch *batch, ee_inquiry *inquiry, size_t index, size_t key,
                        const ee_probe *probe) {
    if (!batch->columns[key]) {
        EE_TRY(open_column(batch, key, probe));
    }
    ee_recording *recording = &batch->columns[key]->cases[index];
    if (!recording->readings[0]) {
        EE_TRY(batch->practice->play(batch->practice, batch->seeds[index], take_reading,
                                     &(recorder){probe->moves, recording->readings}));
    }
    ee_recording_apply(&inquiry->hypotheses, recording, probe);
    return EE_OK;
}

static ee_status record_paths(ee_archive_batch *batch, const ee_policy *catalogue, size_t index,
                              const ee_inquiry *inquiry, size_t previous) {
    const unsigned options = ee_inquiry_options(inquiry, catalogue);
    for (int probe = 0; probe < catalogue->count; probe++) {
        if (options >> probe & 1) {
            const size_t key = ee_archive_key(batch, previous, catalogue, probe);
            ee_inquiry after = *inquiry;
            ee_inquiry_charge(&after, catalogue, probe);
            EE_TRY(record(batch, &after, index, key, &catalogue->probes[probe]));
            if (batch->by_path) {
                EE_TRY(record_paths(batch, catalogue, index, &after, key));
            }
        }
    }
    return EE_OK;
}

ee_status ee_archive_collect(ee_archive_batch *batch, const ee_policy *policy) {
    size_t keys[EE_POLICY_PROBES];
    for (int probe = 0; probe < policy->count; probe++) {
        keys[probe] = ee_archive_key(batch, 0, policy, probe);
    }
    for (size_t index = 0; index < batch->count; index++) {
        unsigned missing = 0;
        for (int probe = 0; probe < policy->count; probe++) {
            missing |= ee_archive_find(batch, index, keys[probe]) ? 0 : 1U << probe;
        }
        ee_inquiry inquiry = {batch->calibrated[index]};
        int probe;
        while (missing & ~inquiry.used && (probe = ee_inquiry_first(&inquiry, policy)) >= 0) {
            ee_inquiry_charge(&inquiry, policy, probe);
            EE_TRY(record(batch, &inquiry, index, keys[probe], &policy->probes[probe]));
        }
    }
    return EE_OK;
}

ee_status ee_archive_add(ee_archive *archive, const ee_study_context *context, const json_t *entry,
                         const uint64_t *seeds, size_t count) {
    if (archive->count == EE_ARCHIVE_BATCHES) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "an archive holds at most %d batches",
                       EE_ARCHIVE_BATCHES);
    }
    ee_archive_batch *batch = &archive->batches[archive->count++];
    batch->by_path = archive->by_path;
    batch->entry = json_incref((json_t *)entry);
    EE_TRY(context->open_practice(&batch->practice, &ee_body_world, entry, context->host));
    const ee_world *world = batch->practice->world;
    batch->count = seeds ? count : ee_body_world_cases(world);
    EE_NEW(batch->seeds, batch->count);
    EE_NEW(batch->calibrated, batch->count);
    EE_NEW(batch->columns, EE_ARCHIVE_KEYS);
    bool booked[EE_BODY_TOP + 1][EE_BODY_TOP + 1] = {0};
    for (size_t i = 0; i < batch->count; i++) {
        const uint64_t seed = batch->seeds[i] = seeds ? seeds[i] : i;
        const ee_body_case truth = ee_body_world_case(world, seed);
        bool *body = &booked[truth.initial[EE_ENERGY]][truth.initial[EE_TEMPERATURE]];
        archive->calibration_steps += *body ? 0 : EE_CALIBRATION_STEPS;
        *body = true;
        EE_TRY(batch->practice->play(batch->practice, seed, calibrate, &batch->calibrated[i]));
        EE_TRY(record_paths(batch, &archive->catalogue, i, &(ee_inquiry){batch->calibrated[i]}, 0));
    }
    return EE_OK;
}

uint64_t ee_archive_physics_steps(const ee_archive *archive) {
    uint64_t steps = 0;
    for (size_t i = 0; i < archive->count; i++) {
        steps += ee_body_world_steps(archive->batches[i].practice->world);
    }
    return steps;
}

/* Each step as its two bands, "--" if it was terminal; "" where there is no recording. */
static json_t *column_json(const ee_column *column, size_t count) {
    json_t *cases = json_array();
    for (size_t index = 0; index < count; index++) {
        const uint8_t *readings = column->cases[index].readings;
        char text[2 * EE_PROBE_LIMIT + 1] = "";
        for (size_t i = 0; i < EE_PROBE_LIMIT && readings[i]; i++) {
            const bool terminal = readings[i] == EE_READING_TERMINAL;
            text[2 * i] = (char)(terminal ? '-' : '0' + (readings[i] - 1) / TEMPERATURE_BANDS);
            text[2 * i + 1] = (char)(terminal ? '-' : '0' + (readings[i] - 1) % TEMPERATURE_BANDS);
        }
        ee_json_append(&cases, json_string(text));
    }
    return cases;
}

json_t *ee_archive_json(const ee_archive_batch *batch) {
    json_auto_t *seeds = json_array();
    json_auto_t *columns = json_object();
    for (size_t i = 0; i < batch->count; i++) {
        ee_json_append(&seeds, ee_json_u64(batch->seeds[i]));
    }
    for (size_t key = 0; key < EE_ARCHIVE_KEYS; key++) {
        const ee_column *column = batch->columns[key];
        if (column &&
            json_object_set_new(columns, column->name, column_json(column, batch->count))) {
            return NULL;
        }
    }
    return json_pack("{ss sO sO}", "keyed_by", batch->by_path ? "path" : "probe", "seeds", seeds,
                     "recordings", columns);
}

ee_digest ee_archive_digest(const ee_archive *archive) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/dream/recordings");
    for (size_t i = 0; i < archive->count; i++) {
        const ee_archive_batch *batch = &archive->batches[i];
        for (uint32_t key = 0; key < EE_ARCHIVE_KEYS; key++) {
            if (batch->columns[key]) {
                ee_hash_add_u32be(&hasher, (uint32_t)i);
                ee_hash_add_u32be(&hasher, key);
                ee_hash_add(&hasher, batch->columns[key]->cases,
                            batch->count * sizeof(ee_recording));
            }
        }
    }
    return ee_hash_finish(&hasher);
}

void ee_archive_free(ee_archive *archive) {
    for (size_t i = 0; i < archive->count; i++) {
        ee_archive_batch *batch = &archive->batches[i];
        for (size_t key = 0; batch->columns && key < EE_ARCHIVE_KEYS; key++) {
            free(batch->columns[key]);
        }
        free(batch->columns);
        free(batch->seeds);
        free(batch->calibrated);
        ee_practice_close(&batch->practice);
        json_decref(batch->entry);
        *batch = (ee_archive_batch){0};
    }
    archive->count = 0;
}
