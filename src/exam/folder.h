/* A result folder while a run holds it. The file UNFINISHED is made first and removed last, and
 * the run keeps a lock on it. */
#ifndef EE_EXAM_FOLDER_H
#define EE_EXAM_FOLDER_H

#include "exam/exam.h"

bool ee_folder_is_finished(const char *folder);

/* Refuses a folder that exists, unless the options resume it. It changes nothing. */
ee_status ee_folder_check(const ee_run_options *options);

/* Makes the folder or, on a resume, takes it over and clears away half-written files. */
ee_status ee_folder_hold(ee_exam *exam);

/* Stores the protocol, the lock and the inputs, and run.json last. */
ee_status ee_folder_store_inputs(const ee_exam *exam);

/* Adds the time since the last call to run.json. */
ee_status ee_folder_add_time(ee_exam *exam);

/* Names what was passed over in a folder, if anything was. */
ee_status ee_folder_warn_strays(ee_warnings *warnings, const char *folder, json_t *names);

/* Writes SHA256SUMS, syncs everything, and lets go. */
ee_status ee_folder_release(ee_exam *exam, const char *key);

#endif
