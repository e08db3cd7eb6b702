/* Random tables, saved in random ways, come back as they were. */
#include "base/splitmix64.h"
#include "evidence/score_file.h"
#include "support/check.h"

#include <stdio.h>

enum {
    ARMS = 2,
    WORLDS = 3,
    RUNS = 4,
    ROWS = ARMS * WORLDS * RUNS
};

static const char *const arms[ARMS] = {"a \"b\"", "c,d;e"};
static const char *const worlds[WORLDS] = {"Game 2", "Game 10", "Ms. Pac-Män"};

typedef struct style {
    char delimiter, mark;
    const char *ending;
    bool quotes_all, groups;
    size_t turn; /* of the columns */
} style;

static void add_row(ee_buffer *out, const style *how, const char *const *cells) {
    for (size_t i = 0; i < 4; i++) {
        const char *cell = cells[(i + how->turn) % 4];
        const bool quoted = how->quotes_all || strchr(cell, how->delimiter) || strchr(cell, '"');
        ee_buffer_add(out, &how->delimiter, i > 0);
        ee_buffer_add(out, "\"", quoted);
        for (; *cell; cell++) {
            ee_buffer_add(out, "\"", *cell == '"');
            ee_buffer_add(out, cell, 1);
        }
        ee_buffer_add(out, "\"", quoted);
    }
    ee_buffer_text(out, how->ending);
}

static ee_path numeral(int quarters, const style *how) {
    const int whole = abs(quarters) / 4;
    const ee_path digits =
        how->groups && whole >= 1000
            ? ee_path_of("%d%c%03d", whole / 1000, how->mark == '.' ? ',' : '.', whole % 1000)
            : ee_path_of("%d", whole);
    return ee_path_of("%s%s%c%02d", quarters < 0 ? "-" : "", digits.text, how->mark,
                      abs(quarters) % 4 * 25);
}

static void write_table(ee_buffer *out, int *quarters, uint64_t *random) {
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n"};
    static const char *const fronts[] = {"", "\xef\xbb\xbf", "Scores\n\n", "sep=;\r\n"};
    static const char *const headers[][4] = {{"arm", "world", "replicate", "return"},
                                             {"Algorithm", "Env ID", " seed", "eval/mean_reward"}};
    const uint64_t bits = ee_splitmix64_next(random);
    const style how = {",;\t|"[bits & 3], ".,"[bits >> 2 & 1], endings[bits >> 3 & 3],
                       bits >> 5 & 1,     bits >> 6 & 1,       bits >> 7 & 3};
    ee_buffer_text(out, fronts[bits >> 9 & 3]);
    add_row(out, &how, headers[bits >> 11 & 1]);
    for (size_t i = 0; i < ROWS; i++) {
        const size_t row = (i * 7 + (bits >> 12)) % ROWS;
        quarters[row] = (int)(ee_splitmix64_next(random) % 40001) - 20000;
        add_row(out, &how,
                (const char *[]){arms[row / RUNS / WORLDS], worlds[row / RUNS % WORLDS],
                                 ee_path_of("%zu", 5 * (row % RUNS)).text,
                                 numeral(quarters[row], &how).text});
    }
}

TEST(every_style_gives_the_same_rows) {
    for (uint64_t random = 1, round = 0; round < 300; round++) {
        EE_AUTO(ee_sheet_free) ee_sheet sheet = {0};
        int quarters[ROWS];
        write_table(&sheet.text, quarters, &random);
        assert_ok(ee_score_file_parse(&sheet, NULL));
        require(sheet.count == ROWS);
        for (size_t i = 0; i < ROWS; i++) {
            assert_string_equal(sheet.rows[i].cells[EE_SCORE_ARM], arms[i / RUNS / WORLDS]);
            assert_string_equal(sheet.rows[i].cells[EE_SCORE_WORLD], worlds[i / RUNS % WORLDS]);
            require(sheet.rows[i].numbers[0] == quarters[i] / 4.0);
        }
    }
}

TEST(a_damaged_file_is_read_or_refused_as_bad_input) {
    size_t refused = 0;
    for (uint64_t random = 2, round = 0; round < 1000; round++) {
        EE_AUTO(ee_sheet_free) ee_sheet sheet = {0};
        int quarters[ROWS];
        write_table(&sheet.text, quarters, &random);
        const uint64_t bits = ee_splitmix64_next(&random);
        sheet.text.data[(bits >> 8) % sheet.text.size] = "\",;\n\r .9e-\xc2\xff"[bits % 12];
        const ee_status status = ee_score_file_parse(&sheet, NULL);
        require(status == EE_OK || status == EE_BAD_INPUT);
        refused += status != EE_OK;
    }
    require(refused > 100 && refused < 900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_style_gives_the_same_rows),
        cmocka_unit_test(a_damaged_file_is_read_or_refused_as_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
