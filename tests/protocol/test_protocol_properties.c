/* Seeded changes to the bundled protocols. Each is refused as bad input, or is read to a protocol
 * whose stored form reads back to the same digest and whose cells are all listed once. */
#include "base/mt19937.h"
#include "load/load.h"
#include "protocol/protocol.h"
#include "studies/studies.h"
#include "support/check.h"

enum {
    ROUNDS = 80
};

static const char *const values[] = {
    "null",
    "true",
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "1e300",
    "100000",
    "''",
    "'sealed'",
    "'*'",
    "'$x'",
    "'return'",
    "'random'",
    "[]",
    "[{}]",
    "[1, 0]",
    "['a']",
    "{}",
    "{'note': {}}",
    "'18446744073709551615'",
};

/* Removes, replaces or copies one value, at a random depth. */
static void change(json_t *parent, ee_mt19937 *random) {
    const size_t size = json_is_array(parent) ? json_array_size(parent) : json_object_size(parent);
    const size_t index = ee_mt19937_below(random, size);
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < index; i++) {
        member = json_object_iter_next(parent, member);
    }
    json_t *child = member ? json_object_iter_value(member) : json_array_get(parent, index);
    if ((json_array_size(child) || json_object_size(child)) && ee_mt19937_below(random, 5)) {
        change(child, random);
        return;
    }
    json_auto_t *value = quoted_json(values[ee_mt19937_below(random, EE_COUNT(values))]);
    const uint64_t edit = ee_mt19937_below(random, 4);
    const ee_path key = ee_path_of("%s", member ? json_object_iter_key(member) : "");
    if (edit == 0) {
        require(0 ==
                (member ? json_object_del(parent, key.text) : json_array_remove(parent, index)));
    } else if (edit == 1) {
        require(0 == (member ? json_object_set(parent, "copy", child)
                             : json_array_append(parent, child)));
    } else {
        require(0 == (member ? json_object_set(parent, key.text, value)
                             : json_array_set(parent, index, value)));
    }
}

static ee_status read_document(ee_protocol **out, const json_t *document, int flags) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, document, flags);
    return ee_protocol_read(out, text.data, text.size,
                            &(ee_protocol_source){"p", NULL, ee_studies});
}

static void check_cells(const ee_protocol *protocol) {
    const size_t count = ee_cell_count(protocol);
    EE_AUTO_FREE bool *listed = ee_alloc(count, sizeof(bool));
    require(listed);
    for (size_t turn = 0; turn < count; turn++) {
        const ee_cell cell = ee_cell_in_turn(protocol, turn);
        require(cell.index < count && !listed[cell.index]);
        listed[cell.index] = true;
        require(cell.index == ee_cell_index(protocol, (size_t)(cell.world - protocol->worlds),
                                            (size_t)(cell.player - protocol->players), cell.block));
    }
}

static bool accepted(const json_t *document) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_AUTO(ee_protocol_free) ee_protocol *again = NULL;
    const ee_status status = read_document(&protocol, document, EE_JSON_ASCII);
    if (status != EE_OK) {
        require(status == EE_BAD_INPUT && ee_last_error_code()[0]);
        return false;
    }
    assert_ok(read_document(&again, protocol->document, EE_JSON_PRETTY));
    require(ee_digest_equal(&protocol->digest, &again->digest));
    check_cells(protocol);
    return true;
}

TEST(changed_protocols_are_read_or_refused) {
    ee_mt19937 random;
    ee_mt19937_seed(&random, 20);
    size_t counts[2] = {0};
    ee_path name;
    const char *text;
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        json_auto_t *sound = NULL;
        assert_ok(ee_json_parse(&sound, text, strlen(text), name.text));
        if (!accepted(sound)) {
            assert_string_equal(ee_last_error_code(), "parameter_missing");
            continue;
        }
        for (int round = 0; round < ROUNDS; round++) {
            json_auto_t *document = json_deep_copy(sound);
            change(document, &random);
            counts[accepted(document)]++;
        }
    }
    require(counts[false] > ROUNDS && counts[true] > ROUNDS / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(changed_protocols_are_read_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
