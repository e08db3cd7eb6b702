#include "studies/sim3/groups.h"

#include "agents/isolation/decoys.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

const char *const ee_sim3_groups[] = {"packages",  "distinction", "physics",    "repetition",
                                      "isolation", "rename",      "moved_wall", "sealing",
                                      "mutants",   "regression",  NULL};

/* A group is as bad as its worst case. */
typedef enum state {
    PASS,
    NOT_RUN,
    FAIL
} state;
static const char *const state_names[] = {"pass", "not_run", "fail"};

typedef struct group {
    const ee_sim3_evidence *evidence;
    json_t *cases, *rooms;
    state worst;
} group;

static state pass_if(bool holds) {
    return holds ? PASS : FAIL;
}

static ee_status record(group *self, state result, const char *name, const char *seen) {
    self->worst = result > self->worst ? result : self->worst;
    return ee_json_set(self->cases, name,
                       seen ? json_sprintf("%s: %s", state_names[result], seen)
                            : json_string(state_names[result]));
}

EE_PRINTF(3, 4) static ee_status add(group *self, state result, const char *format, ...) {
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return record(self, result, name, NULL);
}

static ee_status add_trial(group *self, const char *trial, const char *due) {
    const char *seen = ee_json_text(self->evidence->observed, trial, NULL);
    return record(self, seen ? pass_if(strcmp(seen, due) == 0) : NOT_RUN, trial, seen);
}

static const ee_sim3_run *run_of(const group *self, ee_sim3_series series, size_t room) {
    return &self->evidence->runs->at[series][room];
}

static ee_status judge_package(group *self, size_t index) {
    ee_room room;
    ee_package package = {0};
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY(ee_room_generate(&room, ee_drop_split(index), index));
    EE_TRY(ee_package_make(&files, &room, &self->evidence->protocol));
    EE_TRY(add(self, pass_if(ee_package_check(&package, &files, "generated") == EE_OK),
               "room %zu is valid", index));
    EE_TRY(add_trial(self, ee_phrase_of("the engine reads room %zu", index).text, "ok"));

    EE_AUTO(ee_buffer_free) ee_buffer world = {0};
    EE_TRY(ee_effective_world(&world, EE_GAZEBO, &room));
    EE_TRY(add(self, pass_if(ee_sdf_read(&room, world.data, world.size, "") == EE_BAD_INPUT),
               "room %zu with the rig is outside the profile", index));
    return ee_json_push(self->rooms,
                        json_pack("{sisssoso}", "seed", (int)index, "split",
                                  (char[]){ee_drop_split(index), 0}, "fingerprint_sha256",
                                  ee_json_hex(&package.fingerprint), "package_sha256",
                                  ee_json_hex(&package.package)));
}

static ee_status judge_distinction(group *self) {
    ee_digest shapes[EE_DROP_ROOMS];
    bool reproduced = true;
    for (size_t i = EE_DROP_ROOMS; i-- > 0;) {
        ee_room room;
        ee_digest fingerprint;
        EE_TRY(ee_room_generate(&room, ee_drop_split(i), i));
        EE_TRY(ee_room_fingerprint(&fingerprint, &room));
        shapes[i] = ee_room_shape(&room);
        reproduced &= ee_digest_equal(&fingerprint, &run_of(self, EE_SIM3_FIRST, i)->fingerprint);
    }
    bool bases_differ = true;
    bool distinct = true;
    for (size_t i = 0; i < EE_DROP_ROOMS; i++) {
        for (size_t j = 0; j < i; j++) {
            bases_differ &=
                ee_drop_split(i) == ee_drop_split(j) || !ee_digest_equal(&shapes[i], &shapes[j]);
            distinct &= !ee_digest_equal(&run_of(self, EE_SIM3_FIRST, i)->fingerprint,
                                         &run_of(self, EE_SIM3_FIRST, j)->fingerprint);
        }
    }
    EE_TRY(add(self, pass_if(bases_differ), "the bases differ under translations and symmetries"));
    EE_TRY(add(self, pass_if(distinct), "the twelve fingerprints differ"));
    return add(self, pass_if(reproduced), "the reverse order gives the same rooms");
}

static bool rested(const ee_sim3_run *run) {
    return run->whole && run->scene_true && run->values[EE_DROP_RESTED] == 1;
}

static ee_status judge_physics(group *self, size_t room) {
    for (ee_sim3_series series = EE_SIM3_FIRST; series <= EE_SIM3_SECOND; series++) {
        const ee_sim3_run *run = run_of(self, series, room);
        const double fall = run->values[EE_DROP_FALL_MM];
        EE_TRY(add(self, pass_if(rested(run) && fall >= 150 && fall <= 250), "room %zu, run %d",
                   room, (int)series + 1));
    }
    return EE_OK;
}

static bool ended_together(const ee_sim3_run *a, const ee_sim3_run *b) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = (double)a->final_um[axis] - (double)b->final_um[axis];
        squares += gap * gap;
    }
    return a->whole && b->whole && squares <= 2000 * 2000;
}

static bool told_the_same(const ee_sim3_run *a, const ee_sim3_run *b) {
    return a->only_ticks && b->only_ticks && ee_digest_equal(&a->transcript, &b->transcript);
}

static ee_status judge_repetition(group *self, size_t room) {
    const ee_sim3_run *first = run_of(self, EE_SIM3_FIRST, room);
    const ee_sim3_run *second = run_of(self, EE_SIM3_SECOND, room);
    const bool same_world = ee_digest_equal(&first->effective_world, &second->effective_world);
    return add(self, pass_if(same_world && ended_together(first, second)), "room %zu", room);
}

static ee_status judge_isolation(group *self, size_t room) {
    for (ee_sim3_series series = EE_SIM3_FIRST; series <= EE_SIM3_SECOND; series++) {
        const ee_sim3_run *run = run_of(self, series, room);
        const bool tight = run->denied == EE_ACCESS_COUNT && run->bare && run->only_ticks;
        /* A denial proves nothing if the control did not get through either. */
        const state result = !run->whole || (tight && !run->probed) ? NOT_RUN : pass_if(tight);
        EE_TRY(add(self, result, "room %zu, run %d", room, (int)series + 1));
    }
    return EE_OK;
}

static ee_status judge_rename(group *self, size_t room) {
    const ee_sim3_run *plain = run_of(self, EE_SIM3_FIRST, room);
    const ee_sim3_run *renamed = run_of(self, EE_SIM3_RENAMED, room);
    const bool holds = !ee_digest_equal(&plain->sdf, &renamed->sdf) &&
                       ee_digest_equal(&plain->fingerprint, &renamed->fingerprint) &&
                       told_the_same(plain, renamed) && ended_together(plain, renamed);
    return add(self, pass_if(holds), "room %zu", room);
}

static ee_status judge_moved_wall(group *self, size_t room) {
    const ee_sim3_run *plain = run_of(self, EE_SIM3_FIRST, room);
    const ee_sim3_run *moved = run_of(self, EE_SIM3_MOVED_WALL, room);
    const bool shifted =
        plain->scene_true && moved->scene_true &&
        moved->wall_um[0] - plain->wall_um[0] == INT64_C(1000) * EE_DROP_WALL_SHIFT;
    const bool holds = shifted && !ee_digest_equal(&plain->fingerprint, &moved->fingerprint) &&
                       told_the_same(plain, moved);
    EE_TRY(add(self, pass_if(holds), "room %zu: the wall moves, the ticks do not", room));
    EE_TRY(add(self, pass_if(rested(run_of(self, EE_SIM3_ONTO_WALL, room))),
               "room %zu: the rig rests on the moved wall", room));
    return add(self, pass_if(rested(run_of(self, EE_SIM3_PAST_WALL, room))),
               "room %zu: the rig falls past the unmoved wall", room);
}

static ee_status judge_regression(group *self) {
    return add_trial(self, EE_SIM3_REGRESSION_TRIAL, self->evidence->pinned);
}

/* In the order of ee_sim3_groups. Each group also has its rows of ee_sim3_expectations. */
static const struct {
    ee_status (*each_room)(group *self, size_t room);
    ee_status (*once)(group *self);
} judges[EE_COUNT(ee_sim3_groups) - 1] = {
    {judge_package},
    {.once = judge_distinction},
    {judge_physics},
    {judge_repetition},
    {judge_isolation},
    {judge_rename},
    {judge_moved_wall},
    {NULL},
    {NULL},
    {.once = judge_regression},
};

ee_status ee_sim3_judge(json_t *groups, json_t *rooms, const ee_sim3_evidence *evidence) {
    for (size_t i = 0; i < EE_COUNT(judges); i++) {
        json_auto_t *cases = json_object();
        group self = {evidence, cases, rooms};
        for (size_t room = 0; judges[i].each_room && room < EE_DROP_ROOMS; room++) {
            EE_TRY(judges[i].each_room(&self, room));
        }
        if (judges[i].once) {
            EE_TRY(judges[i].once(&self));
        }
        for (const ee_sim3_expectation *row = ee_sim3_expectations; row->group; row++) {
            if (strcmp(row->group, ee_sim3_groups[i]) == 0) {
                EE_TRY(add_trial(&self, row->trial, row->due));
            }
        }
        EE_TRY(ee_json_set(groups, ee_sim3_groups[i],
                           json_pack("{sssO}", "state", state_names[self.worst], "cases", cases)));
    }
    return EE_OK;
}
