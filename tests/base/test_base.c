#include "base/files.h"
#include "base/mt19937.h"
#include "base/parallel.h"
#include "base/text.h"
#include "support/check.h"

#include <math.h>
#include <stdatomic.h>

static json_t *random_text(ee_mt19937 *random) {
    static const char *const pieces[] = {"a", "\"", "\\", "\n", "\x01", "\x7f", "é", "€", "😀", "{"};
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (uint64_t left = ee_mt19937_below(random, 6); left; left--) {
        ee_buffer_text(&text, pieces[ee_mt19937_below(random, EE_COUNT(pieces))]);
    }
    return json_string(ee_buffer_string(&text));
}

static json_t *random_value(ee_mt19937 *random, int depth) {
    const uint64_t kind = ee_mt19937_below(random, depth ? 6 : 4);
    const int64_t whole = (int64_t)ee_mt19937_below(random, UINT64_MAX);
    if (kind < 4) {
        const double real = ldexp((double)(whole >> 12) + 0.5, -(int)ee_mt19937_below(random, 900));
        return kind == 0   ? json_integer(whole)
               : kind == 1 ? json_real(real)
               : kind == 2 ? random_text(random)
                           : json_boolean(whole & 1);
    }
    json_t *container = kind == 4 ? json_array() : json_object();
    for (uint64_t left = ee_mt19937_below(random, 5); left; left--) {
        json_auto_t *key = random_text(random);
        json_t *child = random_value(random, depth - 1);
        assert_ok(kind == 4 ? ee_json_push(container, child)
                            : ee_json_set(container, json_string_value(key), child));
    }
    return container;
}

TEST(jansson_reads_back_all_that_we_write) {
    ee_mt19937 random;
    ee_mt19937_seed(&random, 1);
    for (int round = 0; round < 4000; round++) {
        json_auto_t *value = random_value(&random, 4);
        EE_AUTO(ee_buffer_free) ee_buffer text = {0};
        ee_json_write(&text, value, round % 8);
        json_auto_t *read = json_loads(text.data, JSON_DECODE_ANY, NULL);
        require(json_equal(value, read));
    }
}

TEST(any_bytes_become_valid_text_with_no_control_character) {
    ee_mt19937 random;
    ee_mt19937_seed(&random, 2);
    static const char alphabet[] = "a\x1b\n\r\x7f\x80\x9b\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xff";
    for (int round = 0; round < 20000; round++) {
        char bytes[6];
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = alphabet[ee_mt19937_below(&random, sizeof alphabet)];
        }
        EE_AUTO(ee_buffer_free) ee_buffer text = {0};
        ee_text_printable(&text, bytes, sizeof bytes, false);
        json_auto_t *valid = json_string(text.data);
        require(valid && strlen(text.data) == text.size);
        require(!strpbrk(text.data, "\x1b\n\r\x7f") && !strstr(text.data, "\xc2\x9b"));
    }
}

/* From CPython 3.11: random.Random(seed), then getrandbits(32), randrange(7), randrange(10**15)
 * and random(). */
TEST(the_mersenne_twister_draws_as_python_does) {
    static const struct {
        uint64_t seed, bits, small, large;
        double uniform;
    } cases[] = {
        {0U, 3626764237, 3, 45579999286357, 0.25891675029296335},
        {901000U, 3119436583, 2, 466705472375649, 0.8342399513396968},
        {4294967296U, 485306839, 2, 25692565989147, 0.6117214625782752},
        {18446744073709551615U, 93740670, 1, 696649442486848, 0.21196748656082065},
    };
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        ee_mt19937 random;
        ee_mt19937_seed(&random, cases[i].seed);
        assert_int_equal(ee_mt19937_next(&random), cases[i].bits);
        assert_int_equal(ee_mt19937_below(&random, 7), cases[i].small);
        assert_int_equal(ee_mt19937_below(&random, 1000000000000000), cases[i].large);
        require(ee_mt19937_uniform(&random) == cases[i].uniform);
    }
}

static ee_status count_entry(void *count, const char *name, const struct stat *facts) {
    (void)name, (void)facts;
    ++*(int *)count;
    return EE_OK;
}

TEST(a_file_is_whole_or_absent_and_is_replaced_only_on_request) {
    ee_path folder;
    assert_ok(ee_folder_temporary(&folder));
    const ee_path path = ee_path_join(folder.text, "file");
    EE_AUTO(ee_buffer_free) ee_buffer read = {0};
    assert_ok(ee_file_write(path.text, "first", 5, EE_WRITE_SYNC));
    assert_refused(ee_file_write(path.text, "second", 6, 0), EE_BAD_INPUT, "output_exists");
    ee_draft draft = {0};
    assert_ok(ee_draft_open(&draft, path.text, EE_WRITE_REPLACE));
    assert_ok(ee_draft_write(&draft, "half", 4));
    ee_draft_close(&draft);
    int entries = 0;
    assert_ok(ee_tree_walk(folder.text, count_entry, &entries));
    assert_int_equal(entries, 1);
    assert_ok(ee_file_read(&read, path.text, 5));
    assert_string_equal(read.data, "first");
    assert_ok(ee_file_write(path.text, "second", 6, EE_WRITE_REPLACE));
    assert_refused(ee_file_read(&read, path.text, 5), EE_BAD_INPUT, "file_too_large");
    assert_ok(ee_tree_remove(folder.text));
}

static ee_status add_unless_late(void *sum, size_t index, size_t worker) {
    (void)worker;
    *(_Atomic size_t *)sum += index;
    return index < 100 ? EE_OK : ee_fail(EE_LACKING, "late", "%zu", index);
}

TEST(threads_run_each_task_once_and_give_the_first_error) {
    _Atomic size_t sum = 0;
    assert_ok(ee_parallel(100, 7, add_unless_late, NULL, (void *)&sum));
    assert_int_equal(sum, 4950);
    assert_refused(ee_parallel(1000, 7, add_unless_late, NULL, (void *)&sum), EE_LACKING, "late");
    assert_string_equal(ee_last_error_message(), "100");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jansson_reads_back_all_that_we_write),
        cmocka_unit_test(any_bytes_become_valid_text_with_no_control_character),
        cmocka_unit_test(the_mersenne_twister_draws_as_python_does),
        cmocka_unit_test(a_file_is_whole_or_absent_and_is_replaced_only_on_request),
        cmocka_unit_test(threads_run_each_task_once_and_give_the_first_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
