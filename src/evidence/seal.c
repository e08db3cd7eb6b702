#include "evidence/seal.h"

#include "evidence/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

enum {
    FORMAT = 1,
    FILE_LIMIT = 1 << 16,
    SHARD_LIMIT = 1 << 20, /* above any run's */
    GATE_SECONDS = 30
};

static const char *const STATES[] = {"sealed", "opened", "consumed"};
static const ee_digest NO_INVENTORY = {{0}};

ee_digest ee_seal_commitment(const ee_digest *protocol, const ee_digest *lock,
                             const ee_digest *secret) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/commit");
    ee_hash_add(&hasher, protocol, sizeof *protocol);
    ee_hash_add(&hasher, lock, sizeof *lock);
    ee_hash_add(&hasher, secret, sizeof *secret);
    return ee_hash_finish(&hasher);
}

ee_status ee_seal_world_seed(uint64_t *out, const ee_digest *secret, uint32_t block,
                             uint32_t episode, const char *mix_in) {
    static const char label[] = "echoexam/v1/seed";
    const uint32_t place[] = {htobe32(block), htobe32(episode)};
    EE_AUTO(ee_buffer_free) ee_buffer message = {0};
    ee_buffer_add(&message, label, sizeof label);
    ee_buffer_add(&message, place, sizeof place);
    ee_buffer_text(&message, mix_in ? mix_in : "");
    EE_TRY(ee_buffer_status(&message));
    ee_digest mac;
    EE_TRY(ee_hmac_sha256(&mac, secret, sizeof *secret, message.data, message.size));
    *out = ee_digest_u64(&mac);
    return EE_OK;
}

ee_status ee_seal_agent_key(ee_digest *out, const ee_digest *secret, const char *mix_in) {
    static const char label[] = "echoexam/v1/agent-key";
    EE_AUTO(ee_buffer_free) ee_buffer message = {0};
    ee_buffer_add(&message, label, sizeof label);
    ee_buffer_text(&message, mix_in ? mix_in : "");
    EE_TRY(ee_buffer_status(&message));
    return ee_hmac_sha256(out, secret, sizeof *secret, message.data, message.size);
}

ee_digest ee_seal_rehearsal_secret(void) {
    ee_digest secret;
    memset(secret.bytes, 1, sizeof secret.bytes);
    return secret;
}

const char *ee_seal_grade(const ee_digest *secret) {
    const ee_digest rehearsal = ee_seal_rehearsal_secret();
    return ee_digest_equal(secret, &rehearsal) ? "rehearsal" : "sealed";
}

const char *ee_seal_state_name(ee_seal_state state) {
    return STATES[state];
}

static bool commits_to(const ee_seal_facts *facts, const ee_digest *secret) {
    const ee_digest made = ee_seal_commitment(&facts->terms.protocol, &facts->terms.lock, secret);
    return ee_digest_equal(&made, &facts->commitment);
}

json_t *ee_seal_describe(const ee_seal_facts *facts) {
    const bool listed = !ee_digest_equal(&facts->terms.inventory, &NO_INVENTORY);
    return json_pack(
        "{si ss ss so so so so ss ss}", "format", FORMAT, "state", STATES[facts->state], "grade",
        facts->grade, "commitment", ee_json_hex(&facts->commitment), "protocol_sha256",
        ee_json_hex(&facts->terms.protocol), "lock_sha256", ee_json_hex(&facts->terms.lock),
        "inventory", listed ? ee_json_hex(&facts->terms.inventory) : json_null(), "run_id",
        facts->run_id, "mix_in", facts->mix_in);
}

static ee_status store(const char *folder, const ee_seal_facts *facts) {
    json_auto_t *document = ee_seal_describe(facts);
    return ee_json_save(ee_path_join(folder, "seal.json").text, document,
                        EE_WRITE_REPLACE | EE_WRITE_SYNC | EE_WRITE_PRIVATE);
}

ee_status ee_seal_create(const char *folder, const ee_seal_terms *terms, const ee_digest *secret) {
    ee_digest fresh;
    if (!secret) {
        EE_TRY(ee_random_secret(&fresh, sizeof fresh));
        secret = &fresh;
    }
    const ee_seal_facts facts = {
        .terms = *terms,
        .commitment = ee_seal_commitment(&terms->protocol, &terms->lock, secret),
        .grade = ee_seal_grade(secret),
    };
    EE_TRY(ee_folder_create(folder, 0700));
    EE_TRY(ee_secret_write(ee_path_join(folder, "secret").text, secret));
    return store(folder, &facts);
}

static bool take_digest(ee_digest *out, const json_t *document, const char *key) {
    return ee_hex_decode(out->bytes, sizeof out->bytes, ee_json_text(document, key, NULL));
}

static bool take_text(char *out, const char *text) {
    json_auto_t *valid = json_string(text);
    return valid && snprintf(out, EE_SEAL_TEXT_LIMIT + 1, "%s", text) <= EE_SEAL_TEXT_LIMIT;
}

static bool take_facts(ee_seal_facts *out, const json_t *document) {
    size_t state = 0;
    while (state < EE_COUNT(STATES) &&
           strcmp(STATES[state], ee_json_text(document, "state", "")) != 0) {
        state++;
    }
    out->state = (ee_seal_state)state;
    return state < EE_COUNT(STATES) && take_digest(&out->commitment, document, "commitment") &&
           take_digest(&out->terms.protocol, document, "protocol_sha256") &&
           take_digest(&out->terms.lock, document, "lock_sha256") &&
           (json_is_null(json_object_get(document, "inventory")) ||
            take_digest(&out->terms.inventory, document, "inventory")) &&
           take_text(out->run_id, ee_json_text(document, "run_id", NULL)) &&
           take_text(out->mix_in, ee_json_text(document, "mix_in", NULL)) &&
           (state == EE_SEAL_SEALED) == !out->run_id[0];
}

ee_status ee_seal_read(ee_seal_facts *out, const char *folder) {
    *out = (ee_seal_facts){0};
    const ee_path path = ee_path_join(folder, "seal.json");
    if (!ee_path_exists(path.text) && errno != EACCES) {
        return ee_fail(EE_BAD_INPUT, "seal_missing",
                       "%s is not a seal; name a folder that `echoexam seal new` made", folder);
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path.text, FILE_LIMIT));
    json_auto_t *document = NULL;
    if (ee_json_parse(&document, text.data, text.size, path.text) != EE_OK) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_corrupt", "%s", ee_last_error_message());
    }
    if (ee_json_int(document, "format", 0) != FORMAT) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_format",
                       "%s is not of format %d; use the release that made it", path.text, FORMAT);
    }
    if (!take_facts(out, document)) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_corrupt",
                       "%s has a missing or altered field; make a new seal", path.text);
    }
    const ee_digest rehearsal = ee_seal_rehearsal_secret();
    out->grade = commits_to(out, &rehearsal) ? "rehearsal" : "sealed";
    return EE_OK;
}

static ee_status check_terms(const char *folder, const ee_seal_terms *made,
                             const ee_seal_terms *shown) {
    const struct {
        const ee_digest *made, *shown;
        const char *code, *what;
    } terms[] = {
        {&made->protocol, &shown->protocol, "seal_protocol_mismatch", "protocol"},
        {&made->lock, &shown->lock, "seal_lock_mismatch", "lock"},
        {&made->inventory, &shown->inventory, "inventory_mismatch", "inventory"},
    };
    for (size_t i = 0; i < EE_COUNT(terms); i++) {
        if (!ee_digest_equal(terms[i].made, terms[i].shown)) {
            return ee_fail(EE_BAD_EVIDENCE, terms[i].code,
                           "the seal %s was made for the %s %.16s, not %.16s; it is unchanged, so "
                           "use that %s or make a new seal",
                           folder, terms[i].what, ee_digest_hex(terms[i].made).text,
                           ee_digest_hex(terms[i].shown).text, terms[i].what);
        }
    }
    return EE_OK;
}

static ee_status fail_busy(const char *folder) {
    return ee_fail(EE_BAD_EVIDENCE, "seal_busy",
                   "another process is using the seal %s; let it finish", folder);
}

static ee_status open_lock(int *out, const char *folder, const char *name) {
    const ee_path path = ee_path_join(folder, name);
    *out = open(path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return *out < 0 ? ee_fail_errno("open", path.text) : EE_OK;
}

static ee_path shard_path(const char *folder, uint32_t shard) {
    return ee_path_of("%s/shard-%u", folder, shard);
}

/* Whether shards opened the seal and none of them has started, so that nothing was played. */
static bool is_unused(const char *folder, const ee_seal_facts *found) {
    char *rest;
    const unsigned long count = strtoul(found->run_id, &rest, 10);
    bool unused = found->state == EE_SEAL_OPENED && strcmp(rest, " shards") == 0;
    for (unsigned long i = 0; unused && i < count && i <= SHARD_LIMIT; i++) {
        unused = !ee_path_exists(shard_path(folder, (uint32_t)i).text);
    }
    return unused;
}

/* Refuses, with nothing changed, what no run could go on from. `wanted` holds the facts as they
 * stand once this run has opened the seal. */
static ee_status check_state(const char *folder, const ee_seal_facts *found,
                             const ee_seal_facts *wanted) {
    if (found->state == EE_SEAL_CONSUMED) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_already_consumed",
                       "the seal %s has had its one run; make a new seal", folder);
    }
    const bool goes_on = strcmp(found->run_id, wanted->run_id) == 0 || is_unused(folder, found);
    if (goes_on && strcmp(found->mix_in, wanted->mix_in) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_mix_in_mismatch",
                       "this run opened the seal %s with the mix-in \"%s\"; go on with that one",
                       folder, found->mix_in);
    }
    if (!goes_on && strstr(found->run_id, " shards")) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_shard_count",
                       "the seal %s is open for %s, and some have started; it is unchanged, so go "
                       "on with that many and --resume",
                       folder, found->run_id);
    }
    return EE_OK;
}

/* `others` says whether another process holds the seal. Where that cannot be known, one may. */
static ee_status advance(const char *folder, ee_seal_facts *found, const ee_seal_facts *wanted,
                         ee_flock others) {
    bool ours = found->state == EE_SEAL_OPENED && strcmp(found->run_id, wanted->run_id) == 0;
    if (others == EE_FLOCK_BUSY && !ours) {
        return fail_busy(folder);
    }
    EE_TRY(check_state(folder, found, wanted));
    if (ours) {
        return EE_OK;
    }
    if (others == EE_FLOCK_UNSUPPORTED) {
        if (found->state == EE_SEAL_SEALED) {
            EE_TRY(ee_file_claim(&ours, ee_path_join(folder, "opener").text, wanted->run_id));
        }
        if (!ours) {
            return ee_fail(EE_BAD_EVIDENCE, "seal_busy",
                           "another run opened the seal %s, whose file system has no locks to tell "
                           "whether it is still going; let it finish, or --resume it",
                           folder);
        }
    }
    if (found->state == EE_SEAL_SEALED || is_unused(folder, found)) {
        return store(folder, wanted);
    }
    found->state = EE_SEAL_CONSUMED;
    EE_TRY(store(folder, found));
    return ee_fail(EE_BAD_EVIDENCE, "seal_crash_consumed",
                   "another run opened the seal %s and did not finish, so it is now consumed; "
                   "make a new seal",
                   folder);
}

static ee_status read_secret(ee_digest *out, const char *folder, const ee_seal_facts *facts) {
    EE_TRY(ee_secret_read(out, ee_path_join(folder, "secret").text, "seal_corrupt"));
    if (!commits_to(facts, out)) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_corrupt",
                       "the secret of the seal %s does not give its commitment; make a new seal",
                       folder);
    }
    return EE_OK;
}

static ee_status plan_opening(ee_seal_facts *wanted, ee_digest *secret, const char *folder,
                              const ee_seal_opening *opening) {
    EE_TRY(ee_seal_read(wanted, folder));
    EE_TRY(check_terms(folder, &wanted->terms, &opening->terms));
    wanted->state = EE_SEAL_OPENED;
    if (!take_text(wanted->run_id, opening->run_id) || !wanted->run_id[0] ||
        !take_text(wanted->mix_in, opening->mix_in ? opening->mix_in : "")) {
        return ee_fail(EE_BAD_INPUT, "seal_bad_text",
                       "a mix-in or run id is UTF-8 text of at most %d bytes; give a shorter one, "
                       "such as a hash",
                       EE_SEAL_TEXT_LIMIT);
    }
    return read_secret(secret, folder, wanted);
}

ee_status ee_seal_check(const char *folder, const ee_seal_opening *opening) {
    ee_seal_facts wanted, found;
    ee_digest secret;
    EE_AUTO(ee_close) int gate = -1;
    EE_TRY(plan_opening(&wanted, &secret, folder, opening));
    EE_TRY(open_lock(&gate, folder, "gate"));
    EE_TRY(ee_seal_read(&found, folder));
    EE_TRY(check_state(folder, &found, &wanted));
    if (found.state == EE_SEAL_OPENED && !strstr(found.run_id, " shards") &&
        strcmp(found.run_id, wanted.run_id) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "seal_busy",
                       "another run opened the seal %s; let it finish, or --resume it", folder);
    }
    return EE_OK;
}

ee_status ee_seal_open(ee_seal *seal, const char *folder, const ee_seal_opening *opening) {
    ee_seal_facts wanted, found;
    ee_digest secret;
    EE_TRY(plan_opening(&wanted, &secret, folder, opening));

    /* Openings pass the gate one at a time, and hold it only while they look and store. Without
     * it, shards that start together would take each other for a rival run. */
    EE_AUTO(ee_close) int gate = -1;
    EE_AUTO(ee_close) int lock = -1;
    ee_flock entered, alone;
    EE_TRY(open_lock(&gate, folder, "gate"));
    EE_TRY(ee_file_lock(&entered, gate, LOCK_EX, GATE_SECONDS, folder));
    if (entered == EE_FLOCK_BUSY) {
        return fail_busy(folder);
    }
    EE_TRY(open_lock(&lock, folder, "lock"));
    EE_TRY(ee_file_lock(&alone, lock, LOCK_EX, 0, folder));
    ee_flock held = alone;
    if (opening->shard) {
        EE_TRY(ee_file_lock(&held, lock, LOCK_SH, 0, folder));
    }
    if (held == EE_FLOCK_BUSY) {
        return fail_busy(folder);
    }
    EE_TRY(ee_seal_read(&found, folder));
    EE_TRY(advance(folder, &found, &wanted, alone));
    *seal = (ee_seal){wanted, secret, ee_path_of("%s", folder), lock, true};
    lock = -1;
    return EE_OK;
}

ee_status ee_seal_take_shard(const ee_seal *seal, uint32_t shard, const char *run_id) {
    bool ours = false;
    EE_TRY(ee_file_claim(&ours, shard_path(seal->folder.text, shard).text, run_id));
    if (!ours) {
        return ee_fail(
            EE_BAD_EVIDENCE, "seal_shard_taken",
            "this shard was already started under the seal, in another folder; --resume that one");
    }
    return EE_OK;
}

ee_status ee_seal_consume(ee_seal *seal) {
    seal->facts.state = EE_SEAL_CONSUMED;
    return store(seal->folder.text, &seal->facts);
}

void ee_seal_close(ee_seal *seal) {
    if (seal->held) {
        ee_close(&seal->lock);
    }
    seal->held = false;
}
