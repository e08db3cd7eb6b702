#include "studies/dream/proposals.h"

#include "base/splitmix64.h"
#include "studies/dream/annealing.h"
#include "studies/dream/prompt.h"
#include "studies/dream/reply.h"

#include <stdlib.h>

/* What one proposer offers, scored. */
typedef struct offer {
    ee_summary *summaries;
    size_t count;
    json_t *listed; /* the summaries as JSON; the cycle's document owns it */
} offer;

typedef struct cycle_work {
    const ee_dream_proposers *setup;
    size_t cycle;
    ee_dream_choice *choice;
    ee_summary incumbent;
    json_t *known; /* the summaries that an initial prompt shows */
    offer offers[EE_PROPOSERS];
} cycle_work;

static void free_work(cycle_work *work) {
    for (size_t i = 0; i < EE_PROPOSERS; i++) {
        free(work->offers[i].summaries);
    }
    json_decref(work->known);
}

/* Takes over `details`, an object, and enters it into the document with the summaries. */
static ee_status take_offer(cycle_work *work, int proposer, json_t *details,
                            const ee_policy *policies, size_t count) {
    offer *made = &work->offers[proposer];
    ee_scorer *scorer = work->setup->scorer;
    EE_TRY(ee_json_set(json_object_get(work->choice->document, "proposers"),
                       ee_dream_proposer_name(work->setup->plan, proposer), details));
    made->listed = json_array();
    EE_TRY(ee_json_set(details, "proposals", made->listed));
    EE_NEW(made->summaries, count);
    EE_TRY(ee_score_policies(made->summaries, scorer, policies, count));
    for (; made->count < count; made->count++) {
        EE_TRY(ee_json_push(made->listed,
                            ee_summary_json(&made->summaries[made->count], scorer->archive)));
    }
    return EE_OK;
}

static ee_status offer_controls(cycle_work *work) {
    EE_AUTO_FREE ee_policy *controls = NULL;
    size_t count;
    size_t shown;
    EE_TRY(ee_dream_controls(&controls, &count, &shown, work->setup->plan, work->cycle));
    EE_TRY(take_offer(work, EE_PROPOSER_CONTROLS, json_object(), controls, count));
    for (size_t i = 0; i < shown; i++) {
        json_t *summary = json_array_get(work->offers[EE_PROPOSER_CONTROLS].listed, i);
        EE_TRY(ee_json_push(work->known, json_incref(summary)));
    }
    return EE_OK;
}

static ee_status offer_annealed(cycle_work *work) {
    const json_t *settings = json_object_get(work->setup->plan->source, "annealing");
    const size_t restarts = (size_t)ee_json_int(settings, "restarts", 0);
    uint64_t seeds = ee_json_seed(settings, "seed", 0) + work->cycle;
    ee_policy found[EE_DREAM_RESTART_LIMIT];
    for (size_t i = 0; i < restarts; i++) {
        EE_TRY(ee_anneal(&found[i], work->setup->scorer, &work->incumbent.policy,
                         ee_splitmix64_next(&seeds), (uint32_t)ee_json_int(settings, "tries", 0),
                         work->setup->stop));
    }
    return settings ? take_offer(work, EE_PROPOSER_ANNEALING, json_object(), found, restarts)
                    : EE_OK;
}

static ee_status ask(json_t **answer, const cycle_work *work, size_t call) {
    const ee_dream_plan *plan = work->setup->plan;
    const ee_dream_prompt kind = plan->calls[call].prompt;
    EE_AUTO(ee_buffer_free) ee_buffer prompt = {0};
    EE_AUTO(ee_buffer_free) ee_buffer grammar = {0};
    ee_prompt_write(&prompt, plan->version, kind == EE_PROMPT_BLIND ? NULL : work->known,
                    kind == EE_PROMPT_FEEDBACK ? work->offers[call - 1].listed : NULL);
    ee_reply_grammar(&grammar, plan->version);
    const json_t *seeds = json_object_get(plan->source, "call_seeds");
    const json_int_t seed = ee_json_int(seeds, "first", 0) + (json_int_t)call +
                            ee_json_int(seeds, "cycle_stride", 0) * (json_int_t)work->cycle;
    json_auto_t *request =
        json_pack("{s[{ss ss}] ss sI si}", "messages", "role", "user", "content", prompt.data,
                  "grammar", grammar.data, "seed", seed, "temperature", 0);
    if (!request || prompt.failed || grammar.failed) {
        return ee_fail_memory();
    }
    if (ee_provider_kind_of(ee_ledger_identity(work->setup->ledger))->lacks_grammars) {
        EE_TRY(ee_json_set(request, "fallback_schema", ee_reply_schema(plan->version)));
    }
    /* Each call has an account of its own, so no call can use up another's tokens. */
    const int64_t account = (int64_t)(work->cycle * plan->call_count + call);
    return ee_ledger_complete(work->setup->ledger, answer, account, request);
}

static ee_status offer_call(cycle_work *work, size_t call) {
    json_auto_t *answer = NULL;
    EE_TRY(ask(&answer, work, call));
    const char *outcome = ee_json_text(answer, "outcome", "");
    json_t *text = json_object_get(answer, "text");
    ee_reply reply;
    const ee_status status =
        ee_reply_read(&reply, ee_json_text(answer, "text", ""), json_string_length(text), outcome,
                      work->setup->plan->version);
    if (status != EE_BAD_INPUT) {
        EE_TRY(status);
    }

    work->choice->valid_proposals += reply.count;
    /* Only the code is kept: a message may quote a library, whose words an audit may not share. */
    json_t *details = json_pack("{ss sO? ss?}", "outcome", outcome, "reply", text, "rejected",
                                status == EE_OK ? NULL : ee_last_error_code());
    return take_offer(work, (int)call, details, reply.policies, reply.count);
}

static ee_status select_for(cycle_work *work, size_t index) {
    const ee_dream_plan *plan = work->setup->plan;
    const ee_dream_selection *selection = &plan->selections[index];
    const ee_summary *leader = &work->incumbent;
    const char *source = "incumbent";
    json_int_t seen = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const offer *offered = &work->offers[selection->proposers[i]];
        const ee_summary *before = leader;
        if (!selection->take_first) {
            leader = ee_select(leader, offered->summaries, offered->count);
        } else if (seen == 0 && offered->count) {
            leader = offered->summaries;
        }
        source = leader == before ? source : ee_dream_proposer_name(plan, selection->proposers[i]);
        seen += (json_int_t)offered->count;
    }
    work->choice->policies[index] = leader->policy;
    if (index == 0) {
        work->choice->improved = ee_score_beats(&leader->score, &work->incumbent.score);
    }
    json_t *entry = ee_summary_json(leader, work->setup->scorer->archive);
    EE_TRY(ee_json_set(json_object_get(work->choice->document, "selected"), selection->arm, entry));
    EE_TRY(ee_json_set(entry, "from", json_string(source)));
    return ee_json_set(entry, "proposals_seen", json_integer(seen));
}

ee_status ee_dream_choose(ee_dream_choice *out, const ee_dream_proposers *proposers,
                          const ee_policy *incumbent, size_t cycle) {
    *out = (ee_dream_choice){0};
    EE_AUTO(free_work) cycle_work work = {proposers, cycle, out};
    EE_TRY(ee_score_policies(&work.incumbent, proposers->scorer, incumbent, 1));
    json_auto_t *summary = ee_summary_json(&work.incumbent, proposers->scorer->archive);
    work.known = json_pack("[O]", summary);
    out->document = json_pack("{sO s{} s{}}", "incumbent", summary, "proposers", "selected");
    if (!work.known || !out->document) {
        return ee_fail_memory();
    }
    EE_TRY(offer_controls(&work));
    for (size_t call = 0; call < proposers->plan->call_count; call++) {
        EE_TRY(offer_call(&work, call));
    }
    EE_TRY(offer_annealed(&work));
    for (size_t i = 0; i < proposers->plan->selection_count; i++) {
        EE_TRY(select_for(&work, i));
    }
    return EE_OK;
}

void ee_dream_choice_free(ee_dream_choice *choice) {
    json_decref(choice->document);
    choice->document = NULL;
}
