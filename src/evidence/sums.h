/* SHA256SUMS: the stored bytes of every other file of a result folder, as sha256sum writes it. */
#ifndef EE_EVIDENCE_SUMS_H
#define EE_EVIDENCE_SUMS_H

#include "base/files.h"
#include "base/json.h"

#define EE_SUMS "SHA256SUMS"
/* A run holds a lock on this file, and removes it last. */
#define EE_UNFINISHED "UNFINISHED"

/* Whether a name can stand in SHA256SUMS and in JSON as it is. */
bool ee_sums_name_fits(const char *name);

void ee_sums_add_line(ee_buffer *out, const ee_digest *digest, const char *name);

/* Walks a result. A folder of litter, such as .git, is visited as one entry. */
ee_status ee_result_walk(const char *folder, ee_visit *visit, void *context);

/* Writes the .gitattributes and .gitignore that make git keep every file as it is, unless the
 * folder has its own. They are listed, but no check needs them. */
ee_status ee_sums_write_git_settings(const char *folder);
/* Whether the file is one of those two, with the bytes that we write. */
bool ee_sums_is_git_setting(const char *folder, const char *name);

/* Adds a file that is no part of the result, or the litter that it lies in, to a set of names. */
ee_status ee_sums_pass_over(json_t *names, const char *name);
/* The set as a list for a sentence, which is cut short if it is long. */
void ee_sums_name_all(ee_buffer *out, json_t *names);

/* A checked folder: `text` is its SHA256SUMS, and `files` maps each name to its hex digest. Starts
 * zeroed but for `lenient`. */
typedef struct ee_sums {
    bool lenient; /* any unlisted file is passed over, and not only litter */
    ee_buffer text;
    json_t *files;
    json_t *passed_over;
    ee_path scratch;
} ee_sums;

/* Refuses links, pipes, and files that are unlisted, missing or changed. Files past `size_limit`,
 * or past eight times that in all, are not hashed yet, so that a huge one can be refused sooner for
 * what it holds; call ee_sums_check_large to finish. */
ee_status ee_sums_check(ee_sums *out, const char *folder, uint64_t size_limit);
ee_status ee_sums_check_large(const ee_sums *sums, const char *folder, uint64_t size_limit);
/* These take a folder that was checked, and pass over all that is not listed. */
ee_status ee_sums_walk(const ee_sums *sums, const char *folder, ee_visit *visit, void *context);
ee_status ee_sums_copy(const ee_sums *sums, const char *to, const char *from);
/* The path of the stored inputs with no litter among them, which code that is rerun could read. It
 * lasts as long as `sums`. */
ee_status ee_sums_clean_inputs(ee_path *out, ee_sums *sums, const char *folder);
void ee_sums_free(ee_sums *sums);

#endif
