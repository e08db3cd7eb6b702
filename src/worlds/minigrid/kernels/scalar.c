#include "worlds/minigrid/kernels/kernels.h"
#include "worlds/minigrid/rules.h"
#include "worlds/minigrid/view.h"

static uint64_t step_quietly(const ee_minigrid *model, ee_minigrid_state *states, size_t count,
                             const int64_t *actions) {
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++) {
        ee_minigrid_state *state = (void *)((char *)states + i * model->state_size);
        left |= (uint64_t)!ee_grid_step_quietly(model, state, (unsigned)actions[i]) << i;
    }
    return left;
}

static void observe(const ee_minigrid *model, const ee_minigrid_state *states, size_t count,
                    uint8_t *images) {
    const size_t area = (size_t)model->view_size * (size_t)model->view_size;
    for (size_t i = 0; i < count; i++) {
        uint8_t view[EE_GRID_VIEW_AREA_LIMIT];
        ee_grid_view(model, (const void *)((const char *)states + i * model->state_size), view);
        ee_grid_encode(images + i * 3 * area, view, area);
    }
}

ee_batch_instructions ee_grid_choose_instructions(ee_minigrid *model, ee_batch_instructions limit) {
    (void)limit;
    model->step_quietly = step_quietly;
    model->observe = observe;
    return EE_INSTRUCTIONS_SCALAR;
}
