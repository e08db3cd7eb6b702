#include "claims/tally.h"

#include "base/splitmix64.h"
#include "claims/claims.h"
#include "claims/replicates.h"

#include <math.h>
#include <stdlib.h>

static ee_status open_cells(ee_tally *out) {
    const size_t count = ee_cell_count(out->protocol) * out->protocol->column_count;
    EE_NEW(out->counts, ee_cell_count(out->protocol));
    EE_NEW(out->figures, count);
    for (size_t i = 0; i < count; i++) {
        out->figures[i] = (ee_figures){.lowest = {INFINITY}, .highest = {-INFINITY}};
    }
    return EE_OK;
}

const ee_tally *ee_tally_of_range(const ee_tally *tally, ee_episode_range range) {
    while (tally && !ee_ranges_equal(tally->range, range)) {
        tally = tally->next;
    }
    return tally;
}

static ee_status open_range(ee_tally *whole, ee_episode_range range) {
    if (ee_tally_of_range(whole, range)) {
        return EE_OK;
    }
    ee_tally *part = NULL;
    EE_NEW(part, 1);
    *part = *whole;
    part->range = range;
    part->counts = NULL;
    part->figures = NULL;
    whole->next = part;
    return open_cells(part);
}

ee_status ee_tally_open(ee_tally *out, const ee_protocol *protocol, const json_t *files) {
    const size_t reaches = (protocol->world_count + 1) * protocol->column_count;
    out->protocol = protocol;
    out->range = (ee_episode_range){0, protocol->episodes};
    EE_TRY(open_cells(out));
    EE_NEW(out->curves, protocol->world_count * EE_CURVE_ARMS * EE_CURVE_POINTS);
    EE_NEW(out->reach, reaches);
    for (size_t i = 0; i < reaches; i++) {
        out->reach[i] = (ee_metric){.low = INFINITY, .high = -INFINITY};
    }
    EE_TRY(ee_replicates_identify(&out->identities, protocol, files));
    for (size_t c = 0; c < protocol->claim_count; c++) {
        for (size_t i = 0; i < protocol->claims[c].count; i++) {
            EE_TRY(open_range(out, protocol->claims[c].requirements[i].episodes));
        }
    }
    return EE_OK;
}

void ee_tally_free(ee_tally *tally) {
    while (tally->next) {
        ee_tally *part = tally->next;
        tally->next = part->next;
        free(part->counts);
        free(part->figures);
        free(part);
    }
    free(tally->counts);
    free(tally->figures);
    free(tally->curves);
    free(tally->reach);
    free(tally->identities);
}

/* Rewards that cancel leave a return with more slack than its size shows. */
static ee_amount return_of(const ee_episode *episode) {
    const double *rewards = (const void *)episode->rewards.data;
    ee_amount total = {0};
    for (size_t i = 0; i < episode->turns; i++) {
        if (rewards[i] != 0) {
            total = ee_amount_add(total, ee_amount_measured(rewards[i], 0));
        }
    }
    return total;
}

/* A failed episode stopped on its way from 0, so it shows only how far from 0 a value can go. */
static void extend(ee_metric *reach, ee_amount amount, bool failed) {
    if (amount.value + amount.slack < reach->low && (!failed || amount.value < 0)) {
        reach->low = amount.value + amount.slack;
    }
    if (amount.value - amount.slack > reach->high && (!failed || amount.value > 0)) {
        reach->high = amount.value - amount.slack;
    }
}

static uint64_t hash_play(const ee_episode *episode) {
    ee_hasher hasher;
    ee_hash_start(&hasher);
    ee_hash_add(&hasher, &episode->start, sizeof episode->start);
    ee_hash_add(&hasher, &episode->observations, sizeof episode->observations);
    ee_hash_add(&hasher, episode->values, episode->value_count * sizeof *episode->values);
    ee_hash_add(&hasher, episode->failure, strlen(episode->failure));
    ee_hash_add(&hasher, ee_buffer_string(&episode->actions), episode->actions.size);
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

static ee_metric *reach_at(const ee_tally *tally, size_t world, size_t column) {
    return &tally->reach[world * tally->protocol->column_count + column];
}

static void add_to_cell(ee_tally *tally, const ee_cell *cell, const ee_episode *episode,
                        const double *row, bool seen) {
    const ee_protocol *protocol = tally->protocol;
    const bool failed = episode->failure[0];
    ee_cell_counts *counts = &tally->counts[cell->index];
    counts->failures += failed;
    counts->seen += seen;
    const uint64_t play = hash_play(episode);
    counts->trace = ee_splitmix64_next(&(uint64_t){counts->trace + play});
    counts->first = episode->index == tally->range.first ? play : counts->first;
    counts->varies |= play != counts->first;
    for (size_t i = 0; i < protocol->column_count; i++) {
        ee_figures *figures = &tally->figures[cell->index * protocol->column_count + i];
        const ee_amount amount =
            i == EE_VALUE_RETURN ? return_of(episode) : ee_amount_measured(row[i], episode->turns);
        extend(reach_at(tally, (size_t)(cell->world - protocol->worlds), i), amount, failed);
        extend(reach_at(tally, protocol->world_count, i), amount, failed);
        figures->total += failed && isnan(row[i]) ? 0 : row[i];
        if (!failed) {
            figures->not_binary |= amount.value != 0 && amount.value != 1;
            figures->scored = ee_amount_add(figures->scored, amount);
            figures->lowest = amount.value < figures->lowest.value ? amount : figures->lowest;
            figures->highest = amount.value > figures->highest.value ? amount : figures->highest;
        }
    }
}

ee_curve_point *ee_tally_curve(const ee_tally *tally, size_t world, size_t arm) {
    return &tally->curves[(world * EE_CURVE_ARMS + arm) * EE_CURVE_POINTS];
}

void ee_tally_add(ee_tally *tally, const ee_cell *cell, const ee_episode *episode,
                  const double *row, bool seen) {
    const ee_protocol *protocol = tally->protocol;
    for (ee_tally *part = tally; part; part = part->next) {
        if (episode->index - part->range.first < part->range.count) {
            add_to_cell(part, cell, episode, row, seen);
        }
    }
    if (cell->player->arm < EE_CURVE_ARMS) {
        ee_curve_point *point =
            ee_tally_curve(tally, (size_t)(cell->world - protocol->worlds), cell->player->arm) +
            episode->index / ee_curve_stretch(protocol);
        point->episodes++;
        point->episode_return += row[EE_VALUE_RETURN];
        point->success += row[EE_VALUE_SUCCESS];
    }
}

const ee_figures *ee_tally_at(const ee_tally *tally, size_t cell, size_t column) {
    return &tally->figures[cell * tally->protocol->column_count + column];
}

ee_arm_counts ee_tally_counts(const ee_tally *tally, size_t world, const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    const ee_cell_counts *cells =
        &tally->counts[ee_cell_index(protocol, world, arm->first_player, 0)];
    ee_arm_counts counts = {0};
    for (size_t i = 0; i < arm->player_count * protocol->blocks; i++) {
        counts.episodes += (double)protocol->episodes;
        counts.failures += cells[i].failures;
        counts.seen += cells[i].seen;
    }
    return counts;
}

static bool passes(const ee_metric *reach, double low, double high) {
    return reach->low < low || reach->high > high;
}

ee_metric ee_tally_bounds(const ee_tally *tally, const ee_cell *cell, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    const char *name = protocol->columns[column];
    const ee_metric bounds = ee_column_bounds(protocol, cell->world, cell->player, name);
    /* What the protocol states, it states of all worlds. */
    const ee_metric stated =
        ee_stated_bounds(protocol, (ee_metric){name, .low = -INFINITY, .high = INFINITY});
    const size_t world = (size_t)(cell->world - protocol->worlds);
    if (passes(reach_at(tally, world, column), bounds.low, bounds.high) ||
        passes(reach_at(tally, protocol->world_count, column), stated.low, stated.high)) {
        return (ee_metric){name, NAN, NAN};
    }
    return bounds;
}
