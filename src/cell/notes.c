#include "cell/notes.h"

#include "cell/lane.h"
#include "evidence/records.h"

static ee_status save_lane(const ee_loop *loop, uint32_t lane, const ee_digest *lock) {
    json_auto_t *world = NULL;
    json_auto_t *agent = NULL;
    if (loop->world->methods->note) {
        EE_TRY(loop->world->methods->note(loop->world, loop->lanes[lane].state, &world));
    }
    if (loop->agent && loop->agent->methods->note) {
        EE_TRY(loop->agent->methods->note(loop->agent, lane, &agent));
    }
    if (!world && !agent) {
        return EE_OK;
    }
    json_auto_t *notes = json_pack("{sO*sO*}", "world", world, "agent", agent);
    const ee_path name = ee_notes_name(loop->cell.index, loop->played.items[lane].index);
    return ee_record_save(loop->runtime->folder, name.text, notes, lock, 0);
}

ee_status ee_notes_save(const ee_loop *loop, size_t count, const ee_digest *lock) {
    for (uint32_t lane = 0; loop->runtime->protocol->study && lane < count; lane++) {
        EE_TRY(save_lane(loop, lane, lock));
    }
    return EE_OK;
}
