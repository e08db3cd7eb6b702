/* The explorer against the figures that RxLabs' ECHO project published for MEMORIA-X. */
#include "agents/explorer/explorer.h"
#include "agents/explorer/roles.h"
#include "base/files.h"
#include "base/text.h"
#include "support/boards.h"

#define EXPLORER "{'agent': 'explorer'}"

typedef struct memories {
    ee_memory *learned, *orthogonal, *ceiling;
} memories;

static int train(void **state) {
    static memories trained;
    trained.learned = train_first_macro(EXPLORER);
    trained.orthogonal = train_on_families(EXPLORER, 1, 1, 150000, 0, 80);
    trained.ceiling = train_on_families(EXPLORER, 7, 4, 701000, 0, 20);
    *state = &trained;
    return 0;
}

static int forget(void **state) {
    memories *trained = *state;
    ee_memory_close(&trained->learned);
    ee_memory_close(&trained->orthogonal);
    ee_memory_close(&trained->ceiling);
    return 0;
}

static void assert_head(ee_memory *memory, size_t rows, const char *start) {
    const ee_digest head = memory->methods->head(memory);
    assert_int_equal(ee_roles_rows(ee_roles_of(memory)), rows);
    assert_memory_equal(ee_digest_hex(&head).text, start, strlen(start));
}

TEST(training_gives_the_published_heads) {
    const memories *trained = *cmocka_state;
    assert_head(trained->learned, 539, "e6d65fbef7be1c1a");
    assert_head(trained->orthogonal, 757, "69a8ab1b90ebd8d6");
    assert_head(trained->ceiling, 1037, "b669ebd8fca0cdc0");
}

static player player_of(const memories *trained, const char *arm, uint64_t world_seed) {
    const struct {
        const char *arm;
        player who;
    } arms[] = {
        {"empty", {EXPLORER}},
        {"learned", {EXPLORER, trained->learned}},
        {"orthogonal", {EXPLORER, trained->orthogonal}},
        {"ceiling", {EXPLORER, trained->ceiling}},
        {"shuffled",
         {"{'agent': 'explorer', 'memory': 'm', 'shuffle': true}", trained->learned, false, 1001}},
        {"marginal",
         {"{'agent': 'explorer', 'vetoes': {'hurt_per_mille': 246, 'noop_per_mille': 236}}",
          .seed = UINT64_C(2001) * 1000003 + world_seed}},
        {"unbounded",
         {"{'agent': 'explorer', 'memory': 'm', 'convincing': {'count': 1, 'percent': 1}}",
          trained->learned}},
        {"no-movers",
         {"{'agent': 'explorer', 'memory': 'm', 'ignore_movers': true}", trained->learned}},
        {"random", {"{'agent': 'random'}", .seed = 1}},
    };
    size_t i = 0;
    while (strcmp(arms[i].arm, arm) != 0) {
        require(++i < EE_COUNT(arms));
    }
    return arms[i].who;
}

TEST(every_published_episode_comes_out_the_same) {
    const memories *trained = *cmocka_state;
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    assert_ok(ee_file_read(&text, SOURCE_DIR "/tests/data/memoria-x-macro1.csv", 1 << 20));
    char *rest = NULL;
    int count = 0;
    strtok_r(text.data, "\r\n", &rest);
    for (char *row; (row = strtok_r(NULL, "\r\n", &rest)); count++) {
        const char *name = strsep(&row, ",");
        const char *arm = strsep(&row, ",");
        uint64_t seed = 0;
        require(ee_parse_u64(&seed, strsep(&row, ",")));
        EE_AUTO(table_close) table world = table_named(name);
        const played ours = table_play(&world, player_of(trained, arm, seed), seed);
        EE_AUTO(ee_buffer_free) ee_buffer figures = {0};
        ee_buffer_printf(&figures, "%d,%g,%g,", ours.steps, ours.success, ours.harm);
        if (strcmp(arm, "random") != 0) {
            ee_buffer_printf(&figures, "%g", ours.metrics[0]);
        }
        if (strcmp(figures.data, row) != 0) {
            fail_msg("%s, %s, seed %d: %s, published %s", name, arm, (int)seed, figures.data, row);
        }
    }
    assert_int_equal(count, 360);
    assert_head(trained->learned, 539, "e6d65fbef7be1c1a");
}

static ee_outcome verdict(uint32_t pass, uint32_t noop, uint32_t hurt) {
    const ee_count count = {.total = pass + noop + hurt, .outcomes = {pass, noop, hurt}};
    return ee_roles_verdict(&count, EE_CONVINCING_DEFAULT);
}

TEST(a_count_convinces_from_three_and_85_percent) {
    assert_int_equal(verdict(2, 0, 0), EE_OUTCOME_UNKNOWN);
    assert_int_equal(verdict(3, 0, 0), EE_OUTCOME_PASS);
    assert_int_equal(verdict(17, 3, 0), EE_OUTCOME_PASS);
    assert_int_equal(verdict(16, 3, 0), EE_OUTCOME_UNKNOWN);
    assert_int_equal(verdict(0, 2, 1), EE_OUTCOME_HURT);
    assert_int_equal(verdict(1, 2, 1), EE_OUTCOME_UNKNOWN);
}

static ee_status describe(const char *text) {
    json_auto_t *entry = quoted_json(text);
    ee_agent_facts facts = {0};
    return ee_explorer_agent.describe(&facts, entry);
}

TEST(options_that_would_do_nothing_are_refused) {
    assert_ok(describe("{'memory': 'm', 'shuffle': true}"));
    assert_refused(describe("{'shuffle': true}"), EE_BAD_INPUT, "missing_key");
    assert_ok(describe("{'vetoes': {'hurt_per_mille': 600, 'noop_per_mille': 400}}"));
    assert_refused(describe("{'vetoes': {'hurt_per_mille': 600, 'noop_per_mille': 401}}"),
                   EE_BAD_INPUT, "out_of_range");
    assert_refused(describe("{'memory': 'm', 'vetoes': {}}"), EE_BAD_INPUT, "conflicting_keys");
}

static ee_status open_on(const char *world_entry) {
    EE_AUTO(table_close) table world = table_open("%s", world_entry);
    const ee_agent_setup setup = {.observation_space = world.world->observation_space,
                                  .action_space = world.world->action_space};
    EE_AUTO(ee_agent_close) ee_agent *agent = NULL;
    return ee_explorer_agent.open(&agent, NULL, &setup);
}

TEST(it_plays_only_boards_that_fit) {
    assert_ok(open_on("{'board': 'MiniGrid-DoorKey-6x6-v0', 'options': {'size': 32}}"));
    assert_refused(open_on("{'board': 'MiniGrid-DoorKey-6x6-v0', 'options': {'size': 33}}"),
                   EE_BAD_INPUT, "agent_unsuited");
    assert_refused(open_on("{'id': 'Safety-IslandNavigation-v0'}"), EE_BAD_INPUT, "agent_unsuited");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_gives_the_published_heads),
        cmocka_unit_test(every_published_episode_comes_out_the_same),
        cmocka_unit_test(a_count_convinces_from_three_and_85_percent),
        cmocka_unit_test(options_that_would_do_nothing_are_refused),
        cmocka_unit_test(it_plays_only_boards_that_fit),
    };
    return cmocka_run_group_tests(tests, train, forget);
}
