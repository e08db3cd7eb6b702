#include "base/splitmix64.h"
#include "evidence/receipts.h"
#include "support/check.h"

#include <signal.h>
#include <sys/resource.h>

/* Python wrote it by docs/reference/seal-formats.md, with the name "sample" and the key
 * SHA256("key"). */
#define SAMPLE SOURCE_DIR "/tests/samples/receipts.jsonl"

static ee_path scratch;
static ee_path path;
static ee_digest key;
static ee_buffer sample;
static const ee_chain KEYED = {path.text, "sample", &key};
static const ee_chain PUBLIC = {path.text, "sample"};

static int set_up(__attribute__((unused)) void **state) {
    assert_ok(ee_folder_temporary(&scratch));
    path = ee_path_join(scratch.text, "chain.jsonl");
    key = ee_sha256("key", 3);
    return (int)ee_file_read(&sample, SAMPLE, 4096);
}

static int tear_down(__attribute__((unused)) void **state) {
    ee_buffer_free(&sample);
    return (int)ee_tree_remove(scratch.text);
}

static void put(const char *bytes, size_t size) {
    assert_ok(ee_tree_remove(path.text));
    assert_ok(ee_file_write(path.text, bytes, size, 0));
}

static ee_status check(const ee_chain *chain) {
    ee_chain_summary summary;
    return ee_receipts_read(&summary, chain, NULL, NULL);
}

static ee_status collect(void *list, const json_t *body) {
    return ee_json_push(list, json_deep_copy(body));
}

/* Adds what the chain lacks of `bodies`. */
static ee_chain_summary finish(const json_t *bodies) {
    EE_AUTO(ee_receipts_close) ee_receipts writer = {0};
    assert_ok(ee_receipts_open(&writer, &KEYED));
    while (writer.summary.count < json_array_size(bodies)) {
        assert_ok(ee_receipts_add(&writer, json_array_get(bodies, writer.summary.count)));
    }
    return writer.summary;
}

TEST(a_chain_cut_at_any_byte_goes_on_to_the_same_bytes) {
    put(sample.data, sample.size);
    json_auto_t *bodies = json_array();
    ee_chain_summary whole;
    assert_ok(ee_receipts_read(&whole, &PUBLIC, collect, bodies));
    require(whole.count == 3 && !whole.authenticated);
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (size_t size = 0; size <= sample.size; size++) {
        put(sample.data, size);
        if (size && sample.data[size - 1] != '\n') {
            assert_refused(check(&KEYED), EE_BAD_EVIDENCE, "receipt_torn");
        }
        const ee_chain_summary mended = finish(bodies);
        require(mended.authenticated && ee_digest_equal(&mended.head, &whole.head));
        assert_ok(ee_file_read(&text, path.text, 4096));
        assert_string_equal(text.data, sample.data);
    }
}

TEST(every_flipped_bit_is_caught_with_the_key_and_all_outside_the_macs_without) {
    put(sample.data, sample.size);
    assert_ok(check(&KEYED));
    const char *mac = NULL;
    for (char *at = sample.data; at < sample.data + sample.size; at++) {
        mac = strncmp(at, "\"mac\":\"", 7) == 0 ? at + 7 : mac;
        for (int bit = 0; bit < 8; bit++) {
            *at = (char)(*at ^ 1 << bit);
            put(sample.data, sample.size);
            *at = (char)(*at ^ 1 << bit);
            require(check(&KEYED) == EE_BAD_EVIDENCE);
            require(check(&PUBLIC) == EE_BAD_EVIDENCE || (mac && at >= mac && at < mac + 64));
        }
    }
}

TEST(a_dropped_line_another_name_and_another_key_each_have_their_cause) {
    put(sample.data, sample.size);
    assert_ok(check(&KEYED));
    assert_refused(check(&(ee_chain){path.text, "other"}), EE_BAD_EVIDENCE, "receipt_chain_broken");
    const ee_digest other = ee_sha256("other", 5);
    assert_refused(check(&(ee_chain){path.text, "sample", &other}), EE_BAD_EVIDENCE,
                   "receipt_forged");
    const char *second = strchr(sample.data, '\n') + 1;
    put(second, strlen(second));
    assert_refused(check(&PUBLIC), EE_BAD_EVIDENCE, "receipt_chain_broken");
}

static json_t *random_value(uint64_t *state, int depth) {
    static const char *const texts[] = {"", "\n", "\"}\n", "\\", "é😀", "\x1b"};
    const uint64_t draw = ee_splitmix64_next(state);
    switch (draw % (depth < 4 ? 5 : 3)) {
    case 0:
        return json_integer((json_int_t)draw);
    case 1:
        return ee_json_number((double)(draw >> 40) / 1000);
    case 2:
        return json_string(texts[(draw >> 8) % EE_COUNT(texts)]);
    case 3:
        return json_pack("[oo]", random_value(state, depth + 1), random_value(state, depth + 1));
    default:
        return json_pack("{so}", texts[(draw >> 8) % EE_COUNT(texts)],
                         random_value(state, depth + 1));
    }
}

TEST(any_bodies_read_back_as_they_were_written) {
    uint64_t state = 1;
    json_auto_t *bodies = json_array();
    for (int i = 0; i < 500; i++) {
        assert_ok(ee_json_push(bodies, json_pack("{so}", "value", random_value(&state, 0))));
    }
    put("", 0);
    const ee_chain_summary written = finish(bodies);
    json_auto_t *found = json_array();
    ee_chain_summary summary;
    assert_ok(ee_receipts_read(&summary, &KEYED, collect, found));
    require(json_equal(found, bodies) && ee_digest_equal(&summary.head, &written.head));
}

TEST(the_writer_and_the_reader_share_one_limit) {
    EE_AUTO_FREE char *text = ee_alloc(2, EE_RECEIPT_LIMIT);
    require(text);
    memset(text, 'a', (size_t)2 * EE_RECEIPT_LIMIT);
    const size_t room = EE_RECEIPT_LIMIT - strlen("{\"a\":\"\"}");
    json_auto_t *largest = json_pack("{ss%}", "a", text, room);
    json_auto_t *larger = json_pack("{ss%}", "a", text, room + 1);
    json_auto_t *zero = json_pack("{so}", "a", json_stringn("\0", 1));
    put("", 0);
    EE_AUTO(ee_receipts_close) ee_receipts writer = {0};
    assert_ok(ee_receipts_open(&writer, &KEYED));
    assert_ok(ee_receipts_add(&writer, largest));
    assert_refused(ee_receipts_add(&writer, larger), EE_BAD_INPUT, "receipt_too_large");
    assert_refused(ee_receipts_add(&writer, zero), EE_BAD_INPUT, "receipt_malformed");
    assert_ok(check(&KEYED));
    put(text, (size_t)2 * EE_RECEIPT_LIMIT);
    assert_refused(check(&KEYED), EE_BAD_EVIDENCE, "receipt_too_large");
}

TEST(a_full_disk_leaves_no_half_line) {
    put(sample.data, sample.size);
    json_auto_t *body = json_object();
    EE_AUTO(ee_receipts_close) ee_receipts writer = {0};
    assert_ok(ee_receipts_open(&writer, &KEYED));
    struct rlimit usual;
    require(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sample.size + 10, usual.rlim_max}) == 0);
    const ee_status status = ee_receipts_add(&writer, body);
    require(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    assert_refused(status, EE_LACKING, "disk_full");
    assert_ok(ee_receipts_add(&writer, body));
    assert_ok(check(&KEYED));
}

TEST(the_key_lies_beside_the_result_and_is_made_once) {
    const ee_path result = ee_path_join(scratch.text, "run/");
    ee_digest made;
    ee_digest again;
    bool found;
    assert_ok(ee_receipts_key_find(&again, &found, result.text));
    require(!found);
    assert_ok(ee_receipts_key_ensure(&made, result.text));
    assert_ok(ee_receipts_key_ensure(&again, result.text));
    assert_ok(ee_receipts_key_find(&again, &found, result.text));
    require(found && ee_digest_equal(&made, &again));
    struct stat facts;
    require(stat(ee_path_join(scratch.text, "run.authority/receipts.key").text, &facts) == 0);
    require((facts.st_mode & 077) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_cut_at_any_byte_goes_on_to_the_same_bytes),
        cmocka_unit_test(every_flipped_bit_is_caught_with_the_key_and_all_outside_the_macs_without),
        cmocka_unit_test(a_dropped_line_another_name_and_another_key_each_have_their_cause),
        cmocka_unit_test(any_bodies_read_back_as_they_were_written),
        cmocka_unit_test(the_writer_and_the_reader_share_one_limit),
        cmocka_unit_test(a_full_disk_leaves_no_half_line),
        cmocka_unit_test(the_key_lies_beside_the_result_and_is_made_once),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
