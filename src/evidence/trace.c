#include "evidence/trace.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    FORMAT = 1,
    WINDOW_LOG = 17,
    DETAIL_LIMIT = 1 << 14,
    CHUNK = 1 << 16
};

typedef struct trace_head {
    char magic[8];
    uint32_t format, cell, restarted;
} trace_head;

static const char MAGIC[8] = "EETRACE";

ee_path ee_trace_path(const char *folder, size_t cell) {
    return ee_path_of("%s/traces/%06zu.zst", folder, cell);
}

static ee_status flush(ee_trace_writer *writer, ZSTD_EndDirective how) {
    const size_t room = ZSTD_compressBound(writer->plain.size) + 64;
    ZSTD_inBuffer in = {writer->plain.data, writer->plain.size, 0};
    ZSTD_outBuffer out = {ee_buffer_reserve(&writer->packed, room), room, 0};
    EE_TRY(ee_buffer_status(&writer->plain));
    EE_TRY(ee_buffer_status(&writer->packed));
    for (size_t left = 1; left; out.pos = 0) {
        left = ZSTD_compressStream2(writer->compressor, &out, &in, how);
        if (ZSTD_isError(left)) {
            return ee_fail_memory();
        }
        EE_TRY(ee_draft_write(&writer->file, out.dst, out.pos));
    }
    ee_buffer_resize(&writer->plain, 0);
    return EE_OK;
}

/* A trace may be cut at any byte, so only one that replaces another needs to be a draft. */
static ee_status open_file(ee_draft *file, const char *path, uint32_t restarted) {
    ee_draft_close(file);
    *file = (ee_draft){.descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666),
                       .path = ee_path_of("%s", path)};
    file->open = file->descriptor >= 0;
    if (file->open) {
        return EE_OK;
    }
    return ee_draft_open(file, path, EE_WRITE_REPLACE | (restarted ? EE_WRITE_SYNC : 0));
}

ee_status ee_trace_begin(ee_trace_writer *writer, const char *path, size_t cell,
                         uint32_t restarted) {
    if (!writer->compressor) {
        writer->compressor = ZSTD_createCCtx();
        if (!writer->compressor) {
            return ee_fail_memory();
        }
        /* Every episode is flushed as a block. A negative level builds no Huffman table for it. */
        ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, -1);
        ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_windowLog, WINDOW_LOG);
        ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    }
    ZSTD_CCtx_reset(writer->compressor, ZSTD_reset_session_only);
    EE_TRY(open_file(&writer->file, path, restarted));
    writer->synced_at = ee_seconds();
    trace_head head = {.format = FORMAT, .cell = (uint32_t)cell, .restarted = restarted};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    ee_buffer_resize(&writer->plain, 0);
    ee_buffer_add(&writer->plain, &head, sizeof head);
    return flush(writer, ZSTD_e_flush);
}

ee_status ee_trace_append(ee_trace_writer *writer, const ee_episode *episodes, size_t count) {
    ee_buffer *plain = &writer->plain;
    for (size_t i = 0; i < count; i++) {
        const size_t start = plain->size;
        uint32_t size = 0;
        ee_buffer_add(plain, &size, sizeof size);
        ee_episode_encode(plain, &episodes[i]);
        EE_TRY(ee_buffer_status(plain));
        size = (uint32_t)(plain->size - start - sizeof size);
        memcpy(plain->data + start, &size, sizeof size);
        const ee_buffer *detail = &episodes[i].detail;
        size = (uint32_t)(detail->size < DETAIL_LIMIT ? detail->size : DETAIL_LIMIT);
        ee_buffer_add(plain, &size, sizeof size);
        ee_buffer_add(plain, detail->data, size);
    }
    EE_TRY(flush(writer, ZSTD_e_flush));
    if (ee_seconds() - writer->synced_at >= 1) {
        if (fdatasync(writer->file.descriptor) != 0) {
            return ee_fail_errno("write", writer->file.path.text);
        }
        writer->synced_at = ee_seconds();
    }
    return EE_OK;
}

ee_status ee_trace_publish(ee_trace_writer *writer) {
    return writer->file.partial.text[0] ? ee_draft_publish(&writer->file) : EE_OK;
}

ee_status ee_trace_end(ee_trace_writer *writer) {
    EE_TRY(flush(writer, ZSTD_e_end));
    ee_draft_close(&writer->file);
    return EE_OK;
}

void ee_trace_writer_free(ee_trace_writer *writer) {
    ZSTD_freeCCtx(writer->compressor);
    ee_draft_close(&writer->file);
    ee_buffer_free(&writer->plain);
    ee_buffer_free(&writer->packed);
}

static ee_status corrupt(const ee_trace_reader *reader, const char *what) {
    return ee_fail(EE_BAD_EVIDENCE, "trace_corrupt", "%s is damaged: %s", reader->path.text, what);
}

/* Leaves `packed` empty only at the end of the file. */
static ee_status refill(ee_trace_reader *reader) {
    if (reader->taken < reader->packed.size) {
        return EE_OK;
    }
    ee_buffer_resize(&reader->packed, 0);
    reader->taken = 0;
    char *room = ee_buffer_reserve(&reader->packed, CHUNK);
    EE_TRY(ee_buffer_status(&reader->packed));
    const ssize_t size = TEMP_FAILURE_RETRY(read(reader->descriptor, room, CHUNK));
    if (size < 0) {
        return ee_fail_errno("read", reader->path.text);
    }
    ee_buffer_resize(&reader->packed, (size_t)size);
    return EE_OK;
}

/* Fills `bytes`, or clears *whole where the trace stops before that. */
static ee_status unpack(ee_trace_reader *reader, bool *whole, void *bytes, size_t size) {
    ZSTD_outBuffer out = {bytes, size, 0};
    /* Empty blocks, which is how a run of zeros reads, could go on without end. */
    for (int idle = 0; *whole && out.pos < size && !reader->ended && idle < 4;) {
        EE_TRY(refill(reader));
        ZSTD_inBuffer in = {reader->packed.data, reader->packed.size, reader->taken};
        const size_t before = out.pos;
        const size_t hint = ZSTD_decompressStream(reader->decompressor, &out, &in);
        if (ZSTD_isError(hint)) {
            return corrupt(reader, ZSTD_getErrorName(hint));
        }
        reader->taken = in.pos;
        reader->ended = hint == 0;
        idle = in.size ? idle + 1 : INT_MAX;
        idle = out.pos > before ? 0 : idle;
    }
    *whole = *whole && out.pos == size;
    return EE_OK;
}

static ee_status unpack_sized(ee_trace_reader *reader, bool *whole, ee_buffer *out, size_t limit) {
    uint32_t size = 0;
    EE_TRY(unpack(reader, whole, &size, sizeof size));
    if (*whole && size > limit) {
        return corrupt(reader, "a record is past the limit on size");
    }
    size = *whole ? size : 0;
    ee_buffer_resize(out, 0);
    char *room = ee_buffer_reserve(out, size);
    EE_TRY(ee_buffer_status(out));
    EE_TRY(unpack(reader, whole, room, size));
    ee_buffer_resize(out, *whole ? size : 0);
    return EE_OK;
}

ee_status ee_trace_open(ee_trace_reader *reader, const char *path, size_t cell) {
    if (!reader->decompressor) {
        reader->decompressor = ZSTD_createDCtx();
        if (!reader->decompressor) {
            return ee_fail_memory();
        }
        ZSTD_DCtx_setParameter(reader->decompressor, ZSTD_d_windowLogMax, 23);
    }
    ZSTD_DCtx_reset(reader->decompressor, ZSTD_reset_session_only);
    if (reader->open) {
        ee_close(&reader->descriptor);
    }
    reader->path = ee_path_of("%s", path);
    reader->taken = reader->packed.size;
    reader->ended = false;
    reader->open = true;
    EE_TRY(ee_file_open(&reader->descriptor, path));
    trace_head head;
    bool whole = true;
    EE_TRY(unpack(reader, &whole, &head, sizeof head));
    if (!whole) {
        return ee_fail(EE_BAD_EVIDENCE, "trace_cut", "%s is cut short", path);
    }
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0 || head.format != FORMAT) {
        return corrupt(reader, "it is no trace of format 1");
    }
    reader->restarted = head.restarted;
    return head.cell == cell ? EE_OK : corrupt(reader, "it is another cell's trace");
}

ee_status ee_trace_read(ee_trace_reader *reader, ee_episode *out, size_t *count, size_t wanted,
                        ee_hasher *hasher) {
    size_t room = EE_RECORD_LIMIT;
    for (*count = 0; *count < wanted; ++*count) {
        ee_episode *episode = &out[*count];
        bool whole = true;
        room += 1024; /* for all of a record but its actions and rewards */
        EE_TRY(unpack_sized(reader, &whole, &reader->record, room));
        EE_TRY(unpack_sized(reader, &whole, &episode->detail, DETAIL_LIMIT));
        if (!whole) {
            break;
        }
        room -= reader->record.size;
        const ee_status status =
            ee_episode_decode(episode, reader->record.data, reader->record.size);
        if (status != EE_OK) {
            ee_error_prefix("%s is damaged: ", reader->path.text);
            return status;
        }
        if (hasher) {
            const uint32_t size = (uint32_t)reader->record.size;
            ee_hash_add(hasher, &size, sizeof size);
            ee_hash_add(hasher, reader->record.data, size);
        }
    }
    return EE_OK;
}

ee_status ee_trace_next(ee_trace_reader *reader, ee_episode *out) {
    size_t count;
    EE_TRY(ee_trace_read(reader, out, &count, 1, NULL));
    return count ? EE_OK
                 : ee_fail(EE_BAD_EVIDENCE, "episode_missing", "%s ends early", reader->path.text);
}

ee_status ee_trace_expect_end(ee_trace_reader *reader) {
    char byte;
    bool more = true;
    EE_TRY(unpack(reader, &more, &byte, 1));
    if (!more && !reader->ended) {
        return ee_fail(EE_BAD_EVIDENCE, "trace_cut", "%s is cut short", reader->path.text);
    }
    EE_TRY(refill(reader));
    if (more || reader->packed.size) {
        return ee_fail(EE_BAD_EVIDENCE, "episode_extra", "%s goes on past its cell's last episode",
                       reader->path.text);
    }
    return EE_OK;
}

void ee_trace_reader_free(ee_trace_reader *reader) {
    ZSTD_freeDCtx(reader->decompressor);
    if (reader->open) {
        ee_close(&reader->descriptor);
    }
    ee_buffer_free(&reader->packed);
    ee_buffer_free(&reader->record);
}
