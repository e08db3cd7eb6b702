/* durable_writing RESULT COPY: stores a finished result again as a run does, an episode at a time,
 * and prints the seconds and the CPU seconds that this took. Reading the episodes is not timed. */
#include "base/clock.h"
#include "evidence/trace.h"
#include "report/contents.h"
#include "result/custody.h"
#include "studies/studies.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

typedef struct copying {
    const char *from, *to;
    double seconds, cpu_seconds;
} copying;

/* Call it with -1 before the work and with 1 after it. */
static void clock_in(copying *job, int sign) {
    job->seconds += sign * ee_seconds();
    job->cpu_seconds += sign * (double)clock() / CLOCKS_PER_SEC;
}

static ee_status store_traces(copying *job, const ee_protocol *protocol) {
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO(ee_trace_writer_free) ee_trace_writer writer = {0};
    EE_AUTO(ee_episodes_free) ee_episodes episodes = {0};
    EE_TRY(ee_episodes_new(&episodes, protocol->episodes));
    EE_TRY(ee_folder_ensure(ee_path_join(job->to, "traces").text));
    for (size_t cell = 0; cell < ee_cell_count(protocol); cell++) {
        size_t count;
        EE_TRY(ee_trace_open(&reader, ee_trace_path(job->from, cell).text, cell));
        EE_TRY(ee_trace_read(&reader, episodes.items, &count, episodes.count, NULL));
        clock_in(job, -1);
        EE_TRY(ee_trace_begin(&writer, ee_trace_path(job->to, cell).text, cell, 0));
        EE_TRY(ee_trace_publish(&writer));
        for (size_t i = 0; i < count; i++) {
            EE_TRY(ee_trace_append(&writer, &episodes.items[i], 1));
        }
        EE_TRY(ee_trace_end(&writer));
        clock_in(job, 1);
    }
    return EE_OK;
}

static ee_status store_file(void *context, const char *name, const struct stat *facts) {
    (void)facts;
    const copying *job = context;
    if (strncmp(name, "traces/", strlen("traces/")) == 0) {
        return EE_OK;
    }
    const bool synced = !strchr(name, '/') && ee_path_has_extension(name, "json");
    const ee_path to = ee_path_join(job->to, name);
    EE_TRY(ee_folder_ensure(ee_path_parent(to.text).text));
    return ee_file_copy(to.text, ee_path_join(job->from, name).text, synced ? EE_WRITE_SYNC : 0);
}

static ee_status store(copying *job) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_TRY(ee_custody_load_protocol(&protocol, job->from, ee_studies));
    EE_TRY(store_traces(job, protocol));
    clock_in(job, -1);
    EE_TRY(ee_tree_walk(job->from, store_file, job));
    EE_TRY(ee_contents_list(&(ee_contents){job->to}));
    EE_AUTO(ee_close) int folder = open(job->to, O_RDONLY | O_CLOEXEC);
    if (folder < 0 || syncfs(folder) != 0) {
        return ee_fail_errno("sync", job->to);
    }
    clock_in(job, 1);
    return EE_OK;
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: durable_writing RESULT COPY\n", stderr);
        return 2;
    }
    copying job = {words[1], words[2]};
    if (store(&job) != EE_OK) {
        fprintf(stderr, "%s\n", ee_last_error_message());
        return 1;
    }
    printf("%f %f\n", job.seconds, job.cpu_seconds);
    return 0;
}
