#include "evidence/receipts.h"

#include "base/text.h"
#include "evidence/secret.h"

#include <fcntl.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <unistd.h>

/* A line has one spelling, so a body's bytes are found by position and no JSON is rewritten. */
#define BEFORE_HASH "{\"v\":1,\"hash\":\""
#define BEFORE_MAC "\",\"mac\":\""
#define BEFORE_BODY "\",\"body\":"
#define AFTER_BODY "}\n"
#define LENGTH(text) (sizeof(text) - 1)

enum {
    HEX_SIZE = 2 * EE_DIGEST_SIZE,
    HASH_AT = LENGTH(BEFORE_HASH),
    MAC_AT = HASH_AT + HEX_SIZE + LENGTH(BEFORE_MAC),
    BODY_AT = MAC_AT + HEX_SIZE + LENGTH(BEFORE_BODY),
    FRAME_SIZE = BODY_AT + LENGTH(AFTER_BODY)
};

/* A reader holds one line at a time. */
typedef struct chain_reader {
    ee_chain_summary summary; /* of the receipts given so far */
    bool torn;                /* the file ended inside a line */
    FILE *file;
    ee_buffer line;
    ee_digest key;
    ee_path path;
} chain_reader;

ee_status ee_authority_path(ee_path *out, const char *result_folder) {
    ee_path folder;
    EE_TRY(ee_path_absolute(&folder, result_folder));
    *out = ee_path_of("%s.authority", folder.text);
    return EE_OK;
}

static ee_status key_path(ee_path *out, const char *result_folder) {
    EE_TRY(ee_authority_path(out, result_folder));
    *out = ee_path_join(out->text, EE_RECEIPTS_KEY);
    return EE_OK;
}

ee_status ee_receipts_key_ensure(ee_digest *key, const char *result_folder) {
    ee_path path;
    EE_TRY(key_path(&path, result_folder));
    const ee_path folder = ee_path_parent(path.text);
    ee_status status = ee_folder_create(folder.text, 0700);
    if (ee_path_exists(folder.text) && !ee_path_exists(path.text)) {
        EE_TRY(ee_random_secret(key, sizeof *key));
        status = ee_secret_write(path.text, key);
    }
    /* Whoever wrote it first has won. */
    return ee_path_exists(path.text) ? ee_secret_read(key, path.text, "receipt_key_corrupt")
                                     : status;
}

ee_status ee_receipts_key_find(ee_digest *key, bool *found, const char *result_folder) {
    ee_path path;
    EE_TRY(key_path(&path, result_folder));
    *found = ee_path_exists(path.text);
    return *found ? ee_secret_read(key, path.text, "receipt_key_corrupt") : EE_OK;
}

static ee_digest next_hash(const ee_digest *previous, const char *body, size_t size) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/receipt");
    ee_hash_add(&hasher, previous, sizeof *previous);
    ee_hash_add(&hasher, body, size);
    return ee_hash_finish(&hasher);
}

static ee_status mac_of(ee_digest *out, const ee_digest *key, const ee_digest *hash) {
    return ee_hmac_sha256(out, key, sizeof *key, hash, sizeof *hash);
}

static void advance(ee_chain_summary *summary, const ee_digest *hash, size_t line_size) {
    summary->head = *hash;
    summary->count++;
    summary->size += line_size;
}

static bool parse_body(json_t **out, const char *text, size_t size) {
    return size && text[0] == '{' && ee_json_parse(out, text, size, "receipt") == EE_OK;
}

static ee_status open_reader(chain_reader *reader, const ee_chain *chain) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/receipts");
    ee_hash_add(&hasher, chain->name, strlen(chain->name));
    reader->summary = (ee_chain_summary){ee_hash_finish(&hasher), .authenticated = chain->key};
    reader->key = chain->key ? *chain->key : (ee_digest){{0}};
    reader->path = ee_path_of("%s", chain->path);
    EE_AUTO(ee_close) int descriptor = -1;
    EE_TRY(ee_file_open(&descriptor, chain->path));
    reader->file = fdopen(descriptor, "r");
    if (!reader->file) {
        return ee_fail_errno("read", chain->path);
    }
    descriptor = -1;
    return EE_OK;
}

static void close_reader(chain_reader *reader) {
    if (reader->file) {
        fclose(reader->file);
    }
    ee_buffer_free(&reader->line);
}

static ee_status fail_line(const chain_reader *reader, const char *code, const char *fault) {
    return ee_fail(EE_BAD_EVIDENCE, code, "%s line %" PRIu64 " %s", reader->path.text,
                   reader->summary.count + 1, fault);
}

/* getline would take a line of any length. */
static ee_status read_line(chain_reader *reader, bool *whole) {
    ee_buffer *line = &reader->line;
    ee_buffer_resize(line, 0);
    int byte = 0;
    while (byte != '\n' && (byte = getc_unlocked(reader->file)) != EOF) {
        if (line->size == EE_RECEIPT_LIMIT + FRAME_SIZE) {
            return fail_line(reader, "receipt_too_large", "is longer than any receipt may be");
        }
        ee_buffer_add(line, &(char){(char)byte}, 1);
        EE_TRY(ee_buffer_status(line));
    }
    *whole = byte == '\n';
    reader->torn = reader->torn || (!*whole && line->size);
    return ferror(reader->file) ? ee_fail_errno("read", reader->path.text) : EE_OK;
}

static bool is_framed(const ee_buffer *line) {
    return line->size > FRAME_SIZE && ee_starts_with(line->data, BEFORE_HASH) &&
           ee_starts_with(line->data + HASH_AT + HEX_SIZE, BEFORE_MAC) &&
           strspn(line->data + MAC_AT, "0123456789abcdef") == HEX_SIZE &&
           ee_starts_with(line->data + MAC_AT + HEX_SIZE, BEFORE_BODY) &&
           ee_starts_with(line->data + line->size - LENGTH(AFTER_BODY), AFTER_BODY);
}

/* Gives the next checked body, or NULL after the last whole line. */
static ee_status read_next(chain_reader *reader, json_t **body) {
    *body = NULL;
    bool whole = false;
    EE_TRY(read_line(reader, &whole));
    if (!whole) {
        return EE_OK;
    }
    const ee_buffer *line = &reader->line;
    if (!is_framed(line)) {
        return fail_line(reader, "receipt_malformed",
                         "is not a receipt of version 1; was the file edited, or were its line "
                         "ends converted?");
    }
    const size_t size = line->size - FRAME_SIZE;
    const ee_digest hash = next_hash(&reader->summary.head, line->data + BODY_AT, size);
    if (!ee_starts_with(line->data + HASH_AT, ee_digest_hex(&hash).text)) {
        return fail_line(reader, "receipt_chain_broken",
                         "does not have its hash: a receipt was changed, dropped or moved");
    }
    if (reader->summary.authenticated) {
        ee_digest mac;
        EE_TRY(mac_of(&mac, &reader->key, &hash));
        if (CRYPTO_memcmp(line->data + MAC_AT, ee_digest_hex(&mac).text, HEX_SIZE) != 0) {
            return fail_line(reader, "receipt_forged",
                             "was not written with this key: the chain was rewritten, or the "
                             ".authority folder is another run's");
        }
    }
    if (!parse_body(body, line->data + BODY_AT, size)) {
        return fail_line(reader, "receipt_malformed", "has a body that is not a JSON object");
    }
    advance(&reader->summary, &hash, line->size);
    return EE_OK;
}

static ee_status read_all(chain_reader *reader, const ee_chain *chain, ee_receipt_visit *visit,
                          void *context) {
    EE_TRY(open_reader(reader, chain));
    for (;;) {
        json_auto_t *body = NULL;
        EE_TRY(read_next(reader, &body));
        if (!body) {
            return EE_OK;
        }
        if (visit) {
            EE_TRY(visit(context, body));
        }
    }
}

ee_status ee_receipts_read(ee_chain_summary *out, const ee_chain *chain, ee_receipt_visit *visit,
                           void *context) {
    EE_AUTO(close_reader) chain_reader reader = {0};
    EE_TRY(read_all(&reader, chain, visit, context));
    if (out) {
        *out = reader.summary;
    }
    return reader.torn ? fail_line(&reader, "receipt_torn", "is cut short; copy the file again")
                       : EE_OK;
}

ee_status ee_receipts_read_so_far(const ee_chain *chain, ee_receipt_visit *visit, void *context) {
    EE_AUTO(close_reader) chain_reader reader = {0};
    return read_all(&reader, chain, visit, context);
}

ee_status ee_receipts_open(ee_receipts *writer, const ee_chain *chain) {
    if (!ee_path_exists(chain->path)) {
        EE_TRY(ee_file_write(chain->path, "", 0, EE_WRITE_SYNC | EE_WRITE_PARENTS));
    }
    EE_AUTO(close_reader) chain_reader reader = {0};
    EE_TRY(read_all(&reader, chain, NULL, NULL));
    writer->summary = reader.summary;
    writer->key = reader.key;
    writer->path = reader.path;
    writer->descriptor = open(chain->path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    writer->open = writer->descriptor >= 0;
    if (!writer->open || ftruncate(writer->descriptor, (off_t)writer->summary.size) != 0) {
        return ee_fail_errno("write", chain->path);
    }
    return EE_OK;
}

/* Whether a reader would take it, which is quicker to see than to try. */
static bool is_readable(const json_t *value, int depth) {
    if (json_is_string(value)) {
        return strlen(json_string_value(value)) == json_string_length(value);
    }
    bool readable =
        depth <= EE_JSON_DEPTH_LIMIT || !(json_is_array(value) || json_is_object(value));
    for (size_t i = 0; readable && i < json_array_size(value); i++) {
        readable = is_readable(json_array_get(value, i), depth + 1);
    }
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        readable = readable && is_readable(member, depth + 1);
    }
    return readable;
}

static ee_status spell_body(ee_buffer *text, const json_t *body) {
    ee_json_write(text, body, 0);
    EE_TRY(ee_buffer_status(text));
    if (text->size > EE_RECEIPT_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "receipt_too_large",
                       "a receipt of %zu bytes is past the limit of %d", text->size,
                       EE_RECEIPT_LIMIT);
    }
    if (!json_is_object(body) || !is_readable(body, 1)) {
        return ee_fail(EE_BAD_INPUT, "receipt_malformed",
                       "a receipt is an object, nested at most %d deep, with no zero byte",
                       EE_JSON_DEPTH_LIMIT);
    }
    return EE_OK;
}

ee_status ee_receipts_add(ee_receipts *writer, const json_t *body) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(spell_body(&text, body));
    const ee_digest hash = next_hash(&writer->summary.head, text.data, text.size);
    ee_digest mac;
    EE_TRY(mac_of(&mac, &writer->key, &hash));
    EE_AUTO(ee_buffer_free) ee_buffer line = {0};
    ee_buffer_printf(&line, BEFORE_HASH "%s" BEFORE_MAC "%s" BEFORE_BODY, ee_digest_hex(&hash).text,
                     ee_digest_hex(&mac).text);
    ee_buffer_add(&line, text.data, text.size);
    ee_buffer_text(&line, AFTER_BODY);
    EE_TRY(ee_buffer_status(&line));
    const ee_status status =
        ee_write_all(writer->descriptor, line.data, line.size, writer->path.text);
    if (status == EE_OK) {
        advance(&writer->summary, &hash, line.size);
    } else if (ftruncate(writer->descriptor, (off_t)writer->summary.size) != 0) {
        /* Nothing may follow half a line. The next opening drops it. */
        ee_receipts_close(writer);
    }
    return status;
}

ee_status ee_receipts_sync(ee_receipts *writer) {
    return fdatasync(writer->descriptor) == 0 ? EE_OK : ee_fail_errno("sync", writer->path.text);
}

void ee_receipts_close(ee_receipts *writer) {
    if (writer->open) {
        ee_close(&writer->descriptor);
    }
    writer->open = false;
}
