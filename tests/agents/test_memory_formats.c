/* Seeded properties of the three memory formats. tests/cli/test_memory.py has each refusal. */
#include "agents/explorer/files.h"
#include "agents/memories.h"
#include "agents/relational/lessons.h"
#include "base/splitmix64.h"
#include "support/boards.h"

typedef enum format {
    JSONL,
    WSP,
    LESSONS,
    FORMAT_COUNT
} format;

static uint8_t draw(uint64_t *random, uint64_t count) {
    return (uint8_t)ee_splitmix64_below(random, count);
}

/* Few distinct values give keys that answer; all 256 give every spelling of a row. */
static ee_memory *random_memory(format kind, uint64_t *random) {
    ee_roles *roles = NULL;
    ee_lessons *lessons = NULL;
    assert_ok(kind == LESSONS ? ee_lessons_create(&lessons) : ee_roles_create(&roles));
    const uint64_t spread = draw(random, 2) ? 2 : 256;
    for (int rows = draw(random, 40); rows > 0; rows--) {
        ee_attempt row = {.subject = draw(random, spread)};
        row.signature = draw(random, spread);
        row.act = draw(random, EE_ACT_COUNT);
        row.hand = draw(random, spread);
        row.outcome = draw(random, spread == 2 ? 1 : EE_OUTCOME_COUNT);
        assert_ok(lessons ? ee_lessons_add(lessons, row.signature % EE_TRAIT_SETS, row.act,
                                           row.outcome, 1 + row.subject)
                          : ee_roles_learn(roles, row));
    }
    if (kind == WSP) {
        roles->convincing.count = 1 + draw(random, 4);
        roles->convincing.percent = 1 + draw(random, 100);
    }
    return lessons ? &lessons->base : &roles->base;
}

static void encode(ee_buffer *out, format kind, const ee_memory *memory) {
    assert_ok(kind == WSP ? ee_wsp_write(ee_roles_of(memory), out)
                          : memory->methods->write(memory, out));
}

static ee_status decode(ee_memory **out, format kind, const ee_buffer *file) {
    if (kind == LESSONS) {
        ee_lessons *lessons = NULL;
        assert_ok(ee_lessons_create(&lessons));
        *out = &lessons->base;
        return ee_lessons_read(lessons, ee_buffer_string(file), file->size, "file");
    }
    ee_roles *roles = NULL;
    assert_ok(ee_roles_create(&roles));
    *out = &roles->base;
    return kind == WSP ? ee_wsp_read(roles, file->data, file->size, "file")
                       : ee_jsonl_read(roles, file->data, file->size, "file");
}

static bool same(const ee_memory *a, const ee_memory *b) {
    json_auto_t *left = NULL;
    json_auto_t *right = NULL;
    assert_ok(ee_memory_summary(&left, a, true));
    assert_ok(ee_memory_summary(&right, b, true));
    json_object_del(left, "provenance");
    json_object_del(right, "provenance");
    return json_equal(left, right);
}

TEST(any_memory_comes_back_whole) {
    uint64_t random = 1;
    for (int round = 0; round < 300; round++) {
        const format kind = round % FORMAT_COUNT;
        EE_AUTO(ee_memory_close) ee_memory *memory = random_memory(kind, &random);
        EE_AUTO(ee_memory_close) ee_memory *again = NULL;
        EE_AUTO(ee_buffer_free) ee_buffer file = {0};
        EE_AUTO(ee_buffer_free) ee_buffer second = {0};
        encode(&file, kind, memory);
        assert_ok(decode(&again, kind, &file));
        assert_true(same(memory, again));
        encode(&second, kind, again);
        assert_int_equal(second.size, file.size);
        require(memcmp(ee_buffer_string(&second), ee_buffer_string(&file), file.size) == 0);
    }
}

TEST(a_changed_byte_is_refused_or_changes_nothing) {
    uint64_t random = 2;
    int refusals = 0;
    for (int round = 0; round < 1500; round++) {
        const format kind = round % FORMAT_COUNT;
        EE_AUTO(ee_memory_close) ee_memory *memory = random_memory(kind, &random);
        EE_AUTO(ee_memory_close) ee_memory *again = NULL;
        EE_AUTO(ee_buffer_free) ee_buffer file = {0};
        encode(&file, kind, memory);
        if (file.size) {
            uint8_t *byte = (uint8_t *)file.data + ee_splitmix64_below(&random, file.size);
            *byte ^= 1 << draw(&random, 8);
            const ee_status status = decode(&again, kind, &file);
            require(status == EE_OK ? kind != WSP && same(memory, again)
                                    : status == EE_BAD_INPUT || status == EE_BAD_EVIDENCE);
            refusals += status != EE_OK;
        }
    }
    assert_true(refusals > 1400);
}

TEST(merging_halves_gives_the_whole) {
    uint64_t random = 3;
    for (int round = 0; round < 50; round++) {
        EE_AUTO(ee_memory_close) ee_memory *whole = random_memory(JSONL, &random);
        EE_AUTO(ee_roles_free) ee_roles *first = NULL;
        EE_AUTO(ee_roles_free) ee_roles *second = NULL;
        assert_ok(ee_roles_create(&first));
        assert_ok(ee_roles_create(&second));
        const size_t rows = ee_roles_rows(ee_roles_of(whole));
        for (size_t i = 0; i < rows; i++) {
            assert_ok(
                ee_roles_learn(2 * i < rows ? first : second, ee_roles_row(ee_roles_of(whole), i)));
        }
        assert_ok(ee_memory_merge(&first->base, &second->base));
        assert_true(same(&first->base, whole));
    }
}

TEST(the_first_macro_exports_as_published) {
    EE_AUTO(ee_memory_close) ee_memory *memory = train_first_macro("{'agent': 'explorer'}");
    EE_AUTO(ee_buffer_free) ee_buffer file = {0};
    encode(&file, WSP, memory);
    assert_int_equal(file.size, 104515);
    const ee_digest digest = ee_sha256(file.data, file.size);
    assert_memory_equal(ee_digest_hex(&digest).text, "8afd1f98ccbe710c", 16);
    EE_AUTO_FREE char *description = NULL;
    assert_ok(ee_memory_describe(&description, memory));
    assert_non_null(strstr(description, "\"attempts\": 539"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_memory_comes_back_whole),
        cmocka_unit_test(a_changed_byte_is_refused_or_changes_nothing),
        cmocka_unit_test(merging_halves_gives_the_whole),
        cmocka_unit_test(the_first_macro_exports_as_published),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
