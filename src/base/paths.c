#include "base/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ee_path ee_path_of(const char *format, ...) {
    ee_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

ee_path ee_path_join(const char *folder, const char *name) {
    if (name[0] == '/' || !folder[0]) {
        return ee_path_of("%s", name);
    }
    return ee_path_of("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

ee_path ee_path_parent(const char *path) {
    ee_path copy = ee_path_of("%s", path);
    return ee_path_of("%s", dirname(copy.text));
}

ee_status ee_path_absolute(ee_path *out, const char *path) {
    ee_path existing = ee_path_of("%s", path);
    ee_path rest = {""};
    ee_path resolved;
    while (!realpath(existing.text, resolved.text)) {
        if (errno != ENOENT || !existing.text[0] || strcmp(existing.text, ".") == 0) {
            return ee_fail_errno("find", path);
        }
        const ee_path parent = ee_path_parent(existing.text);
        rest = ee_path_of("%s%s%s", basename(existing.text), rest.text[0] ? "/" : "", rest.text);
        existing = parent;
    }
    *out = rest.text[0] ? ee_path_join(resolved.text, rest.text) : resolved;
    return EE_OK;
}

bool ee_path_within(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (length == 1 || !path[length] || path[length] == '/');
}

bool ee_path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

bool ee_path_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

bool ee_folder_has(const char *folder, const char *name) {
    return ee_path_exists(ee_path_join(folder, name).text);
}
