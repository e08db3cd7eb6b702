#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEPTH_LIMIT = 64
};

ee_status ee_folder_ensure(const char *path) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST) {
        return EE_OK;
    }
    const ee_path parent = ee_path_parent(path);
    if (errno != ENOENT || strcmp(parent.text, path) == 0) {
        return ee_fail_errno("create", path);
    }
    EE_TRY(ee_folder_ensure(parent.text));
    return mkdir(path, 0777) == 0 || errno == EEXIST ? EE_OK : ee_fail_errno("create", path);
}

ee_status ee_folder_create(const char *path, mode_t mode) {
    EE_TRY(ee_folder_ensure(ee_path_parent(path).text));
    return mkdir(path, mode) == 0 ? EE_OK : ee_fail_errno("create", path);
}

ee_status ee_folder_temporary(ee_path *out) {
    const char *root = getenv("TMPDIR");
    *out = ee_path_join(root && root[0] ? root : "/tmp", "echoexam-XXXXXX");
    return mkdtemp(out->text) ? EE_OK : ee_fail_errno("create", out->text);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts;
    (void)type;
    (void)place;
    return remove(path);
}

ee_status ee_tree_remove(const char *path) {
    if (nftw(path, remove_entry, DEPTH_LIMIT, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT) {
        return ee_fail_errno("remove", path);
    }
    return EE_OK;
}

static int is_child(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int byte_order(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

typedef struct walk {
    const char *root;
    bool (*is_leaf)(const char *name);
    ee_visit *visit;
    void *context;
} walk;

static ee_status walk_folder(const walk *job, const char *folder, int depth) {
    const ee_path path = ee_path_join(job->root, folder);
    if (depth > DEPTH_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "folder_too_deep", "%s lies more than %d folders deep",
                       path.text, DEPTH_LIMIT);
    }
    struct dirent **entries = NULL;
    const int count = scandir(path.text, &entries, is_child, byte_order);
    ee_status status = count < 0 ? ee_fail_errno("read", path.text) : EE_OK;
    for (int i = 0; i < count; i++) {
        if (status == EE_OK) {
            const ee_path name = ee_path_join(folder, entries[i]->d_name);
            struct stat facts;
            if (lstat(ee_path_join(job->root, name.text).text, &facts) != 0) {
                /* Another program's passing file may be gone by now. */
                status = errno == ENOENT ? EE_OK : ee_fail_errno("read", name.text);
            } else if (S_ISDIR(facts.st_mode) && !(job->is_leaf && job->is_leaf(name.text))) {
                status = walk_folder(job, name.text, depth + 1);
            } else {
                status = job->visit(job->context, name.text, &facts);
            }
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

ee_status ee_tree_walk(const char *root, ee_visit *visit, void *context) {
    return ee_tree_walk_pruned(root, NULL, visit, context);
}

ee_status ee_tree_walk_pruned(const char *root, bool (*is_leaf)(const char *name), ee_visit *visit,
                              void *context) {
    return walk_folder(&(walk){root, is_leaf, visit, context}, "", 0);
}
