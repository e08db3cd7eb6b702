/* What the build puts into the library: its identity, and the text files that it carries. */
#ifndef EE_BASE_EMBEDDED_H
#define EE_BASE_EMBEDDED_H

#include <string.h>

extern const char ee_release[];
extern const char ee_source_sha256[];

typedef struct ee_embedded_file {
    const char *name; /* its path in the source tree; cmake/embed.cmake lists the folders */
    const char *text;
} ee_embedded_file;

/* Sorted by name. A row of null pointers ends it. */
extern const ee_embedded_file ee_embedded_files[];

/* The text of a carried file, or NULL. */
static inline const char *ee_embedded(const char *name) {
    const ee_embedded_file *file = ee_embedded_files;
    while (file->name && strcmp(file->name, name) != 0) {
        file++;
    }
    return file->text;
}

#endif
