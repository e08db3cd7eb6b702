#include "agents/board/stored.h"
#include "agents/explorer/files.h"

#include <endian.h>

enum {
    HEADER_SIZE = 24,
    PACKET_SIZE = 16,
    ITEM_LIMIT = 100000,
    DESCRIPTOR_LIMIT = 8 << 20,
    NOTES_LIMIT = 32 << 20,
    /* No stored row is shorter, so a longer history is refused before it is spelled out. */
    SHORTEST_ROW = 180
};

/* The name, version 1 and no flags. */
static const char MAGIC[12] = "ECHOWSP\0\1\0\0";
static const char PROFILE[] = "memx-replay-v1";

static uint8_t capped(uint32_t count) {
    return count < 255 ? (uint8_t)count : 255;
}

/* One packet and one note for each role that has an answer. */
static ee_status list_rules(ee_buffer *packets, json_t *notes, const ee_roles *roles) {
    EE_AUTO_FREE ee_count *all = NULL;
    EE_TRY(ee_counts_sorted(&all, &roles->counts));
    for (const ee_count *count = all; count < all + roles->counts.size; count++) {
        const ee_role_key key = ee_role_key_unpack(count->key);
        const ee_outcome answer = ee_roles_verdict(count, roles->convincing);
        if (!key.role || answer == EE_OUTCOME_UNKNOWN) {
            continue;
        }
        const uint8_t packet[PACKET_SIZE] = {
            [0] = key.signature,
            [1] = key.act,
            [2] = answer,
            [3] = 8,
            [10] = key.hand,
            [14] = capped(count->total),
            [15] = capped(count->outcomes[ee_count_commonest(count)]),
        };
        ee_buffer_add(packets, packet, sizeof packet);
        EE_TRY(ee_json_push(notes,
                            json_pack("{s:s, s:I}", "packet_source", "Memory.postcards at export",
                                      "rule_index", (json_int_t)json_array_size(notes))));
    }
    return ee_buffer_status(packets);
}

static ee_status fail_too_long(void) {
    return ee_fail(EE_BAD_INPUT, "memory_too_large",
                   "a .wsp file has room for 8 MiB of history, about 43,000 attempts; save this "
                   "memory as .jsonl");
}

static ee_status write_descriptor(ee_buffer *out, const ee_roles *roles) {
    if (ee_roles_rows(roles) > DESCRIPTOR_LIMIT / SHORTEST_ROW) {
        return fail_too_long();
    }
    json_auto_t *history = json_array();
    ee_digest previous = {0};
    for (size_t i = 0; i < ee_roles_rows(roles); i++) {
        const ee_attempt row = ee_roles_row(roles, i);
        const ee_digest digest = ee_attempt_digest(row, &previous);
        EE_TRY(ee_json_push(history,
                            json_pack("{s:s, s:i, s:i, s:s, s:o, s:i, s:o}", "a",
                                      ee_act_names[row.act], "h", row.hand, "i", row.subject, "o",
                                      ee_outcome_names[row.outcome], "prev", ee_json_hex(&previous),
                                      "s", row.signature, "sha", ee_json_hex(&digest))));
        previous = digest;
    }
    json_auto_t *descriptor = json_pack(
        "{s:{s:o, s:O, s:i, s:i}, s:s, s:o}", "metadata", "head", ee_json_hex(&roles->head),
        "history", history, "n_min", (int)roles->convincing.count, "pct",
        (int)roles->convincing.percent, "profile", PROFILE, "provenance",
        roles->provenance ? json_deep_copy(roles->provenance) : json_object());
    if (!descriptor) {
        return ee_fail_memory();
    }
    ee_json_write(out, descriptor, EE_JSON_SORTED);
    return out->size > DESCRIPTOR_LIMIT ? fail_too_long() : ee_buffer_status(out);
}

ee_status ee_wsp_write(const ee_roles *roles, ee_buffer *out) {
    EE_AUTO(ee_buffer_free) ee_buffer descriptor = {0};
    EE_AUTO(ee_buffer_free) ee_buffer packets = {0};
    EE_AUTO(ee_buffer_free) ee_buffer notes_text = {0};
    json_auto_t *notes = json_array();
    EE_TRY(write_descriptor(&descriptor, roles));
    EE_TRY(list_rules(&packets, notes, roles));
    ee_json_write(&notes_text, notes, EE_JSON_SORTED);
    EE_TRY(ee_buffer_status(&notes_text));

    const size_t start = out->size;
    const uint32_t sizes[] = {htole32(packets.size / PACKET_SIZE), htole32(descriptor.size),
                              htole32(notes_text.size)};
    ee_buffer_add(out, MAGIC, sizeof MAGIC);
    ee_buffer_add(out, sizes, sizeof sizes);
    ee_buffer_add(out, descriptor.data, descriptor.size);
    ee_buffer_add(out, packets.data, packets.size);
    ee_buffer_add(out, notes_text.data, notes_text.size);
    EE_TRY(ee_buffer_status(out));
    const ee_digest digest = ee_sha256(out->data + start, out->size - start);
    ee_buffer_add(out, digest.bytes, sizeof digest.bytes);
    return ee_buffer_status(out);
}

typedef struct part {
    const char *bytes;
    size_t size;
} part;

typedef struct parts {
    part descriptor, packets, notes;
} parts;

static ee_status split(parts *out, const char *bytes, size_t size) {
    if (size < HEADER_SIZE + EE_DIGEST_SIZE || memcmp(bytes, MAGIC, sizeof MAGIC) != 0) {
        return ee_fail(EE_BAD_INPUT, "wsp_header",
                       "this does not start as a .wsp file of version 1 with no flags");
    }
    uint32_t sizes[3];
    memcpy(sizes, bytes + sizeof MAGIC, sizeof sizes);
    const size_t packets = le32toh(sizes[0]);
    const size_t descriptor = le32toh(sizes[1]);
    const size_t notes = le32toh(sizes[2]);
    if (packets > ITEM_LIMIT || descriptor > DESCRIPTOR_LIMIT || notes > NOTES_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "memory_too_large",
                       "the header passes the limits of 100,000 packets, 8 MiB of descriptor and "
                       "32 MiB of notes");
    }
    const size_t body = HEADER_SIZE + descriptor + packets * PACKET_SIZE + notes;
    if (size != body + EE_DIGEST_SIZE) {
        return ee_fail(EE_BAD_INPUT, "wsp_length",
                       "the header promises %zu bytes and there are %zu; get a fresh copy",
                       body + EE_DIGEST_SIZE, size);
    }
    const ee_digest digest = ee_sha256(bytes, body);
    if (memcmp(digest.bytes, bytes + body, EE_DIGEST_SIZE) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "wsp_digest",
                       "the contents do not match their SHA-256; get a fresh copy");
    }
    out->descriptor = (part){bytes + HEADER_SIZE, descriptor};
    out->packets = (part){out->descriptor.bytes + descriptor, packets * PACKET_SIZE};
    out->notes = (part){out->packets.bytes + out->packets.size, notes};
    return EE_OK;
}

/* The parser has bounded the depth. */
static bool collections_fit(json_t *value) {
    bool fit = json_array_size(value) <= ITEM_LIMIT && json_object_size(value) <= ITEM_LIMIT;
    for (size_t i = 0; fit && i < json_array_size(value); i++) {
        fit = collections_fit(json_array_get(value, i));
    }
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member) {
        fit = fit && collections_fit(member);
    }
    return fit;
}

static ee_status parse(json_t **out, part text, const char *name) {
    EE_TRY(ee_json_parse(out, text.bytes, text.size, name));
    if (!collections_fit(*out)) {
        return ee_fail(EE_BAD_INPUT, "memory_too_large",
                       "a list or object in the %s holds more than 100,000 items", name);
    }
    return EE_OK;
}

static ee_status read_metadata(ee_roles *roles, const json_t *metadata) {
    static const ee_field fields[] = {{"head", EE_FIELD_TEXT, true},
                                      {"history", EE_FIELD_LIST, true},
                                      {"n_min", EE_FIELD_INT, true, 1, 1000000},
                                      {"pct", EE_FIELD_INT, true, 1, 100},
                                      {0}};
    EE_TRY(ee_stored_check(metadata, fields));
    roles->convincing.count = (uint32_t)ee_json_int(metadata, "n_min", 0);
    roles->convincing.percent = (uint32_t)ee_json_int(metadata, "pct", 0);
    const json_t *history = json_object_get(metadata, "history");
    for (size_t i = 0; i < json_array_size(history); i++) {
        EE_TRY(
            ee_at("history", ee_at_index(i, ee_roles_replay(roles, json_array_get(history, i)))));
    }
    return ee_stored_check_digest(metadata, "head", &roles->head, "memory_head_differs");
}

static ee_status read_descriptor(ee_roles *roles, part text) {
    static const char *const profiles[] = {PROFILE, NULL};
    static const ee_field fields[] = {{"metadata", EE_FIELD_OBJECT, true},
                                      {"profile", EE_FIELD_TEXT, true, .choices = profiles},
                                      {"provenance", EE_FIELD_ANY, true},
                                      {0}};
    json_auto_t *descriptor = NULL;
    EE_TRY(parse(&descriptor, text, "descriptor"));
    EE_TRY(ee_stored_check(descriptor, fields));
    roles->provenance = json_incref(json_object_get(descriptor, "provenance"));
    return ee_at("metadata", read_metadata(roles, json_object_get(descriptor, "metadata")));
}

static ee_status read_parts(ee_roles *roles, const char *bytes, size_t size) {
    parts file;
    EE_TRY(split(&file, bytes, size));
    EE_TRY(read_descriptor(roles, file.descriptor));
    EE_AUTO(ee_buffer_free) ee_buffer packets = {0};
    json_auto_t *notes = json_array();
    EE_TRY(list_rules(&packets, notes, roles));
    if (packets.size != file.packets.size ||
        memcmp(ee_buffer_string(&packets), file.packets.bytes, packets.size) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "wsp_packets",
                       "the rule packets are not those that the history gives; export it again");
    }
    json_auto_t *stored_notes = NULL;
    EE_TRY(parse(&stored_notes, file.notes, "notes"));
    if (!json_equal(notes, stored_notes)) {
        return ee_fail(EE_BAD_EVIDENCE, "wsp_notes",
                       "the notes are not those that the history gives; export it again");
    }
    return EE_OK;
}

ee_status ee_wsp_read(ee_roles *roles, const void *bytes, size_t size, const char *name) {
    return ee_json_locate(read_parts(roles, bytes, size), name, NULL);
}
