#include "process/imports.h"

#include "base/files.h"

#include <fnmatch.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 1 << 14
};

static const char SPACES[] = " \t\r";

/* Importing one of these runs nothing that an entry chose. */
static const char KNOWN[] =
    "@(ale_py|cv2|gymnasium.@(spaces|wrappers)|metaworld|minigrid?(.wrappers)|mujoco|openai|pandas|"
    "sb3_contrib|scipy?(.@(linalg|ndimage|optimize|signal|spatial|special|stats))|"
    "stable_baselines3|torch)";

/* The first optimizer, which loading a model makes, imports torch._dynamo. */
static const char *const IMPLIED[][2] = {
    {"@(echoexam_hosts.sb3|sb3_contrib)", "stable_baselines3"},
    {"@(echoexam_hosts.sb3|sb3_contrib|stable_baselines3)", "torch._dynamo"},
    {"ALE/*", "ale_py"},
    {"@(Ant|HalfCheetah|Hopper|Humanoid*|Inverted*Pendulum|Pusher|Reacher|Swimmer|Walker2d)-v[45]",
     "gymnasium.envs.mujoco"},
    {"@(BipedalWalker|CarRacing|LunarLander)*-v3", "gymnasium.envs.box2d"},
    {"Meta-World/*", "metaworld"},
    {"@(MiniGrid|BabyAI)-*", "minigrid"},
};

typedef struct search {
    json_t *modules;
    const char *base;
    ee_path folder; /* of the file */
    json_t *paths;
    bool over;
} search;

static ee_status add_once(json_t *modules, const char *module) {
    return ee_json_lists(modules, module) ? EE_OK : ee_json_push(modules, json_string(module));
}

static bool lies_in(const char *folder, const char *name) {
    return ee_path_exists(ee_path_of("%s/%s.py", folder, name).text) ||
           ee_path_exists(ee_path_of("%s/%s", folder, name).text);
}

static bool is_installed(json_t *paths, const char *path) {
    const char *folder;
    json_t *added;
    json_object_foreach (paths, folder, added) {
        if (json_is_false(added) && ee_path_within(path, folder)) {
            return true;
        }
    }
    return false;
}

/* An editable install adds the folder that holds its package, or the package itself. */
static bool is_editable(json_t *paths, const char *name) {
    const char *path;
    json_t *added;
    json_object_foreach (paths, path, added) {
        if (!is_installed(paths, path) &&
            (lies_in(path, name) || lies_in(ee_path_parent(path).text, name))) {
            return true;
        }
    }
    return false;
}

/* A module of the user's may do anything, such as set a variable that a later import reads. */
static ee_status add_module(search *self, const char *module) {
    const ee_path top = ee_path_of("%.*s", (int)strcspn(module, "."), module);
    self->over = self->over || lies_in(self->base, top.text) ||
                 lies_in(self->folder.text, top.text) || is_editable(self->paths, top.text);
    if (self->over) {
        return EE_OK;
    }
    if (fnmatch(KNOWN, module, FNM_EXTMATCH) == 0) {
        EE_TRY(add_once(self->modules, module));
    } else if (fnmatch(KNOWN, top.text, FNM_EXTMATCH) == 0) {
        EE_TRY(add_once(self->modules, top.text));
    }
    for (size_t i = 0; i < EE_COUNT(IMPLIED); i++) {
        if (fnmatch(IMPLIED[i][0], module, FNM_EXTMATCH) == 0 ||
            fnmatch(IMPLIED[i][0], top.text, FNM_EXTMATCH) == 0) {
            EE_TRY(add_once(self->modules, IMPLIED[i][1]));
        }
    }
    return EE_OK;
}

static ee_status read_statement(search *self, char *line) {
    char *rest = NULL;
    const bool several = strchr(line, ';');
    const char *keyword = strtok_r(line, SPACES, &rest);
    const bool from = strcmp(keyword, "from") == 0;
    self->over = several || (!from && strcmp(keyword, "import") != 0);
    for (const char *part; !self->over && (part = strtok_r(NULL, ",", &rest));) {
        part += strspn(part, SPACES);
        EE_TRY(add_module(self, ee_path_of("%.*s", (int)strcspn(part, SPACES), part).text));
        if (from) {
            break;
        }
    }
    return EE_OK;
}

/* Reading stops at the first statement that is no import, so an indented line continues one. */
static ee_status read_head(search *self, char *text) {
    while (text && !self->over) {
        if (strncmp(text, "\"\"\"", 3) == 0) {
            text = strstr(text + 3, "\"\"\"");
            text = text ? text + 3 : NULL;
            continue;
        }
        char *line = strsep(&text, "\n");
        line[strcspn(line, "#")] = '\0';
        if (text && !strchr(" \t\r)", line[0])) {
            EE_TRY(read_statement(self, line));
        }
    }
    return EE_OK;
}

static ee_status read_file(search *self, const char *path) {
    char head[HEAD_SIZE] = "";
    EE_AUTO(ee_close) int file = -1;
    EE_TRY(ee_file_open(&file, path));
    if (read(file, head, sizeof head - 1) < 0) {
        return ee_fail_errno("read", path);
    }
    self->folder = ee_path_parent(path);
    return read_head(self, head + (strncmp(head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
}

ee_status ee_imports_find(json_t **out, const char *reference, const ee_host *host, json_t *paths) {
    *out = json_array();
    EE_TRY(add_once(*out, "gymnasium"));
    search self = {*out, host->base, ee_path_of("%s", host->base), paths};
    const char *colon = strrchr(reference, ':');
    const ee_path module = ee_path_of(
        "%.*s", (int)(colon ? (size_t)(colon - reference) : strlen(reference)), reference);
    if (colon && ee_path_has_extension(module.text, "py")) {
        return read_file(&self, ee_path_join(host->base, module.text).text);
    }
    return add_module(&self, module.text);
}
