#include "cell/seeds.h"

#include "evidence/seal.h"

ee_status ee_world_seed(uint64_t *out, const ee_seeds *seeds, const ee_cell *cell, size_t episode) {
    const ee_protocol *protocol = seeds->protocol;
    if (!protocol->sealed) {
        *out = protocol->seeds.first + cell->block * protocol->seeds.block_stride + episode;
        return EE_OK;
    }
    if (!seeds->has_secret) {
        return ee_fail(EE_BAD_INPUT, "seal_missing", "the seeds are sealed, and no seal is open");
    }
    EE_TRY(ee_seal_world_seed(out, &seeds->secret, (uint32_t)cell->block, (uint32_t)episode,
                              seeds->mix_in));
    *out &= UINT64_MAX >> (64 - ee_json_int(seeds->bits, cell->world->name, 64));
    *out = cell->world->facts.cases ? *out % cell->world->facts.cases : *out;
    return EE_OK;
}
