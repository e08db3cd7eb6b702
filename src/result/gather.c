#include "result/gather.h"

#include "cell/starts.h"
#include "evidence/inputs.h"
#include "protocol/model_metrics.h"
#include "result/csv.h"
#include "result/imported_episodes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    CSV_CHUNK = 1 << 16
};

static bool may_resign(const ee_cell *cell) {
    const ee_agent_kind *kind = cell->player->kind;
    return kind->resigns || (kind->foreign && cell->world->facts.has_toolkit);
}

static ee_status check_episode(const ee_episode *episode, const ee_seeds *seeds,
                               const ee_cell *cell, size_t index) {
    if (episode->index != index) {
        return ee_fail(EE_BAD_EVIDENCE,
                       episode->index < index ? "episode_repeated" : "episode_misplaced",
                       "episode %u stands where episode %zu is due", episode->index, index);
    }
    uint64_t seed;
    EE_TRY(ee_world_seed(&seed, seeds, cell, index));
    if (episode->seed != seed) {
        return ee_fail(EE_BAD_EVIDENCE, "seed_mismatch",
                       "episode %zu has the seed %" PRIu64 ", where the protocol gives %" PRIu64,
                       index, episode->seed, seed);
    }
    if (episode->value_count != ee_value_count(cell->world, cell->player) ||
        episode->turns > seeds->protocol->step_limit ||
        (episode->ending == EE_ENDED_RESIGNED && !may_resign(cell)) ||
        (episode->failure[0] && episode->values[EE_VALUE_SUCCESS] != 0)) {
        return ee_fail(EE_BAD_EVIDENCE, "trace_corrupt",
                       "episode %zu cannot be one of this protocol", index);
    }
    return EE_OK;
}

ee_status ee_read_batch(ee_episode *out, ee_trace_reader *reader, const ee_seeds *seeds,
                        const ee_cell *cell, size_t first, size_t count, ee_hasher *hasher) {
    size_t found;
    EE_TRY(ee_trace_read(reader, out, &found, count, hasher));
    for (size_t i = 0; i < found; i++) {
        EE_TRY(check_episode(&out[i], seeds, cell, first + i));
    }
    if (found < count) {
        return ee_fail(EE_BAD_EVIDENCE, reader->ended ? "episode_missing" : "trace_cut",
                       "%s ends before episode %zu", reader->path.text, first + found);
    }
    return EE_OK;
}

typedef struct pass {
    ee_gathered *out;
    ee_tally *tally;
    const ee_runtime *runtime;
    const json_t *locked;
    const ee_ledgers *ledgers;
    const ee_csv_sink *sink;
    bool marked; /* the CSV has the column "scripted" */
    ee_trace_reader reader;
    ee_episode episode;
    ee_hasher hasher;
    ee_buffer rows;
    ee_csv_cell csv;
    ee_starts starts; /* of the present world; tidied whenever it is full */
    size_t starts_room;
    size_t first_played; /* the player whose starts are counted */
    ee_score_files scores;
} pass;

static void free_pass(pass *self) {
    ee_trace_reader_free(&self->reader);
    ee_episode_free(&self->episode);
    ee_buffer_free(&self->rows);
    ee_csv_cell_free(&self->csv);
    ee_score_files_free(&self->scores);
    free(self->starts.items);
}

static void count_start(pass *self, uint64_t start) {
    ee_starts *starts = &self->starts;
    if (starts->count == self->starts_room) {
        ee_starts_tidy(starts);
        /* Either enough are counted, or there is room for as many again as there are. */
        self->starts_room = starts->count >= EE_COUNTED_STARTS ? 0 : 2 * starts->count + 1;
    }
    if (self->starts_room) {
        starts->items[starts->count++] = start;
    }
}

static void close_world(pass *self, size_t world) {
    ee_starts_tidy(&self->starts);
    self->out->distinct_starts[world] =
        (uint32_t)fmin((double)self->starts.count, EE_COUNTED_STARTS);
    self->starts.count = 0;
    self->starts_room = 1;
}

static void count_failure(ee_gathered *out, const ee_cell *cell, const ee_episode *episode) {
    out->failed++;
    ee_failure_count *kind = out->failures;
    for (; kind < out->failures + out->failure_count; kind++) {
        if (kind->cell.player->arm == cell->player->arm &&
            strcmp(kind->code, episode->failure) == 0) {
            kind->episodes++;
            return;
        }
    }
    if (out->failure_count < EE_FAILURE_KINDS) {
        out->failure_count++;
        *kind = (ee_failure_count){.episodes = 1, *cell, episode->index};
        memcpy(kind->code, episode->failure, sizeof kind->code);
        ee_buffer_text(&kind->detail, ee_buffer_string(&episode->detail));
    }
}

static ee_status flush_rows(pass *self) {
    EE_TRY(ee_buffer_status(&self->rows));
    if (self->sink->write) {
        EE_TRY(self->sink->write(self->sink->context, self->rows.data, self->rows.size));
    }
    ee_buffer_resize(&self->rows, 0);
    return EE_OK;
}

static ee_status list_episode(pass *self, const ee_cell *cell, const double *row) {
    self->out->count++;
    if (self->episode.failure[0]) {
        count_failure(self->out, cell, &self->episode);
    }
    ee_csv_row(&self->rows, &self->csv, &self->episode, row, self->runtime->protocol->column_count);
    return self->rows.size >= CSV_CHUNK ? flush_rows(self) : EE_OK;
}

static ee_status gather_scores(pass *self, const ee_cell *cell) {
    ee_score_rows rows;
    EE_TRY(ee_imported_rows(&rows, &self->scores, self->runtime->protocol, cell));
    for (size_t index = 0; index < rows.count; index++) {
        double row[EE_COLUMN_LIMIT];
        EE_TRY(ee_imported_episode(&self->episode, rows, index));
        ee_imported_values(row, &self->episode);
        EE_TRY(list_episode(self, cell, row));
    }
    return ee_imported_tally(self->tally, cell, rows);
}

static ee_status gather_trace(pass *self, const ee_cell *cell) {
    const ee_protocol *protocol = self->runtime->protocol;
    const size_t player = (size_t)(cell->player - protocol->players);
    const size_t columns = protocol->column_count;
    const ee_episode *episode = &self->episode;
    int positions[EE_COLUMN_LIMIT];
    int of_model[EE_COLUMN_LIMIT];
    for (size_t i = 0; i < columns; i++) {
        positions[i] = ee_value_position(cell->world, cell->player, protocol->columns[i]);
        of_model[i] = ee_model_metric(protocol, protocol->columns[i]);
    }
    EE_TRY(ee_trace_open_in(&self->reader, self->runtime->folder, cell->number));
    self->out->restarted += self->reader.restarted;
    for (size_t index = 0; index < protocol->episodes; index++) {
        EE_TRY(ee_read_batch(&self->episode, &self->reader, &self->runtime->seeds, cell, index, 1,
                             &self->hasher));
        double row[EE_COLUMN_LIMIT];
        double costs[EE_MODEL_METRICS];
        ee_ledgers_measure(costs, self->ledgers, cell, index);
        for (size_t i = 0; i < columns; i++) {
            const double cost = of_model[i] < 0 ? NAN : costs[of_model[i]];
            row[i] = positions[i] < 0 ? cost : episode->values[positions[i]];
        }
        ee_tally_add(self->tally, cell, episode, row,
                     ee_starts_contain(&self->runtime->starts[player], episode->start));
        if (player == self->first_played) {
            count_start(self, episode->start);
        }
        EE_TRY(list_episode(self, cell, row));
    }
    self->out->steps += ee_tally_at(self->tally, cell->index, EE_VALUE_STEPS)->total;
    return ee_trace_expect_end(&self->reader);
}

static ee_status gather_cell(pass *self, const ee_cell *cell) {
    const ee_protocol *protocol = self->runtime->protocol;
    EE_TRY(ee_csv_cell_set(&self->csv, protocol, cell, self->marked,
                           ee_is_scripted(protocol, cell->player, self->locked)));
    return ee_is_imported(cell->player) ? gather_scores(self, cell) : gather_trace(self, cell);
}

ee_status ee_gather(ee_gathered *out, ee_tally *tally, const ee_runtime *runtime,
                    const json_t *locked, const ee_ledgers *ledgers, const ee_csv_sink *csv) {
    const ee_protocol *protocol = runtime->protocol;
    const size_t per_world = protocol->player_count * protocol->blocks;
    const ee_path stored = ee_path_join(runtime->folder, EE_STORED_FILES);
    EE_AUTO(free_pass)
    pass self = {.out = out,
                 .tally = tally,
                 .runtime = runtime,
                 .locked = locked,
                 .ledgers = ledgers,
                 .sink = csv,
                 .starts_room = 1,
                 .scores = {stored.text}};
    EE_TRY(ee_imported_check(&self.scores, protocol));
    while (self.first_played < protocol->player_count &&
           ee_is_imported(&protocol->players[self.first_played])) {
        self.first_played++;
    }
    self.marked = !csv->unmarked && ee_is_scripted(protocol, NULL, locked);
    EE_NEW(self.starts.items, (size_t)2 * EE_COUNTED_STARTS);
    ee_hash_start_labelled(&self.hasher, "echoexam/v1/episodes");
    ee_csv_header(&self.rows, protocol, self.marked);
    for (size_t index = 0; index < ee_cell_count(protocol); index++) {
        const ee_cell cell = ee_cell_at(protocol, index);
        EE_TRY(ee_cell_blame(&cell, gather_cell(&self, &cell)));
        if ((index + 1) % per_world == 0) {
            close_world(&self, index / per_world);
        }
    }
    out->digest = ee_hash_finish(&self.hasher);
    return flush_rows(&self);
}

void ee_gathered_free(ee_gathered *gathered) {
    for (size_t i = 0; i < gathered->failure_count; i++) {
        ee_buffer_free(&gathered->failures[i].detail);
    }
}
