/* Scored episodes, chosen by a rule that the page states. */
#include "base/c_locale.h"
#include "claims/claims.h"
#include "protocol/model_metrics.h"
#include "report/film.h"
#include "report/parts/parts.h"
#include "result/gather.h"
#include "result/scores.h"

#include <inttypes.h>
#include <math.h>

enum {
    SAMPLED_WORLDS = 4
};

/* Whose episodes are shown, and what makes one bad. */
typedef struct subject {
    const ee_arm *arm, *control; /* the control may be NULL */
    size_t column;
    bool more_is_worse;
} subject;

typedef struct pick {
    ee_cell cell;
    size_t episode;
    const char *why;
    bool drawable, eventful; /* its world gives pictures; either side's rewards vary */
} pick;

static const ee_requirement *first_comparison(const ee_protocol *protocol, bool deciding) {
    for (size_t i = 0; i < protocol->claim_count; i++) {
        const ee_claim *claim = &protocol->claims[i];
        for (size_t j = 0; j < claim->count && claim->decides == deciding; j++) {
            if (json_object_get(claim->requirements[j].entry, "is")) {
                return &claim->requirements[j];
            }
        }
    }
    return NULL;
}

static subject choose_subject(const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const ee_requirement *rule = first_comparison(protocol, true);
    rule = rule ? rule : first_comparison(protocol, false);
    subject about = {protocol->arms, protocol->arm_count > 1 ? &protocol->arms[1] : NULL,
                     EE_VALUE_RETURN};
    if (rule) {
        about = (subject){rule->arm, rule->control, rule->column, !ee_wants_more(rule)};
    }
    /* The fewest levels or the most steps may be those of a perfect win. */
    if (ee_arc_game_count(protocol) == protocol->world_count) {
        const size_t rhae = (size_t)ee_column_find(protocol, "rhae");
        if (ee_is_measured(&result->tally, rhae, 0)) {
            return (subject){about.arm, about.control, rhae};
        }
    }
    return about;
}

/* NaN if the episode has none. */
static double value_of(const ee_exam_result *result, const ee_cell *cell, const ee_episode *episode,
                       const char *metric) {
    const int of_model = ee_model_metric(result->protocol, metric);
    if (of_model >= 0) {
        double values[EE_MODEL_METRICS];
        ee_ledgers_measure(values, &result->ledgers, cell, episode->index);
        return values[of_model];
    }
    const int position = ee_value_position(cell->world, cell->player, metric);
    return position < 0 ? NAN : episode->values[position];
}

/* The tally says which cell has it, so only that trace is read. */
static ee_status find_worst(pick *out, const ee_exam_result *result, const subject *about) {
    const ee_protocol *protocol = result->protocol;
    const double sign = about->more_is_worse ? 1 : -1;
    double worst = -INFINITY;
    out->cell = ee_cell_at(protocol, ee_cell_index(protocol, 0, about->arm->first_player, 0));
    for (size_t i = 0; i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        const ee_figures *figures = ee_tally_at(&result->tally, i, about->column);
        const ee_amount extreme = sign > 0 ? figures->highest : figures->lowest;
        const double badness = result->tally.counts[i].failures ? INFINITY : sign * extreme.value;
        if (&protocol->arms[cell.player->arm] == about->arm && badness > worst) {
            worst = badness;
            out->cell = cell;
        }
    }
    const char *metric = protocol->columns[about->column];
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    EE_TRY(ee_trace_open_in(&reader, result->runtime->folder, out->cell.number));
    for (size_t i = 0; i < protocol->episodes; i++) {
        EE_TRY(ee_read_batch(&episode, &reader, &result->runtime->seeds, &out->cell, i, 1, NULL));
        if (episode.failure[0] || sign * value_of(result, &out->cell, &episode, metric) == worst) {
            out->episode = i;
            break;
        }
    }
    return EE_OK;
}

/* The pick's own, or on side 1 the control's with the same seeds. */
static ee_cell cell_of(const ee_protocol *protocol, const subject *about, const pick *chosen,
                       size_t side) {
    const size_t world = (size_t)(chosen->cell.world - protocol->worlds);
    return side ? ee_cell_at(protocol, ee_cell_index(protocol, world, about->control->first_player,
                                                     chosen->cell.block))
                : chosen->cell;
}

static ee_status read_pick(ee_episode *out, ee_cell *cell, const ee_runtime *runtime,
                           const subject *about, const pick *chosen, size_t side) {
    *cell = cell_of(runtime->protocol, about, chosen, side);
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_TRY(ee_trace_open_in(&reader, runtime->folder, cell->number));
    for (size_t i = 0; i <= chosen->episode; i++) {
        EE_TRY(ee_read_batch(out, &reader, &runtime->seeds, cell, i, 1, NULL));
    }
    return EE_OK;
}

static const char *outcome_of(const ee_episode *episode) {
    if (episode->failure[0]) {
        return episode->failure;
    }
    if (isnan(episode->values[EE_VALUE_SUCCESS])) {
        return episode->ending & EE_ENDED_TRUNCATED ? "truncated" : "ended";
    }
    return episode->values[EE_VALUE_SUCCESS] != 0 ? "success" : "no success";
}

/* The claim's metric, unless that is shown anyway. */
static const char *own_metric(const ee_protocol *protocol, const subject *about) {
    return about->column >= EE_VALUE_OWN ? protocol->columns[about->column] : NULL;
}

/* What the table says of one episode. */
typedef struct row {
    const pick *chosen;
    ee_cell cell;
    uint64_t seed;
    ee_phrase outcome;
    bool failed;
    double turns, episode_return, own;
} row;

static void list_rows(ee_page *page, const ee_protocol *protocol, const row *rows, size_t count,
                      const char *metric) {
    ee_digits returns = {0};
    ee_digits owns = {0};
    for (const row *one = rows; one < rows + count; one++) {
        ee_digits_take(&returns, &(ee_estimate){one->episode_return, NAN, NAN}, 1);
        ee_digits_take(&owns, &(ee_estimate){one->own, NAN, NAN}, 1);
    }
    ee_page_table(page, "The chosen episodes");
    ee_page_head(page, (const char *[]){"Why", "World", "Arm", "Block", "Episode", "Seed",
                                        "Outcome", "Actions", "Return", metric, NULL});
    for (const row *one = rows; one < rows + count; one++) {
        ee_page_head(page, (const char *[]){one->chosen->why, one->cell.world->name,
                                            ee_player_name(protocol, one->cell.player).text, NULL});
        ee_page_cell(page, EE_CELL_NUMBER, "%zu", one->cell.block);
        ee_page_cell(page, EE_CELL_NUMBER, "%zu", one->chosen->episode);
        ee_page_cell(page, EE_CELL_NUMBER, "%" PRIu64, one->seed);
        ee_page_cell(page, one->failed ? EE_CELL_BAD : EE_CELL_TEXT, "%s", one->outcome.text);
        ee_page_number(page, one->turns);
        ee_page_estimate(page, &returns, &(ee_estimate){one->episode_return, NAN, NAN});
        if (metric) {
            ee_page_estimate(page, &owns, &(ee_estimate){one->own, NAN, NAN});
        }
    }
}

static bool is_filmed(ee_filming filming, const ee_named_world *world) {
    return filming == EE_FILM_ALL || (filming == EE_FILM_BUILT_IN && !world->kind->foreign);
}

static ee_status show(ee_page *page, const ee_exam_result *result, const subject *about,
                      const pick *chosen) {
    const ee_phrase title =
        ee_phrase_of("The %s: %s, block %zu, episode %zu", chosen->why, chosen->cell.world->name,
                     chosen->cell.block, chosen->episode);
    const bool filmed = chosen->drawable;
    if (filmed) {
        ee_page_heading(page, "%s", title.text);
    } else if (chosen->eventful) {
        ee_page_chart(page, EE_CHART_STEPS, title.text, "actions", "return so far");
    } else {
        return EE_OK;
    }
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    for (size_t side = 0; side < (about->control ? 2U : 1U); side++) {
        ee_cell cell;
        EE_TRY(read_pick(&episode, &cell, result->runtime, about, chosen, side));
        if (filmed) {
            const ee_phrase outcome = ee_phrase_of("%s, return %s", outcome_of(&episode),
                                                   ee_figure(episode.values[EE_VALUE_RETURN]).text);
            ee_page_add(
                page, EE_ITEM_FILM, 0,
                (const char *[4]){ee_player_name(result->protocol, cell.player).text, outcome.text},
                NULL);
            EE_TRY(ee_film_stills(page, result->runtime, &cell, &episode));
        } else {
            ee_page_series(page, cell.player->name);
            ee_film_returns(page, &episode);
        }
    }
    return EE_OK;
}

typedef struct showing {
    const ee_exam_result *result;
    const subject *about;
    const pick *picks;
    ee_page parts[1 + SAMPLED_WORLDS];
} showing;

static ee_status show_task(void *context, size_t index, size_t worker) {
    (void)worker;
    EE_IN_C_LOCALE;
    showing *job = context;
    const pick *chosen = &job->picks[index];
    EE_TRY(show(&job->parts[index], job->result, job->about, chosen));
    for (size_t side = 0; side < (job->about->control ? 2U : 1U); side++) {
        const ee_cell cell = cell_of(job->result->protocol, job->about, chosen, side);
        EE_TRY(
            ee_part_transcript(&job->parts[index], job->result->runtime, &cell, chosen->episode));
    }
    return EE_OK;
}

static ee_status show_all(ee_page *page, showing *job, size_t count) {
    const ee_status status =
        ee_parallel(count, job->result->runtime->pool.jobs, show_task, NULL, job);
    for (size_t i = 0; i < count; i++) {
        ee_page_append(page, &job->parts[i]);
        ee_page_free(&job->parts[i]);
    }
    return status;
}

/* Otherwise its return is a straight line, and the table says all. */
static bool rewards_vary(const ee_episode *episode) {
    const double *rewards = (const void *)episode->rewards.data;
    for (size_t turn = 1; turn < episode->turns; turn++) {
        if (rewards[turn] != rewards[0]) {
            return true;
        }
    }
    return false;
}

static ee_status list_picks(ee_page *page, const ee_exam_result *result, const subject *about,
                            pick *picks, size_t count, ee_filming filming) {
    const char *metric = own_metric(result->protocol, about);
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    row rows[2 * (1 + SAMPLED_WORLDS)];
    size_t listed = 0;
    for (pick *chosen = picks; chosen < picks + count; chosen++) {
        for (size_t side = 0; side < (about->control ? 2U : 1U); side++) {
            ee_cell cell;
            EE_TRY(read_pick(&episode, &cell, result->runtime, about, chosen, side));
            rows[listed++] = (row){chosen,
                                   cell,
                                   episode.seed,
                                   ee_phrase_of("%s", outcome_of(&episode)),
                                   episode.failure[0] != 0,
                                   episode.turns,
                                   episode.values[EE_VALUE_RETURN],
                                   metric ? value_of(result, &cell, &episode, metric) : NAN};
            chosen->eventful |= rewards_vary(&episode);
        }
        if (is_filmed(filming, chosen->cell.world)) {
            EE_TRY(ee_film_can_draw(&chosen->drawable, result->runtime, chosen->cell.world));
        }
    }
    list_rows(page, result->protocol, rows, listed, metric);
    return EE_OK;
}

ee_status ee_part_replays(ee_page *page, const ee_exam_result *result, ee_filming filming) {
    const ee_protocol *protocol = result->protocol;
    const subject about = choose_subject(result);
    const size_t worlds = ee_at_most(protocol->world_count, SAMPLED_WORLDS);
    pick picks[1 + SAMPLED_WORLDS] = {{.why = "worst"}};
    EE_TRY(find_worst(&picks[0], result, &about));
    size_t count = 1;
    bool withheld = !is_filmed(filming, picks[0].cell.world);
    for (size_t i = 0; i < worlds; i++) {
        const size_t world = i * protocol->world_count / worlds;
        const ee_cell cell =
            ee_cell_at(protocol, ee_cell_index(protocol, world, about.arm->first_player, 0));
        withheld = withheld || !is_filmed(filming, cell.world);
        if (cell.index != picks[0].cell.index || picks[0].episode) {
            picks[count++] = (pick){cell, .why = "first"};
        }
    }
    ee_page_detail(page, true);
    ee_page_section(page, "Replays");
    ee_page_text(page,
                 "A fixed rule chose these. They are the worst episode of %s, which is its first "
                 "failure or else its first with the %s %s, and its first episode in %s.%s%s%s",
                 about.arm->name, about.more_is_worse ? "highest" : "lowest",
                 protocol->columns[about.column],
                 worlds < protocol->world_count ? "four evenly spaced worlds" : "each world",
                 about.control ? " Beside each, " : "", about.control ? about.control->name : "",
                 about.control ? " plays the same seed." : "");
    EE_TRY(list_picks(page, result, &about, picks, count, filming));
    EE_TRY(show_all(page, &(showing){result, &about, picks}, count));
    if (filming == EE_FILM_NONE) {
        ee_page_note(page, "This release has other rules than the run had, so no world is drawn.");
    } else if (withheld) {
        ee_page_note(page,
                     "A world that runs outside code is shown only by its recorded rewards, so "
                     "that an audit can draw this page without running that code. \"echoexam "
                     "report . --replay --out ../paper\" adds its pictures, if it has any.");
    }
    return EE_OK;
}
