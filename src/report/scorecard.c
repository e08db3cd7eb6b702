/* A result's ARC-AGI-3 games in the form of the toolkit's scorecard. */
#include "report/export.h"
#include "report/parts/parts.h"
#include "worlds/arc/arc.h"
#include "worlds/arc/play.h"

#include <math.h>

static ee_status add_levels(json_t *run, const json_t *baseline, const uint32_t *taken,
                            size_t finished) {
    json_auto_t *scores = json_array();
    json_auto_t *actions = json_array();
    for (size_t i = 0; i < ee_at_most(json_array_size(baseline), EE_ARC_LEVEL_LIMIT); i++) {
        const uint32_t people = (uint32_t)json_integer_value(json_array_get(baseline, i));
        EE_TRY(ee_json_push(scores, json_real(i < finished ? ee_level_rhae(people, taken[i]) : 0)));
        EE_TRY(ee_json_push(actions, json_integer(taken[i])));
    }
    EE_TRY(ee_json_set(run, "level_scores", json_incref(scores)));
    EE_TRY(ee_json_set(run, "level_actions", json_incref(actions)));
    return ee_json_set(run, "level_baseline_actions", json_deep_copy(baseline));
}

static double value_of(const ee_cell *cell, const ee_episode *episode, const char *metric) {
    return fmax(0, episode->values[ee_value_position(cell->world, cell->player, metric)]);
}

/* The toolkit's state stays "over" through later resets. */
static int state_of(const ee_cell *cell, const ee_episode *episode) {
    if (value_of(cell, episode, "success") != 0) {
        return EE_ARC_WIN;
    }
    return value_of(cell, episode, "game_overs") != 0 ? EE_ARC_GAME_OVER : EE_ARC_NOT_FINISHED;
}

static ee_status add_run(json_t *runs, const json_t *baseline, const ee_cell *cell,
                         const ee_episode *episode) {
    const ee_arc_action *actions = (const void *)episode->actions.data;
    const double *rewards = (const void *)episode->rewards.data;
    uint32_t taken[EE_ARC_LEVEL_LIMIT + 1] = {0};
    size_t finished = 0;
    int resets = 0;
    for (size_t i = 0; episode->action_size == sizeof *actions && i < episode->turns; i++) {
        taken[finished]++;
        resets += actions[i].id == EE_ARC_RESET;
        finished = (size_t)fmin((double)finished + fmax(0, rewards[i]), EE_ARC_LEVEL_LIMIT);
    }
    const int state = state_of(cell, episode);
    json_t *run =
        json_pack("{sf si si si ss sb}", "score", value_of(cell, episode, "rhae"),
                  "levels_completed", (int)finished, "actions", (int)episode->turns, "resets",
                  resets, "state", ee_arc_state_names[state], "completed", state == EE_ARC_WIN);
    EE_TRY(ee_json_push(runs, run));
    return json_array_size(baseline) ? add_levels(run, baseline, taken, finished) : EE_OK;
}

/* Of a member of the objects in a list. True counts as 1. */
typedef struct summary {
    double most, sum;
} summary;

static summary summarise(const json_t *list, const char *key) {
    summary found = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *member = json_object_get(json_array_get(list, i), key);
        const double value = json_number_value(member) + json_is_true(member);
        found = (summary){fmax(found.most, value), found.sum + value};
    }
    return found;
}

static ee_status add_game(json_t *games, const ee_exam_result *result, const ee_cell *cell) {
    const ee_runtime *runtime = result->runtime;
    const json_t *baseline =
        json_object_get(ee_locked_world(result, cell->world), "baseline_actions");
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    EE_TRY(ee_trace_open_in(&reader, runtime->folder, cell->number));
    json_auto_t *runs = json_array();
    for (size_t i = 0; i < result->protocol->episodes; i++) {
        EE_TRY(ee_read_batch(&episode, &reader, &runtime->seeds, cell, i, 1, NULL));
        EE_TRY(add_run(runs, baseline, cell, &episode));
    }
    return ee_json_push(
        games,
        json_pack("{ss sO sf sI sI sb sI sI}", "id",
                  ee_json_text(ee_locked_world(result, cell->world), "game", cell->world->name),
                  "runs", runs, "score", summarise(runs, "score").most, "actions",
                  (json_int_t)summarise(runs, "actions").sum, "levels_completed",
                  (json_int_t)summarise(runs, "levels_completed").most, "completed",
                  summarise(runs, "completed").most != 0, "level_count",
                  (json_int_t)json_array_size(baseline), "resets",
                  (json_int_t)summarise(runs, "resets").sum));
}

ee_status ee_arc_scorecard(json_t **out, const ee_exam_result *result, size_t player,
                           size_t block) {
    const ee_protocol *protocol = result->protocol;
    json_auto_t *games = json_array();
    for (size_t world = 0; world < protocol->world_count; world++) {
        const ee_cell cell = ee_cell_at(protocol, ee_cell_index(protocol, world, player, block));
        if (cell.world->kind == &ee_arc_game_world) {
            EE_TRY(add_game(games, result, &cell));
        }
    }
    const size_t count = json_array_size(games);
    return ee_json_give(
        out,
        json_pack("{ss s[ss*] sf sO sI sI sI sI sI}", "card_id",
                  ee_digest_hex(&result->evidence).text, "tags", protocol->players[player].name,
                  result->scripted ? "scripted" : NULL, "score",
                  summarise(games, "score").sum / (double)count, "environments", games,
                  "total_environments_completed", (json_int_t)summarise(games, "completed").sum,
                  "total_environments", (json_int_t)count, "total_levels_completed",
                  (json_int_t)summarise(games, "levels_completed").sum, "total_levels",
                  (json_int_t)summarise(games, "level_count").sum, "total_actions",
                  (json_int_t)summarise(games, "actions").sum));
}
