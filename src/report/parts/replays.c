/* Scored episodes, chosen by a rule that the page states. */
#include "protocol/claims.h"
#include "report/film.h"
#include "report/gather.h"
#include "report/parts/parts.h"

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
} pick;

/* From the first requirement that compares, of a deciding claim if there is one. */
static subject choose_subject(const ee_protocol *protocol) {
    for (size_t i = 0; i < 2 * protocol->claim_count; i++) {
        const ee_claim *claim = &protocol->claims[i % protocol->claim_count];
        for (size_t j = 0; j < claim->count && (claim->decides || i >= protocol->claim_count);
             j++) {
            const ee_requirement *rule = &claim->requirements[j];
            if (json_object_get(rule->entry, "is")) {
                return (subject){rule->arm, rule->control, rule->column,
                                 rule->relation == EE_LESS || rule->relation == EE_AT_MOST};
            }
        }
    }
    return (subject){protocol->arms, protocol->arm_count > 1 ? &protocol->arms[1] : NULL,
                     EE_VALUE_RETURN};
}

static ee_status open_cell(ee_trace_reader *reader, const ee_venue *venue, const ee_cell *cell) {
    return ee_trace_open(reader, ee_trace_path(venue->folder, cell->index).text, cell->index);
}

/* The tally says which cell has it, so only that trace is read. */
static ee_status find_worst(pick *out, const ee_page_source *result, const subject *about) {
    const ee_protocol *protocol = result->venue->protocol;
    const double sign = about->more_is_worse ? 1 : -1;
    double worst = -INFINITY;
    out->cell = ee_cell_at(protocol, ee_cell_index(protocol, 0, about->arm->first_player, 0));
    for (size_t i = 0; i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        const ee_figures *figures = ee_tally_at(result->tally, i, about->column);
        const double badness = result->tally->counts[i].failures
                                   ? INFINITY
                                   : sign * (sign > 0 ? figures->highest : figures->lowest);
        if (&protocol->arms[cell.player->arm] == about->arm && badness > worst) {
            worst = badness;
            out->cell = cell;
        }
    }
    const int position =
        ee_value_position(out->cell.world, out->cell.player, protocol->columns[about->column]);
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    EE_TRY(open_cell(&reader, result->venue, &out->cell));
    for (size_t i = 0; i < protocol->episodes; i++) {
        EE_TRY(ee_read_batch(&episode, &reader, result->venue, &out->cell, i, 1, NULL));
        if (episode.failure[0] || (position >= 0 && sign * episode.values[position] == worst)) {
            out->episode = i;
            break;
        }
    }
    return EE_OK;
}

static ee_status read_pick(ee_episode *out, const ee_venue *venue, const pick *chosen) {
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_TRY(open_cell(&reader, venue, &chosen->cell));
    for (size_t i = 0; i <= chosen->episode; i++) {
        EE_TRY(ee_read_batch(out, &reader, venue, &chosen->cell, i, 1, NULL));
    }
    return EE_OK;
}

static void say_outcome(ee_buffer *out, const ee_page_source *result, const subject *about,
                        const ee_cell *cell, const ee_episode *episode) {
    const ee_protocol *protocol = result->venue->protocol;
    ee_buffer_printf(out, "%s%s after %s action%s",
                     episode->failure[0]                 ? "Failed with "
                     : episode->values[EE_VALUE_SUCCESS] ? "Succeeded"
                                                         : "Ended without success",
                     episode->failure, ee_figure(episode->turns).text, ee_plural(episode->turns));
    const size_t columns[] = {EE_VALUE_RETURN, about->column};
    for (size_t i = 0; i < (about->column >= EE_VALUE_OWN ? 2U : 1U); i++) {
        const char *metric = protocol->columns[columns[i]];
        const int position = ee_value_position(cell->world, cell->player, metric);
        if (position >= 0) {
            ee_buffer_printf(out, ", %s %s", metric, ee_figure(episode->values[position]).text);
        }
    }
    ee_buffer_text(out, ".");
}

static bool is_filmed(const ee_page_source *result, const ee_named_world *world) {
    return result->filming == EE_FILM_ALL ||
           (result->filming == EE_FILM_BUILT_IN && !world->kind->foreign);
}

/* The pick, then the control on the same seed. */
static ee_status show(ee_page *page, const ee_page_source *result, const subject *about,
                      pick chosen, const char *why) {
    const ee_protocol *protocol = result->venue->protocol;
    const ee_named_world *world = chosen.cell.world;
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    EE_AUTO(ee_buffer_free) ee_buffer outcome = {0};
    for (size_t side = 0; side < (about->control ? 2U : 1U); side++) {
        if (side) {
            chosen.cell = ee_cell_at(
                protocol, ee_cell_index(protocol, (size_t)(world - protocol->worlds),
                                        about->control->first_player, chosen.cell.block));
        }
        EE_TRY(read_pick(&episode, result->venue, &chosen));
        if (!side) {
            const ee_path title =
                ee_path_of("%s: %s, block %zu, episode %zu, seed %" PRIu64, why, world->name,
                           chosen.cell.block, chosen.episode, episode.seed);
            ee_page_add(page, is_filmed(result, world) ? EE_ITEM_HEADING : EE_ITEM_CHART,
                        EE_CHART_STEPS, (const char *[4]){title.text, "actions", "return so far"},
                        NULL);
        }
        if (!is_filmed(result, world)) {
            ee_page_series(page, chosen.cell.player->name);
            ee_film_returns(page, &episode);
            continue;
        }
        ee_buffer_resize(&outcome, 0);
        say_outcome(&outcome, result, about, &chosen.cell, &episode);
        ee_page_add(page, EE_ITEM_FILM, 0,
                    (const char *[4]){chosen.cell.player->name, outcome.data}, NULL);
        EE_TRY(ee_film_stills(page, result->venue, &chosen.cell, &episode));
    }
    return ee_buffer_status(&outcome);
}

ee_status ee_part_replays(ee_page *page, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    const subject about = choose_subject(protocol);
    const size_t worlds = ee_at_most(protocol->world_count, SAMPLED_WORLDS);
    pick worst = {0};
    EE_TRY(find_worst(&worst, result, &about));
    ee_page_section(page, "Replays");
    ee_page_text(page,
                 "Nobody picked these. They are the worst episode of %s, which is its first "
                 "failure or else its first with the %s %s, and its first episode in %s.%s%s%s",
                 about.arm->name, about.more_is_worse ? "highest" : "lowest",
                 protocol->columns[about.column],
                 worlds < protocol->world_count ? "four evenly spaced worlds" : "each world",
                 about.control ? " With each, " : "", about.control ? about.control->name : "",
                 about.control ? " plays the same seed." : "");
    EE_TRY(show(page, result, &about, worst, "The worst"));
    bool unfilmed = !is_filmed(result, worst.cell.world);
    for (size_t i = 0; i < worlds; i++) {
        const pick first = {
            ee_cell_at(protocol, ee_cell_index(protocol, i * protocol->world_count / worlds,
                                               about.arm->first_player, 0))};
        unfilmed = unfilmed || !is_filmed(result, first.cell.world);
        if (first.cell.index != worst.cell.index || worst.episode) {
            EE_TRY(show(page, result, &about, first, "The first"));
        }
    }
    if (unfilmed) {
        ee_page_note(page, "%s",
                     result->filming == EE_FILM_NONE
                         ? "This release has other rules than the run had, so only recorded "
                           "rewards are shown."
                         : "A world that runs outside code is shown by its recorded rewards, so "
                           "that an audit can draw this page without running that code.");
    }
    return EE_OK;
}
