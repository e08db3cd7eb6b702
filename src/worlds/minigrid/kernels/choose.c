#include "worlds/minigrid/kernels/kernels.h"

#ifdef __x86_64__
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
}

static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512vbmi");
}
#endif

ee_batch_instructions ee_grid_choose_instructions(ee_minigrid *model, ee_batch_instructions limit) {
    const bool usual_view = model->view_size == 7;
    model->step = ee_grid_step_scalar;
    model->observe = usual_view ? ee_grid_observe_scalar : ee_grid_observe_any_size;
#ifdef __x86_64__
    if (limit == EE_INSTRUCTIONS_SCALAR || !has_avx2()) {
        return EE_INSTRUCTIONS_SCALAR;
    }
    model->observe = usual_view ? ee_grid_observe_avx2 : model->observe;
    if (limit == EE_INSTRUCTIONS_AVX2 || !has_avx512()) {
        return EE_INSTRUCTIONS_AVX2;
    }
    if (model->obstacles == 0) {
        model->step = ee_grid_step_avx512;
    } else if (model->obstacles <= 8 && model->width * model->height <= 256) {
        model->step = ee_grid_step_obstacles_avx512;
    }
    if (usual_view && model->width <= 20) {
        model->observe = ee_grid_observe_avx512;
    }
    return EE_INSTRUCTIONS_AVX512;
#else
    (void)limit;
    return EE_INSTRUCTIONS_SCALAR;
#endif
}
