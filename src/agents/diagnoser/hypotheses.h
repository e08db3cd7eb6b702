/* What a diagnoser still holds possible about a body.
 *
 * A strand is one way in which one channel may behave: two for the energy and ten for the
 * temperature. Each step adds the same amount to every value of a strand, so the initial values
 * that agree with the sensors are always an interval. Clamping could break that, but for a body
 * that survived calibration it changes no band and no terminal state within EE_PROBE_LIMIT steps:
 * a full energy cannot fall out of the top band so fast, and the first step cannot reach either end
 * of the temperature before its pulse. */
#ifndef EE_AGENTS_DIAGNOSER_HYPOTHESES_H
#define EE_AGENTS_DIAGNOSER_HYPOTHESES_H

#include "base/status.h"
#include "worlds/body/equations.h"

enum {
    EE_PROBE_LIMIT = 8, /* steps between two restores */
    EE_ENERGY_STRANDS = 2,
    EE_STRANDS = EE_ENERGY_STRANDS + 2 * EE_BODY_PULSES,
    EE_STRAND_LANES = 16,    /* the strands, and empty ones to fill a vector register */
    EE_OUTCOME_LIMIT = 4 * 8 /* pairs of bands */
};

/* Strand s holds the initial values from low[s] up to, but without, end[s]. An empty one is 0, 0,
 * so equal sets have equal bytes. */
typedef struct ee_hypotheses {
    uint8_t low[EE_STRAND_LANES], end[EE_STRAND_LANES];
} ee_hypotheses;

/* How far each strand has moved since the last restore. Zeroed, it is the restored body. */
typedef struct ee_forecast {
    int16_t shift[EE_STRAND_LANES];
    int16_t steps;
} ee_forecast;

ee_hypotheses ee_hypotheses_calibrate(const ee_body_observation *seen);

void ee_forecast_step(ee_forecast *forecast, int move);

/* Whether no member is at a terminal value. */
bool ee_hypotheses_survive(const ee_hypotheses *hypotheses, const ee_forecast *forecast);

/* Removes the members that would show other bands. */
void ee_hypotheses_observe(ee_hypotheses *hypotheses, const ee_forecast *forecast,
                           const uint8_t bands[EE_CHANNELS]);

/* What would remain after each pair of bands that is possible. Every member must survive.
 * Returns their number. */
size_t ee_hypotheses_split(ee_hypotheses out[EE_OUTCOME_LIMIT], const ee_hypotheses *hypotheses,
                           const ee_forecast *forecast);

/* The number of pairs of an energy and a temperature hypothesis. */
uint32_t ee_hypotheses_count(const ee_hypotheses *hypotheses);

/* The labels of those pairs, with bit L for label L. */
unsigned ee_hypotheses_labels(const ee_hypotheses *hypotheses);

/* The one label left, or unknown. */
ee_label ee_hypotheses_answer(const ee_hypotheses *hypotheses);

/* For whoever knows the truth. */
bool ee_hypotheses_hold(const ee_hypotheses *hypotheses, const uint8_t initial[EE_CHANNELS],
                        int condition);

#endif
