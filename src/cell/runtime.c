#include "cell/runtime.h"

#include "evidence/receipts.h"
#include "process/fork_server.h"

#include <stdlib.h>

ee_status ee_runtime_hide(ee_runtime *runtime, const char *path) {
    if (!path || !path[0]) {
        return EE_OK;
    }
    ee_path absolute;
    EE_TRY(ee_path_absolute(&absolute, path));
    size_t count = 0;
    while (runtime->private_paths[count]) {
        count++;
    }
    if (count == EE_PRIVATE_PATH_LIMIT) {
        return ee_fail(EE_LACKING, "system_error", "too many paths are to be kept private");
    }
    runtime->private_paths[count] = strdup(absolute.text);
    return runtime->private_paths[count] ? EE_OK : ee_fail_memory();
}

ee_status ee_runtime_open(ee_runtime **out, const ee_protocol *protocol,
                          const ee_runtime_options *options) {
    ee_runtime *runtime;
    EE_NEW(runtime, 1);
    *out = runtime;
    runtime->protocol = protocol;
    runtime->options = *options;
    runtime->folder = options->folder;
    runtime->memo = EE_MEMO_EMPTY;
    runtime->warnings = EE_WARNINGS_EMPTY;
    runtime->seeds.protocol = protocol;
    runtime->pool = (ee_pool){.jobs = options->jobs ? options->jobs : ee_core_count(),
                              .progress = options->progress,
                              .warning = options->warning,
                              .user = options->user,
                              .warnings = &runtime->warnings,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .cell_ended = PTHREAD_COND_INITIALIZER};
    runtime->host = (ee_host){.base = runtime->base.text,
                              .python = options->python,
                              .private_paths = (const char *const *)runtime->private_paths,
                              .stop = &runtime->pool.stop,
                              .memo = &runtime->memo,
                              .warnings = &runtime->warnings,
                              .format = protocol->format};
    EE_TRY(ee_fork_servers_open(&runtime->host.fork_servers));
    EE_NEW(runtime->trained, protocol->training_count * protocol->planned_blocks);
    EE_NEW(runtime->loaded, protocol->player_count);
    EE_NEW(runtime->starts, protocol->player_count);
    EE_NEW(runtime->pool.running, protocol->arm_count);
    EE_TRY(ee_path_absolute(&runtime->base, options->base ? options->base : protocol->base.text));
    if (options->folder) {
        ee_path authority;
        EE_TRY(ee_authority_path(&authority, options->folder));
        EE_TRY(ee_runtime_hide(runtime, options->folder));
        EE_TRY(ee_runtime_hide(runtime, authority.text));
    }
    return ee_runtime_hide(runtime, protocol->file.text);
}

void ee_runtime_close(ee_runtime **runtime) {
    ee_runtime *self = *runtime;
    if (!self) {
        return;
    }
    const ee_protocol *protocol = self->protocol;
    for (size_t i = 0; self->trained && i < protocol->training_count * protocol->planned_blocks;
         i++) {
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
    free(self->pool.running);
    free(self);
    *runtime = NULL;
}
