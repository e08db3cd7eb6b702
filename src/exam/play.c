/* Playing cells on threads, and taking up those that an interruption cut. */
#include "cell/checkpoints.h"
#include "cell/lock.h"
#include "cell/loop.h"
#include "cell/notes.h"
#include "evidence/inputs.h"
#include "exam/exam.h"
#include "protocol/imported.h"
#include "result/gather.h"

#include <stdlib.h>

/* What a thread keeps from cell to cell. */
typedef struct trace_buffers {
    ee_trace_writer writer;
    ee_trace_reader reader;
} trace_buffers;

typedef struct schedule {
    ee_exam *exam;
    size_t first_turn;
    trace_buffers *by_thread;
} schedule;

typedef struct cell_run {
    ee_exam *exam;
    ee_cell cell;
    ee_path path;
    trace_buffers *buffers;
    ee_episodes recorded;
    ee_loop loop;
} cell_run;

static void free_schedule(schedule *self) {
    for (size_t i = 0; self->by_thread && i < self->exam->runtime->pool.jobs; i++) {
        ee_trace_writer_free(&self->by_thread[i].writer);
        ee_trace_reader_free(&self->by_thread[i].reader);
    }
    free(self->by_thread);
}

static void free_cell_run(cell_run *self) {
    ee_loop_close(&self->loop);
    ee_episodes_free(&self->recorded);
}

/* The episodes in the whole batches of an earlier trace, and whether it was ended. */
static ee_status count_kept(size_t *kept, bool *finished, cell_run *self) {
    const ee_protocol *protocol = self->exam->protocol;
    ee_trace_reader *reader = &self->buffers->reader;
    ee_status status = ee_trace_open(reader, self->path.text, self->cell.number);
    while (status == EE_OK && *kept < protocol->episodes) {
        const size_t count = ee_cell_batch(protocol, &self->cell, *kept);
        status = ee_read_batch(self->recorded.items, reader, &self->exam->runtime->seeds,
                               &self->cell, *kept, count, NULL);
        *kept += status == EE_OK ? count : 0;
    }
    status = status == EE_OK ? ee_trace_expect_end(reader) : status;
    *finished = status == EE_OK;
    if (*finished || ee_cause_of(status) == EE_CAUSE_TRACE_CUT) {
        return EE_OK;
    }
    ee_error_append("; if a power cut did that, remove the file, and the cell is played anew");
    return status;
}

/* Calls `use` with each batch of the first `kept` episodes on disk. */
static ee_status each_kept(cell_run *self, size_t kept,
                           ee_status (*use)(cell_run *, const ee_round *)) {
    if (kept) {
        EE_TRY(ee_trace_open(&self->buffers->reader, self->path.text, self->cell.number));
    }
    ee_round round = {.script = self->recorded.items, .without_agent = self->cell.player->fresh};
    for (; round.first < kept; round.first += round.count) {
        round.count = ee_cell_batch(self->exam->protocol, &self->cell, round.first);
        EE_TRY(ee_read_batch(self->recorded.items, &self->buffers->reader,
                             &self->exam->runtime->seeds, &self->cell, round.first, round.count,
                             NULL));
        EE_TRY(use(self, &round));
    }
    return EE_OK;
}

static ee_status copy_round(cell_run *self, const ee_round *round) {
    return ee_trace_append(&self->buffers->writer, round->script, round->count);
}

static ee_status feed_round(cell_run *self, const ee_round *round) {
    const ee_status status = ee_loop_play(&self->loop, round);
    /* A world that is not deterministic may refuse a recorded action. The record still stands. */
    return ee_cause_of(status) == EE_CAUSE_ACTION_ILLEGAL ? EE_OK : status;
}

/* Outside code is read from the user's files each time that it starts. An episode that an edited
 * file played must not be kept, or undoing the edit and resuming would hide it. */
static ee_status check_files(const cell_run *self, size_t first) {
    const ee_exam *exam = self->exam;
    const bool started = (self->loop.opened_agent && self->cell.player->kind->foreign) ||
                         (first == 0 && self->cell.world->kind->foreign);
    if (!started) {
        return EE_OK;
    }
    ee_digest stamp;
    bool touched;
    EE_TRY(ee_inputs_stamp(&stamp, exam->protocol->inputs, &exam->runtime->host));
    EE_TRY(ee_checkpoint_touched(&touched, exam->runtime, &self->cell));
    if (touched || !ee_digest_equal(&stamp, &exam->stamp)) {
        return ee_lock_recheck(exam->custody.lock, exam->runtime, false);
    }
    return EE_OK;
}

static ee_status play_rest(cell_run *self, size_t kept) {
    ee_runtime *runtime = self->exam->runtime;
    EE_TRY(ee_loop_open(&self->loop, runtime, &self->cell));
    EE_TRY(ee_loop_assign(&self->loop));
    EE_TRY(ee_loop_serve(&self->loop, false));
    EE_TRY(each_kept(self, kept, feed_round));
    if (kept) {
        EE_TRY(ee_lock_recheck(self->exam->custody.lock, runtime, false));
    }
    for (ee_round round = {.first = kept}; round.first < runtime->protocol->episodes;
         round.first += round.count) {
        round.count = ee_cell_batch(runtime->protocol, &self->cell, round.first);
        EE_TRY(ee_loop_play(&self->loop, &round));
        EE_TRY(check_files(self, round.first));
        EE_TRY(ee_notes_save(&self->loop, round.count, &self->exam->custody.lock_digest));
        EE_TRY(ee_ledger_sync(ee_loop_ledger(&self->loop)));
        EE_TRY(ee_trace_append(&self->buffers->writer, self->loop.played.items, round.count));
        atomic_fetch_add_explicit(&runtime->pool.episodes_done, round.count, memory_order_relaxed);
    }
    return EE_OK;
}

static ee_status play_cell(ee_exam *exam, const ee_cell *cell, trace_buffers *buffers) {
    const ee_protocol *protocol = exam->protocol;
    EE_AUTO(free_cell_run)
    cell_run self = {exam, *cell, ee_trace_path(exam->runtime->folder, cell->number), buffers};
    size_t kept = 0;
    uint32_t restarted = 0;
    if (ee_path_exists(self.path.text)) {
        bool finished;
        EE_TRY(ee_episodes_new(&self.recorded, cell->player->width));
        buffers->reader.restarted = 0;
        EE_TRY(count_kept(&kept, &finished, &self));
        exam->runtime->pool.episodes_done += kept;
        if (finished) {
            return EE_OK;
        }
        restarted = buffers->reader.restarted + (uint32_t)ee_cell_batch(protocol, cell, kept);
    }
    /* A cut frame cannot be continued, so its episodes are copied into a new one. */
    EE_TRY(ee_trace_begin(&buffers->writer, self.path.text, cell->number, restarted));
    EE_TRY(each_kept(&self, kept, copy_round));
    EE_TRY(ee_trace_publish(&buffers->writer));
    if (kept < protocol->episodes) {
        EE_TRY(play_rest(&self, kept));
    }
    return ee_trace_end(&buffers->writer);
}

static ee_status play_turn(void *context, size_t index, size_t worker) {
    const schedule *self = context;
    ee_exam *exam = self->exam;
    const ee_cell cell = ee_cell_in_turn(exam->protocol, self->first_turn + index);
    const uint32_t shards = exam->options->shard_count;
    if (shards && cell.index % shards != exam->options->shard % shards) {
        return EE_OK;
    }
    if (ee_is_imported(cell.player)) {
        exam->runtime->pool.episodes_done += exam->protocol->episodes;
        return EE_OK;
    }
    ee_pool_enter(&exam->runtime->pool, cell.player);
    ee_status status = ee_pool_check_stop(&exam->runtime->pool);
    status = status == EE_OK ? play_cell(exam, &cell, &self->by_thread[worker]) : status;
    ee_pool_leave(&exam->runtime->pool, cell.player);
    return ee_cell_blame(&cell, status);
}

ee_status ee_exam_play(ee_exam *exam, size_t first_block, size_t block_count) {
    const size_t per_block = exam->protocol->world_count * exam->protocol->player_count;
    EE_AUTO(free_schedule) schedule self = {exam, first_block * per_block};
    EE_NEW(self.by_thread, exam->runtime->pool.jobs);
    return ee_pool_run(&exam->runtime->pool, block_count * per_block, play_turn, &self);
}
