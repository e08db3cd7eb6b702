#include "cell/rehearsal.h"

#include "cell/loop.h"

typedef struct stage {
    ee_venue *venue;
    bool foreign;
    /* An empty object for each world or player, which only its own task fills. */
    json_t *worlds, *players, *limits;
} stage;

static ee_status keep(json_t *slots, size_t index, ee_status status, json_t *found) {
    json_auto_t *owned = found;
    EE_TRY(status);
    return !owned || json_object_update(json_array_get(slots, index), owned) == 0
               ? EE_OK
               : ee_fail_memory();
}

static ee_status try_agent(const stage *job, ee_loop *loop, size_t player, bool record) {
    EE_TRY(ee_loop_open_agent(loop, 0));
    const ee_agent_methods *methods = loop->agent->methods;
    json_t *found = NULL;
    if (record && methods->environment) {
        const ee_status status = methods->environment(loop->agent, &found);
        EE_TRY(keep(job->players, player, status, found));
    }
    found = NULL;
    if (record && methods->limits) {
        const ee_status status = methods->limits(loop->agent, &found);
        EE_TRY(keep(job->limits, player, status, found));
    }
    return EE_OK;
}

static ee_status try_cell(const stage *job, const ee_cell *cell, size_t world, size_t player,
                          bool with_agent) {
    EE_AUTO(ee_loop_close) ee_loop loop = {0};
    EE_TRY(ee_loop_open(&loop, job->venue, cell));
    if (player == 0 && loop.world->methods->environment) {
        json_t *found = NULL;
        const ee_status status = loop.world->methods->environment(loop.world, &found);
        EE_TRY(keep(job->worlds, world, status, found));
    }
    const ee_status status = with_agent ? try_agent(job, &loop, player, world == 0) : EE_OK;
    return status == EE_AGENT_FAILED ? EE_BAD_INPUT : status;
}

/* Built-in pairs cost nothing to open, so all are tried. Outside code is started once each. */
static ee_status rehearse_pair(void *context, size_t index, size_t worker) {
    (void)worker;
    const stage *job = context;
    const ee_protocol *protocol = job->venue->protocol;
    const size_t world = index / protocol->player_count;
    const size_t player = index % protocol->player_count;
    const ee_cell cell = ee_cell_at(protocol, ee_cell_index(protocol, world, player, 0));
    const bool foreign_world = cell.world->kind->foreign;
    const bool foreign_agent = cell.player->kind->foreign;
    const bool with_agent = !foreign_agent || (job->foreign && world == 0);
    const bool wanted = player == 0 || (with_agent && (world == 0 || !foreign_world));
    if (!wanted || (foreign_world && !job->foreign)) {
        return EE_OK;
    }
    ee_venue_enter(job->venue, cell.player);
    const ee_status status = try_cell(job, &cell, world, player, with_agent);
    ee_venue_leave(job->venue, cell.player);
    return ee_cell_blame(&cell, status);
}

static ee_status empty_slots(json_t **out, size_t count) {
    *out = json_array();
    for (size_t i = 0; i < count; i++) {
        EE_TRY(ee_json_push(*out, json_object()));
    }
    return EE_OK;
}

static ee_status name_slot(json_t *named, const char *name, json_t *slot) {
    return json_object_size(slot) ? ee_json_set(named, name, json_incref(slot)) : EE_OK;
}

ee_status ee_rehearse(json_t **environments, json_t **limits, ee_venue *venue, bool foreign) {
    const ee_protocol *protocol = venue->protocol;
    json_auto_t *worlds = NULL;
    json_auto_t *players = NULL;
    json_auto_t *player_limits = NULL;
    EE_TRY(empty_slots(&worlds, protocol->world_count));
    EE_TRY(empty_slots(&players, protocol->player_count));
    EE_TRY(empty_slots(&player_limits, protocol->player_count));
    EE_TRY(ee_venue_parallel(venue, protocol->world_count * protocol->player_count, rehearse_pair,
                             &(stage){venue, foreign, worlds, players, player_limits}));
    *environments = json_pack("{s:{}, s:{}}", "worlds", "arms");
    *limits = json_object();
    for (size_t i = 0; i < protocol->world_count; i++) {
        EE_TRY(name_slot(json_object_get(*environments, "worlds"), protocol->worlds[i].name,
                         json_array_get(worlds, i)));
    }
    for (size_t i = 0; i < protocol->player_count; i++) {
        const ee_player *player = &protocol->players[i];
        const ee_path name = protocol->arms[player->arm].replicated
                                 ? ee_path_of("%s[%zu]", player->name, player->replicate)
                                 : ee_path_of("%s", player->name);
        EE_TRY(name_slot(json_object_get(*environments, "arms"), name.text,
                         json_array_get(players, i)));
        EE_TRY(name_slot(*limits, name.text, json_array_get(player_limits, i)));
    }
    return EE_OK;
}
