#include "report/gather.h"

#include "cell/starts.h"
#include "report/csv.h"
#include "report/ledgers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Past so many distinct starts of one world, the report says "at least". */
enum {
    COUNTED_STARTS = 1 << 17,
    FAILURE_KINDS = 200,
    CSV_CHUNK = 1 << 16
};

static ee_status check_episode(const ee_episode *episode, const ee_venue *venue,
                               const ee_cell *cell, size_t index) {
    if (episode->index != index) {
        return ee_fail(EE_BAD_EVIDENCE,
                       episode->index < index ? "episode_repeated" : "episode_misplaced",
                       "episode %u stands where episode %zu is due", episode->index, index);
    }
    uint64_t seed;
    EE_TRY(ee_venue_world_seed(&seed, venue, cell, index));
    if (episode->seed != seed) {
        return ee_fail(EE_BAD_EVIDENCE, "seed_mismatch",
                       "episode %zu has the seed %" PRIu64 ", where the protocol gives %" PRIu64,
                       index, episode->seed, seed);
    }
    if (episode->value_count != ee_value_count(cell->world, cell->player) ||
        episode->turns > venue->protocol->step_limit ||
        (episode->ending == EE_ENDED_RESIGNED && !cell->player->kind->resigns) ||
        (episode->failure[0] && episode->values[EE_VALUE_SUCCESS] != 0)) {
        return ee_fail(EE_BAD_EVIDENCE, "trace_corrupt",
                       "episode %zu cannot be one of this protocol", index);
    }
    return EE_OK;
}

ee_status ee_read_batch(ee_episode *out, ee_trace_reader *reader, const ee_venue *venue,
                        const ee_cell *cell, size_t first, size_t count, ee_hasher *hasher) {
    size_t found;
    EE_TRY(ee_trace_read(reader, out, &found, count, hasher));
    for (size_t i = 0; i < found; i++) {
        EE_TRY(check_episode(&out[i], venue, cell, first + i));
    }
    if (found < count) {
        return ee_fail(EE_BAD_EVIDENCE, reader->ended ? "episode_missing" : "trace_cut",
                       "%s ends before episode %zu", reader->path.text, first + found);
    }
    return EE_OK;
}

typedef struct pass {
    ee_gathered *out;
    const ee_venue *venue;
    const json_t *locked;
    const ee_csv_sink *sink;
    bool marked; /* the CSV has the column "scripted" */
    ee_trace_reader reader;
    ee_episode episode;
    ee_hasher hasher;
    ee_buffer rows;
    ee_csv_cell csv;
    ee_starts starts; /* of the present world; tidied whenever it is full */
    size_t starts_room;
} pass;

static void free_pass(pass *self) {
    ee_trace_reader_free(&self->reader);
    ee_episode_free(&self->episode);
    ee_buffer_free(&self->rows);
    ee_csv_cell_free(&self->csv);
    free(self->starts.items);
}

static void count_start(pass *self, uint64_t start) {
    ee_starts *starts = &self->starts;
    if (starts->count == self->starts_room) {
        ee_starts_tidy(starts);
        /* Either enough are counted, or there is room for as many again as there are. */
        self->starts_room = starts->count >= COUNTED_STARTS ? 0 : 2 * starts->count + 1;
    }
    if (self->starts_room) {
        starts->items[starts->count++] = start;
    }
}

static ee_status close_world(pass *self, const ee_named_world *world) {
    ee_starts_tidy(&self->starts);
    const bool capped = self->starts.count >= COUNTED_STARTS;
    json_t *entry = json_pack("{s:I}", capped ? "distinct_starts_at_least" : "distinct_starts",
                              (json_int_t)(capped ? COUNTED_STARTS : self->starts.count));
    self->starts.count = 0;
    self->starts_room = 1;
    return ee_json_set(self->out->starts, world->name, entry);
}

static ee_status count_failure(json_t *failures, const ee_cell *cell, const ee_episode *episode) {
    size_t index;
    json_t *kind;
    json_array_foreach (failures, index, kind) {
        if (strcmp(ee_json_text(kind, "arm", ""), cell->player->name) == 0 &&
            strcmp(ee_json_text(kind, "code", ""), episode->failure) == 0) {
            return ee_json_set(kind, "episodes",
                               json_integer(ee_json_int(kind, "episodes", 0) + 1));
        }
    }
    if (json_array_size(failures) == FAILURE_KINDS) {
        return EE_OK;
    }
    return ee_json_push(failures,
                        json_pack("{s:s, s:s, s:i, s:{s:s, s:I, s:I, s:o}}", "arm",
                                  cell->player->name, "code", episode->failure, "episodes", 1,
                                  "first", "world", cell->world->name, "block",
                                  (json_int_t)cell->block, "episode", (json_int_t)episode->index,
                                  "detail", ee_json_printable(ee_buffer_string(&episode->detail))));
}

static ee_status flush_rows(pass *self) {
    EE_TRY(ee_buffer_status(&self->rows));
    EE_TRY(self->sink->write(self->sink->context, self->rows.data, self->rows.size));
    ee_buffer_resize(&self->rows, 0);
    return EE_OK;
}

static ee_status gather_cell(pass *self, const ee_cell *cell) {
    const ee_protocol *protocol = self->venue->protocol;
    const size_t player = (size_t)(cell->player - protocol->players);
    const size_t columns = protocol->column_count;
    const ee_episode *episode = &self->episode;
    int positions[EE_COLUMN_LIMIT];
    for (size_t i = 0; i < columns; i++) {
        positions[i] = ee_value_position(cell->world, cell->player, protocol->columns[i]);
    }
    EE_TRY(ee_csv_cell_set(&self->csv, protocol, cell, self->marked,
                           ee_is_scripted(protocol, cell->player, self->locked)));
    EE_TRY(ee_trace_open(&self->reader, ee_trace_path(self->venue->folder, cell->index).text,
                         cell->index));
    self->out->restarted += self->reader.restarted;
    for (size_t index = 0; index < protocol->episodes; index++) {
        EE_TRY(ee_read_batch(&self->episode, &self->reader, self->venue, cell, index, 1,
                             &self->hasher));
        double row[EE_COLUMN_LIMIT];
        for (size_t i = 0; i < columns; i++) {
            row[i] = positions[i] < 0 ? NAN : episode->values[positions[i]];
        }
        ee_tally_add(&self->out->tally, cell, episode, row,
                     ee_starts_contain(&self->venue->starts[player], episode->start));
        if (player == 0) {
            count_start(self, episode->start);
        }
        EE_TRY(episode->failure[0] ? count_failure(self->out->failures, cell, episode) : EE_OK);
        ee_csv_row(&self->rows, &self->csv, episode, row, columns);
        EE_TRY(self->rows.size >= CSV_CHUNK ? flush_rows(self) : EE_OK);
    }
    return ee_trace_expect_end(&self->reader);
}

ee_status ee_gather(ee_gathered *out, const ee_venue *venue, const json_t *lock,
                    const ee_csv_sink *csv) {
    const json_t *locked = json_object_get(lock, "model");
    const ee_protocol *protocol = venue->protocol;
    const size_t per_world = protocol->player_count * protocol->blocks;
    EE_AUTO(free_pass)
    pass self = {.out = out, .venue = venue, .locked = locked, .sink = csv, .starts_room = 1};
    self.marked = !csv->unmarked && ee_is_scripted(protocol, NULL, locked);
    out->starts = json_object();
    out->failures = json_array();
    EE_TRY(ee_tally_open(&out->tally, protocol, json_object_get(lock, "files")));
    EE_NEW(self.starts.items, (size_t)2 * COUNTED_STARTS);
    ee_hash_start_labelled(&self.hasher, "echoexam/v1/episodes");
    ee_csv_header(&self.rows, protocol, self.marked);
    for (size_t index = 0; index < ee_cell_count(protocol); index++) {
        const ee_cell cell = ee_cell_at(protocol, index);
        EE_TRY(ee_cell_blame(&cell, gather_cell(&self, &cell)));
        EE_TRY((index + 1) % per_world == 0 ? close_world(&self, cell.world) : EE_OK);
    }
    out->episodes = ee_hash_finish(&self.hasher);
    return flush_rows(&self);
}

void ee_gathered_free(ee_gathered *gathered) {
    ee_tally_free(&gathered->tally);
    json_decref(gathered->starts);
    json_decref(gathered->failures);
}
