/* The score of the ARC-AGI-3 games among a result's worlds. */
#include "worlds/arc/arc.h"
#include "report/parts/parts.h"

#include <math.h>

static bool is_game(const ee_named_world *world) {
    return world->kind == &ee_arc_game_world;
}

size_t ee_arc_game_count(const ee_protocol *protocol) {
    size_t count = 0;
    for (size_t i = 0; i < protocol->world_count; i++) {
        count += is_game(&protocol->worlds[i]);
    }
    return count;
}

const json_t *ee_locked_world(const ee_exam_result *result, const ee_named_world *world) {
    const json_t *environments = json_object_get(result->custody->lock, "environments");
    return json_object_get(json_object_get(environments, "worlds"), world->name);
}

/* Over the games, the sum of an arm's means. As in the toolkit, an episode that failed keeps what
 * it had won, and a game with no baseline scores 0. */
static double sum_games(const ee_exam_result *result, const ee_arm *arm, const char *metric) {
    const ee_protocol *protocol = result->protocol;
    const size_t column = (size_t)ee_column_find(protocol, metric);
    const size_t cells = arm->player_count * protocol->blocks;
    double sum = 0;
    for (size_t world = 0; world < protocol->world_count; world++) {
        const size_t first = ee_cell_index(protocol, world, arm->first_player, 0);
        for (size_t i = 0; is_game(&protocol->worlds[world]) && i < cells; i++) {
            sum += fmax(0, ee_tally_at(&result->tally, first + i, column)->total);
        }
    }
    return sum / (double)(cells * protocol->episodes);
}

ee_status ee_part_arc(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const size_t games = ee_arc_game_count(protocol);
    if (!games) {
        return EE_OK;
    }
    size_t levels = 0, unrated = 0;
    for (const ee_named_world *world = protocol->worlds;
         world < protocol->worlds + protocol->world_count; world++) {
        if (is_game(world)) {
            const size_t own = json_array_size(
                json_object_get(ee_locked_world(result, world), "baseline_actions"));
            levels += own;
            unrated += !own;
        }
    }
    const ee_phrase of_all = unrated ? (ee_phrase){""} : ee_phrase_of(" of %zu", levels);
    ee_page_section(page, "ARC-AGI-3 score");
    ee_page_table(page, "ARC-AGI-3 games together, each by the mean of its episodes");
    ee_page_head(page, (const char *[]){"Arm", "Levels won", "Mean RHAE", "Games won", NULL});
    for (const ee_arm *arm = protocol->arms; arm < protocol->arms + protocol->arm_count; arm++) {
        ee_page_head(page, (const char *[]){arm->name, NULL});
        ee_page_cell(page, EE_CELL_NUMBER, "%s%s", ee_figure(sum_games(result, arm, "levels")).text,
                     of_all.text);
        ee_page_cell(page, EE_CELL_NUMBER, "%.3f", sum_games(result, arm, "rhae") / (double)games);
        ee_page_cell(page, EE_CELL_NUMBER, "%s of %zu",
                     ee_figure(sum_games(result, arm, "success")).text, games);
    }
    if (unrated) {
        ee_page_note(page,
                     "The lock has no baseline for %zu of the games, so levels have no total.",
                     unrated);
    }
    return EE_OK;
}
