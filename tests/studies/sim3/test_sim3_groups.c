/* Each group must be able to fail, and must not pass on evidence that is missing. */
#include "support/check.h"

#include "studies/sim3/groups.h"

typedef struct fixture {
    ee_sim3_runs runs;
    json_t *observed;
} fixture;

static void make_sound_run(ee_sim3_run *run, size_t series, size_t room) {
    ee_drop drop;
    assert_ok(ee_drop_prepare(&drop, ee_sim3_variant(series), room));
    *run = (ee_sim3_run){
        .whole = true,
        .values = {[EE_DROP_RESTED] = 1, [EE_DROP_FALL_MM] = 197},
        .sdf = drop.package.sdf,
        .fingerprint = drop.package.fingerprint,
        .wall_um = {INT64_C(1000) * drop.package.room.models[EE_DROP_WALL].box.low[0]},
        .scene_true = true,
        .probed = true,
        .denied = 22,
        .bare = true,
        .only_ticks = true};
}

static fixture *sound(void) {
    fixture *self = calloc(1, sizeof *self);
    require(self);
    self->observed = json_pack("{ss}", EE_SIM3_REGRESSION_TRIAL, "pin");
    for (size_t room = 0; room < EE_DROP_ROOMS; room++) {
        for (size_t series = 0; series < EE_SIM3_SERIES; series++) {
            make_sound_run(&self->runs.at[series][room], series, room);
        }
        assert_ok(ee_json_set(self->observed, ee_path_of("the engine reads room %zu", room).text,
                              json_string("ok")));
    }
    for (const ee_sim3_expectation *row = ee_sim3_expectations; row->group; row++) {
        assert_ok(ee_json_set(self->observed, row->trial, json_string(row->due)));
    }
    return self;
}

/* `due` lists the groups that do not pass, as "NAME STATE;". */
static void assert_judged(const fixture *self, const char *due) {
    json_auto_t *groups = json_object();
    json_auto_t *rooms = json_array();
    assert_ok(ee_sim3_judge(groups, rooms,
                            &(ee_sim3_evidence){&self->runs, self->observed, .pinned = "pin"}));
    EE_AUTO(ee_buffer_free) ee_buffer found = {0};
    for (const char *const *name = ee_sim3_groups; *name; name++) {
        const char *state = ee_json_text(json_object_get(groups, *name), "state", "absent");
        if (strcmp(state, "pass") != 0) {
            ee_buffer_printf(&found, "%s %s;", *name, state);
        }
    }
    assert_string_equal(ee_buffer_string(&found), due);
}

#define SPOIL(series, change, due)                                                                 \
    do {                                                                                           \
        ee_sim3_run *run = &self->runs.at[series][7];                                              \
        const ee_sim3_run kept = *run;                                                             \
        (change);                                                                                  \
        assert_judged(self, due);                                                                  \
        *run = kept;                                                                               \
    } while (0)

TEST(one_spoiled_run_turns_its_own_group) {
    EE_AUTO_FREE fixture *self = sound();
    json_auto_t *observed = self->observed;
    const ee_sim3_run *plain = &self->runs.at[EE_SIM3_FIRST][7];
    assert_judged(self, "");
    SPOIL(EE_SIM3_FIRST, run->fingerprint = run[-1].fingerprint, "distinction fail;rename fail;");
    SPOIL(EE_SIM3_SECOND, run->values[EE_DROP_FALL_MM] = 149.999, "physics fail;");
    SPOIL(EE_SIM3_SECOND, run->values[EE_DROP_FALL_MM] = NAN, "physics fail;");
    SPOIL(EE_SIM3_SECOND, run->values[EE_DROP_RESTED] = 0, "physics fail;");
    SPOIL(EE_SIM3_SECOND, run->scene_true = false, "physics fail;");
    SPOIL(EE_SIM3_SECOND, run->final_um[1] = 2000, "");
    SPOIL(EE_SIM3_SECOND, run->final_um[1] = 2001, "repetition fail;");
    SPOIL(EE_SIM3_SECOND, run->effective_world.bytes[0]++, "repetition fail;");
    SPOIL(EE_SIM3_SECOND, run->denied = 21, "isolation fail;");
    SPOIL(EE_SIM3_SECOND, run->bare = false, "isolation fail;");
    SPOIL(EE_SIM3_SECOND, run->probed = false, "isolation not_run;");
    SPOIL(EE_SIM3_RENAMED, run->sdf = plain->sdf, "rename fail;");
    SPOIL(EE_SIM3_RENAMED, run->transcript.bytes[0]++, "rename fail;");
    SPOIL(EE_SIM3_MOVED_WALL, run->wall_um[0] = plain->wall_um[0], "moved_wall fail;");
    SPOIL(EE_SIM3_MOVED_WALL, run->only_ticks = false, "moved_wall fail;");
    SPOIL(EE_SIM3_ONTO_WALL, run->values[EE_DROP_RESTED] = 0, "moved_wall fail;");
    SPOIL(EE_SIM3_PAST_WALL, run->whole = false, "moved_wall fail;");
}

TEST(a_trial_that_is_missing_is_not_run_and_one_that_differs_fails) {
    EE_AUTO_FREE fixture *self = sound();
    json_auto_t *observed = self->observed;
    assert_ok(ee_json_set(observed, "a plugin", json_string("sdf_syntax")));
    assert_ok(ee_json_set(observed, EE_SIM3_REGRESSION_TRIAL, json_string("other")));
    assert_judged(self, "mutants fail;regression fail;");
    json_object_clear(observed);
    assert_judged(self, "packages not_run;sealing not_run;mutants not_run;regression not_run;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_spoiled_run_turns_its_own_group),
        cmocka_unit_test(a_trial_that_is_missing_is_not_run_and_one_that_differs_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
