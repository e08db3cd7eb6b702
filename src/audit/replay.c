/* Playing recorded episodes again, and comparing. */
#include "audit/audit.h"
#include "base/text.h"
#include "cell/lock.h"
#include "cell/loop.h"
#include "protocol/imported.h"
#include "result/gather.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    REPEATS = 2,
    FURTHER_ROUNDS = 20
};

bool ee_audit_replays(const ee_auditor *auditor, const ee_cell *cell) {
    return !auditor->rules_changed &&
           (!cell->world->kind->foreign || auditor->options->replay || auditor->options->rerun);
}

/* Whether the agent, or the one that trained its memory, has later rules than it had then. */
static bool is_outdated(const ee_auditor *auditor, const ee_cell *cell) {
    const ee_player *player = cell->player;
    const json_t *lock = auditor->custody.lock;
    const size_t world = (size_t)(cell->world - auditor->protocol->worlds);
    return ee_lock_is_outdated(lock, player->kind) ||
           (player->trainings && ee_lock_is_outdated(lock, player->trainings[world]->player.kind));
}

bool ee_audit_reruns(const ee_auditor *auditor, const ee_cell *cell) {
    return ee_audit_replays(auditor, cell) && !is_outdated(auditor, cell) &&
           (!cell->player->kind->foreign || auditor->options->rerun);
}

static bool same_values(const ee_episode *a, const ee_episode *b) {
    for (size_t i = 0; i < a->value_count; i++) {
        if (a->values[i] != b->values[i] && !(isnan(a->values[i]) && isnan(b->values[i]))) {
            return false;
        }
    }
    return true;
}

/* The first thing in which two episodes differ, or NULL. */
static const char *difference(const ee_episode *recorded, const ee_episode *played) {
    if (recorded->turns != played->turns || recorded->start != played->start ||
        !ee_digest_equal(&recorded->observations, &played->observations)) {
        return "observation";
    }
    if (memcmp(ee_buffer_string(&recorded->rewards), ee_buffer_string(&played->rewards),
               played->rewards.size) != 0) {
        return "reward";
    }
    if (recorded->ending != played->ending || strcmp(recorded->failure, played->failure) != 0) {
        return "ending";
    }
    return same_values(recorded, played) ? NULL : "metric";
}

static ee_status compare(const ee_episode *recorded, const ee_episode *played) {
    const char *what = difference(recorded, played);
    if (!what) {
        return EE_OK;
    }
    return ee_fail(EE_BAD_EVIDENCE, ee_phrase_of("%s_mismatch", what).text,
                   "the seed and actions of episode %u give other %ss than the recorded ones",
                   recorded->index, what);
}

/* One try at a cell. `outcome` sums up the last round that it played. */
typedef struct attempt {
    ee_loop loop;
    ee_episodes recorded;
    ee_digest outcome;
} attempt;

static void free_attempt(attempt *self) {
    ee_loop_close(&self->loop);
    ee_episodes_free(&self->recorded);
}

/* What an agent asks for, and finds no receipt of, tells one try from the next. */
static ee_status play_round(ee_loop *loop, const ee_round *round) {
    const ee_status status = ee_loop_play(loop, round);
    if (status == EE_BAD_EVIDENCE) {
        ee_hash_add(&loop->strayed, ee_last_error_message(), strlen(ee_last_error_message()));
    }
    return status;
}

static ee_status check_round(attempt *self, const ee_round *round) {
    ee_status status = play_round(&self->loop, round);
    /* After a world has strayed an agent may too, so with outside code the world is blamed first.
     */
    const bool world_first = self->loop.cell.world->kind->foreign;
    const char *divergence = ee_buffer_string(&self->loop.divergence);
    /* Once it is off the record, an agent asks for what has no receipt. */
    if (status == EE_BAD_EVIDENCE && divergence[0] &&
        ee_cause_of(status) == EE_CAUSE_RECEIPT_MISSING) {
        status = ee_fail(EE_BAD_EVIDENCE, "action_mismatch", "%s", divergence);
    }
    for (size_t i = 0; status == EE_OK && (world_first || !divergence[0]) && i < round->count;
         i++) {
        status = compare(&round->script[i], &self->loop.played.items[i]);
    }
    if (status == EE_OK && divergence[0]) {
        status = ee_fail(EE_BAD_EVIDENCE, "action_mismatch", "%s", divergence);
    }
    if (status == EE_BAD_EVIDENCE) {
        EE_AUTO(ee_buffer_free) ee_buffer bytes = {0};
        ee_buffer_text(&bytes, divergence);
        for (size_t i = 0; i < round->count; i++) {
            ee_episode_encode(&bytes, &self->loop.played.items[i]);
        }
        self->outcome = ee_sha256(bytes.data, bytes.size);
    }
    return status;
}

/* Two tries of a random agent may well agree in one short episode, so it is watched for more. */
static void watch_further(attempt *self, ee_round round, ee_trace_reader *reader) {
    const ee_error mismatch = *ee_last_error();
    ee_loop *loop = &self->loop;
    const ee_protocol *protocol = loop->runtime->protocol;
    bool going = !round.without_agent && loop->cell.player->kind->foreign;
    for (int i = 0; going && i < FURTHER_ROUNDS && round.first < protocol->episodes; i++) {
        round.count = ee_cell_batch(protocol, &loop->cell, round.first);
        going = ee_read_batch(self->recorded.items, reader, &loop->runtime->seeds, &loop->cell,
                              round.first, round.count, NULL) == EE_OK &&
                play_round(loop, &round) == EE_OK;
        round.first += round.count;
    }
    ee_hash_add(&loop->strayed, &self->outcome, sizeof self->outcome);
    self->outcome = ee_hash_finish(&loop->strayed);
    *ee_last_error() = mismatch;
}

static ee_status try_cell(ee_digest *outcome, ee_auditor *auditor, const ee_cell *cell,
                          ee_trace_reader *reader) {
    ee_runtime *runtime = auditor->runtime;
    EE_AUTO(free_attempt) attempt self = {0};
    EE_TRY(ee_trace_open_in(reader, runtime->folder, cell->number));
    EE_TRY(ee_episodes_new(&self.recorded, cell->player->width));
    ee_status status = ee_loop_open(&self.loop, runtime, cell);
    ee_round round = {.script = self.recorded.items,
                      .without_agent = !ee_audit_reruns(auditor, cell)};
    /* Outside code that does not start here says nothing against the evidence. */
    EE_TRY(status == EE_BAD_INPUT && cell->world->kind->foreign ? EE_LACKING : status);
    EE_TRY(ee_loop_assign(&self.loop));
    if (!round.without_agent) {
        EE_TRY(ee_loop_serve(&self.loop, true));
    }
    /* An agent that was cut off, or that failed, may have asked for more than it does again. */
    bool asks_all = !reader->restarted;
    for (; status == EE_OK && round.first < runtime->protocol->episodes;
         round.first += round.count) {
        round.count = ee_cell_batch(runtime->protocol, cell, round.first);
        EE_TRY(ee_read_batch(self.recorded.items, reader, &runtime->seeds, cell, round.first,
                             round.count, NULL));
        if (round.first == 0 && !round.without_agent && cell->player->kind->foreign &&
            !self.recorded.items[0].failure[0]) {
            status = ee_loop_open_agent(&self.loop, 0);
            EE_TRY(status == EE_AGENT_FAILED || status == EE_BAD_INPUT ? EE_LACKING : status);
        }
        status = check_round(&self, &round);
        for (size_t i = 0; i < round.count; i++) {
            asks_all = asks_all && !round.script[i].failure[0];
        }
        atomic_fetch_add_explicit(&runtime->pool.episodes_done, round.count, memory_order_relaxed);
    }
    if (status == EE_BAD_EVIDENCE) {
        watch_further(&self, round, reader);
    }
    *outcome = self.outcome;
    ee_ledger *ledger = ee_loop_ledger(&self.loop);
    return status == EE_OK && ledger && asks_all ? ee_ledger_check_used(ledger) : status;
}

/* A mismatch that comes out another way each time is the code's doing, not a forger's. */
static ee_status check_cell(ee_auditor *auditor, const ee_cell *cell, ee_trace_reader *reader) {
    ee_digest first = {{0}};
    const ee_status status = try_cell(&first, auditor, cell, reader);
    const bool foreign = cell->world->kind->foreign ||
                         (cell->player->kind->foreign && ee_audit_reruns(auditor, cell));
    if (status != EE_BAD_EVIDENCE || !foreign) {
        return status;
    }
    const ee_error mismatch = *ee_last_error();
    const ee_cause cause = ee_cause_of(status);
    const bool of_agent = cause == EE_CAUSE_ACTION_MISMATCH || cause == EE_CAUSE_RECEIPT_MISSING ||
                          cause == EE_CAUSE_RECEIPT_UNUSED;
    for (int i = 0; i < REPEATS; i++) {
        ee_digest again = {{0}};
        const ee_status repeated = try_cell(&again, auditor, cell, reader);
        if (repeated != EE_BAD_EVIDENCE) {
            EE_TRY(repeated);
        }
        if (!ee_digest_equal(&first, &again)) {
            const char *party = of_agent ? "agent" : "world";
            return ee_fail(
                EE_LACKING, ee_phrase_of("%s_not_deterministic", party).text,
                "%s, and a second try went yet another way. The %s is not deterministic, so its "
                "episodes can be neither confirmed nor refuted; draw all its randomness from its "
                "seed",
                mismatch.message, party);
        }
    }
    *ee_last_error() = mismatch;
    ee_error_append("; the record was changed, or this machine's software is not that of the "
                    "lock's \"environments\"");
    return status;
}

typedef struct replaying {
    ee_auditor *auditor;
    ee_trace_reader *readers;  /* by worker */
    _Atomic uint64_t outdated; /* episodes that no option would rerun */
} replaying;

static void free_replaying(replaying *self) {
    for (size_t i = 0; self->readers && i < self->auditor->runtime->pool.jobs; i++) {
        ee_trace_reader_free(&self->readers[i]);
    }
    free(self->readers);
}

static ee_status replay_turn(void *context, size_t turn, size_t worker) {
    replaying *self = context;
    ee_auditor *auditor = self->auditor;
    const ee_cell cell = ee_cell_in_turn(auditor->protocol, turn);
    const size_t episodes = auditor->protocol->episodes;
    if (ee_is_imported(cell.player)) {
        return EE_OK;
    }
    self->outdated += is_outdated(auditor, &cell) ? episodes : 0;
    if (!ee_audit_replays(auditor, &cell)) {
        auditor->runtime->pool.episodes_done += episodes;
        return EE_OK;
    }
    ee_pool_enter(&auditor->runtime->pool, cell.player);
    const ee_status status = check_cell(auditor, &cell, &self->readers[worker]);
    ee_pool_leave(&auditor->runtime->pool, cell.player);
    EE_TRY(ee_cell_blame(&cell, status));
    auditor->replayed += episodes;
    auditor->rerun += ee_audit_reruns(auditor, &cell) ? episodes : 0;
    return EE_OK;
}

static ee_status say_level(const ee_auditor *auditor, uint64_t done, uint64_t excused,
                           const char *passed, const char *left) {
    const uint64_t due = auditor->runtime->pool.episodes_due;
    if (done) {
        EE_TRY(ee_audit_say(auditor->checks, passed, done, due));
    }
    return done + excused < due && !auditor->rules_changed
               ? ee_audit_say(auditor->notes, left, due - done - excused)
               : EE_OK;
}

ee_status ee_audit_replay(ee_auditor *auditor) {
    ee_runtime *runtime = auditor->runtime;
    EE_AUTO(free_replaying) replaying self = {auditor};
    EE_NEW(self.readers, runtime->pool.jobs);
    const ee_protocol *protocol = auditor->protocol;
    const size_t imported = ee_imported_count(protocol) * protocol->world_count * protocol->blocks;
    runtime->pool.episodes_due = (ee_cell_count(protocol) - imported) * protocol->episodes;
    if (imported) {
        EE_TRY(ee_audit_say(auditor->notes, "that any agent earned the imported scores: they have "
                                            "no traces, so nothing of them was replayed"));
    }
    EE_TRY(ee_pool_run(&runtime->pool, ee_cell_count(auditor->protocol), replay_turn, &self));
    const char *passed = auditor->in_order_only
                             ? "replay: %" PRIu64 " of %" PRIu64
                               " episodes came again, played in their recorded order"
                             : "replay: %" PRIu64 " of %" PRIu64
                               " episodes were rebuilt from their seeds and actions";
    EE_TRY(say_level(auditor, auditor->replayed, 0, passed,
                     "the scores of %" PRIu64
                     " episodes, whose worlds run outside code; add --replay"));
    return say_level(auditor, auditor->rerun, self.outdated,
                     "rerun: in %" PRIu64 " of %" PRIu64
                     " episodes the agent chose the recorded actions again",
                     "who chose the actions of %" PRIu64 " episodes; add --rerun");
}
