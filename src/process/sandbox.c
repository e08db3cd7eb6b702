/* What a sandbox shows. bubblewrap.c starts it. */
#include "process/sandbox.h"

#include "process/declared.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LINK_LIMIT = 40,
    MOUNT_LIMIT = 1000 /* bubblewrap takes 9,000 arguments */
};

void ee_sandbox_free(ee_sandbox *sandbox) {
    json_t **members[] = {&sandbox->mounts, &sandbox->links, &sandbox->files, &sandbox->variables};
    for (size_t i = 0; i < EE_COUNT(members); i++) {
        json_decref(*members[i]);
        *members[i] = NULL;
    }
}

/* Paths and contents are bytes, which need not be UTF-8. */
static ee_status put(json_t **object, const char *key, json_t *value) {
    *object = *object ? *object : json_object();
    return json_object_set_new_nocheck(*object, key, value) == 0 ? EE_OK : ee_fail_memory();
}

/* Resolves a path as the kernel does, and notes each link on the way. */
static ee_status follow_links(ee_sandbox *sandbox, ee_path *real, const char *path) {
    ee_path rest = ee_path_of("%s", path);
    *real = ee_path_of("/");
    int links = 0;
    for (const char *at = rest.text; *(at += strspn(at, "/"));) {
        const size_t length = strcspn(at, "/");
        const ee_path name = ee_path_of("%.*s", (int)length, at);
        at += length;
        if (strcmp(name.text, ".") == 0 || strcmp(name.text, "..") == 0) {
            *real = name.text[1] ? ee_path_parent(real->text) : *real;
            continue;
        }
        const ee_path next = ee_path_join(real->text, name.text);
        ee_path target = {""};
        if (readlink(next.text, target.text, PATH_MAX) < 0) {
            if (errno != EINVAL) {
                return ee_fail_errno("find", path);
            }
            *real = next;
            continue;
        }
        if (++links > LINK_LIMIT) {
            errno = ELOOP;
            return ee_fail_errno("find", path);
        }
        EE_TRY(put(&sandbox->links, next.text, json_string_nocheck(target.text)));
        *real = target.text[0] == '/' ? ee_path_of("/") : *real;
        rest = ee_path_of("%s/%s", target.text, at);
        at = rest.text;
    }
    return EE_OK;
}

bool ee_sandbox_covers(const ee_sandbox *sandbox, const char *path) {
    const char *mount;
    json_t *folder;
    json_object_foreach (sandbox->mounts, mount, folder) {
        if (strcmp(mount, path) != 0 && ee_path_within(path, mount)) {
            return true;
        }
    }
    return false;
}

ee_status ee_sandbox_mount(ee_sandbox *sandbox, const char *path) {
    ee_path real;
    EE_TRY(follow_links(sandbox, &real, path));
    EE_TRY(ee_declared_check(sandbox->host, path, real.text));
    struct stat facts;
    if (stat(real.text, &facts) != 0) {
        return ee_fail_errno("find", path);
    }
    const bool own = ee_path_within("/tmp", real.text) || ee_path_within(real.text, "/proc") ||
                     ee_path_within("/dev/shm", real.text) ||
                     ee_path_within(EE_SANDBOX_FOLDER, real.text);
    if (own || !(S_ISDIR(facts.st_mode) || S_ISREG(facts.st_mode))) {
        return ee_fail(EE_BAD_INPUT, "bad_mount", "cannot show %s in the sandbox, %s", path,
                       own ? "which has its own; name a folder below it"
                           : "since it is neither a file nor a folder");
    }
    if (ee_sandbox_covers(sandbox, real.text)) {
        return EE_OK;
    }
    return put(&sandbox->mounts, real.text, json_boolean(S_ISDIR(facts.st_mode)));
}

static ee_status copy_file(ee_sandbox *sandbox, const char *path, const char *inside) {
    ee_path real;
    EE_TRY(ee_path_absolute(&real, path));
    EE_TRY(ee_declared_check(sandbox->host, path, real.text));
    EE_AUTO(ee_close) int file = -1;
    EE_TRY(ee_file_open(&file, path));
    struct stat facts;
    if (fstat(file, &facts) != 0) {
        return ee_fail_errno("read", path);
    }
    sandbox->copied_bytes += json_object_get(sandbox->files, inside) ? 0 : (uint64_t)facts.st_size;
    if (json_object_size(sandbox->files) >= EE_SANDBOX_COPY_FILES ||
        sandbox->copied_bytes > (uint64_t)EE_SANDBOX_COPY_MIB << 20) {
        return ee_fail(EE_BAD_INPUT, "inputs_too_large",
                       "with %s, more than %d files or %d MiB would be copied into each sandbox; "
                       "declare it by its absolute path, which is mounted instead",
                       path, EE_SANDBOX_COPY_FILES, EE_SANDBOX_COPY_MIB);
    }
    /* A program needs the mode that a copy gets. */
    char magic[SELFMAG];
    const bool large = facts.st_size > (off_t)EE_SANDBOX_LARGE_MIB << 20 &&
                       read(file, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) != 0;
    return put(&sandbox->files, inside,
               json_pack("{sosbsb}", "path", json_string_nocheck(real.text), "large", large,
                         "public", (facts.st_mode & S_IROTH) != 0));
}

typedef struct tree_copy {
    ee_sandbox *sandbox;
    const char *from, *to;
} tree_copy;

static ee_status copy_entry(void *context, const char *name, const struct stat *facts) {
    (void)facts;
    const tree_copy *copy = context;
    return copy_file(copy->sandbox, ee_path_join(copy->from, name).text,
                     ee_path_join(copy->to, name).text);
}

ee_status ee_sandbox_copy(ee_sandbox *sandbox, const char *path, const char *inside) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode)) {
        return copy_file(sandbox, path, inside);
    }
    ee_path real;
    EE_TRY(ee_path_absolute(&real, path));
    EE_TRY(ee_declared_check(sandbox->host, path, real.text));
    const ee_declared_walk walk = {.host = sandbox->host,
                                   .copied = true,
                                   .file = copy_entry,
                                   .context = &(tree_copy){sandbox, real.text, inside}};
    return ee_declared_walk_folder(&walk, real.text);
}

ee_status ee_sandbox_write(ee_sandbox *sandbox, const char *inside, const void *bytes,
                           size_t size) {
    return put(&sandbox->files, inside,
               json_pack("{so}", "bytes", json_stringn_nocheck(size ? bytes : "", size)));
}

ee_path ee_sandbox_path(const char *path) {
    if (path[0] == '/') {
        return ee_path_of("%s", path);
    }
    ee_path inside = ee_path_of("%s", EE_SANDBOX_FOLDER);
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length != 1 || path[0] != '.') {
            inside = ee_path_of("%s/%.*s", inside.text, (int)length, path);
        }
    }
    return inside;
}

typedef struct linked_folder {
    const ee_host *host;
    const char *path;
} linked_folder;

static ee_status note_link(void *names, const char *name, const struct stat *facts) {
    (void)facts;
    return ee_json_push(names, json_string_nocheck(name));
}

static ee_status find_links(json_t **out, const void *context) {
    const linked_folder *folder = context;
    json_auto_t *names = json_array();
    const ee_declared_walk walk = {.host = folder->host, .link = note_link, .context = names};
    EE_TRY(ee_declared_walk_folder(&walk, folder->path));
    *out = json_incref(names);
    return EE_OK;
}

/* Mounts just what each link leads to, and nothing that lies beside it. */
static ee_status mount_with_links(ee_sandbox *sandbox, const char *path) {
    EE_TRY(ee_sandbox_mount(sandbox, path));
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode)) {
        return EE_OK;
    }
    json_auto_t *names = NULL;
    EE_TRY(ee_memo_get(&names, sandbox->host->memo, ee_path_of("links in %s", path).text,
                       find_links, &(linked_folder){sandbox->host, path}));
    for (size_t i = 0; i < json_array_size(names); i++) {
        const ee_path link = ee_path_join(path, json_string_value(json_array_get(names, i)));
        EE_TRY(ee_sandbox_mount(sandbox, link.text));
        if (json_object_size(sandbox->mounts) > MOUNT_LIMIT) {
            return ee_fail(EE_BAD_INPUT, "inputs_too_large",
                           "the links in %s lead to more than %d places outside it; declare the "
                           "folder that holds their targets first",
                           path, MOUNT_LIMIT);
        }
    }
    return EE_OK;
}

ee_status ee_sandbox_declare(ee_sandbox *sandbox, const char *path) {
    if (path[0] == '/') {
        return mount_with_links(sandbox, path);
    }
    return ee_sandbox_copy(sandbox, ee_path_join(sandbox->host->base, path).text,
                           ee_sandbox_path(path).text);
}

ee_status ee_sandbox_set(ee_sandbox *sandbox, const char *name, const char *value) {
    return put(&sandbox->variables, name, json_string_nocheck(value));
}
