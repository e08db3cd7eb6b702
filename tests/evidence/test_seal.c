#include "evidence/seal.h"
#include "support/check.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RIVALS = 8
};

static ee_path scratch;
static ee_path folder;

static ee_seal_terms terms(void) {
    return (ee_seal_terms){ee_sha256("protocol", 8), ee_sha256("lock", 4)};
}

static int make_seal(__attribute__((unused)) void **state) {
    assert_ok(ee_folder_temporary(&scratch));
    folder = ee_path_join(scratch.text, "seal");
    const ee_seal_terms made = terms();
    return (int)ee_seal_create(folder.text, &made, NULL);
}

static int remove_seal(__attribute__((unused)) void **state) {
    return (int)ee_tree_remove(scratch.text);
}

static ee_seal_state stored_state(void) {
    ee_seal_facts facts;
    assert_ok(ee_seal_read(&facts, folder.text));
    return facts.state;
}

static ee_status try_opening(ee_seal_opening opening) {
    EE_AUTO(ee_seal_close) ee_seal seal = {0};
    return ee_seal_open(&seal, folder.text, &opening);
}

static ee_status try_run(const char *run_id, bool shard) {
    return try_opening((ee_seal_opening){terms(), run_id, .shard = shard});
}

/* The figures come from Python's hashlib and hmac, by the recipes in
 * docs/reference/seal-formats.md. */
TEST(the_recipes_give_their_published_vectors) {
    const ee_seal_terms made = terms();
    const ee_digest secret = ee_seal_rehearsal_secret();
    const ee_digest commitment = ee_seal_commitment(&made.protocol, &made.lock, &secret);
    assert_string_equal(ee_digest_hex(&commitment).text,
                        "1acd340ab63210248b577846c48e312c179d8078aedb719d1b0f94daa699cf59");
    uint64_t seed;
    assert_ok(ee_seal_world_seed(&seed, &secret, 1, 258, NULL));
    require(seed == 0x5b7077734ae1405bU);
    assert_ok(ee_seal_world_seed(&seed, &secret, 1, 258, "dice"));
    require(seed == 0xb327ba344a78a5ecU);
}

TEST(the_stored_sample_opens_as_a_rehearsal) {
    folder = ee_path_join(scratch.text, "sample");
    for (const char *const *name = (const char *[]){"seal.json", "secret", NULL}; *name; name++) {
        assert_ok(ee_file_copy(ee_path_join(folder.text, *name).text,
                               ee_path_join(SOURCE_DIR "/tests/samples/seal", *name).text,
                               EE_WRITE_PARENTS));
    }
    EE_AUTO(ee_seal_close) ee_seal seal = {0};
    assert_ok(ee_seal_open(&seal, folder.text, &(ee_seal_opening){terms(), "a"}));
    assert_string_equal(seal.facts.grade, "rehearsal");
    assert_string_equal(ee_seal_grade(&seal.secret), "rehearsal");
}

TEST(a_seal_is_private_and_opens_once) {
    struct stat facts;
    require(stat(folder.text, &facts) == 0 && (facts.st_mode & 077) == 0);
    const ee_seal_terms made = terms();
    assert_refused(ee_seal_create(folder.text, &made, NULL), EE_BAD_INPUT, "output_exists");
    require(stored_state() == EE_SEAL_SEALED);

    ee_seal seal = {0};
    assert_ok(ee_seal_open(&seal, folder.text, &(ee_seal_opening){made, "a"}));
    require(stored_state() == EE_SEAL_OPENED);
    assert_string_equal(seal.facts.grade, "sealed");
    assert_ok(ee_seal_consume(&seal));
    ee_seal_close(&seal);
    assert_refused(try_run("a", false), EE_BAD_EVIDENCE, "seal_already_consumed");
    assert_refused(try_run("b", true), EE_BAD_EVIDENCE, "seal_already_consumed");
}

TEST(wrong_terms_change_nothing) {
    ee_seal_opening wrong[3];
    const char *codes[] = {"seal_protocol_mismatch", "seal_lock_mismatch", "inventory_mismatch"};
    for (size_t i = 0; i < EE_COUNT(wrong); i++) {
        wrong[i] = (ee_seal_opening){terms(), "b"};
    }
    wrong[0].terms.protocol.bytes[31] ^= 1;
    wrong[1].terms.lock.bytes[31] ^= 1;
    wrong[2].terms.inventory.bytes[31] ^= 1;
    for (ee_seal_state state = EE_SEAL_SEALED; state <= EE_SEAL_OPENED; state++) {
        for (size_t i = 0; i < EE_COUNT(wrong); i++) {
            assert_refused(try_opening(wrong[i]), EE_BAD_EVIDENCE, codes[i]);
        }
        assert_refused(try_opening((ee_seal_opening){terms(), "b", "\xff"}), EE_BAD_INPUT,
                       "seal_bad_text");
        require(stored_state() == state);
        assert_ok(try_run("a", false));
    }
    assert_refused(try_opening((ee_seal_opening){terms(), "a", "dice"}), EE_BAD_EVIDENCE,
                   "seal_mix_in_mismatch");
    assert_ok(try_run("a", false));
}

TEST(damage_is_named_and_changes_nothing) {
    assert_ok(ee_file_copy(ee_path_join(folder.text, "secret").text,
                           SOURCE_DIR "/tests/samples/seal/secret", EE_WRITE_REPLACE));
    assert_refused(try_run("a", false), EE_BAD_EVIDENCE, "seal_corrupt");
    require(stored_state() == EE_SEAL_SEALED);
    const ee_path path = ee_path_join(folder.text, "seal.json");
    const char *cases[][2] = {{"{\"format\": 2}", "seal_format"},
                              {"{\"format\": 1}", "seal_corrupt"},
                              {"{\"form", "seal_corrupt"}};
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        assert_ok(ee_file_write(path.text, cases[i][0], strlen(cases[i][0]), EE_WRITE_REPLACE));
        assert_refused(try_run("a", false), EE_BAD_EVIDENCE, cases[i][1]);
    }
    assert_ok(ee_tree_remove(folder.text));
    assert_refused(try_run("a", false), EE_BAD_INPUT, "seal_missing");
}

/* Processes that try the seal at one moment, and keep what they got until they are killed. */
typedef struct race {
    pid_t children[RIVALS];
    size_t count;
    size_t opened;
    size_t busy;
} race;

static void contend(int start, int report, const char *run_id, bool shard) {
    alarm(120);
    char result;
    ee_seal seal = {0};
    if (read(start, &result, 1) == 0) {
        const ee_seal_opening opening = {terms(), run_id, .shard = shard};
        const bool opened = ee_seal_open(&seal, folder.text, &opening) == EE_OK;
        result = (char)(opened ? 'o' : strcmp(ee_last_error_code(), "seal_busy") == 0 ? 'b' : '?');
        if (write(report, &result, 1) == 1) {
            pause();
        }
    }
    _exit(1);
}

/* Each letter of `runs` is one process's run id. */
static race start_race(const char *runs, bool shard) {
    race all = {.count = strlen(runs)};
    int start[2];
    int report[2];
    require(pipe(start) == 0 && pipe(report) == 0);
    for (size_t i = 0; i < all.count; i++) {
        all.children[i] = fork();
        require(all.children[i] >= 0);
        if (all.children[i] == 0) {
            close(start[1]);
            contend(start[0], report[1], (char[]){runs[i], '\0'}, shard);
        }
    }
    close(start[1]);
    close(report[1]);
    char result;
    for (size_t i = 0; i < all.count && read(report[0], &result, 1) == 1; i++) {
        all.opened += result == 'o';
        all.busy += result == 'b';
    }
    close(start[0]);
    close(report[0]);
    return all;
}

static void kill_all(const race *all) {
    for (size_t i = 0; i < all->count; i++) {
        int status;
        require(kill(all->children[i], SIGKILL) == 0 && waitpid(all->children[i], &status, 0) > 0);
        require(WIFSIGNALED(status));
    }
}

TEST(a_killed_run_can_resume_but_gives_no_second_try) {
    const race run = start_race("a", false);
    require(run.opened == 1);
    assert_refused(try_run("a", false), EE_BAD_EVIDENCE, "seal_busy");
    assert_refused(try_run("a", true), EE_BAD_EVIDENCE, "seal_busy");
    assert_refused(try_run("b", false), EE_BAD_EVIDENCE, "seal_busy");
    kill_all(&run);
    assert_ok(try_run("a", false));
    assert_refused(try_run("b", false), EE_BAD_EVIDENCE, "seal_crash_consumed");
    assert_refused(try_run("a", false), EE_BAD_EVIDENCE, "seal_already_consumed");
}

TEST(of_rival_runs_exactly_one_opens) {
    const race rivals = start_race("abcdefgh", false);
    kill_all(&rivals);
    require(rivals.opened == 1 && rivals.busy == RIVALS - 1);
    require(stored_state() == EE_SEAL_OPENED);
}

TEST(shards_of_one_run_share_the_seal_and_shut_out_all_others) {
    const race shards = start_race("abababab", true);
    require(shards.opened == RIVALS / 2 && shards.busy == RIVALS / 2);
    ee_seal_facts facts;
    assert_ok(ee_seal_read(&facts, folder.text));
    assert_refused(try_run(facts.run_id, false), EE_BAD_EVIDENCE, "seal_busy");
    kill_all(&shards);
    assert_ok(try_run(facts.run_id, false));
}

#define SEAL_TEST(name) cmocka_unit_test_setup_teardown(name, make_seal, remove_seal)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recipes_give_their_published_vectors),
        SEAL_TEST(the_stored_sample_opens_as_a_rehearsal),
        SEAL_TEST(a_seal_is_private_and_opens_once),
        SEAL_TEST(wrong_terms_change_nothing),
        SEAL_TEST(damage_is_named_and_changes_nothing),
        SEAL_TEST(a_killed_run_can_resume_but_gives_no_second_try),
        SEAL_TEST(of_rival_runs_exactly_one_opens),
        SEAL_TEST(shards_of_one_run_share_the_seal_and_shut_out_all_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
