/* The cells and columns that a protocol lists. */
#include "protocol/model_metrics.h"

#include <math.h>

size_t ee_cell_count(const ee_protocol *protocol) {
    return protocol->world_count * protocol->player_count * protocol->blocks;
}

size_t ee_cell_index(const ee_protocol *protocol, size_t world, size_t player, size_t block) {
    return (world * protocol->player_count + player) * protocol->blocks + block;
}

ee_cell ee_cell_at(const ee_protocol *protocol, size_t index) {
    const size_t pair = index / protocol->blocks;
    return (ee_cell){.index = index,
                     .block = index % protocol->blocks,
                     .world = &protocol->worlds[pair / protocol->player_count],
                     .player = &protocol->players[pair % protocol->player_count],
                     .number = pair * protocol->planned_blocks + index % protocol->blocks};
}

bool ee_cell_numbered(ee_cell *out, const ee_protocol *protocol, size_t number) {
    const size_t pair = number / protocol->planned_blocks;
    const size_t block = number % protocol->planned_blocks;
    if (pair >= protocol->world_count * protocol->player_count || block >= protocol->blocks) {
        return false;
    }
    *out = ee_cell_at(protocol, pair * protocol->blocks + block);
    return true;
}

ee_cell ee_cell_in_turn(const ee_protocol *protocol, size_t turn) {
    const size_t pairs = protocol->world_count * protocol->player_count;
    return ee_cell_at(protocol, turn % pairs * protocol->blocks + turn / pairs);
}

size_t ee_cell_batch(const ee_protocol *protocol, const ee_cell *cell, size_t first) {
    const size_t left = protocol->episodes - first;
    return left < cell->player->width ? left : cell->player->width;
}

ee_phrase ee_player_name(const ee_protocol *protocol, const ee_player *player) {
    return ee_phrase_of(protocol->arms[player->arm].replicated ? "%s, replicate %s" : "%s",
                        player->name, player->label);
}

ee_status ee_cell_blame(const ee_cell *cell, ee_status status) {
    if (status != EE_OK && status != EE_INTERRUPTED) {
        ee_error_prefix("world %s, arm %s, block %zu: ", cell->world->name, cell->player->name,
                        cell->block);
    }
    return status;
}

size_t ee_value_count(const ee_named_world *world, const ee_player *player) {
    return EE_VALUE_OWN + world->facts.metrics.count + player->facts.metrics.count;
}

static ee_metric value_metric(const ee_named_world *world, const ee_player *player,
                              size_t position) {
    const ee_world_facts *facts = &world->facts;
    switch (position) {
    case EE_VALUE_STEPS:
        return (ee_metric){"steps", facts->steps.low, facts->steps.high};
    case EE_VALUE_RETURN:
        return (ee_metric){"return", facts->episode_return.low, facts->episode_return.high};
    case EE_VALUE_SUCCESS:
        return (ee_metric){"success", 0, 1};
    default:
        position -= EE_VALUE_OWN;
        return position < facts->metrics.count
                   ? facts->metrics.items[position]
                   : player->facts.metrics.items[position - facts->metrics.count];
    }
}

int ee_value_position(const ee_named_world *world, const ee_player *player, const char *column) {
    for (size_t i = 0; i < ee_value_count(world, player); i++) {
        if (strcmp(value_metric(world, player, i).name, column) == 0) {
            return (int)i;
        }
    }
    return -1;
}

int ee_column_find(const ee_protocol *protocol, const char *column) {
    for (size_t i = 0; i < protocol->column_count; i++) {
        if (strcmp(protocol->columns[i], column) == 0) {
            return (int)i;
        }
    }
    return -1;
}

ee_metric ee_stated_bounds(const ee_protocol *protocol, ee_metric bounds) {
    const json_t *stated =
        json_object_get(json_object_get(protocol->resolved, "bounds"), bounds.name);
    if (json_is_number(json_array_get(stated, 0))) {
        bounds.low = json_number_value(json_array_get(stated, 0));
    }
    if (json_is_number(json_array_get(stated, 1))) {
        bounds.high = json_number_value(json_array_get(stated, 1));
    }
    return bounds;
}

ee_metric ee_column_bounds(const ee_protocol *protocol, const ee_named_world *world,
                           const ee_player *player, const char *column) {
    if (ee_model_metric(protocol, column) >= 0) {
        return ee_stated_bounds(protocol, (ee_metric){column, 0, INFINITY});
    }
    return ee_stated_bounds(
        protocol, value_metric(world, player, (size_t)ee_value_position(world, player, column)));
}
