#include "result/custody.h"
#include "load/load.h"

#include "cell/lock.h"
#include "evidence/seal.h"

enum {
    SIZE_LIMIT = 1 << 20
};

static const ee_field shard_fields[] = {
    {"index", EE_FIELD_INT, true, 0, EE_CELL_LIMIT},
    {"count", EE_FIELD_INT, true, 1, EE_CELL_LIMIT},
    {0},
};

static const ee_field run_fields[] = {
    {"format", EE_FIELD_INT, true, 1, 1},
    {"run_id", EE_FIELD_TEXT, true},
    {"shard", EE_FIELD_OBJECT, .fields = shard_fields},
    {"commitment", EE_FIELD_TEXT},
    {"mix_in", EE_FIELD_TEXT},
    {"sign", EE_FIELD_BOOL},
    {"seconds", EE_FIELD_REAL, true, 0, 1e12},
    {"interruptions", EE_FIELD_INT, true, 0, 1e9},
    {"limits", EE_FIELD_OBJECT, true},
    {"warnings", EE_FIELD_TEXTS},
    {0},
};

static const ee_field seal_fields[] = {
    {"format", EE_FIELD_INT, true, 1, 1},
    {"commitment", EE_FIELD_TEXT, true},
    {"secret", EE_FIELD_TEXT, true},
    {"mix_in", EE_FIELD_TEXT, true},
    {0},
};

static ee_status load_checked(json_t **out, const char *folder, const char *name,
                              const ee_field *fields) {
    const ee_path path = ee_path_join(folder, name);
    EE_TRY(ee_json_load(out, path.text, SIZE_LIMIT));
    return ee_json_locate(ee_fields_check(*out, fields, NULL), path.text, NULL);
}

ee_status ee_custody_set_lock(ee_custody *custody, json_t *lock) {
    json_decref(custody->lock);
    custody->lock = lock;
    return ee_json_digest(&custody->lock_digest, lock, EE_JSON_PRETTY);
}

ee_status ee_custody_load(ee_custody *out, const char *folder) {
    json_auto_t *lock = NULL;
    ee_custody_free(out);
    EE_TRY(ee_lock_load(&lock, ee_path_join(folder, EE_LOCK_FILE).text));
    EE_TRY(ee_custody_set_lock(out, json_incref(lock)));
    EE_TRY(load_checked(&out->run, folder, EE_RUN_FILE, run_fields));
    if (ee_folder_has(folder, EE_SEAL_FILE)) {
        return load_checked(&out->seal, folder, EE_SEAL_FILE, seal_fields);
    }
    return EE_OK;
}

void ee_custody_free(ee_custody *custody) {
    json_decref(custody->lock);
    json_decref(custody->run);
    json_decref(custody->seal);
    *custody = (ee_custody){0};
}

ee_status ee_custody_load_protocol(ee_protocol **out, const char *folder,
                                   const ee_study *const *studies) {
    const ee_path path = ee_path_join(folder, EE_PROTOCOL_FILE);
    json_auto_t *lock = NULL;
    EE_TRY(ee_lock_load(&lock, ee_path_join(folder, EE_LOCK_FILE).text));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path.text, EE_PROTOCOL_SIZE_LIMIT));
    EE_TRY(ee_protocol_read(out, text.data, text.size,
                            &(ee_protocol_source){path.text, NULL, studies, ee_lock_format(lock)}));
    const ee_digest stored = ee_sha256(text.data, text.size);
    if (!ee_digest_equal(&stored, &(*out)->digest)) {
        return ee_fail(EE_BAD_EVIDENCE, "protocol_mismatch",
                       "%s is not in the form in which a run writes it", path.text);
    }
    return EE_OK;
}

ee_status ee_custody_reveal(ee_custody *custody, const ee_seeds *seeds) {
    const ee_digest commitment =
        ee_seal_commitment(&seeds->protocol->digest, &custody->lock_digest, &seeds->secret);
    json_t *seal = json_pack("{s:i, s:o, s:o, s:s}", "format", 1, "commitment",
                             ee_json_hex(&commitment), "secret", ee_json_hex(&seeds->secret),
                             "mix_in", seeds->mix_in ? seeds->mix_in : "");
    json_decref(custody->seal);
    custody->seal = seal;
    return seal ? EE_OK : ee_fail_memory();
}

ee_status ee_custody_lend_secret(const ee_custody *custody, ee_seeds *seeds) {
    if (seeds->protocol->sealed != (custody->seal != NULL)) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_mismatch",
                       "a result has a " EE_SEAL_FILE
                       " exactly when its seeds are \"sealed\", and this one does not");
    }
    if (!custody->seal) {
        return EE_OK;
    }
    seeds->has_secret =
        ee_hex_decode(&seeds->secret, EE_DIGEST_SIZE, ee_json_text(custody->seal, "secret", ""));
    seeds->mix_in = ee_json_text(custody->seal, "mix_in", "");
    const ee_digest commitment =
        ee_seal_commitment(&seeds->protocol->digest, &custody->lock_digest, &seeds->secret);
    if (!seeds->has_secret || !ee_json_is_digest(custody->seal, "commitment", &commitment)) {
        return ee_fail(
            EE_BAD_EVIDENCE, "commitment_mismatch",
            "this protocol, lock and secret do not give the commitment in " EE_SEAL_FILE);
    }
    return EE_OK;
}

const ee_grade *ee_custody_grade(const ee_custody *custody) {
    static const ee_grade grades[] = {
        {"exploratory", "Nothing was locked before the run.",
         "Nothing was locked before this run, so the claim may have been written after seeing "
         "results."},
        {"locked", "The protocol and the agents were hashed before the run. The seeds are public.",
         "The seeds are public, so the agent may have been tuned on them, and other attempts may "
         "have gone unreported."},
        {"rehearsal", "It ran under a seal whose secret is public.",
         "The seal's secret is public, so the worlds were not held out."},
        {"sealed", "The protocol and the agents were locked before the seeds were revealed.",
         "A local seal cannot rule out unreported attempts; a commitment published beforehand, "
         "with a mix-in that someone else picked later, can."},
    };
    static const ee_grade imported = {
        "imported", "Scores were read from a file, and nothing of them was played or replayed.",
        "Nothing was replayed for the imported scores. Nothing shows how they were measured, that "
        "their runs were trained apart for each world, or that no run was left out, and the claim "
        "may have been written after seeing them."};
    if (json_object_get(json_object_get(custody->lock, "rules"), "agent scores")) {
        return &imported;
    }
    ee_digest secret;
    if (ee_hex_decode(&secret, sizeof secret, ee_json_text(custody->seal, "secret", NULL))) {
        return &grades[2 + (strcmp(ee_seal_grade(&secret), "sealed") == 0)];
    }
    return &grades[ee_json_is(custody->lock, "origin", EE_LOCK_PREFLIGHT)];
}
