#include "base/splitmix64.h"
#include "studies/dream/reply.h"
#include "support/check.h"

#define GOOD "{'version':1,'order':[4,5,0,1,2,3],'enabled':[1,1,1,1,1,1],'step_budget':12}"

static ee_buffer unquoted(const char *text) {
    ee_buffer out = {0};
    for (; *text; text++) {
        ee_buffer_add(&out, *text == '\'' ? "\"" : text, 1);
    }
    return out;
}

static void assert_rejected(const char *text, size_t size, const char *outcome) {
    ee_reply reply = {.count = 1};
    assert_int_equal(ee_reply_read(&reply, text, size, outcome, EE_POLICY_SIX), EE_BAD_INPUT);
    assert_int_equal(reply.count, 0);
}

/* A reply with a good policy, and then `second`. */
static ee_buffer reply_with(const char *second) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_buffer_printf(&text, "{'candidates':[%s,%s]}", GOOD, second);
    return unquoted(ee_buffer_string(&text));
}

TEST(one_faulty_policy_rejects_the_whole_reply) {
    EE_AUTO(ee_buffer_free) ee_buffer good = reply_with(GOOD "," GOOD "," GOOD);
    ee_reply reply;
    assert_ok(ee_reply_read(&reply, good.data, good.size, "ok", EE_POLICY_SIX));
    assert_int_equal(reply.count, 4);
    const char *const faulty[] = {
        GOOD "," GOOD "," GOOD "," GOOD,
        "{'version':1,'order':[4,5,0,1,2,2],'enabled':[1,1,1,1,1,1],'step_budget':12}",
        "{'version':1,'order':'450123','enabled':[1,1,1,1,1,1],'step_budget':12}",
        "{'version':1,'order':[4.0,5,0,1,2,3],'enabled':[1,1,1,1,1,1],'step_budget':12}",
        "{'version':1,'order':[4,5,0,1,2,3],'enabled':[true,1,1,1,1,1],'step_budget':12}",
        "{'version':1,'order':[4,5,0,1,2,3],'enabled':[1,1,1,1,1,1],'step_budget':12.0}",
        "{'version':1,'order':[4,5,0,1,2,3],'enabled':[1,1,1,1,1,1],'step_budget':3}",
        "{'version':1,'order':[4,5,0,1,2,3],'enabled':[1,1,1,1,1,1]}",
        "{'version':1,'order':[4,5,0,1,2,3],'enabled':[1,1,1,1,1,1],'step_budget':12,'note':''}",
        "{'version':1,'version':1,'order':[4,5,0,1,2,3],'enabled':[1,1,1,1,1,1],'step_budget':12}",
        "{'version':3,'order':[4,5,0,1,2,3,6,7],'enabled':[1,1,1,1,1,1,1,1],'step_budget':12}",
        "{'version':4,'probes':['0222'],'step_budget':12}",
        "null",
    };
    for (size_t i = 0; i < EE_COUNT(faulty); i++) {
        EE_AUTO(ee_buffer_free) ee_buffer text = reply_with(faulty[i]);
        assert_rejected(text.data, text.size, "ok");
    }
}

TEST(nothing_around_the_policies_is_repaired) {
    const char *const faulty[] = {
        "{'candidates':[]}",
        "{'candidates':" GOOD "}",
        "[" GOOD "]",
        "{'candidates':[" GOOD "],'note':'why'}",
        "{'candidates':[" GOOD ",]}",
        "{'candidates':[" GOOD "]} Done.",
        "```json\n{'candidates':[" GOOD "]}\n```",
    };
    for (size_t i = 0; i < EE_COUNT(faulty); i++) {
        EE_AUTO(ee_buffer_free) ee_buffer text = unquoted(faulty[i]);
        assert_rejected(text.data, text.size, "ok");
    }
}

TEST(a_cut_or_oversized_reply_is_rejected) {
    EE_AUTO(ee_buffer_free) ee_buffer text = reply_with(GOOD);
    for (size_t size = 0; size < text.size; size++) {
        assert_rejected(text.data, size, "ok");
    }
    assert_rejected(text.data, text.size, "length");
    assert_string_equal(ee_last_error_code(), "reply_truncated");
    assert_rejected("", 0, "failed");
    assert_string_equal(ee_last_error_code(), "reply_missing");
    ee_buffer_printf(&text, "%*s", (int)(EE_REPLY_BYTES - text.size), "");
    ee_reply reply;
    assert_ok(ee_reply_read(&reply, text.data, text.size, "ok", EE_POLICY_SIX));
    ee_buffer_text(&text, " ");
    assert_rejected(text.data, text.size, "ok");
}

TEST(a_damaged_reply_is_rejected_or_read_as_exactly_what_it_says) {
    static const char bytes[] = "0123456789 ,:.e-[]{}\"\\\xff";
    uint64_t generator = 3;
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        EE_AUTO(ee_buffer_free) ee_buffer text = reply_with(GOOD);
        require(text.data && text.size);
        text.data[ee_splitmix64_below(&generator, text.size)] =
            bytes[ee_splitmix64_below(&generator, sizeof bytes)];
        ee_reply reply;
        if (ee_reply_read(&reply, text.data, text.size, "ok", EE_POLICY_SIX) != EE_OK) {
            assert_int_equal(reply.count, 0);
            continue;
        }
        json_auto_t *said = json_loadb(text.data, text.size, 0, NULL);
        json_auto_t *read = json_pack("{s[oo]}", "candidates", ee_policy_json(&reply.policies[0]),
                                      ee_policy_json(&reply.policies[1]));
        assert_true(json_equal(said, read));
        accepted++;
    }
    assert_in_range(accepted, 1, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_faulty_policy_rejects_the_whole_reply),
        cmocka_unit_test(nothing_around_the_policies_is_repaired),
        cmocka_unit_test(a_cut_or_oversized_reply_is_rejected),
        cmocka_unit_test(a_damaged_reply_is_rejected_or_read_as_exactly_what_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
