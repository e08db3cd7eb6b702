/* SHA256SUMS: the stored bytes of every other file of a result folder, as sha256sum writes it. */
#ifndef EE_EVIDENCE_SUMS_H
#define EE_EVIDENCE_SUMS_H

#include "base/files.h"

#define EE_SUMS "SHA256SUMS"
/* A run holds a lock on this file, and removes it last. */
#define EE_UNFINISHED "UNFINISHED"

/* Whether a name can stand in SHA256SUMS and in JSON as it is. */
bool ee_sums_name_fits(const char *name);

/* Adds the line of every file but those two. */
ee_status ee_sums_list(ee_buffer *out, const char *folder);
void ee_sums_add_line(ee_buffer *out, const ee_digest *digest, const char *name);

/* A checked folder: `text` is its SHA256SUMS, and `files` maps each name to its hex digest. */
typedef struct ee_sums {
    ee_buffer text;
    struct json_t *files;
} ee_sums;

/* Refuses links, pipes, and files that are unlisted, missing or changed. Files past `size_limit`,
 * or past eight times that in all, are not hashed yet, so that a huge one can be refused sooner for
 * what it holds; call ee_sums_check_large to finish. */
ee_status ee_sums_check(ee_sums *out, const char *folder, uint64_t size_limit);
ee_status ee_sums_check_large(const ee_sums *sums, const char *folder, uint64_t size_limit);
void ee_sums_free(ee_sums *sums);

#endif
