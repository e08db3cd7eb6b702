/* Locks and seals, for the command and for Python. */
#include "api/api.h"
#include "cell/lock.h"
#include "exam/exam.h"
#include "studies/studies.h"

ee_status ee_preflight_document(json_t **out, const ee_run_options *options) {
    EE_AUTO(ee_exam_close) ee_exam exam = {options, ee_studies};
    EE_TRY(ee_exam_prepare(&exam, EE_LOCK_PREFLIGHT));
    EE_TRY(ee_json_save(options->out, exam.custody.lock, EE_WRITE_SYNC | EE_WRITE_PARENTS));
    return ee_json_give(out, json_pack("{s:o, s:o}", "lock_sha256",
                                       ee_json_hex(&exam.custody.lock_digest), "protocol_sha256",
                                       ee_json_hex(&exam.protocol->digest)));
}

ee_status ee_seal_lock(const char *folder, const char *lock_path, bool rehearsal,
                       ee_warning *warning, void *user) {
    json_auto_t *lock = NULL;
    ee_seal_terms terms = {0};
    EE_TRY(ee_lock_load(&lock, lock_path));
    EE_TRY(ee_json_digest(&terms.lock, lock, EE_JSON_PRETTY));
    if (!ee_hex_decode(&terms.protocol, EE_DIGEST_SIZE,
                       ee_json_text(json_object_get(lock, "protocol"), "sha256", NULL))) {
        return ee_fail(EE_BAD_INPUT, "wrong_type",
                       "%s names no protocol; make it again with `echoexam preflight`", lock_path);
    }
    if (ee_lock_check_build(lock) != EE_OK) {
        warning(user, ee_last_error_message());
    }
    const ee_digest public_secret = ee_seal_rehearsal_secret();
    return ee_seal_create(folder, &terms, rehearsal ? &public_secret : NULL);
}
