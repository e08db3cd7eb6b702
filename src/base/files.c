#include "base/files.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 16,
    KERNEL_ENOTSUPP = 524 /* no header has it, but Cray's DVS gives it */
};

void ee_close(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

ee_status ee_file_open(int *out, const char *path) {
    *out = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*out < 0) {
        return ee_fail_errno("read", path);
    }
    struct stat facts;
    if (fstat(*out, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        ee_close(out);
        return ee_fail(EE_BAD_INPUT, "file_not_regular",
                       "%s is a folder, a pipe or a device; name a plain file", path);
    }
    return EE_OK;
}

typedef ee_status chunk_consumer(void *context, const void *bytes, size_t size);

static ee_status read_chunks(const char *path, chunk_consumer *consume, void *context) {
    EE_AUTO(ee_close) int file = -1;
    EE_TRY(ee_file_open(&file, path));
    char chunk[CHUNK];
    for (;;) {
        const ssize_t size = TEMP_FAILURE_RETRY(read(file, chunk, sizeof chunk));
        if (size <= 0) {
            return size == 0 ? EE_OK : ee_fail_errno("read", path);
        }
        EE_TRY(consume(context, chunk, (size_t)size));
    }
}

typedef struct reading {
    ee_buffer *out;
    const char *path;
    size_t limit;
} reading;

static ee_status keep_chunk(void *context, const void *bytes, size_t size) {
    const reading *job = context;
    if (size > job->limit - job->out->size) {
        return ee_fail(EE_BAD_INPUT, "file_too_large", "%s is past the limit of %zu bytes",
                       job->path, job->limit);
    }
    ee_buffer_add(job->out, bytes, size);
    return ee_buffer_status(job->out);
}

ee_status ee_file_read(ee_buffer *out, const char *path, size_t limit) {
    ee_buffer_reserve(out, 0);
    ee_buffer_resize(out, 0);
    EE_TRY(ee_buffer_status(out));
    return read_chunks(path, keep_chunk, &(reading){out, path, limit});
}

ee_status ee_file_digest(ee_digest *out, uint64_t *size, const char *path) {
    ee_counting_hasher job = {.size = 0};
    ee_hash_start(&job.hasher);
    EE_TRY(read_chunks(path, ee_hash_chunk, &job));
    *out = ee_hash_finish(&job.hasher);
    if (size) {
        *size = job.size;
    }
    return EE_OK;
}

ee_status ee_write_all(int descriptor, const void *bytes, size_t size, const char *path) {
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, size - done));
        if (written < 0) {
            return ee_fail_errno("write", path);
        }
        done += (size_t)written;
    }
    return EE_OK;
}

ee_status ee_file_lock(ee_flock *out, int descriptor, int kind, double seconds, const char *path) {
    const double deadline = ee_seconds() + seconds;
    *out = EE_FLOCK_TAKEN;
    while (flock(descriptor, kind | LOCK_NB) != 0) {
        if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP || errno == EINVAL ||
            errno == KERNEL_ENOTSUPP) {
            *out = EE_FLOCK_UNSUPPORTED;
            break;
        }
        if (errno != EWOULDBLOCK) {
            return ee_fail_errno("lock", path);
        }
        if (ee_seconds() >= deadline) {
            *out = EE_FLOCK_BUSY;
            break;
        }
        usleep(2000);
    }
    return EE_OK;
}

ee_status ee_file_claim(bool *ours, const char *path, const char *id) {
    const ee_status status = ee_file_write(path, id, strlen(id), EE_WRITE_SYNC | EE_WRITE_PRIVATE);
    if (!ee_path_exists(path)) {
        return status;
    }
    EE_AUTO(ee_buffer_free) ee_buffer holder = {0};
    EE_TRY(ee_file_read(&holder, path, CHUNK));
    *ours = strcmp(holder.data, id) == 0;
    return EE_OK;
}

ee_status ee_draft_open(ee_draft *draft, const char *path, int flags) {
    if (flags & EE_WRITE_PARENTS) {
        EE_TRY(ee_folder_ensure(ee_path_parent(path).text));
    }
    draft->flags = flags;
    draft->path = ee_path_of("%s", path);
    draft->partial = ee_path_of("%s.%d.partial", path, (int)syscall(SYS_gettid));
    draft->descriptor =
        open(draft->partial.text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
             flags & EE_WRITE_PRIVATE ? 0600 : 0666);
    draft->open = draft->descriptor >= 0;
    return draft->open ? EE_OK : ee_fail_errno("write", path);
}

ee_status ee_draft_write(ee_draft *draft, const void *bytes, size_t size) {
    return ee_write_all(draft->descriptor, bytes, size, draft->path.text);
}

static int rename_without_replacing(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) {
        return 0;
    }
    /* NFS, where clusters keep their files, lacks that flag. */
    return errno == EINVAL && link(from, to) == 0 ? unlink(from) : -1;
}

ee_status ee_draft_publish(ee_draft *draft) {
    const char *path = draft->path.text;
    const bool sync = draft->flags & EE_WRITE_SYNC;
    if ((sync && fsync(draft->descriptor) != 0) ||
        (draft->flags & EE_WRITE_REPLACE ? rename : rename_without_replacing)(draft->partial.text,
                                                                              path) != 0) {
        return ee_fail_errno("write", path);
    }
    draft->partial.text[0] = '\0';
    if (sync) {
        EE_AUTO(ee_close)
        int folder = open(ee_path_parent(path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0 || fsync(folder) != 0) {
            return ee_fail_errno("sync the folder of", path);
        }
    }
    return EE_OK;
}

void ee_draft_close(ee_draft *draft) {
    if (draft->open) {
        close(draft->descriptor);
        if (draft->partial.text[0]) {
            unlink(draft->partial.text);
        }
    }
    draft->open = false;
}

ee_status ee_file_write(const char *path, const void *bytes, size_t size, int flags) {
    EE_AUTO(ee_draft_close) ee_draft draft = {0};
    EE_TRY(ee_draft_open(&draft, path, flags));
    EE_TRY(ee_draft_write(&draft, bytes, size));
    return ee_draft_publish(&draft);
}

static ee_status write_chunk(void *draft, const void *bytes, size_t size) {
    return ee_draft_write(draft, bytes, size);
}

ee_status ee_file_copy(const char *to, const char *from, int flags) {
    EE_AUTO(ee_draft_close) ee_draft draft = {0};
    EE_TRY(ee_draft_open(&draft, to, flags));
    EE_TRY(read_chunks(from, write_chunk, &draft));
    struct stat facts;
    if (stat(from, &facts) != 0 ||
        (facts.st_mode & S_IXUSR && fchmod(draft.descriptor, 0755) != 0)) {
        return ee_fail_errno("copy the mode of", from);
    }
    return ee_draft_publish(&draft);
}
