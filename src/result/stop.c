#include "result/stop.h"

#include "claims/stop.h"
#include "result/gather.h"

#include <math.h>

/* `single` is the protocol with one block. */
static ee_status tally_block(ee_tally *out, const ee_protocol *single, const ee_runtime *runtime,
                             size_t block, ee_trace_reader *reader) {
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    EE_TRY(ee_tally_open(out, single, NULL));
    for (size_t pair = 0; pair < ee_cell_count(single); pair++) {
        const ee_cell cell =
            ee_cell_at(runtime->protocol, pair * runtime->protocol->blocks + block);
        const ee_cell place = ee_cell_at(single, pair);
        EE_TRY(ee_trace_open_in(reader, runtime->folder, cell.number));
        for (size_t i = 0; i < single->episodes; i++) {
            EE_TRY(ee_cell_blame(
                &cell, ee_read_batch(&episode, reader, &runtime->seeds, &cell, i, 1, NULL)));
            double row[EE_COLUMN_LIMIT];
            for (size_t column = 0; column < single->column_count; column++) {
                const int at = ee_value_position(cell.world, cell.player, single->columns[column]);
                row[column] = at < 0 ? NAN : episode.values[at];
            }
            ee_tally_add(out, &place, &episode, row, false);
        }
    }
    return EE_OK;
}

ee_status ee_stop_find(ee_protocol *protocol, const ee_runtime *runtime, ee_block_supply *supply,
                       void *context) {
    if (!protocol->stops_early) {
        return EE_OK;
    }
    ee_protocol single = *protocol;
    single.blocks = 1;
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO_FREE ee_bet *bets = NULL;
    EE_NEW(bets, protocol->claim_count * EE_REQUIREMENT_LIMIT);
    bool green = false;
    size_t played = 0;
    for (; !green && played < protocol->blocks; played++) {
        if (supply) {
            EE_TRY(supply(context, played));
        }
        EE_AUTO(ee_tally_free) ee_tally tally = {0};
        EE_TRY(tally_block(&tally, &single, runtime, played, &reader));
        EE_TRY(ee_claims_advance(&green, bets, &tally));
    }
    protocol->blocks = played;
    return EE_OK;
}
