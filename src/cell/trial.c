#include "cell/trial.h"

#include "agents/random/random.h"
#include "base/clock.h"
#include "cell/lane.h"
#include "worlds/remote/gymnasium.h"

enum {
    MOST_SEEDS = 12, /* short episodes may agree by chance, so more of them are played */
    MOST_STEPS = 60, /* of an episode; after twice as many in all, no further seed is begun */
    FULL_WIDTH = 64
};

static const double SECONDS_FOR_A_SEED = 0.5;
static const int widths[] = {FULL_WIDTH, 63, 32, 31};

static const ee_player chance = {
    .name = "trial", .kind = &ee_random_agent, .width = 1, .fresh = true};

/* One episode, as far as it is watched. */
typedef struct sample {
    size_t limit, steps;
    double deadline; /* or 0 */
    bool started, cut;
    ee_hasher hasher;
} sample;

/* The seeds of a trial, and what they gave when they were first played, in order. */
typedef struct series {
    ee_runtime *runtime;
    const ee_named_world *world;
    int bits;
    bool was_reset;
    size_t count, limit;
    ee_digest first[MOST_SEEDS];
    ee_digest first_again; /* seed 0 after all the others */
} series;

bool ee_trial_applies(const ee_named_world *world) {
    return world->kind == &ee_gymnasium_world;
}

bool ee_trial_gives_bits(int64_t bits) {
    for (size_t i = 0; i < EE_COUNT(widths); i++) {
        if (widths[i] == bits) {
            return true;
        }
    }
    return false;
}

ee_status ee_trial_open(ee_loop *loop, ee_runtime *runtime, const ee_named_world *world) {
    return ee_loop_open(loop, runtime, &(ee_cell){.world = world, .player = &chance});
}

static ee_status watch_step(void *context, const ee_loop *loop, const void *state) {
    (void)state;
    sample *self = context;
    const ee_step *step = &loop->lanes[0].step;
    const double outcome[] = {step->reward, step->terminated, step->truncated};
    ee_hash_add(&self->hasher, step->observation, loop->world->observation_space->size);
    ee_hash_add(&self->hasher, outcome, sizeof outcome);
    self->started = true;
    self->steps = loop->lanes[0].episode->turns;
    if (self->steps && self->deadline && ee_seconds() > self->deadline) {
        self->limit = self->steps;
    }
    self->cut = self->steps == self->limit;
    return self->cut ? EE_INTERRUPTED : EE_OK;
}

static ee_status play_sample(sample *self, ee_loop *loop, uint64_t seed) {
    ee_hash_start(&self->hasher);
    loop->watch = watch_step;
    loop->watch_context = self;
    const ee_status status = ee_loop_play(loop, &(ee_round){.count = 1, .seeds = &seed});
    loop->watch = NULL;
    loop->watch_context = NULL;
    if (status == EE_OK && !self->started) {
        /* The protocol lets this world raise, and it did so at its reset. */
        const ee_episode *episode = loop->played.items;
        return ee_fail(EE_LACKING, episode->failure, "%s", ee_buffer_string(&episode->detail));
    }
    return self->cut ? EE_OK : status;
}

/* A world may know only the exam's public seeds. Under a seal it must take the largest. */
static uint64_t seed_at(const series *self, size_t index) {
    const ee_protocol *protocol = self->runtime->protocol;
    if (protocol->sealed) {
        return (UINT64_MAX >> (FULL_WIDTH - self->bits)) - index;
    }
    return protocol->seeds.first + index / protocol->episodes * protocol->seeds.block_stride +
           index % protocol->episodes;
}

static ee_status play_seed(ee_digest *out, const series *self, ee_loop *loop, size_t index) {
    sample episode = {.limit = self->limit};
    EE_TRY(play_sample(&episode, loop, seed_at(self, index)));
    *out = ee_hash_finish(&episode.hasher);
    return EE_OK;
}

/* The first episode shows how many steps there is time for. */
static ee_status play_first(series *self, ee_loop *loop) {
    const ee_protocol *protocol = self->runtime->protocol;
    const double deadline = ee_seconds() + SECONDS_FOR_A_SEED;
    size_t steps = 0;
    self->limit = MOST_STEPS;
    self->count = 0;
    bool more = true;
    while (more) {
        sample episode = {.limit = self->limit, .deadline = self->count ? 0 : deadline};
        const ee_status status = play_sample(&episode, loop, seed_at(self, self->count));
        self->was_reset = episode.started;
        EE_TRY(status);
        self->first[self->count++] = ee_hash_finish(&episode.hasher);
        self->limit = episode.limit;
        steps += episode.steps;
        const bool spent = self->count == MOST_SEEDS || steps >= 2 * (size_t)MOST_STEPS ||
                           ee_seconds() > deadline + SECONDS_FOR_A_SEED;
        const bool known = protocol->sealed || self->count < protocol->blocks * protocol->episodes;
        more = known && (self->count < 2 || !spent);
    }
    return play_seed(&self->first_again, self, loop, 0);
}

/* The same number of episodes in a new process. `out` is by position, not by seed. */
static ee_status play_anew(ee_digest *out, const series *self, bool backwards) {
    EE_AUTO(ee_loop_close) ee_loop loop = {0};
    EE_TRY(ee_trial_open(&loop, self->runtime, self->world));
    for (size_t i = 0; i < self->count; i++) {
        EE_TRY(play_seed(&out[i], self, &loop, backwards ? self->count - 1 - i : i));
    }
    return backwards ? EE_OK : play_seed(&out[self->count], self, &loop, 0);
}

static bool is_fresh(const ee_named_world *world) {
    return ee_json_bool(world->entry, "fresh", false) ||
           json_object_get(world->entry, "seed_argument");
}

static ee_status diagnose(ee_world_fault *out, const series *self) {
    ee_digest other[MOST_SEEDS + 1];
    EE_TRY(play_anew(other, self, true));
    const size_t size = self->count * sizeof *other;
    bool by_seed = ee_digest_equal(&self->first[0], &self->first_again);
    for (size_t i = 0; i < self->count; i++) {
        by_seed = by_seed && ee_digest_equal(&self->first[i], &other[self->count - 1 - i]);
    }
    const bool by_position = self->count > 1 && memcmp(self->first, other, size) == 0;
    if (by_seed) {
        /* Many a world has nothing to draw. One that needed "fresh" had. */
        *out = by_position && is_fresh(self->world) ? EE_WORLD_CONSTANT : EE_WORLD_SOUND;
        for (size_t i = 1; i < self->count; i++) {
            *out = ee_digest_equal(&self->first[0], &self->first[i]) ? *out : EE_WORLD_SOUND;
        }
    } else if (by_position) {
        *out = EE_WORLD_REPEATS;
    } else {
        EE_TRY(play_anew(other, self, false));
        const bool same = memcmp(self->first, other, size) == 0 &&
                          ee_digest_equal(&self->first_again, &other[self->count]);
        *out = same ? EE_WORLD_KEEPS_STATE : EE_WORLD_UNSEEDED;
    }
    return EE_OK;
}

static ee_status warn_of(const series *self, ee_world_fault fault) {
    static const char *const findings[] = {
        [EE_WORLD_KEEPS_STATE] = "keeps state past reset: a trial seed gave another episode when "
                                 "earlier episodes differed, so a cell's are not independent",
        [EE_WORLD_REPEATS] = "ignores its seed and keeps state past reset: in a trial, its "
                             "episodes followed from the earlier episodes alone, so every block "
                             "repeats the same ones",
        [EE_WORLD_CONSTANT] = "ignores its seed, or has nothing to draw: every trial seed gave "
                              "the same episode",
        [EE_WORLD_UNSEEDED] = "ignores its seed, wholly or in part: the same trial seeds and "
                              "actions gave other episodes in a new process, so it is not "
                              "deterministic and cannot be replayed"};
    const char *cure = "Add \"fresh\": true to the world, which makes a new, seeded environment "
                       "for each episode; if its constructor takes the seed, add "
                       "\"seed_argument\": \"seed\" instead";
    if (is_fresh(self->world)) {
        cure = "If its constructor takes the seed, name that with \"seed_argument\". Else keep "
               "nothing in a module or a class";
    }
    if (!findings[fault]) {
        return EE_OK;
    }
    return ee_warn(&self->runtime->warnings,
                   "the world %s %s. %s. In your own code, call super().reset(seed=seed), draw "
                   "only from self.np_random, and set all state in reset",
                   self->world->name, findings[fault], cure);
}

/* A world that raises has ended its process, so each narrower width gets a new one. If it fails at
 * every width, the widest that it was reset with stands. */
static ee_status find_width(series *self, ee_loop *loop) {
    series widest = {0};
    ee_error error;
    ee_status status = EE_OK;
    for (size_t i = 0; i < EE_COUNT(widths); i++) {
        if (i) {
            ee_loop_close(loop);
            EE_TRY(ee_trial_open(loop, self->runtime, self->world));
        }
        self->bits = widths[i];
        status = play_first(self, loop);
        if (status == EE_OK || status == EE_INTERRUPTED) {
            return status;
        }
        if (!widest.was_reset) {
            widest = *self;
            error = *ee_last_error();
        }
    }
    *self = widest;
    *ee_last_error() = error;
    return status;
}

/* Random actions may be what a world cannot bear, so only a failed reset is held against it. */
static ee_status excuse(ee_trial *trial, const series *self, ee_status status) {
    EE_TRY(ee_pool_check_stop(&self->runtime->pool));
    if (self->runtime->protocol->sealed && !self->was_reset) {
        ee_error_prefix("the world %s fails at its reset with the trial seed %llu, and a seal may "
                        "give any seed below 2^%d; mend it, or take the seed modulo what it can "
                        "bear: ",
                        self->world->name, (unsigned long long)seed_at(self, self->count),
                        self->bits);
        return status == EE_LACKING ? EE_BAD_INPUT : status;
    }
    trial->fault = EE_WORLD_UNTRIED;
    const char *message = ee_last_error_message();
    return ee_warn(&self->runtime->warnings,
                   "the world %s failed in a trial with random actions, so whether it follows its "
                   "seed is not known; mend it if an arm can meet this too: %.*s",
                   self->world->name, (int)strcspn(message, "\n"), message);
}

ee_status ee_trial_play(ee_trial *trial, ee_loop *loop) {
    series self = {loop->runtime, loop->cell.world, trial->seed_bits};
    const bool open_width = self.runtime->protocol->sealed && !self.bits;
    ee_status status = open_width ? find_width(&self, loop) : play_first(&self, loop);
    trial->seed_bits = self.bits;
    ee_loop_close(loop);
    if (status == EE_OK) {
        status = diagnose(&trial->fault, &self);
    }
    return status == EE_OK ? warn_of(&self, trial->fault) : excuse(trial, &self, status);
}

ee_status ee_trial_first_step(ee_loop *loop) {
    sample episode = {.limit = 1};
    const ee_status status = play_sample(&episode, loop, INT32_MAX);
    EE_TRY(status == EE_LACKING ? EE_BAD_INPUT : status);
    const ee_episode *played = loop->played.items;
    if (!played->failure[0]) {
        return EE_OK;
    }
    const char *detail = ee_buffer_string(&played->detail);
    return ee_warn(&loop->runtime->warnings,
                   "the arm %s failed at the first step of a trial in the world %s; mend that "
                   "before you make a seal: %s: %.*s",
                   loop->cell.player->name, loop->cell.world->name, played->failure,
                   (int)strcspn(detail, "\n"), detail);
}
