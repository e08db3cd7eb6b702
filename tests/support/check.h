/* cmocka, and the assertions that the C tests share. */
#ifndef EE_TESTS_SUPPORT_CHECK_H
#define EE_TESTS_SUPPORT_CHECK_H

#include "base/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* Gives a test its signature without an unused parameter. */
#define TEST(name) static void name(__attribute__((unused)) void **cmocka_state)

/* cmocka does not say that a failure never returns; abort() tells the static analyser. */
#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s does not hold; the last error is %s: %s", #condition,                     \
                     ee_last_error_code(), ee_last_error_message());                               \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call) require((call) == EE_OK)

#define assert_refused(call, status, code)                                                         \
    do {                                                                                           \
        assert_int_equal((call), (status));                                                        \
        assert_string_equal(ee_last_error_code(), (code));                                         \
    } while (0)

/* Parses JSON that is written with ' for ". */
json_t *quoted_json(const char *text);

#endif
