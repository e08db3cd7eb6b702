/* Seeded draws of protocols and episodes: kinds of requirement, signs and scales of reward, true
 * and false bounds, and failures. */
#include "base/splitmix64.h"
#include "load/load.h"
#include "support/tallies.h"

#include <math.h>

enum {
    BLOCKS = 6,
    REPLICATES = 4,
    EPISODES = 2,
    STEPS = 3
};

typedef struct draw {
    uint64_t random;
    double scale, offset; /* a reward is offset + scale * (0 to 1) */
    double failure_rates[2];
    bool mirrored; /* the control earns the arm's rewards in reverse order */
} draw;

static double uniform(draw *self) {
    return (double)(ee_splitmix64_next(&self->random) >> 11) * 0x1p-53;
}

static size_t below(draw *self, size_t count) {
    return ee_splitmix64_next(&self->random) % count;
}

static draw draw_world(uint64_t seed) {
    draw self = {seed};
    self.scale = pow(10, (double)below(&self, 19) - 9);
    self.offset = self.scale * ((double[]){0, -1, -0.5, 30, -30})[below(&self, 5)];
    return self;
}

/* The bounds are true, false, one-sided or missing. */
static json_t *draw_bounds(draw *self) {
    double low = STEPS * self->offset;
    double high = STEPS * (self->offset + self->scale);
    const double shift = ((double[]){0, 0, 0.5, -0.5, 40, -40})[below(self, 6)] * (high - low);
    low = below(self, 5) ? low + shift : NAN;
    high = below(self, 5) ? high + shift : NAN;
    return json_pack("{s:[o, o]}", "return", ee_json_number(low), ee_json_number(high));
}

static bool is_green(draw *self, json_t *requirement) {
    json_auto_t *document =
        quoted_json("{'format': 1, 'blocks': 6, 'episodes': 2, 'alpha': 0.05,"
                    " 'worlds': {'w': {'gymnasium': 'CartPole-v1'}}, 'arms': {}}");
    for (int arm = 0; arm < 2; arm++) {
        json_t *replicates = json_array();
        for (int i = 0; i < REPLICATES; i++) {
            json_array_append_new(replicates, json_pack("{s:{s:i}}", "public_seed", "first", i));
        }
        json_object_set_new(json_object_get(document, "arms"), arm ? "theirs" : "ours",
                            json_pack("{s:s, s:o}", "agent", "random", "replicates", replicates));
    }
    json_object_update_new(requirement, quoted_json("{'metric': 'return', 'arm': 'ours'}"));
    json_object_set_new(document, "bounds", draw_bounds(self));
    json_object_set_new(document, "claims",
                        json_pack("[{s:s, s:[o]}]", "name", "c", "require", requirement));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, document, 0);
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    assert_ok(ee_protocol_read(&protocol, text.data, text.size, &(ee_protocol_source){"test"}));
    EE_AUTO(ee_tally_free) ee_tally tally = {0};
    assert_ok(ee_tally_open(&tally, protocol, NULL));
    const size_t cells = (size_t)REPLICATES * BLOCKS;
    for (size_t i = 0; i < cells * EPISODES; i++) {
        double rewards[2][STEPS];
        for (size_t step = 0; step < STEPS; step++) {
            rewards[0][step] = self->offset + self->scale * uniform(self);
            rewards[1][STEPS - 1 - step] =
                self->mirrored ? rewards[0][step] : self->offset + self->scale * uniform(self);
        }
        for (size_t arm = 0; arm < 2; arm++) {
            const bool fails = uniform(self) < self->failure_rates[arm];
            tally_episode(&tally, arm * cells + i / EPISODES, i, rewards[arm],
                          fails ? below(self, STEPS) : STEPS, fails);
        }
    }
    ee_verdict verdict;
    json_decref(judge_tally(&verdict, &tally));
    return verdict == EE_VERDICT_GREEN;
}

static const char *const strict[] = {"greater", "less"};

static json_t *comparison(const char *kind, json_t *value, const char *relation) {
    return json_pack("{s:o, s:s, s:s}", kind, value, "is", relation, "than", "theirs");
}

static json_t *draw_test(draw *self) {
    static const char *const tests[] = {"wilcoxon", "permutation", "stratified"};
    return comparison("test", json_string(tests[below(self, EE_COUNT(tests))]),
                      strict[below(self, 2)]);
}

static json_t *draw_requirement(draw *self) {
    const char *relation =
        ((const char *[]){"greater", "less", "at_least", "at_most"})[below(self, 4)];
    const double level = STEPS * (self->offset + self->scale * (4 * uniform(self) - 1.5));
    switch (below(self, 5)) {
    case 0:
        return comparison("ratio", json_real(2 * uniform(self)), relation);
    case 1:
        return comparison("margin", json_real(self->scale * (8 * uniform(self) - 4)), relation);
    case 2:
        return json_pack("{s:f, s:s}", "mean", level, "is", relation);
    case 3:
        return json_pack("{s:[f, n]}", "range", level);
    default: {
        json_t *test = draw_test(self);
        json_object_set_new(test, "by", json_real(self->scale * (4 * uniform(self) - 3)));
        return test;
    }
    }
}

TEST(an_arm_that_always_fails_is_never_green) {
    int controls = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        draw sound = draw_world(seed);
        draw failing = sound;
        failing.failure_rates[0] = 1;
        failing.failure_rates[1] = (double)(seed % 3) / 2;
        controls += is_green(&sound, draw_requirement(&sound));
        require(!is_green(&failing, draw_requirement(&failing)));
    }
    require(controls > 100);
}

TEST(a_tested_claim_between_twins_is_green_within_alpha) {
    int greens = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        draw self = draw_world(seed);
        self.failure_rates[0] = self.failure_rates[1] = seed % 3 ? 0 : 0.02;
        greens += is_green(&self, draw_test(&self));
    }
    require(greens > 15 && greens <= 0.05 * 1500);
}

TEST(the_order_of_a_sum_never_decides) {
    for (uint64_t seed = 0; seed < 150; seed++) {
        draw self = draw_world(seed);
        self.mirrored = true;
        require(!is_green(&self, draw_test(&self)));
        require(!is_green(&self, comparison("margin", json_real(0), strict[seed % 2])));
        require(
            is_green(&self, comparison("margin", json_real(0), seed % 2 ? "at_most" : "at_least")));
        require(!is_green(&self, comparison("ratio", json_real(1), strict[seed % 2])));
        require(self.offset < 0 || is_green(&self, comparison("ratio", json_real(1), "at_least")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arm_that_always_fails_is_never_green),
        cmocka_unit_test(a_tested_claim_between_twins_is_green_within_alpha),
        cmocka_unit_test(the_order_of_a_sum_never_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
