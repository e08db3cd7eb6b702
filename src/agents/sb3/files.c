/* Finds a model and its statistics where people and rl-zoo save them. Paths are as a protocol
 * declares them: absolute, or from the host's base. */
#include "agents/sb3/sb3.h"

#include "base/files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PEEK_SIZE = 4096,
    WORD_LIMIT = 128,
    /* An entry of a zip archive's directory: its size before the name, and two offsets in it. */
    ENTRY_SIZE = 46,
    ENTRY_CHECKSUM = 16,
    ENTRY_LENGTH = 24
};

static ee_path below(const char *folder, const char *name) {
    return ee_path_join(strcmp(folder, ".") == 0 ? "" : folder, name);
}

static bool has_type(const ee_host *host, const char *path, mode_t type) {
    struct stat facts;
    return stat(ee_path_join(host->base, path).text, &facts) == 0 &&
           (facts.st_mode & S_IFMT) == type;
}

static const char *name_at(const json_t *names, size_t index) {
    return json_string_value(json_array_get(names, index));
}

/* The names in a folder that fit a pattern. Hidden ones, such as macOS's, do not. */
static ee_status list(json_t **out, const ee_host *host, const char *folder, const char *pattern) {
    *out = json_array();
    EE_AUTO_FREE struct dirent **entries = NULL;
    const int count = scandir(ee_path_join(host->base, folder).text, &entries, NULL, alphasort);
    ee_status status = EE_OK;
    for (int i = 0; i < count; i++) {
        if (status == EE_OK && fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0) {
            status = ee_json_push(*out, json_string_nocheck(entries[i]->d_name));
        }
        free(entries[i]);
    }
    return status;
}

static ee_path stem_of(const char *path) {
    const size_t ending = ee_path_has_extension(path, "zip") ? strlen(".zip") : 0;
    return ee_path_of("%.*s", (int)(strlen(path) - ending), path);
}

/* Among several, the final one: "model.zip", or the one that rl-zoo names like its settings. */
static ee_status choose_model(ee_path *out, const ee_host *host, const char *folder) {
    json_auto_t *names = NULL;
    EE_TRY(list(&names, host, folder, "*.zip"));
    const size_t count = json_array_size(names);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        const ee_path model = below(folder, name_at(names, i));
        const ee_path config = ee_path_join(stem_of(model.text).text, "config.yml");
        if (count == 1 || strcmp(name_at(names, i), "model.zip") == 0 ||
            has_type(host, config.text, S_IFREG)) {
            *out = model;
            chosen++;
        }
    }
    if (count && chosen != 1) {
        return ee_fail(EE_BAD_INPUT, "checkpoint_ambiguous",
                       "%s holds %zu models, such as %s; end \"checkpoint\" with the name of one",
                       folder, count, name_at(names, 0));
    }
    return EE_OK;
}

/* The folder named like the model, or the one in which rl-zoo keeps the settings of its run. */
static ee_status find_own_folder(ee_path *out, const ee_host *host, const char *model) {
    *out = stem_of(model);
    const char *name = basename(model);
    if (strcmp(name, "best_model.zip") != 0 && fnmatch("rl_model_*_steps.zip", name, 0) != 0) {
        return EE_OK;
    }
    const ee_path parent = ee_path_parent(model);
    json_auto_t *names = NULL;
    EE_TRY(list(&names, host, parent.text, "*"));
    for (size_t i = 0; i < json_array_size(names); i++) {
        const ee_path folder = below(parent.text, name_at(names, i));
        if (has_type(host, ee_path_join(folder.text, "config.yml").text, S_IFREG)) {
            *out = folder;
        }
    }
    return EE_OK;
}

/* A pickle starts with the name of its class. A replay buffer is a .pkl too. */
static bool holds_statistics(const ee_host *host, const char *path) {
    static const char name[] = "VecNormalize";
    char head[PEEK_SIZE];
    EE_AUTO(ee_close) int file = -1;
    if (ee_file_open(&file, ee_path_join(host->base, path).text) != EE_OK) {
        return false;
    }
    const ssize_t size = read(file, head, sizeof head);
    return size > 0 && memmem(head, (size_t)size, name, strlen(name));
}

/* The words of a file's name that tell one run from another. They point into `name`. */
static size_t split(const char **words, char *name) {
    static const char common[] = "@(*norm*|vec|env|stats|statistics|pkl|zip)";
    size_t count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(name, "._- ", &rest); word && count < WORD_LIMIT;
         word = strtok_r(NULL, "._- ", &rest)) {
        const bool numbered = strpbrk(word, "0123456789");
        if (numbered || fnmatch(common, word, FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
            words[count++] = word;
        }
    }
    return count;
}

/* 0 unless the model's name has all the words of `name` in order. More words fit better. */
static size_t fit(const char *name, const char *const *model_words, size_t model_count) {
    char copy[NAME_MAX + 1] = "";
    strncat(copy, name, NAME_MAX);
    const char *words[WORD_LIMIT];
    const size_t count = split(words, copy);
    size_t matched = 0;
    for (size_t i = 0; i < model_count && matched < count; i++) {
        matched += strcmp(model_words[i], words[matched]) == 0;
    }
    return matched == count ? count + 1 : 0;
}

static ee_status find_statistics(json_t *files, const ee_host *host, const char *folder,
                                 const char *model) {
    json_auto_t *names = NULL;
    json_auto_t *models = NULL;
    EE_TRY(list(&names, host, folder, "*.pkl"));
    EE_TRY(list(&models, host, folder, "*.zip"));
    ee_path model_name = ee_path_of("%s", basename(model));
    const char *words[WORD_LIMIT];
    const size_t word_count = split(words, model_name.text);
    size_t best = 0;
    size_t ties = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = name_at(names, i);
        /* Beside a single model, any name will do. */
        const size_t score = fit(name, words, word_count) + (json_array_size(models) <= 1);
        if (score && score >= best && holds_statistics(host, below(folder, name).text)) {
            ties = score == best ? ties + 1 : 0;
            best = score;
            EE_TRY(ee_json_set(files, "statistics", json_string_nocheck(below(folder, name).text)));
        }
    }
    if (ties) {
        return ee_fail(EE_BAD_INPUT, "checkpoint_ambiguous",
                       "several VecNormalize files in %s fit %s; name its own %s_vecnormalize.pkl",
                       folder, model, stem_of(model).text);
    }
    for (size_t i = 0; !best && i < json_array_size(names); i++) {
        if (holds_statistics(host, below(folder, name_at(names, i)).text)) {
            return ee_warn(host->warnings,
                           "%s holds VecNormalize statistics, and a model that plays without any. "
                           "If NAME.zip was trained with them, name them NAME_vecnormalize.pkl.",
                           folder);
        }
    }
    return EE_OK;
}

ee_status ee_sb3_find_files(json_t *files, const ee_host *host, const char *path) {
    ee_path model = ee_path_of("%s.zip", path);
    if (has_type(host, path, S_IFREG)) {
        model = ee_path_of("%s", path);
    } else if (!has_type(host, model.text, S_IFREG)) {
        EE_TRY(choose_model(&model, host, path));
    }
    if (!has_type(host, model.text, S_IFREG)) {
        return EE_OK;
    }
    EE_TRY(ee_json_set(files, "checkpoint", json_string_nocheck(model.text)));
    ee_path folders[] = {{""}, ee_path_parent(model.text)};
    EE_TRY(find_own_folder(&folders[0], host, model.text));
    for (size_t i = 0; i < EE_COUNT(folders); i++) {
        const ee_path config = below(folders[i].text, "config.yml");
        if (!json_object_get(files, "config") && has_type(host, config.text, S_IFREG)) {
            EE_TRY(ee_json_set(files, "config", json_string_nocheck(config.text)));
        }
        if (!json_object_get(files, "statistics")) {
            EE_TRY(find_statistics(files, host, folders[i].text, model.text));
        }
    }
    return EE_OK;
}

static uint32_t little_endian(const unsigned char *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

ee_status ee_sb3_weights(json_t **out, const char *path) {
    static const char name[] = "policy.pth";
    *out = NULL;
    unsigned char tail[PEEK_SIZE];
    EE_AUTO(ee_close) int file = -1;
    EE_TRY(ee_file_open(&file, path));
    const off_t end = lseek(file, 0, SEEK_END);
    const ssize_t size = pread(file, tail, sizeof tail, end > PEEK_SIZE ? end - PEEK_SIZE : 0);
    for (ssize_t at = 0; at + ENTRY_SIZE + (ssize_t)strlen(name) <= size; at++) {
        const unsigned char *entry = tail + at;
        if (memcmp(entry, "PK\1\2", 4) == 0 &&
            memcmp(entry + ENTRY_SIZE, name, strlen(name)) == 0) {
            return ee_json_give(out, json_sprintf("%u-%08x", little_endian(entry + ENTRY_LENGTH),
                                                  little_endian(entry + ENTRY_CHECKSUM)));
        }
    }
    return EE_OK;
}
