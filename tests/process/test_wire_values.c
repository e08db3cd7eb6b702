/* Spaces and values on the wire: seeded properties, and what each kind of misfit is called. */
#include "process/values.h"
#include "process/wire.h"
#include "support/check.h"

#include <math.h>

enum {
    ROUNDS = 400,
    WIDTH = 5
};

static size_t below(ee_mt19937 *generator, size_t n) {
    return (size_t)ee_mt19937_below(generator, n);
}

static ee_space *random_array(ee_mt19937 *generator, ee_space_type type) {
    const size_t shape[] = {1 + below(generator, 9), 1 + below(generator, 9), 2};
    const size_t rank = below(generator, 4);
    const ee_dtype dtype = (ee_dtype)below(generator, EE_DTYPE_COUNT);
    double low[9 * 9 * 2];
    double high[EE_COUNT(low)];
    size_t elements = 1;
    for (size_t i = 0; i < rank; i++) {
        elements *= shape[i];
    }
    for (size_t i = 0; i < elements; i++) {
        low[i] = dtype >= EE_FLOAT16 && below(generator, 4) == 0 ? -INFINITY : 0;
        high[i] = dtype == EE_BOOL ? 1 : (double)(1 + below(generator, 100));
    }
    return ee_space_array(type, dtype, rank, shape, low, high, below(generator, 2) ? 1 : elements);
}

static ee_space *random_space(ee_mt19937 *generator, int depth) {
    const ee_space_type type = (ee_space_type)below(generator, depth < 3 ? 7 : 5);
    if (type == EE_SPACE_DISCRETE) {
        return ee_space_discrete(1 + (int64_t)below(generator, 9),
                                 (int64_t)below(generator, 9) - 4);
    }
    if (type == EE_SPACE_TEXT) {
        return ee_space_text(0, below(generator, 400),
                             below(generator, 2) ? "a\"\\\n\xc3\xa9" : NULL);
    }
    if (type < EE_SPACE_TEXT) {
        return random_array(generator, type);
    }
    static const char *const names[] = {"z", "a \"quoted\" key", "dtype"};
    ee_space *children[EE_COUNT(names)];
    const size_t count = 1 + below(generator, EE_COUNT(names));
    for (size_t i = 0; i < count; i++) {
        children[i] = random_space(generator, depth + 1);
    }
    return ee_space_group(count, type == EE_SPACE_DICT ? names : NULL, children);
}

static json_t *parse(const ee_buffer *text) {
    EE_AUTO(ee_buffer_free) ee_buffer scratch = {0};
    json_t *value = NULL;
    assert_ok(ee_wire_parse(&value, text->data, text->size, &scratch));
    return value;
}

TEST(spaces_and_batches_come_back_as_they_went) {
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, 1);
    EE_AUTO(ee_buffer_free) ee_buffer scratch = {0};
    for (int round = 0; round < ROUNDS; round++) {
        EE_AUTO(ee_space_free) ee_space *space = random_space(&generator, 0);
        EE_AUTO(ee_space_free) ee_space *copy = NULL;
        EE_AUTO(ee_buffer_free) ee_buffer description = {0};
        EE_AUTO(ee_buffer_free) ee_buffer again = {0};
        require(space);
        ee_space_write(&description, space);
        json_auto_t *described = parse(&description);
        assert_ok(ee_space_read(&copy, described));
        ee_space_write(&again, copy);
        assert_string_equal(again.data, description.data);
        assert_int_equal(copy->size, space->size);

        const size_t count = 1 + below(&generator, WIDTH);
        EE_AUTO_FREE char *bytes = ee_alloc(2 * count, space->size);
        require(bytes);
        void *sent[WIDTH];
        void *received[WIDTH];
        for (size_t i = 0; i < count; i++) {
            sent[i] = bytes + i * space->size;
            received[i] = bytes + (count + i) * space->size;
            ee_space_sample(space, sent[i], &generator);
        }
        EE_AUTO(ee_buffer_free) ee_buffer text = {0};
        ee_values_write(&text, space, (const void *const *)sent, count, &scratch);
        json_auto_t *batch = parse(&text);
        const char *faults[WIDTH];
        assert_ok(ee_values_read(received, faults, count, copy, batch, &scratch));
        for (size_t i = 0; i < count; i++) {
            assert_null(faults[i]);
        }
        assert_memory_equal(bytes, bytes + count * space->size, count * space->size);
    }
}

TEST(the_fast_parser_agrees_with_the_plain_one_on_damaged_lines) {
    static const char damage[] = "\"\\{}[],: a\x01\x7f\xff";
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, 2);
    EE_AUTO(ee_buffer_free) ee_buffer scratch = {0};
    int accepted = 0;
    for (int round = 0; round < 10 * ROUNDS; round++) {
        EE_AUTO(ee_buffer_free) ee_buffer line = {0};
        ee_buffer_printf(&line, "{\"a\":\"%0*d\",\"%0*d\":[\"x\",\"%0*d\"]}",
                         250 + (int)below(&generator, 12), 1, 250 + (int)below(&generator, 12), 2,
                         300, 3);
        for (size_t hits = below(&generator, 3); hits; hits--) {
            line.data[below(&generator, line.size)] = damage[below(&generator, sizeof damage)];
        }
        json_auto_t *fast = NULL;
        json_auto_t *plain = NULL;
        const ee_status status = ee_json_parse(&plain, line.data, line.size, "line");
        assert_int_equal(ee_wire_parse(&fast, line.data, line.size, &scratch), status);
        assert_true(status != EE_OK || json_equal(fast, plain));
        accepted += status == EE_OK;
    }
    assert_in_range(accepted, ROUNDS, 9 * ROUNDS);
}

static const char *fault_of(const char *description, const char *batch) {
    json_auto_t *described = quoted_json(description);
    json_auto_t *json = quoted_json(batch);
    EE_AUTO(ee_space_free) ee_space *space = NULL;
    EE_AUTO(ee_buffer_free) ee_buffer scratch = {0};
    assert_ok(ee_space_read(&space, described));
    char value[64];
    const char *fault = NULL;
    assert_ok(ee_values_read((void *[]){value}, &fault, 1, space, json, &scratch));
    return fault ? fault : "none";
}

#define DISCRETE "{'type':'discrete','n':3}"
#define BYTES "{'type':'box','dtype':'uint8','shape':[2],'low':0,'high':255}"

TEST(each_misfit_is_named) {
    static const char *const cases[][3] = {
        {DISCRETE, "[2]", "none"},
        {DISCRETE, "[2.0]", "none"},
        {DISCRETE, "[1.5]", "a number is not whole"},
        {DISCRETE, "[1e30]", "a number does not fit the type"},
        {DISCRETE, "['1']", "it is not a number"},
        {DISCRETE, "[[1]]", "the shape is wrong"},
        {DISCRETE, "1", "there is not a list with one value for each lane"},
        {BYTES, "[[0,255]]", "none"},
        {BYTES, "[[0,256]]", "a number does not fit the type"},
        {BYTES, "[[0,-1]]", "a number does not fit the type"},
        {BYTES, "[[0]]", "the shape is wrong"},
        {BYTES, "{'dtype':'uint8','shape':[1,2],'base64':'AQI='}", "none"},
        {BYTES, "{'dtype':'int8','shape':[1,2],'base64':'AQI='}",
         "the array's dtype is not the space's"},
        {BYTES, "{'dtype':'uint8','shape':[2],'base64':'AQI='}", "the shape is wrong"},
        {BYTES, "{'dtype':'uint8','shape':[1,2],'base64':'AQID'}",
         "the base64 does not hold an array of that shape"},
        {"{'type':'text','max_length':2,'charset':'a'}", "['aaa']", "the text is too long"},
        {"{'type':'dict','spaces':{'a':" DISCRETE "}}", "{'a':[1]}", "none"},
        {"{'type':'dict','spaces':{'a':" DISCRETE "}}", "{'b':[1]}",
         "its members are not the space's"},
    };
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        assert_string_equal(fault_of(cases[i][0], cases[i][1]), cases[i][2]);
    }
}

TEST(a_misfit_touches_only_its_lane) {
    EE_AUTO(ee_space_free) ee_space *space = ee_space_discrete(3, 0);
    EE_AUTO(ee_buffer_free) ee_buffer scratch = {0};
    json_auto_t *batch = quoted_json("[null,2]");
    int64_t values[2] = {0};
    const char *faults[2];
    assert_ok(ee_values_read((void *[]){values, values + 1}, faults, 2, space, batch, &scratch));
    assert_true(faults[0] && !faults[1] && values[1] == 2);
}

TEST(bad_spaces_are_refused) {
    static const char *const cases[][2] = {
        {"{'type':'graph'}", "bad_space"},
        {"{'type':'discrete','n':0}", "bad_space"},
        {"{'type':'tuple','spaces':[" DISCRETE ",{}," DISCRETE "]}", "bad_space"},
        {"{'type':'box','dtype':'uint8','shape':[2],'low':2,'high':1}", "bad_space"},
        {"{'type':'box','dtype':'uint8','shape':[99999,99999],'low':0,'high':1}",
         "space_too_large"},
        {"{'type':'box','dtype':'uint8','shape':[1,1,1,1,1,1,1,1,1]}", "space_too_large"},
    };
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        json_auto_t *description = quoted_json(cases[i][0]);
        ee_space *space = NULL;
        assert_refused(ee_space_read(&space, description), EE_BAD_INPUT, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spaces_and_batches_come_back_as_they_went),
        cmocka_unit_test(the_fast_parser_agrees_with_the_plain_one_on_damaged_lines),
        cmocka_unit_test(each_misfit_is_named),
        cmocka_unit_test(a_misfit_touches_only_its_lane),
        cmocka_unit_test(bad_spaces_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
