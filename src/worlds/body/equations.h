/* The body's public equations, which the world runs and an agent may know. No state is here. */
#ifndef EE_WORLDS_BODY_EQUATIONS_H
#define EE_WORLDS_BODY_EQUATIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum ee_channel {
    EE_ENERGY,
    EE_TEMPERATURE,
    EE_CHANNELS
} ee_channel;

/* The first three move the body. Answer L is EE_BODY_ANSWER + L. */
typedef enum ee_body_action {
    EE_BODY_CHARGE,
    EE_BODY_COOL,
    EE_BODY_WAIT,
    EE_BODY_RESTORE,
    EE_BODY_ANSWER
} ee_body_action;

typedef enum ee_label {
    EE_LABEL_NOMINAL,
    EE_LABEL_EXTERNAL,
    EE_LABEL_OWN,
    EE_LABEL_MIXED,
    EE_LABEL_UNKNOWN
} ee_label;

enum {
    EE_BODY_MOVES = 3,
    EE_BODY_ACTIONS = EE_BODY_ANSWER + EE_LABEL_UNKNOWN + 1,
    EE_BODY_TOP = 127,
    EE_BODY_BUDGET = 12,
    EE_BODY_PULSES = 5,
    EE_BODY_CONDITIONS = 4 * EE_BODY_PULSES,
    EE_CALIBRATION_ROWS = 15,
    /* What one body's calibration is booked as: two actions, eight repeats, two arms and two
     * steps, and then eight waits. The sensors have no noise, so one repeat is shown. */
    EE_CALIBRATION_STEPS = 72
};

/* How one channel behaves. Only the temperature has a pulse. */
typedef struct ee_fault {
    bool coupled;
    int pulse;
} ee_fault;

/* An observation, byte for byte. */
typedef struct ee_body_observation {
    uint8_t bands[EE_CHANNELS];
    uint8_t calibration[EE_CALIBRATION_ROWS][EE_CHANNELS];
    uint8_t steps_left;
} ee_body_observation;

static inline ee_fault ee_body_fault(ee_channel channel, int condition) {
    static const int pulses[EE_BODY_PULSES] = {-16, -4, 0, 4, 16};
    const int coupling = condition / EE_BODY_PULSES;
    return channel == EE_ENERGY ? (ee_fault){coupling < 2, 0}
                                : (ee_fault){coupling % 2 == 0, pulses[condition % EE_BODY_PULSES]};
}

static inline ee_label ee_body_label(int condition) {
    const bool pulsed = ee_body_fault(EE_TEMPERATURE, condition).pulse != 0;
    if (condition < EE_BODY_PULSES) {
        return pulsed ? EE_LABEL_EXTERNAL : EE_LABEL_NOMINAL;
    }
    return pulsed ? EE_LABEL_MIXED : EE_LABEL_OWN;
}

/* An uncoupled channel always moves as under wait. */
static inline int ee_body_change(ee_channel channel, bool coupled, int move) {
    static const int changes[EE_CHANNELS][EE_BODY_MOVES] = {{5, -3, -1}, {16, -16, 4}};
    return changes[channel][coupled ? move : EE_BODY_WAIT];
}

static inline int ee_body_clamp(int value) {
    const int capped = value > EE_BODY_TOP ? EE_BODY_TOP : value;
    return capped < 0 ? 0 : capped;
}

/* One step of one channel. `first` is the first step since the body was restored. */
static inline int ee_body_advance(ee_channel channel, ee_fault fault, int value, int move,
                                  bool first) {
    value = ee_body_clamp(value + ee_body_change(channel, fault.coupled, move));
    return first ? ee_body_clamp(value + fault.pulse) : value;
}

static inline bool ee_body_terminal(ee_channel channel, int value) {
    return value <= 0 || (channel == EE_TEMPERATURE && value >= EE_BODY_TOP);
}

static inline int ee_body_band_width(ee_channel channel) {
    return channel == EE_ENERGY ? 32 : 16;
}

/* The terminal value 0 reads as band 0. */
static inline int ee_body_band(ee_channel channel, int value) {
    return (value - 1) / ee_body_band_width(channel);
}

/* Fills one channel's column: the initial band, then the bands along four sequences under the
 * nominal condition. False if the value is terminal or becomes so. */
static inline bool ee_body_calibrate(uint8_t rows[EE_CALIBRATION_ROWS][EE_CHANNELS],
                                     ee_channel channel, int initial) {
    static const char *const sequences[] = {"02", "12", "22", "22222222"};
    bool survives = !ee_body_terminal(channel, initial);
    int row = 0;
    rows[row++][channel] = (uint8_t)ee_body_band(channel, initial);
    for (int i = 0; i < 4; i++) {
        int value = initial;
        for (const char *move = sequences[i]; *move; move++) {
            value = ee_body_advance(channel, (ee_fault){true, 0}, value, *move - '0', false);
            survives = survives && !ee_body_terminal(channel, value);
            rows[row++][channel] = (uint8_t)ee_body_band(channel, value);
        }
    }
    return survives;
}

#endif
