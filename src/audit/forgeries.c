/* The edits that the self-test makes to any result. */
#include "audit/self_test.h"
#include "cell/lock.h"
#include "cell/loop.h"
#include "protocol/imported.h"
#include "report/report.h"

#include <math.h>

/* One cell's trace as it is rewritten. `change` sees each episode, and writes what it likes. */
typedef struct rewrite {
    ee_forger *forger;
    ee_cell cell;
    ee_trace_reader reader;
    ee_trace_writer writer;
    ee_episode episode, held;
    ee_loop loop;
    bool done;
} rewrite;

static void free_rewrite(rewrite *self) {
    ee_loop_close(&self->loop);
    ee_trace_reader_free(&self->reader);
    ee_trace_writer_free(&self->writer);
    ee_episode_free(&self->episode);
    ee_episode_free(&self->held);
}

static ee_status keep(rewrite *self) {
    return ee_trace_append(&self->writer, &self->episode, 1);
}

static ee_status rewrite_cell(bool *done, ee_forger *forger, size_t turn,
                              ee_status (*change)(rewrite *)) {
    const ee_protocol *protocol = forger->clean->protocol;
    EE_AUTO(free_rewrite) rewrite self = {forger, ee_cell_in_turn(protocol, turn)};
    if (ee_is_imported(self.cell.player)) {
        return EE_OK;
    }
    const ee_path path = ee_trace_path(forger->folder, self.cell.number);
    EE_TRY(ee_trace_open(&self.reader, path.text, self.cell.number));
    EE_TRY(ee_trace_begin(&self.writer, path.text, self.cell.number, self.reader.restarted));
    for (size_t i = 0; i < protocol->episodes; i++) {
        EE_TRY(ee_read_batch(&self.episode, &self.reader, &forger->clean->runtime->seeds,
                             &self.cell, i, 1, NULL));
        if (self.done) {
            EE_TRY(keep(&self));
        } else {
            EE_TRY(change(&self));
        }
    }
    *done = self.done;
    EE_TRY(ee_trace_publish(&self.writer));
    return ee_trace_end(&self.writer);
}

/* Changes the first episode that `change` can. */
static ee_status rewrite_first(ee_forger *forger, ee_status (*change)(rewrite *)) {
    bool done = false;
    for (size_t turn = 0; !done && turn < ee_cell_count(forger->clean->protocol); turn++) {
        EE_TRY(rewrite_cell(&done, forger, turn, change));
    }
    forger->skipped = done ? NULL : "no episode allows it";
    return EE_OK;
}

/* The same for an edit after which the derived files can be made again. A study's verifier may
 * refuse to; its refusal is then the cause. */
static ee_status rewrite_and_derive(ee_forger *forger, ee_status (*change)(rewrite *)) {
    EE_TRY(rewrite_first(forger, change));
    const ee_status status = forger->skipped ? EE_OK : ee_forge_derived(forger);
    if (status == EE_BAD_EVIDENCE && strcmp(forger->expected, EE_EVIDENCE_DIFFERS) == 0) {
        forger->skipped = "a study or an early stop contradicts it";
    }
    return status == EE_BAD_EVIDENCE ? EE_OK : status;
}

/* Without a replay, another score is just another result. */
static ee_status keep_changed(rewrite *self, const char *if_replayed) {
    self->done = true;
    self->forger->expected =
        ee_audit_replays(self->forger->clean, &self->cell) ? if_replayed : EE_EVIDENCE_DIFFERS;
    return keep(self);
}

static void hold(rewrite *self) {
    const ee_episode held = self->held;
    self->held = self->episode;
    self->episode = held;
}

/* Draws last actions until one is legal and, where the audit would replay it, see what it leads to:
 * an action of no consequence is caught only by a rerun, or by the digest. */
static ee_status change_action(rewrite *self) {
    const ee_auditor *clean = self->forger->clean;
    ee_episode *episode = &self->episode;
    if (!episode->turns || !episode->action_size || episode->failure[0]) {
        return keep(self);
    }
    char *action = episode->actions.data + episode->actions.size - episode->action_size;
    if (!ee_audit_replays(clean, &self->cell)) {
        action[0] ^= 1;
        return keep_changed(self, NULL);
    }
    if (!self->loop.world) {
        EE_TRY(ee_loop_open(&self->loop, clean->runtime, &self->cell));
    }
    EE_AUTO(ee_buffer_free) ee_buffer original = {0};
    ee_buffer_add(&original, action, episode->action_size);
    EE_TRY(ee_buffer_status(&original));
    ee_mt19937 generator;
    ee_mt19937_init(&generator, 1);
    for (int tries = 0; tries < 16; tries++) {
        ee_space_sample(self->loop.world->action_space, action, &generator);
        const ee_round round = {
            .first = episode->index, .count = 1, .script = episode, .without_agent = true};
        if (memcmp(action, original.data, original.size) == 0 ||
            ee_loop_play(&self->loop, &round) != EE_OK) {
            continue;
        }
        const bool seen =
            !ee_digest_equal(&self->loop.played.items[0].observations, &episode->observations);
        if (ee_audit_reruns(clean, &self->cell) && !self->cell.world->kind->foreign) {
            return keep_changed(self, "action_mismatch");
        }
        if (seen) {
            return keep_changed(self, "observation_mismatch");
        }
    }
    memcpy(action, original.data, original.size);
    return keep(self);
}

static ee_status change_reward(rewrite *self) {
    if (!self->episode.turns) {
        return keep(self);
    }
    const double reward = ee_element_get(EE_FLOAT64, self->episode.rewards.data, 0);
    ee_element_set(EE_FLOAT64, self->episode.rewards.data, 0, reward + 1 + fabs(reward));
    return keep_changed(self, "reward_mismatch");
}

static ee_status change_metric(rewrite *self) {
    if (self->episode.failure[0]) {
        return keep(self);
    }
    double *success = &self->episode.values[EE_VALUE_SUCCESS];
    *success = *success != 1;
    return keep_changed(self, "metric_mismatch");
}

static bool is_last(const rewrite *self) {
    return self->episode.index + 1 == self->forger->clean->protocol->episodes;
}

static ee_status drop_last(rewrite *self) {
    self->done = is_last(self);
    return self->done ? EE_OK : keep(self);
}

static ee_status repeat_first(rewrite *self) {
    self->done = true;
    self->forger->expected = is_last(self) ? "episode_extra" : "episode_repeated";
    EE_TRY(keep(self));
    return keep(self);
}

static ee_status swap_first_two(rewrite *self) {
    if (self->episode.index == 0 && !is_last(self)) {
        hold(self);
        return EE_OK;
    }
    self->done = self->episode.index == 1;
    EE_TRY(keep(self));
    hold(self);
    return self->done ? keep(self) : EE_OK;
}

static ee_status forge_action(ee_forger *forger) {
    return rewrite_and_derive(forger, change_action);
}

static ee_status forge_reward(ee_forger *forger) {
    return rewrite_and_derive(forger, change_reward);
}

static ee_status forge_metric(ee_forger *forger) {
    return rewrite_and_derive(forger, change_metric);
}

static ee_status forge_drop(ee_forger *forger) {
    return rewrite_first(forger, drop_last);
}

static ee_status forge_repeat(ee_forger *forger) {
    return rewrite_first(forger, repeat_first);
}

static ee_status forge_swap(ee_forger *forger) {
    return rewrite_first(forger, swap_first_two);
}

static ee_status change_p_value(ee_forger *forger, json_t *report) {
    size_t i, j;
    json_t *claim, *requirement;
    json_array_foreach (json_object_get(report, "claims"), i, claim) {
        json_array_foreach (json_object_get(claim, "requirements"), j, requirement) {
            const double p = ee_json_real(requirement, "p_value", -1);
            if (p >= 0) {
                return ee_json_set(requirement, "p_value", json_real(p > 1e-6 ? 1e-9 : 0.5));
            }
        }
    }
    forger->skipped = "the result has no p-value";
    return EE_OK;
}

static ee_status set_other(json_t *report, const char *key, const char *best,
                           const char *otherwise) {
    return ee_json_set(report, key, json_string(ee_json_is(report, key, best) ? otherwise : best));
}

static ee_status change_verdict(ee_forger *forger, json_t *report) {
    (void)forger;
    return set_other(report, "verdict", "green", "red");
}

static ee_status change_grade(ee_forger *forger, json_t *report) {
    (void)forger;
    return set_other(report, "grade", "sealed", "locked");
}

static ee_status loosen_alpha(ee_forger *forger, json_t *protocol) {
    const double alpha = forger->clean->protocol->alpha;
    json_t *claim = json_array_get(json_object_get(protocol, "claims"), 0);
    /* The highest alpha can only fall, which could leave a claim with too few blocks to be valid.
     * But a run that stops early needs its deciding claim. */
    if (alpha >= 0.25 && claim && !forger->clean->protocol->stops_early) {
        return ee_json_set(claim, "decides", json_boolean(!ee_json_bool(claim, "decides", true)));
    }
    return ee_json_set(protocol, "alpha", json_real(alpha < 0.25 ? 0.25 : 0.2499));
}

static ee_status relock_protocol(ee_forger *forger, json_t *lock) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    json_t *member = NULL;
    EE_TRY(ee_custody_load_protocol(&protocol, forger->folder, forger->clean->studies));
    EE_TRY(ee_lock_protocol(&member, protocol));
    return ee_json_set(lock, "protocol", member);
}

static ee_status derive_or_skip(ee_forger *forger) {
    const ee_status status = ee_forge_derived(forger);
    forger->skipped = status == EE_BAD_EVIDENCE ? "a study or an early stop contradicts it" : NULL;
    return forger->skipped ? EE_OK : status;
}

static ee_status relock(ee_forger *forger) {

    EE_TRY(ee_forge_json(forger, EE_LOCK_FILE, relock_protocol));
    return derive_or_skip(forger);
}

static ee_status change_origin(ee_forger *forger, json_t *lock) {
    (void)forger;
    return set_other(lock, "origin", EE_LOCK_PREFLIGHT, EE_LOCK_RUN);
}

static ee_status forge_page(ee_forger *forger) {
    static const char page[] = "<h1>Green</h1>\n";
    if (ee_audit_other_build(forger->clean)) {
        forger->skipped = "another version drew the page";
        return EE_OK;
    }
    return ee_file_write(ee_path_join(forger->folder, EE_PAGE_FILE).text, page, sizeof page - 1,
                         EE_WRITE_REPLACE);
}

const ee_forgery ee_forgeries[] = {
    {"a changed action", EE_EVIDENCE_DIFFERS, forge_action},
    {"a changed reward", EE_EVIDENCE_DIFFERS, forge_reward},
    {"a changed metric", EE_EVIDENCE_DIFFERS, forge_metric},
    {"a dropped episode", "episode_missing", forge_drop},
    {"a repeated episode", "episode_repeated", forge_repeat},
    {"two swapped episodes", "episode_misplaced", forge_swap},
    {"a changed p-value", "claim_mismatch", NULL, EE_REPORT_FILE, change_p_value},
    {"a changed verdict", "verdict_mismatch", NULL, EE_REPORT_FILE, change_verdict},
    {"a changed grade", "grade_mismatch", NULL, EE_REPORT_FILE, change_grade},
    {"a changed page", "page_mismatch", forge_page},
    {"a changed threshold", "protocol_mismatch", NULL, EE_PROTOCOL_FILE, loosen_alpha},
    {"a changed threshold and a lock to match", EE_PROTOCOL_DIFFERS, relock, EE_PROTOCOL_FILE,
     loosen_alpha},
    {"a changed lock", EE_LOCK_DIFFERS, derive_or_skip, EE_LOCK_FILE, change_origin},
    {0},
};
