/* A trace: one cell's episodes, appended to one zstd frame. docs/reference/formats.md gives the
 * bytes. */
#ifndef EE_EVIDENCE_TRACE_H
#define EE_EVIDENCE_TRACE_H

#include "base/files.h"
#include "evidence/episode.h"

#include <zstd.h>

ee_path ee_trace_path(const char *folder, size_t cell);

/* Starts zeroed. It can write one trace after another, which saves setting up the compressor. */
typedef struct ee_trace_writer {
    ZSTD_CCtx *compressor;
    ee_draft file;
    ee_buffer plain, packed;
    double synced_at;
} ee_trace_writer;

/* Starts a trace that replaces any file at `path` once it is published. `restarted` counts the
 * episodes of this cell that an interruption has cut off so far. */
ee_status ee_trace_begin(ee_trace_writer *writer, const char *path, size_t cell,
                         uint32_t restarted);
/* Once this returns the episodes outlive the process. They outlive a power cut once a later call
 * has synced the file, which happens when a second has passed. */
ee_status ee_trace_append(ee_trace_writer *writer, const ee_episode *episodes, size_t count);
ee_status ee_trace_publish(ee_trace_writer *writer);
/* Ends the frame, which marks the cell as finished. */
ee_status ee_trace_end(ee_trace_writer *writer);
void ee_trace_writer_free(ee_trace_writer *writer);

/* Starts zeroed, and can read one trace after another. Its memory is bounded whatever it reads. */
typedef struct ee_trace_reader {
    ZSTD_DCtx *decompressor;
    int descriptor;
    bool open;
    bool ended; /* the frame's end has been read */
    ee_path path;
    ee_buffer packed, record;
    size_t taken; /* of `packed` */
    uint32_t restarted;
} ee_trace_reader;

/* Refuses another format and another cell's trace. */
ee_status ee_trace_open(ee_trace_reader *reader, const char *path, size_t cell);
static inline ee_status ee_trace_open_in(ee_trace_reader *reader, const char *folder, size_t cell) {
    return ee_trace_open(reader, ee_trace_path(folder, cell).text, cell);
}
/* Reads up to `wanted` whole episodes. Fewer means that the trace is over or was cut off. Each
 * record, with its size in front, also goes to `hasher` unless that is NULL. */
ee_status ee_trace_read(ee_trace_reader *reader, ee_episode *out, size_t *count, size_t wanted,
                        ee_hasher *hasher);
/* Reads one episode, which must be there (episode_missing). */
ee_status ee_trace_next(ee_trace_reader *reader, ee_episode *out);
/* Fails unless the frame and the file both end here (episode_extra, trace_cut). */
ee_status ee_trace_expect_end(ee_trace_reader *reader);
void ee_trace_reader_free(ee_trace_reader *reader);

#endif
