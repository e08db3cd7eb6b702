/* Whether the protocol, the lock, the seal and the signature belong together. */
#include "audit/audit.h"
#include "base/text.h"
#include "cell/lock.h"
#include "evidence/signature.h"
#include "report/contents.h"
#include "report/report.h"

static ee_status check_signature(ee_auditor *auditor) {
    const char *key_name = auditor->options->key;
    ee_digest key;
    if (key_name && ee_key_read_public(&key, key_name) != EE_OK) {
        return ee_fail(EE_BAD_INPUT, "key_unreadable", "%s", ee_last_error_message());
    }
    const char *listed = ee_json_text(auditor->sums.files, EE_SIGNATURE_FILE, "");
    if (!listed[0]) {
        return key_name ? ee_fail(EE_BAD_EVIDENCE, "signature_missing", "this result is not signed")
                        : EE_OK;
    }
    const ee_buffer *sums = &auditor->sums.text;
    const ee_phrase own_line = ee_phrase_of("%s  " EE_SIGNATURE_FILE "\n", listed);
    const size_t signed_size = sums->size - strlen(own_line.text);
    if (strcmp(sums->data + signed_size, own_line.text) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "signature_invalid",
                       EE_SUMS " lists files after the signature");
    }
    json_auto_t *signature = NULL;
    const ee_digest digest = ee_signed_digest(sums->data, signed_size);
    EE_TRY(ee_json_load(&signature, ee_path_join(auditor->options->folder, EE_SIGNATURE_FILE).text,
                        1 << 16));
    EE_TRY(ee_signature_verify(signature, &digest, key_name ? &key : NULL));
    const char *signer = ee_json_text(signature, "public_key", "");
    return key_name ? ee_audit_say(auditor->checks, "signature: made with the key %s", signer)
                    : ee_audit_say(
                          auditor->notes,
                          "who signed: the signature fits the key %s; give the author's with --key",
                          signer);
}

static ee_status check_commitment(const ee_auditor *auditor) {
    const char *given = auditor->options->commitment;
    const char *stored = ee_json_text(auditor->custody.seal, "commitment", NULL);
    ee_digest published;
    if (!given) {
        return stored ? ee_audit_say(auditor->notes,
                                     "that the commitment %s was published beforehand; give it "
                                     "with --commitment",
                                     stored)
                      : EE_OK;
    }
    if (!ee_hex_decode(&published, sizeof published, given)) {
        return ee_fail(EE_BAD_INPUT, "usage", "--commitment takes 64 hex digits");
    }
    if (!stored || strcmp(stored, ee_digest_hex(&published).text) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "commitment_mismatch", "%s",
                       stored ? "the result's protocol, lock and secret give another commitment, "
                                "so it is not the exam that was committed to"
                              : "this result was not run under a seal");
    }
    return ee_audit_say(auditor->checks,
                        "commitment: the protocol, the lock and the secret give the published one");
}

/* Only the reader knows what was picked, and when. */
static ee_status say_mix_in(const ee_auditor *auditor) {
    const char *mix_in = ee_json_text(auditor->custody.seal, "mix_in", NULL);
    if (!mix_in || !mix_in[0]) {
        return mix_in ? ee_audit_say(auditor->notes, "that the author did not know the seeds: the "
                                                     "run had no mix-in")
                      : EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_text_printable(&text, mix_in, strlen(mix_in), false);
    return ee_audit_say(auditor->notes,
                        "that someone else picked the mix-in after the commitment was published; "
                        "it is: %s",
                        ee_buffer_string(&text));
}

/* Format 1 is judged by laxer rules, which a result of today may not borrow. */
static ee_status check_format(const ee_auditor *auditor) {
    if (auditor->protocol->format != EE_FORMAT_1) {
        return EE_OK;
    }
    if (!ee_audit_other_build(auditor)) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                       "the lock's build does not write format 1");
    }
    if (!auditor->custody.seal) {
        return EE_OK;
    }
    return ee_audit_say(auditor->notes, "that no arm was named for its luck: in a result of format "
                                        "1 the agents' seeds take nothing from the seal");
}

/* An agent's earlier rules only keep it from being rerun: a replay needs the world's alone. */
static ee_status check_rules(ee_auditor *auditor) {
    json_auto_t *rules = NULL;
    EE_TRY(ee_lock_rules(&rules, auditor->protocol));
    const json_t *locked = json_object_get(auditor->custody.lock, "rules");
    const char *release =
        ee_json_text(json_object_get(auditor->custody.lock, "build"), "release", "?");
    const char *name;
    json_t *now;
    json_object_foreach (rules, name, now) {
        const int64_t then = ee_json_int(locked, name, 0);
        if (then < 1 || (then != json_integer_value(now) && !ee_audit_other_build(auditor))) {
            return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                           "the lock does not give its build's rules for the %s", name);
        }
        if (then < json_integer_value(now) && ee_starts_with(name, "agent ")) {
            EE_TRY(ee_audit_say(
                auditor->notes,
                "the choices and any training of the %s, which could not be rerun: it had rules "
                "%lld in this result and has rules %lld now; audit it with release %s",
                name, (long long)then, json_integer_value(now), release));
        } else if (then != json_integer_value(now)) {
            ee_error_set(
                "rules_changed",
                "the hashes and figures hold, but nothing was replayed: the %s had rules %lld in "
                "this result and has rules %lld now; audit it with release %s",
                name, (long long)then, json_integer_value(now), release);
            auditor->rules_error = *ee_last_error();
            auditor->rules_changed = true;
        }
    }
    return EE_OK;
}

ee_status ee_audit_custody(ee_auditor *auditor) {
    const ee_audit_options *options = auditor->options;
    ee_custody *custody = &auditor->custody;
    EE_TRY(check_signature(auditor));
    EE_TRY(ee_custody_load(custody, options->folder));
    if (json_object_get(custody->run, "shard")) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "%s is one shard; join all with `echoexam merge`, and audit that",
                       options->folder);
    }
    if (!ee_json_is_digest(auditor->sums.files, EE_LOCK_FILE, &custody->lock_digest)) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                       EE_LOCK_FILE " is not in the form in which a run writes it");
    }
    EE_TRY(ee_custody_load_protocol(&auditor->protocol, options->folder, auditor->studies));
    json_auto_t *protocol = NULL;
    EE_TRY(ee_lock_protocol(&protocol, auditor->protocol));
    EE_TRY(ee_lock_compare(custody->lock, "protocol", protocol, "protocol_mismatch"));
    EE_TRY(ee_sums_clean_inputs(&auditor->base, &auditor->sums, options->folder));
    EE_TRY(
        ee_runtime_open(&auditor->runtime, auditor->protocol,
                        &(ee_runtime_options){options->folder, auditor->base.text, options->python,
                                              options->jobs, options->progress, options->user}));
    auditor->runtime->seeds.bits = json_object_get(custody->lock, "seed_bits");
    auditor->runtime->host.stranger = true;
    auditor->runtime->host.stand_in = options->interpreter;
    EE_TRY(ee_custody_lend_secret(custody, &auditor->runtime->seeds));
    EE_TRY(check_commitment(auditor));
    EE_TRY(say_mix_in(auditor));
    EE_TRY(check_format(auditor));
    return check_rules(auditor);
}
