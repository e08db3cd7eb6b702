#include "studies/dream/selection.h"

enum {
    MILLION = 1000000
};

static ee_status replay(ee_replay_tally *out, ee_scorer *scorer, ee_replay_set *set, size_t batch,
                        const ee_policy *policies) {
    for (size_t i = 0; i < set->count; i++) {
        if (policies[i].version == EE_POLICY_OPEN) {
            EE_TRY(ee_archive_collect(&scorer->archive->batches[batch], &policies[i]));
        }
    }
    const uint64_t before = ee_archive_physics_steps(scorer->archive);
    ee_replay_batch(out, set, &scorer->archive->batches[batch]);
    scorer->physics_steps += ee_archive_physics_steps(scorer->archive) - before;
    for (size_t i = 0; i < set->count; i++) {
        scorer->queries += out[i].queries;
        scorer->steps_stood_for += out[i].steps;
    }
    return EE_OK;
}

static ee_status update_baseline(ee_scorer *scorer) {
    EE_AUTO(ee_replay_set_free) ee_replay_set set = {0};
    EE_TRY(ee_replay_set_open(&set, &scorer->baseline, 1));
    for (; scorer->baseline_batches < scorer->archive->count; scorer->baseline_batches++) {
        ee_replay_tally tally = {0};
        EE_TRY(replay(&tally, scorer, &set, scorer->baseline_batches, &scorer->baseline));
        scorer->baseline_resolved[scorer->baseline_batches] = tally.resolved;
    }
    return EE_OK;
}

static void add_batch(ee_summary *summary, const ee_scorer *scorer, size_t batch,
                      ee_replay_tally tally) {
    const int64_t cases = (int64_t)scorer->archive->batches[batch].count;
    const int64_t more = MILLION * ((int64_t)tally.resolved - scorer->baseline_resolved[batch]);
    const int64_t gain = more / cases - (more % cases < 0);
    if (batch == 0 || gain < summary->score.worst_gain) {
        summary->score.worst_gain = gain;
    }
    summary->score.resolved += tally.resolved;
    summary->score.minus_steps -= tally.steps;
    summary->batches[batch] = tally;
}

ee_status ee_score_policies(ee_summary *out, ee_scorer *scorer, const ee_policy *policies,
                            size_t count) {
    EE_TRY(update_baseline(scorer));
    EE_AUTO(ee_replay_set_free) ee_replay_set set = {0};
    EE_AUTO_FREE ee_replay_tally *tallies = NULL;
    EE_TRY(ee_replay_set_open(&set, policies, count));
    EE_NEW(tallies, count);
    for (size_t i = 0; i < count; i++) {
        out[i] = (ee_summary){policies[i]};
    }
    for (size_t batch = 0; batch < scorer->archive->count; batch++) {
        EE_TRY(replay(tallies, scorer, &set, batch, policies));
        for (size_t i = 0; i < count; i++) {
            add_batch(&out[i], scorer, batch, tallies[i]);
        }
    }
    scorer->policies += count;
    return EE_OK;
}

bool ee_score_beats(const ee_score *a, const ee_score *b) {
    if (a->worst_gain != b->worst_gain) {
        return a->worst_gain > b->worst_gain;
    }
    return a->resolved != b->resolved ? a->resolved > b->resolved : a->minus_steps > b->minus_steps;
}

json_t *ee_summary_json(const ee_summary *summary, const ee_archive *archive) {
    json_auto_t *batches = json_array();
    for (size_t i = 0; i < archive->count; i++) {
        const ee_replay_tally *tally = &summary->batches[i];
        ee_json_append(&batches,
                       json_pack("{sI sI sI}", "cases", (json_int_t)archive->batches[i].count,
                                 "resolved", (json_int_t)tally->resolved, "steps",
                                 (json_int_t)tally->steps));
    }
    const ee_score *score = &summary->score;
    return json_pack("{so s[III] sO}", "policy", ee_policy_json(&summary->policy), "score",
                     (json_int_t)score->worst_gain, (json_int_t)score->resolved,
                     (json_int_t)score->minus_steps, "batches", batches);
}

/* A duplicate has the score of the one before it, so it can never take the lead. */
const ee_summary *ee_select(const ee_summary *leader, const ee_summary *candidates, size_t count) {
    for (size_t i = 0; i < count; i++) {
        leader = ee_score_beats(&candidates[i].score, &leader->score) ? &candidates[i] : leader;
    }
    return leader;
}

static bool is_clean(const ee_standing *standing) {
    return !standing->wrong && !standing->terminal && !standing->broken;
}

const char *ee_promotion_objection(const ee_standing *selected, const ee_standing *floor) {
    if (!is_clean(selected)) {
        return "it shows a wrong answer, a terminal state or a broken invariant, so it cannot pass";
    }
    if (!is_clean(floor)) {
        return "there is a wrong answer, a terminal state or a broken invariant in";
    }
    const bool below = selected->resolved != floor->resolved ? selected->resolved < floor->resolved
                                                             : selected->steps > floor->steps;
    return below ? "it ranks below" : NULL;
}
