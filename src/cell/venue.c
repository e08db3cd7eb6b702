#include "cell/venue.h"

#include "evidence/receipts.h"
#include "evidence/seal.h"
#include "process/fork_server.h"

#include <stdlib.h>

ee_status ee_venue_hide(ee_venue *venue, const char *path) {
    if (!path || !path[0]) {
        return EE_OK;
    }
    ee_path absolute;
    EE_TRY(ee_path_absolute(&absolute, path));
    size_t count = 0;
    while (venue->private_paths[count]) {
        count++;
    }
    if (count == EE_PRIVATE_PATH_LIMIT) {
        return ee_fail(EE_LACKING, "system_error", "too many paths are to be kept private");
    }
    venue->private_paths[count] = strdup(absolute.text);
    return venue->private_paths[count] ? EE_OK : ee_fail_memory();
}

ee_status ee_venue_open(ee_venue **out, const ee_protocol *protocol,
                        const ee_venue_options *options) {
    ee_venue *venue;
    EE_NEW(venue, 1);
    *out = venue;
    venue->protocol = protocol;
    venue->options = *options;
    venue->options.jobs = options->jobs ? options->jobs : ee_core_count();
    venue->folder = options->folder;
    venue->memo = EE_MEMO_EMPTY;
    venue->warnings = EE_WARNINGS_EMPTY;
    pthread_mutex_init(&venue->mutex, NULL);
    pthread_cond_init(&venue->cell_ended, NULL);
    venue->host = (ee_host){.base = venue->base.text,
                            .python = options->python,
                            .private_paths = (const char *const *)venue->private_paths,
                            .stop = &venue->stop,
                            .memo = &venue->memo,
                            .warnings = &venue->warnings,
                            .format = protocol->format};
    EE_TRY(ee_fork_servers_open(&venue->host.fork_servers));
    EE_NEW(venue->trained, protocol->training_count * protocol->blocks);
    EE_NEW(venue->loaded, protocol->player_count);
    EE_NEW(venue->starts, protocol->player_count);
    EE_NEW(venue->running, protocol->arm_count);
    EE_TRY(ee_path_absolute(&venue->base, options->base ? options->base : protocol->base.text));
    if (options->folder) {
        ee_path authority;
        EE_TRY(ee_authority_path(&authority, options->folder));
        EE_TRY(ee_venue_hide(venue, options->folder));
        EE_TRY(ee_venue_hide(venue, authority.text));
    }
    return ee_venue_hide(venue, protocol->file.text);
}

void ee_venue_close(ee_venue **venue) {
    ee_venue *self = *venue;
    if (!self) {
        return;
    }
    const ee_protocol *protocol = self->protocol;
    for (size_t i = 0; self->trained && i < protocol->training_count * protocol->blocks; i++) {
        ee_memory_close(&self->trained[i]);
    }
    for (size_t i = 0; self->starts && i < protocol->player_count; i++) {
        ee_memory_close(&self->loaded[i]);
        free(self->starts[i].borrowed ? NULL : self->starts[i].items);
    }
    for (size_t i = 0; self->private_paths[i]; i++) {
        free(self->private_paths[i]);
    }
    for (size_t i = 0; i < self->binding_count; i++) {
        if (self->bindings[i].owns) {
            ee_provider_close(&self->bindings[i].provider);
        }
    }
    free(self->bindings);
    ee_fork_servers_close(&self->host.fork_servers);
    ee_memo_free(&self->memo);
    ee_warnings_free(&self->warnings);
    free(self->trained);
    free(self->loaded);
    free(self->starts);
    free(self->running);
    free(self);
    *venue = NULL;
}

void ee_venue_show_warnings(ee_venue *venue) {
    ee_warnings_show(&venue->warnings, venue->options.warning, venue->options.user);
}

ee_status ee_venue_check_stop(const ee_venue *venue) {
    if (atomic_load_explicit(&venue->stop, memory_order_relaxed)) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped on request");
    }
    return EE_OK;
}

typedef struct work {
    ee_venue *venue;
    ee_task *task;
    void *context;
} work;

static ee_status run_task(void *context, size_t index, size_t worker) {
    const work *job = context;
    EE_TRY(ee_venue_check_stop(job->venue));
    const ee_status status = job->task(job->context, index, worker);
    if (status != EE_OK) {
        job->venue->stop = true;
    }
    return status;
}

static void report_progress(void *context) {
    ee_venue *venue = ((const work *)context)->venue;
    const ee_venue_options *options = &venue->options;
    if (options->progress && !venue->stop &&
        options->progress(options->user, venue->episodes_done, venue->episodes_due) != 0) {
        venue->stop = true;
    }
}

ee_status ee_venue_parallel(ee_venue *venue, size_t count, ee_task *task, void *context) {
    work job = {venue, task, context};
    ee_venue_show_warnings(venue);
    report_progress(&job);
    const ee_status status =
        ee_parallel(count, venue->options.jobs, run_task, report_progress, &job);
    ee_venue_show_warnings(venue);
    return status;
}

void ee_venue_enter(ee_venue *venue, const ee_player *player) {
    pthread_mutex_lock(&venue->mutex);
    while (player->workers && venue->running[player->arm] >= player->workers) {
        pthread_cond_wait(&venue->cell_ended, &venue->mutex);
    }
    venue->running[player->arm]++;
    pthread_mutex_unlock(&venue->mutex);
}

void ee_venue_leave(ee_venue *venue, const ee_player *player) {
    pthread_mutex_lock(&venue->mutex);
    venue->running[player->arm]--;
    pthread_cond_broadcast(&venue->cell_ended);
    pthread_mutex_unlock(&venue->mutex);
}

ee_status ee_venue_world_seed(uint64_t *out, const ee_venue *venue, const ee_cell *cell,
                              size_t episode) {
    const ee_protocol *protocol = venue->protocol;
    if (!protocol->sealed) {
        *out = protocol->seeds.first + cell->block * protocol->seeds.block_stride + episode;
        return EE_OK;
    }
    if (!venue->has_secret) {
        return ee_fail(EE_BAD_INPUT, "seal_missing", "the seeds are sealed, and no seal is open");
    }
    EE_TRY(ee_seal_world_seed(out, &venue->secret, (uint32_t)cell->block, (uint32_t)episode,
                              venue->mix_in));
    *out &= UINT64_MAX >> (64 - ee_json_int(venue->seed_bits, cell->world->name, 64));
    *out = cell->world->facts.cases ? *out % cell->world->facts.cases : *out;
    return EE_OK;
}
