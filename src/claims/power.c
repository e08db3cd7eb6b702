#include "claims/power.h"

#include "base/splitmix64.h"
#include "claims/kinds.h"
#include "claims/sides.h"
#include "stats/power.h"

#include <math.h>
#include <stdlib.h>

/* What keeps one size's draws within seconds. */
enum {
    CELL_LIMIT = 50000,
    RANKED_LIMIT = 320,
    PERMUTED_LIMIT = 16,
    PAIR_LIMIT = 8000
};

/* The first, or NULL. */
static const ee_requirement *find_test_of_runs(const ee_claim *claim) {
    for (size_t i = 0; i < claim->count; i++) {
        if (ee_compares_runs(&claim->requirements[i])) {
            return &claim->requirements[i];
        }
    }
    return NULL;
}

ee_unit ee_power_unit(const ee_claim *claim) {
    return find_test_of_runs(claim) ? EE_UNIT_REPLICATE : EE_UNIT_BLOCK;
}

/* Each world and replicate is tested by itself, and all must hold. */
static double power_of_rate(const ee_requirement *test, const ee_tally *tally, size_t blocks) {
    const ee_protocol *protocol = tally->protocol;
    const bool more = ee_wants_more(test);
    double chance = 1;
    double hits = 0;
    ee_cell cell;
    for (size_t next = 0; ee_requirement_next_cell(&cell, &next, test, protocol, test->arm);) {
        const double ones = ee_tally_at(tally, cell.index, test->column)->scored.value;
        hits += more ? ones
                     : (double)(test->episodes.count - tally->counts[cell.index].failures) - ones;
        if (cell.block + 1 == protocol->blocks) {
            chance *= ee_binomial_power(blocks * test->episodes.count,
                                        hits / (double)(protocol->blocks * test->episodes.count),
                                        more ? test->number : 1 - test->number, protocol->alpha);
            hits = 0;
        }
    }
    return chance;
}

/* Leaves *out NaN unless every block is one pair of successes, won, lost or tied. */
static ee_status power_of_pairs(double *out, const ee_requirement *test, const ee_judging *pilot,
                                size_t blocks) {

    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_sides_of(&sides, test, pilot));
    double shares[2] = {0}; /* lost, won */
    for (size_t i = 0; i < sides.ours.units; i++) {
        const double lead = ee_sides_lead(&sides, i).value;
        if (lead != 0 && fabs(lead) != 1) {
            return EE_OK;
        }
        shares[(lead > 0) == ee_wants_more(test)] += fabs(lead) / (double)sides.ours.units;
    }
    if (sides.ours.episodes * sides.ours.players * sides.theirs.players ==
        (double)sides.ours.units) {
        *out = ee_paired_power(blocks, shares[1], shares[0], pilot->tally->protocol->alpha);
    }
    return EE_OK;
}

static ee_status find_exact(double *out, const ee_claim *claim, const ee_judging *pilot,
                            size_t units) {
    const ee_requirement *test = claim->requirements;
    const ee_judging own = ee_judging_for(test, pilot);
    if (claim->count == 1 && test->unit == EE_UNIT_EPISODE) {
        *out = power_of_rate(test, own.tally, units);
    } else if (claim->count == 1 && test->kind == &ee_wilcoxon_test && test->by == 0 &&
               test->unit == EE_UNIT_BLOCK && units <= EE_WILCOXON_LIMIT) {
        return power_of_pairs(out, test, &own, units);
    }
    return EE_OK;
}

/* An exam of another size, whose units are drawn from the pilot's. */
typedef struct resample {
    const ee_tally *pilot;
    bool by_replicate, by_world; /* the second: each world draws its replicates by itself */
    ee_protocol protocol;
    ee_claim claim;
    ee_tally tally;
    size_t *drawn; /* the pilot's block for each block, or its player for each player */
    uint64_t random;
} resample;

static void free_resample(resample **address) {
    resample *self = *address;
    if (self) {
        ee_tally_free(&self->tally);
        free(self->protocol.arms);
        free(self->protocol.players);
        free(self->drawn);
    }
    free(self);
}

static ee_status resize(resample *self, size_t units) {
    const ee_protocol *pilot = self->pilot->protocol;
    ee_protocol *protocol = &self->protocol;
    *protocol = *pilot;
    protocol->players = NULL;
    protocol->player_count = 0;
    protocol->blocks = self->by_replicate ? pilot->blocks : units;
    EE_NEW(protocol->arms, pilot->arm_count);
    EE_NEW(protocol->players, pilot->player_count + pilot->arm_count * units * self->by_replicate);
    for (size_t i = 0; i < pilot->arm_count; i++) {
        ee_arm *arm = &protocol->arms[i];
        *arm = pilot->arms[i];
        arm->first_player = protocol->player_count;
        arm->player_count = self->by_replicate && arm->replicated ? units : arm->player_count;
        for (size_t j = 0; j < arm->player_count; j++) {
            ee_player *player = &protocol->players[protocol->player_count++];
            *player = pilot->players[pilot->arms[i].first_player + j % pilot->arms[i].player_count];
            player->replicate = j;
        }
    }
    for (ee_requirement *own = self->claim.requirements;
         own < self->claim.requirements + self->claim.count; own++) {
        own->arm = own->arm ? protocol->arms + (own->arm - pilot->arms) : NULL;
        own->control = own->control ? protocol->arms + (own->control - pilot->arms) : NULL;
        self->by_world |= own->unit == EE_UNIT_RUN;
    }
    protocol->claims = &self->claim;
    protocol->claim_count = 1;
    EE_NEW(self->drawn, protocol->blocks + protocol->player_count);
    return EE_OK;
}

static bool is_affordable(const resample *self, size_t units) {
    for (size_t i = 0; i < self->claim.count; i++) {
        const ee_requirement *own = &self->claim.requirements[i];
        if ((own->kind == &ee_wilcoxon_test && own->unit == EE_UNIT_BLOCK &&
             self->protocol.blocks > RANKED_LIMIT) ||
            (own->unit == EE_UNIT_REPLICATE && units > PERMUTED_LIMIT) ||
            (own->unit == EE_UNIT_RUN && own->world_count * units * units > PAIR_LIMIT)) {
            return false;
        }
    }
    return ee_cell_count(&self->protocol) <= CELL_LIMIT;
}

static void draw_units(resample *self) {
    const ee_protocol *pilot = self->pilot->protocol;
    const size_t count = self->by_replicate ? self->protocol.player_count : self->protocol.blocks;
    for (size_t i = 0; i < count; i++) {
        const uint64_t random = ee_splitmix64_next(&self->random);
        const ee_arm *arm = &pilot->arms[self->protocol.players[self->by_replicate ? i : 0].arm];
        self->drawn[i] = self->by_replicate ? arm->first_player + random % arm->player_count
                                            : random % pilot->blocks;
    }
}

/* A unit that is drawn twice stands for two, and so must not pass for a repeat. */
static void fill_tally(resample *self) {
    const ee_protocol *pilot = self->pilot->protocol;
    const ee_protocol *protocol = &self->protocol;
    const size_t columns = pilot->column_count;
    for (size_t i = 0; i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        const size_t pair = i / protocol->blocks;
        const size_t player = (size_t)(cell.player - protocol->players);
        const size_t block = cell.block;
        if (i == 0 || (self->by_world && player == 0 && block == 0)) {
            draw_units(self);
        }
        const size_t from = ee_cell_index(pilot, (size_t)(cell.world - protocol->worlds),
                                          self->by_replicate ? self->drawn[player] : player,
                                          self->by_replicate ? block : self->drawn[block]);
        self->tally.identities[pair] = ee_splitmix64_next(&self->random);
        for (ee_tally *part = &self->tally; part; part = part->next) {
            const ee_tally *source = ee_tally_of_range(self->pilot, part->range);
            part->counts[i] = source->counts[from];
            part->counts[i].trace = self->tally.identities[pair];
            memcpy(part->figures + i * columns, ee_tally_at(source, from, 0),
                   columns * sizeof(ee_figures));
        }
    }
    memcpy(self->tally.reach, self->pilot->reach,
           (pilot->world_count + 1) * columns * sizeof(ee_metric));
}

ee_status ee_claim_power(ee_power *out, const ee_claim *claim, const ee_judging *pilot,
                         size_t units) {
    *out = (ee_power){NAN};
    EE_TRY(find_exact(&out->chance, claim, pilot, units));
    out->exact = !isnan(out->chance);
    const ee_requirement *of_runs = find_test_of_runs(claim);
    const size_t to_draw = of_runs ? of_runs->arm->player_count : pilot->tally->protocol->blocks;
    if (out->exact || to_draw < 2) {
        return EE_OK;
    }
    EE_AUTO(free_resample) resample *self = NULL;
    EE_NEW(self, 1);
    self->pilot = pilot->tally;
    self->by_replicate = of_runs;
    self->claim = *claim;
    EE_TRY(resize(self, units));
    if (!is_affordable(self, units)) {
        return EE_OK;
    }
    EE_TRY(ee_tally_open(&self->tally, &self->protocol, NULL));
    double held = 0;
    for (int draw = 0; draw < EE_POWER_DRAWS; draw++) {
        fill_tally(self);
        EE_AUTO(ee_judged_claims_free) ee_judged_claims judged = {0};
        EE_TRY(ee_claims_judge(&judged,
                               &(ee_judging){&self->tally, pilot->checks, .no_intervals = true}));
        held += judged.items->holds;
    }
    out->chance = held / EE_POWER_DRAWS;
    return EE_OK;
}
