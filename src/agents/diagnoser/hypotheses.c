#include "agents/diagnoser/hypotheses.h"

enum {
    TEMPERATURE_STRANDS = EE_STRANDS - EE_ENERGY_STRANDS
};

/* The strands of ee_body_fault as tables, where -1 is yes. The loops over them have no branch, so
 * that compilers turn each into a few vector instructions. */
static const int16_t IS_ENERGY[EE_STRAND_LANES] = {-1, -1};
static const int16_t IS_COUPLED[EE_STRAND_LANES] = {-1, 0, -1, -1, -1, -1, -1};
static const int16_t PULSE[EE_STRAND_LANES] = {0, 0, -16, -4, 0, 4, 16, -16, -4, 0, 4, 16};

static inline int16_t pick(int16_t mask, int yes, int no) {
    return (int16_t)((mask & yes) | (~mask & no));
}

static ee_channel channel_of(int strand) {
    return strand < EE_ENERGY_STRANDS ? EE_ENERGY : EE_TEMPERATURE;
}

/* The conditions count through the temperature's strands, once for each of the energy's. */
static int strand_of(ee_channel channel, int condition) {
    return channel == EE_ENERGY ? condition / TEMPERATURE_STRANDS
                                : EE_ENERGY_STRANDS + condition % TEMPERATURE_STRANDS;
}

static int first_strand(ee_channel channel) {
    return channel == EE_ENERGY ? 0 : EE_ENERGY_STRANDS;
}

static int end_strand(ee_channel channel) {
    return channel == EE_ENERGY ? EE_ENERGY_STRANDS : EE_STRANDS;
}

static bool reproduces(const ee_body_observation *seen, ee_channel channel, int initial) {
    uint8_t rows[EE_CALIBRATION_ROWS][EE_CHANNELS];
    bool same = ee_body_band(channel, initial) == seen->calibration[0][channel] &&
                ee_body_calibrate(rows, channel, initial);
    for (int row = 0; same && row < EE_CALIBRATION_ROWS; row++) {
        same = rows[row][channel] == seen->calibration[row][channel];
    }
    return same;
}

ee_hypotheses ee_hypotheses_calibrate(const ee_body_observation *seen) {
    ee_hypotheses hypotheses = {0};
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        uint8_t low = 0;
        uint8_t end = 0;
        for (int initial = 1; initial <= EE_BODY_TOP; initial++) {
            if (reproduces(seen, channel, initial)) {
                low = low ? low : (uint8_t)initial;
                end = (uint8_t)(initial + 1);
            }
        }
        for (int strand = first_strand(channel); strand < end_strand(channel); strand++) {
            hypotheses.low[strand] = low;
            hypotheses.end[strand] = end;
        }
    }
    return hypotheses;
}

void ee_forecast_step(ee_forecast *forecast, int move) {
    const int16_t first = forecast->steps == 0 ? -1 : 0;
    const int energy = ee_body_change(EE_ENERGY, true, move);
    const int temperature = ee_body_change(EE_TEMPERATURE, true, move);
    for (int strand = 0; strand < EE_STRAND_LANES; strand++) {
        const int16_t coupled = pick(IS_ENERGY[strand], energy, temperature);
        const int16_t uncoupled = pick(IS_ENERGY[strand], ee_body_change(EE_ENERGY, false, move),
                                       ee_body_change(EE_TEMPERATURE, false, move));
        const int change = pick(IS_COUPLED[strand], coupled, uncoupled) + (first & PULSE[strand]);
        forecast->shift[strand] = (int16_t)(forecast->shift[strand] + change);
    }
    forecast->steps++;
}

bool ee_hypotheses_survive(const ee_hypotheses *hypotheses, const ee_forecast *forecast) {
    int16_t terminal = 0;
#pragma GCC unroll 1
    for (int strand = 0; strand < EE_STRAND_LANES; strand++) {
        const int16_t low = (int16_t)(hypotheses->low[strand] + forecast->shift[strand]);
        const int16_t end = (int16_t)(hypotheses->end[strand] + forecast->shift[strand]);
        const int outside = (low <= 0) | ((end > EE_BODY_TOP) & ~IS_ENERGY[strand]);
        terminal = (int16_t)(terminal | (outside & (hypotheses->end[strand] != 0)));
    }
    return !terminal;
}

void ee_hypotheses_observe(ee_hypotheses *restrict hypotheses, const ee_forecast *restrict forecast,
                           const uint8_t bands[EE_CHANNELS]) {
    const int energy = bands[EE_ENERGY] * ee_body_band_width(EE_ENERGY) + 1;
    const int temperature = bands[EE_TEMPERATURE] * ee_body_band_width(EE_TEMPERATURE) + 1;
    /* The energy stops at the top, so its top band takes in all that would lie past it. */
    const bool top = bands[EE_ENERGY] == ee_body_band(EE_ENERGY, EE_BODY_TOP);
    const int energy_width = top ? EE_BODY_TOP : ee_body_band_width(EE_ENERGY);
    for (int strand = 0; strand < EE_STRAND_LANES; strand++) {
        const int16_t mask = IS_ENERGY[strand];
        const int16_t from = (int16_t)(pick(mask, energy, temperature) - forecast->shift[strand]);
        const int16_t to =
            (int16_t)(from + pick(mask, energy_width, ee_body_band_width(EE_TEMPERATURE)));
        const int16_t low =
            (int16_t)(hypotheses->low[strand] > from ? hypotheses->low[strand] : from);
        const int16_t end = (int16_t)(hypotheses->end[strand] < to ? hypotheses->end[strand] : to);
        hypotheses->low[strand] = low < end ? (uint8_t)low : 0;
        hypotheses->end[strand] = low < end ? (uint8_t)end : 0;
    }
}

/* A strand is no wider than a band, so its two ends show every band that it can. */
static inline unsigned possible_bands(const ee_hypotheses *hypotheses, const ee_forecast *forecast,
                                      ee_channel channel) {
    unsigned bands = 0;
    for (int strand = first_strand(channel); strand < end_strand(channel); strand++) {
        if (hypotheses->end[strand]) {
            const int shift = forecast->shift[strand];
            bands |= 1U << ee_body_band(channel, ee_body_clamp(hypotheses->low[strand] + shift));
            bands |=
                1U << ee_body_band(channel, ee_body_clamp(hypotheses->end[strand] - 1 + shift));
        }
    }
    return bands;
}

size_t ee_hypotheses_split(ee_hypotheses out[EE_OUTCOME_LIMIT], const ee_hypotheses *hypotheses,
                           const ee_forecast *forecast) {
    const unsigned temperatures = possible_bands(hypotheses, forecast, EE_TEMPERATURE);
    size_t count = 0;
    for (unsigned energies = possible_bands(hypotheses, forecast, EE_ENERGY); energies;
         energies &= energies - 1) {
        for (unsigned rest = temperatures; rest; rest &= rest - 1) {
            const uint8_t bands[] = {(uint8_t)__builtin_ctz(energies),
                                     (uint8_t)__builtin_ctz(rest)};
            out[count] = *hypotheses;
            ee_hypotheses_observe(&out[count++], forecast, bands);
        }
    }
    return count;
}

uint32_t ee_hypotheses_count(const ee_hypotheses *hypotheses) {
    uint32_t members[EE_CHANNELS] = {0};
    for (int strand = 0; strand < EE_STRANDS; strand++) {
        members[channel_of(strand)] += hypotheses->end[strand] - hypotheses->low[strand];
    }
    return members[EE_ENERGY] * members[EE_TEMPERATURE];
}

unsigned ee_hypotheses_labels(const ee_hypotheses *hypotheses) {
    unsigned labels = 0;
#pragma GCC unroll 20
    for (int condition = 0; condition < EE_BODY_CONDITIONS; condition++) {
        const unsigned possible = (hypotheses->end[strand_of(EE_ENERGY, condition)] != 0) &
                                  (hypotheses->end[strand_of(EE_TEMPERATURE, condition)] != 0);
        labels |= possible << ee_body_label(condition);
    }
    return labels;
}

ee_label ee_hypotheses_answer(const ee_hypotheses *hypotheses) {
    const unsigned labels = ee_hypotheses_labels(hypotheses);
    return labels && !(labels & (labels - 1)) ? (ee_label)__builtin_ctz(labels) : EE_LABEL_UNKNOWN;
}

bool ee_hypotheses_hold(const ee_hypotheses *hypotheses, const uint8_t initial[EE_CHANNELS],
                        int condition) {
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        const int strand = strand_of(channel, condition);
        if (initial[channel] < hypotheses->low[strand] ||
            initial[channel] >= hypotheses->end[strand]) {
            return false;
        }
    }
    return true;
}
