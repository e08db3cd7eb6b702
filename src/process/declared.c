#include "process/declared.h"

#include "base/litter.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    FOLDER_LINK_LIMIT = 10000
};

static const char *const SECRETS[] = {
    ".env",    ".env.*",           ".envrc", ".secrets", "secrets.env", ".netrc",
    ".npmrc",  ".pypirc",          ".git",   ".hg",      ".svn",        ".dvc",
    ".ssh",    ".gnupg",           ".aws",   ".azure",   ".kube",       ".docker",
    ".kaggle", ".git-credentials", "id_rsa", "id_ecdsa", "id_ed25519",  NULL};

/* Where DVC and git-annex keep the files that they link to. */
static const char *const STORES[] = {"/.dvc/cache/", "/.git/annex/objects/", "/.git/lfs/objects/"};

/* Python writes these when it likes, and would trust stale ones that no lock covers. */
static const char *const BYTECODE[] = {"__pycache__", NULL};

/* The length of the path up to the end of its first part that fits a pattern, or 0. */
static int match_part(const char *path, const char *const *patterns) {
    for (const char *at = path; *(at += strspn(at, "/"));) {
        const int length = (int)strcspn(at, "/");
        const ee_path part = ee_path_of("%.*s", length, at);
        at += length;
        for (const char *const *pattern = patterns; *pattern; pattern++) {
            if (fnmatch(*pattern, part.text, 0) == 0) {
                return (int)(at - path);
            }
        }
    }
    return 0;
}

bool ee_declared_is_secret(const char *path) {
    for (size_t i = 0; i < EE_COUNT(STORES); i++) {
        if (strstr(ee_path_of("/%s", path).text, STORES[i])) {
            return false;
        }
    }
    return match_part(path, SECRETS) > 0;
}

/* An audit reads the user's files from inside a result folder, so what lies within the base is not
 * private for lying within a private folder that holds the base. */
static bool is_stored_input(const ee_host *host, const char *real, const char *secret) {
    ee_path base;
    return host->base && ee_path_absolute(&base, host->base) == EE_OK &&
           ee_path_within(base.text, secret) && strcmp(base.text, secret) != 0 &&
           ee_path_within(real, base.text);
}

ee_status ee_declared_check(const ee_host *host, const char *path, const char *real) {
    if (ee_path_within(real, "/proc")) {
        return ee_fail(
            EE_BAD_INPUT, "private_path_shown",
            "%s leads to %s, which holds this run's own variables and files; leave it out", path,
            real);
    }
    for (const char *const *next = host->private_paths; next && *next; next++) {
        ee_path secret;
        if (ee_path_absolute(&secret, *next) != EE_OK) {
            secret = ee_path_of("%s", *next);
        }
        const bool holds = ee_path_within(secret.text, real);
        if (holds ||
            (ee_path_within(real, secret.text) && !is_stored_input(host, real, secret.text))) {
            return ee_fail(EE_BAD_INPUT, "private_path_shown",
                           "the sandbox would show %s, and with it %s%s, which must stay out of "
                           "sight; keep protocols, results, seals and keys outside it, or move "
                           "what is needed into a folder of its own, and declare that",
                           path, holds ? "" : "part of ", secret.text);
        }
    }
    return EE_OK;
}

typedef struct tree {
    const ee_declared_walk *walk;
    const char *folder;
    size_t folder_links;
    bool warned; /* of a link; a folder may hold thousands that are alike */
} tree;

/* The declared folder, or one that a link in it leads to. */
typedef struct branch {
    tree *tree;
    const struct branch *parent;
    const char *name;   /* from the declared folder */
    const char *origin; /* the resolved folder that holds the link */
} branch;

static ee_status visit_entry(void *context, const char *inner, const struct stat *facts);

static ee_status pass_over_link(tree *self, const char *name, const char *reason) {
    if (self->warned) {
        return EE_OK;
    }
    self->warned = true;
    return ee_warn(self->walk->host->warnings,
                   "The link %s in a declared folder is not followed, since it leads %s. If it is "
                   "needed, put the file "
                   "itself there.",
                   name, reason);
}

static bool leads_back(const branch *from, const char *real) {
    for (; from->parent; from = from->parent) {
        if (ee_path_within(from->origin, real)) {
            return true;
        }
    }
    return false;
}

/* The part of `real` below the folders that it shares with `origin`. */
static const char *way_to(const char *real, const char *origin) {
    const ee_path from = ee_path_of("%s/", origin);
    const char *way = real;
    for (size_t i = 0; real[i] && real[i] == from.text[i]; i++) {
        way = real[i] == '/' ? real + i : way;
    }
    return way;
}

static ee_status follow_link(const branch *at, const char *name, const char *path) {
    tree *self = at->tree;
    const ee_declared_walk *walk = self->walk;
    struct stat facts;
    if (stat(path, &facts) != 0 || !(S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode))) {
        return pass_over_link(self, name, "to no file or folder");
    }
    const bool is_file = S_ISREG(facts.st_mode);
    if (walk->host->format == EE_FORMAT_1) {
        return is_file && walk->file ? walk->file(walk->context, name, &facts) : EE_OK;
    }
    EE_AUTO_FREE char *real = realpath(path, NULL);
    EE_AUTO_FREE char *origin = realpath(ee_path_parent(path).text, NULL);
    if (!real || !origin) {
        return ee_fail_errno("find", path);
    }
    const branch next = {self, at, name, origin};
    if (leads_back(&next, real)) {
        return pass_over_link(self, name, "back to a folder that holds it");
    }
    EE_TRY(ee_declared_check(walk->host, path, real));
    if (ee_declared_is_secret(way_to(real, origin))) {
        return pass_over_link(self, name, "to a place where keys are kept");
    }
    if (walk->link) {
        EE_TRY(walk->link(walk->context, name, &facts));
    }
    if (is_file) {
        return walk->file ? walk->file(walk->context, name, &facts) : EE_OK;
    }
    if (++self->folder_links > FOLDER_LINK_LIMIT) {
        return ee_fail(
            EE_BAD_INPUT, "too_many_files",
            "%s leads through more than %d links to folders; declare only what is needed",
            self->folder, FOLDER_LINK_LIMIT);
    }
    return ee_tree_walk(path, visit_entry, (void *)&next);
}

static ee_status visit_entry(void *context, const char *inner, const struct stat *facts) {
    const branch *at = context;
    const ee_declared_walk *walk = at->tree->walk;
    const ee_path name = ee_path_join(at->name, inner);
    const ee_path path = ee_path_join(at->tree->folder, name.text);
    if (walk->copied && walk->host->format != EE_FORMAT_1) {
        const int secret = match_part(name.text, SECRETS);
        if (secret) {
            return ee_warn(
                walk->host->warnings,
                "%.*s in a declared folder may hold keys, so neither the sandbox nor the "
                "result gets it. If it is needed, declare it by its own name.",
                secret, name.text);
        }
        if (ee_litter_length(name.text)) {
            return EE_OK;
        }
    }
    /* No hash covers what is behind these, and a read-only mount does not close them. */
    if (S_ISSOCK(facts->st_mode) || S_ISFIFO(facts->st_mode)) {
        return ee_fail(EE_BAD_INPUT, "file_not_regular",
                       "%s is a socket or a pipe, which would lead out of the sandbox; declare a "
                       "folder of plain files",
                       path.text);
    }
    if (match_part(name.text, BYTECODE)) {
        return EE_OK;
    }
    if (S_ISLNK(facts->st_mode)) {
        return follow_link(at, name.text, path.text);
    }
    return S_ISREG(facts->st_mode) && walk->file ? walk->file(walk->context, name.text, facts)
                                                 : EE_OK;
}

ee_status ee_declared_walk_folder(const ee_declared_walk *walk, const char *folder) {
    tree whole = {.walk = walk, .folder = folder};
    return ee_tree_walk(folder, visit_entry, &(branch){.tree = &whole, .name = ""});
}
