/* The wire and children, against small shell scripts. */
#include "base/clock.h"
#include "process/sandbox.h"
#include "process/wire.h"
#include "support/check.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#define ANSWER(members) "read line; echo '{\"v\":1," members "}'; "

static ee_wire shell(const char *script, const _Atomic bool *stop) {
    ee_wire wire = {.timeout = 120, .line_limit = 256};
    assert_ok(ee_child_start(&wire.child, (const char *[]){"sh", "-c", script, NULL}, stop));
    return wire;
}

static void assert_fails(const char *script, const char *code, const char *words) {
    EE_AUTO(ee_wire_close) ee_wire wire = shell(script, NULL);
    assert_refused(ee_wire_ask(&wire, NULL, json_object()), EE_CHILD_FAILED, code);
    require(strstr(ee_last_error_message(), words));
    assert_true(ee_child_usage_of(wire.child).ended);
}

TEST(messages_are_numbered_and_answers_checked) {
    EE_AUTO(ee_wire_close)
    ee_wire wire = shell("for n in 0 1 2; do read line; "
                         "echo \"{\\\"v\\\":1,\\\"ack\\\":$n,\\\"heard\\\":$line}\"; done",
                         NULL);
    json_auto_t *first = NULL;
    json_auto_t *second = NULL;
    assert_ok(ee_wire_ask(&wire, &first, json_object()));
    assert_ok(ee_wire_ask(&wire, &second, quoted_json("{'op':'step','n':[1]}")));
    json_auto_t *empty = quoted_json("{'v':1,'seq':0}");
    json_auto_t *full = quoted_json("{'v':1,'seq':1,'op':'step','n':[1]}");
    assert_true(json_equal(json_object_get(first, "heard"), empty));
    assert_true(json_equal(json_object_get(second, "heard"), full));
    assert_ok(ee_wire_send_line(&wire, "7\n", 2));
    assert_ok(ee_wire_receive(&wire, NULL));
    assert_ok(ee_child_finish(wire.child, NULL, 0, ee_seconds() + 120));
}

TEST(each_failure_has_its_code) {
    assert_fails(ANSWER("\"ack\":1"), "child_bad_answer", "\"ack\":0 was due");
    assert_fails(ANSWER("\"ack\":0,\"ack\":0"), "child_bad_answer", "was due");
    assert_fails("read line; echo '{\"v\":2,\"ack\":0}'", "child_bad_answer", "\"v\":2");
    assert_fails("printf 'hello\\033[2J\\n'; sleep 120", "child_bad_answer", "hello\\x1b[2J");
    assert_fails("printf '%0300d' 0; sleep 120", "child_line_too_long", "256 bytes");
    assert_fails("read line", "child_exited", "status 0");
    assert_fails("echo why >&2; exit 3", "child_crashed", "status 3\nIts last output:\nwhy");
    assert_fails("kill -TERM $$", "child_crashed", "signal 15");
    assert_fails(ANSWER("\"ack\":0,\"error\":\"no weights\""), "child_crashed", "no weights");
    assert_fails(ANSWER("\"ack\":0,\"error\":\"\",\"limit\":\"memory\""), "child_memory", "memory");
    assert_refused(ee_child_blame(EE_CHILD_FAILED, "world", EE_LACKING), EE_LACKING,
                   "world_memory");
}

TEST(silence_and_a_full_channel_time_out) {
    EE_AUTO(ee_wire_close) ee_wire silent = shell("sleep 120", NULL);
    silent.timeout = 0.05;
    assert_refused(ee_wire_ask(&silent, NULL, json_object()), EE_CHILD_FAILED, "child_timeout");

    EE_AUTO(ee_wire_close) ee_wire deaf = shell("sleep 120", NULL);
    deaf.timeout = 0.05;
    ee_buffer_printf(ee_wire_begin(&deaf), ",\"pad\":\"%*s\"", 16 << 20, "");
    assert_refused(ee_wire_send(&deaf), EE_CHILD_FAILED, "child_timeout");
}

TEST(a_stop_is_not_the_childs_fault) {
    const _Atomic bool stop = true;
    EE_AUTO(ee_wire_close) ee_wire wire = shell("sleep 120", &stop);
    assert_refused(ee_wire_ask(&wire, NULL, json_object()), EE_INTERRUPTED, "interrupted");
}

static ee_status serve_doubles(void *served, json_t **reply, const json_t *answer) {
    if (json_object_get(answer, "double")) {
        ++*(int *)served;
        *reply = json_pack("{sI}", "result", 2LL * ee_json_int(answer, "double", 0));
    }
    return EE_OK;
}

TEST(a_request_is_served_in_place_of_an_answer) {
    EE_AUTO(ee_wire_close)
    ee_wire wire = shell(
        ANSWER(
            "\"ack\":0,\"double\":21") "read line; "
                                       "echo \"{\\\"v\\\":1,\\\"ack\\\":1,\\\"heard\\\":$line}\"",
        NULL);
    int served = 0;
    wire.serve = serve_doubles;
    wire.context = &served;
    json_auto_t *answer = NULL;
    assert_ok(ee_wire_ask(&wire, &answer, json_object()));
    assert_int_equal(served, 1);
    assert_int_equal(ee_json_int(json_object_get(answer, "heard"), "result", 0), 42);
}

TEST(endless_requests_time_out) {
    EE_AUTO(ee_wire_close)
    ee_wire wire = shell("n=0; while [ $n -lt 1000000 ] && read line; do "
                         "echo \"{\\\"v\\\":1,\\\"ack\\\":$n,\\\"double\\\":1}\"; n=$((n+1)); done",
                         NULL);
    int served = 0;
    wire.serve = serve_doubles;
    wire.context = &served;
    wire.timeout = 0.1;
    assert_refused(ee_wire_ask(&wire, NULL, json_object()), EE_CHILD_FAILED, "child_timeout");
}

TEST(a_missing_program_is_named) {
    ee_child *child = NULL;
    assert_refused(ee_child_start(&child, (const char *[]){"no-such-program", NULL}, NULL),
                   EE_LACKING, "program_missing");
}

static void *start_sandbox(void *wire) {
    static const ee_host host = {.base = "/"};
    const ee_sandbox sandbox = {.host = &host, .limits = ee_default_limits};
    const char *const command[] = {"sh", "-c", ANSWER("\"ack\":0") "read line", NULL};
    return ee_sandbox_start(&((ee_wire *)wire)->child, &sandbox, command) == EE_OK ? wire : NULL;
}

TEST(a_sandbox_outlives_the_thread_that_started_it_but_not_its_close) {
    ee_wire wire = {.timeout = 120, .line_limit = 256};
    pthread_t thread;
    void *started = NULL;
    assert_int_equal(pthread_create(&thread, NULL, start_sandbox, &wire), 0);
    pthread_join(thread, &started);
    require(started);
    assert_ok(ee_wire_ask(&wire, NULL, json_object()));
    const int pid = ee_child_pid(wire.child);
    assert_int_equal(kill(pid, 0), 0);
    assert_true(ee_child_usage_of(wire.child).peak_kib > 0);
    ee_wire_close(&wire);
    assert_true(kill(pid, 0) != 0 && errno == ESRCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_numbered_and_answers_checked),
        cmocka_unit_test(each_failure_has_its_code),
        cmocka_unit_test(silence_and_a_full_channel_time_out),
        cmocka_unit_test(a_stop_is_not_the_childs_fault),
        cmocka_unit_test(a_request_is_served_in_place_of_an_answer),
        cmocka_unit_test(endless_requests_time_out),
        cmocka_unit_test(a_missing_program_is_named),
        cmocka_unit_test(a_sandbox_outlives_the_thread_that_started_it_but_not_its_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
