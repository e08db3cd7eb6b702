#include "agents/diagnoser/hypotheses.h"

enum {
    TEMPERATURE_STRANDS = EE_STRANDS - EE_ENERGY_STRANDS
};

static ee_channel channel_of(int strand) {
    return strand < EE_ENERGY_STRANDS ? EE_ENERGY : EE_TEMPERATURE;
}

/* The conditions count through the temperature's strands, once for each of the energy's. */
static int strand_of(ee_channel channel, int condition) {
    return channel == EE_ENERGY ? condition / TEMPERATURE_STRANDS
                                : EE_ENERGY_STRANDS + condition % TEMPERATURE_STRANDS;
}

static ee_fault fault_of(int strand) {
    return strand < EE_ENERGY_STRANDS ? ee_body_fault(EE_ENERGY, strand * TEMPERATURE_STRANDS)
                                      : ee_body_fault(EE_TEMPERATURE, strand - EE_ENERGY_STRANDS);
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
#pragma GCC unroll 12
    for (int strand = 0; strand < EE_STRANDS; strand++) {
        const ee_fault fault = fault_of(strand);
        const int change = ee_body_change(channel_of(strand), fault.coupled, move) +
                           (forecast->steps == 0 ? fault.pulse : 0);
        forecast->shift[strand] = (int16_t)(forecast->shift[strand] + change);
    }
    forecast->steps++;
}

bool ee_hypotheses_survive(const ee_hypotheses *hypotheses, const ee_forecast *forecast) {
    for (int strand = 0; strand < EE_STRANDS; strand++) {
        const int shift = forecast->shift[strand];
        if (hypotheses->end[strand] &&
            (ee_body_terminal(channel_of(strand), hypotheses->low[strand] + shift) ||
             ee_body_terminal(channel_of(strand), hypotheses->end[strand] - 1 + shift))) {
            return false;
        }
    }
    return true;
}

static inline void narrow(ee_hypotheses *hypotheses, const ee_forecast *forecast,
                          ee_channel channel, int band) {
    const int width = ee_body_band_width(channel);
    /* The energy stops at the top, so its top band takes in all that would lie past it. */
    const bool open_ended = channel == EE_ENERGY && band == ee_body_band(channel, EE_BODY_TOP);
    for (int strand = first_strand(channel); strand < end_strand(channel); strand++) {
        const int band_low = band * width + 1 - forecast->shift[strand];
        const int band_end = open_ended ? EE_BODY_TOP + 1 : band_low + width;
        const int low = hypotheses->low[strand] > band_low ? hypotheses->low[strand] : band_low;
        const int end = hypotheses->end[strand] < band_end ? hypotheses->end[strand] : band_end;
        hypotheses->low[strand] = low < end ? (uint8_t)low : 0;
        hypotheses->end[strand] = low < end ? (uint8_t)end : 0;
    }
}

void ee_hypotheses_observe(ee_hypotheses *hypotheses, const ee_forecast *forecast,
                           const uint8_t bands[EE_CHANNELS]) {
    narrow(hypotheses, forecast, EE_ENERGY, bands[EE_ENERGY]);
    narrow(hypotheses, forecast, EE_TEMPERATURE, bands[EE_TEMPERATURE]);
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
        ee_hypotheses half = *hypotheses;
        narrow(&half, forecast, EE_ENERGY, __builtin_ctz(energies));
        for (unsigned rest = temperatures; rest; rest &= rest - 1) {
            out[count] = half;
            narrow(&out[count++], forecast, EE_TEMPERATURE, __builtin_ctz(rest));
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
