/* Bounded reads, atomic writes and folder walks. */
#ifndef EE_BASE_FILES_H
#define EE_BASE_FILES_H

#include "base/digest.h"

#include <limits.h>
#include <sys/stat.h>

/* A path by value, so ee_path_of(...).text serves as an argument. A path that does not fit is
 * left at a length that every system call refuses. */
typedef struct ee_path {
    char text[PATH_MAX + 1];
} ee_path;

EE_PRINTF(1, 2) ee_path ee_path_of(const char *format, ...);
/* `name` itself if it is absolute. */
ee_path ee_path_join(const char *folder, const char *name);
/* The folder that holds `path`: "." for a bare name. */
ee_path ee_path_parent(const char *path);
/* Resolves links. The last parts of the path need not exist. */
ee_status ee_path_absolute(ee_path *out, const char *path);
/* Whether `path` is `folder` or lies below it. Both are absolute and resolved. */
bool ee_path_within(const char *path, const char *folder);
/* Whether the path ends in a dot and `extension`, in either case. */
bool ee_path_has_extension(const char *path, const char *extension);
/* True for a dangling link too. */
bool ee_path_exists(const char *path);
bool ee_folder_has(const char *folder, const char *name);

/* Closes *descriptor unless it is negative, and sets it to -1. */
void ee_close(int *descriptor);

/* Opens a regular file to read. Pipes and devices are refused without blocking. */
ee_status ee_file_open(int *out, const char *path);
/* Replaces the contents of `out`. A file past `limit` bytes is refused as file_too_large. */
ee_status ee_file_read(ee_buffer *out, const char *path, size_t limit);
/* `size` may be NULL. */
ee_status ee_file_digest(ee_digest *out, uint64_t *size, const char *path);
/* `path` only names the file in an error. */
ee_status ee_write_all(int descriptor, const void *bytes, size_t size, const char *path);

typedef enum ee_flock {
    EE_FLOCK_TAKEN,
    EE_FLOCK_BUSY,
    EE_FLOCK_UNSUPPORTED /* by the file system */
} ee_flock;

/* flock with LOCK_EX or LOCK_SH, which waits for at most `seconds`. */
ee_status ee_file_lock(ee_flock *out, int descriptor, int kind, double seconds, const char *path);
/* Stores `id` at a path unless a file is there, atomically and with no lock, and says whether the
 * file now holds `id`. */
ee_status ee_file_claim(bool *ours, const char *path, const char *id);

enum {
    EE_WRITE_REPLACE = 1, /* without it, an existing file is refused as output_exists */
    EE_WRITE_SYNC = 2,    /* sync the file and its folder, so that it outlives a power cut */
    EE_WRITE_PRIVATE = 4, /* mode 0600 */
    EE_WRITE_PARENTS = 8  /* make the folders above it, unless they exist */
};

/* A file that takes its name only once it is whole. Until then it is PATH.PID.partial. */
typedef struct ee_draft {
    int descriptor;
    int flags;
    bool open;
    ee_path path;
    ee_path partial;
} ee_draft;

ee_status ee_draft_open(ee_draft *draft, const char *path, int flags);
ee_status ee_draft_write(ee_draft *draft, const void *bytes, size_t size);
/* Gives the file its name. It stays open for appending. */
ee_status ee_draft_publish(ee_draft *draft);
/* Closes the file, and removes it unless it was published. A zeroed draft is fine. */
void ee_draft_close(ee_draft *draft);

/* Both are atomic, and take EE_WRITE_* flags. A copy keeps the permission to execute. */
ee_status ee_file_write(const char *path, const void *bytes, size_t size, int flags);
ee_status ee_file_copy(const char *to, const char *from, int flags);

/* Makes a folder and its parents, unless they exist. */
ee_status ee_folder_ensure(const char *path);
/* Makes a folder that must be new (output_exists), and its parents. */
ee_status ee_folder_create(const char *path, mode_t mode);
/* Makes a private folder under $TMPDIR. The caller removes it. */
ee_status ee_folder_temporary(ee_path *out);
/* Removes a file or a whole tree without following links. A missing one is fine. */
ee_status ee_tree_remove(const char *path);

/* Calls `visit` for every entry below `root` but folders, with its path from the root. Each
 * folder is read in byte order. Links are reported, not followed. Depth is limited to 64. */
typedef ee_status ee_visit(void *context, const char *name, const struct stat *facts);
ee_status ee_tree_walk(const char *root, ee_visit *visit, void *context);
/* The same, but a folder whose path `is_leaf` accepts is visited and not entered. */
ee_status ee_tree_walk_pruned(const char *root, bool (*is_leaf)(const char *name), ee_visit *visit,
                              void *context);

#endif
