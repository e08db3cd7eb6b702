#include "worlds/minigrid/tiles.h"

#include "worlds/minigrid/cell.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLES = 3 /* along each side of a pixel */
};

typedef enum figure {
    END,
    BLOCK, /* left, right, top, bottom */
    DISC,  /* x, y, radius */
    WAVES
} figure;

typedef enum ink {
    BLACK,
    OWN,
    SHADED,
    RULING,
    ORANGE,
    ARROW,
    INK_COUNT
} ink;

/* In a square of side 1. A later stroke covers an earlier one. */
typedef struct stroke {
    figure figure;
    ink ink;
    double at[4];
} stroke;

static const stroke ruling[] = {
    {BLOCK, RULING, {0, 0.031, 0, 1}}, {BLOCK, RULING, {0, 1, 0, 0.031}}, {END}};
static const stroke solid[] = {{BLOCK, OWN, {0, 1, 0, 1}}, {END}};
static const stroke lava[] = {{BLOCK, ORANGE, {0, 1, 0, 1}}, {WAVES, BLACK}, {END}};
static const stroke ball[] = {{DISC, OWN, {0.5, 0.5, 0.31}}, {END}};
static const stroke open_door[] = {
    {BLOCK, OWN, {0.88, 1, 0, 1}}, {BLOCK, BLACK, {0.92, 0.96, 0.04, 0.96}}, {END}};
static const stroke locked_door[] = {{BLOCK, OWN, {0, 1, 0, 1}},
                                     {BLOCK, SHADED, {0.06, 0.94, 0.06, 0.94}},
                                     {BLOCK, OWN, {0.52, 0.75, 0.5, 0.56}},
                                     {END}};
static const stroke closed_door[] = {{BLOCK, OWN, {0, 1, 0, 1}},
                                     {BLOCK, BLACK, {0.04, 0.96, 0.04, 0.96}},
                                     {BLOCK, OWN, {0.08, 0.92, 0.08, 0.92}},
                                     {BLOCK, BLACK, {0.12, 0.88, 0.12, 0.88}},
                                     {DISC, OWN, {0.75, 0.5, 0.08}},
                                     {END}};
static const stroke key[] = {
    {BLOCK, OWN, {0.5, 0.63, 0.31, 0.88}}, {BLOCK, OWN, {0.38, 0.5, 0.59, 0.66}},
    {BLOCK, OWN, {0.38, 0.5, 0.81, 0.88}}, {DISC, OWN, {0.56, 0.28, 0.19}},
    {DISC, BLACK, {0.56, 0.28, 0.064}},    {END}};
static const stroke box[] = {{BLOCK, OWN, {0.12, 0.88, 0.12, 0.88}},
                             {BLOCK, BLACK, {0.18, 0.82, 0.18, 0.82}},
                             {BLOCK, OWN, {0.16, 0.84, 0.47, 0.53}},
                             {END}};

static const stroke *const drawings[EE_GRID_KIND_COUNT] = {[EE_GRID_WALL] = solid,
                                                           [EE_GRID_CLOSED_DOOR] = closed_door,
                                                           [EE_GRID_LOCKED_DOOR] = locked_door,
                                                           [EE_GRID_OPEN_DOOR] = open_door,
                                                           [EE_GRID_KEY] = key,
                                                           [EE_GRID_BALL] = ball,
                                                           [EE_GRID_BOX] = box,
                                                           [EE_GRID_GOAL] = solid,
                                                           [EE_GRID_LAVA] = lava,
                                                           [EE_GRID_PRIZE_KEY] = key,
                                                           [EE_GRID_BOXED_KEY] = box};

static const uint8_t palette[EE_GRID_COLOUR_COUNT][3] = {
    {255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {112, 39, 195}, {255, 255, 0}, {100, 100, 100}};

/* The package keeps the corners of lines and triangles as floats, which moves some edges. */
static bool near_line(double x, double y, float from_x, float from_y, float to_x, float to_y) {
    const float run = to_x - from_x;
    const float rise = to_y - from_y;
    const float length = sqrtf(run * run + rise * rise);
    const double unit_x = run / length;
    const double unit_y = rise / length;
    const double along = fmin(fmax((x - from_x) * unit_x + (y - from_y) * unit_y, 0), length);
    const double off_x = x - (from_x + along * unit_x);
    const double off_y = y - (from_y + along * unit_y);
    return sqrt(off_x * off_x + off_y * off_y) <= 0.03;
}

static bool on_waves(double x, double y) {
    static const float turns[] = {0.1F, 0.3F, 0.5F, 0.7F, 0.9F};
    static const float levels[][2] = {{0.3F, 0.4F}, {0.5F, 0.6F}, {0.7F, 0.8F}};
    for (int wave = 0; wave < 3; wave++) {
        const float *level = levels[wave];
        for (int i = 0; i < 4 && y > level[0] - 0.04 && y < level[1] + 0.04; i++) {
            if (x > turns[i] - 0.04 && x < turns[i + 1] + 0.04 &&
                near_line(x, y, turns[i], level[i % 2], turns[i + 1], level[1 - i % 2])) {
                return true;
            }
        }
    }
    return false;
}

static bool on_agent(double x, double y, int heading) {
    /* The cosine and sine of each quarter turn back, as doubles give them. */
    static const double turns[4][2] = {{1, 0},
                                       {6.123233995736766e-17, -1},
                                       {-1, -1.2246467991473532e-16},
                                       {-1.8369701987210297e-16, 1}};
    const double *turn = turns[heading];
    const double forward = 0.5 + (x - 0.5) * turn[0] - (y - 0.5) * turn[1] - 0.12F;
    const double sideways = 0.5 + (y - 0.5) * turn[0] + (x - 0.5) * turn[1] - 0.19F;

    /* Barycentric weights along the arrow's base and along its flank. */
    const float base = 0.81F - 0.19F;
    const float flank_x = 0.87F - 0.12F;
    const float flank_y = 0.5F - 0.19F;
    const float base_base = base * base;
    const float base_flank = base * flank_y;
    const float flank_flank = flank_x * flank_x + flank_y * flank_y;
    const float scale = 1 / (base_base * flank_flank - base_flank * base_flank);
    const double on_base = base * sideways;
    const double on_flank = flank_x * forward + flank_y * sideways;
    const double u = (flank_flank * on_base - base_flank * on_flank) * scale;
    const double v = (base_base * on_flank - base_flank * on_base) * scale;
    return u >= 0 && v >= 0 && u + v < 1;
}

static bool covers(const stroke *one, double x, double y) {
    const double *at = one->at;
    switch (one->figure) {
    case BLOCK:
        return x >= at[0] && x <= at[1] && y >= at[2] && y <= at[3];
    case DISC:
        return (x - at[0]) * (x - at[0]) + (y - at[1]) * (y - at[1]) <= at[2] * at[2];
    default:
        return on_waves(x, y);
    }
}

static ink ink_at(const stroke *strokes, double x, double y, ink beneath) {
    for (; strokes && strokes->figure != END; strokes++) {
        beneath = covers(strokes, x, y) ? strokes->ink : beneath;
    }
    return beneath;
}

static void mix_inks(uint8_t out[INK_COUNT][3], uint8_t cell, bool lit) {
    static const uint8_t orange[] = {255, 128, 0};
    const uint8_t *own = palette[ee_minigrid_codes[cell][1]];
    for (int channel = 0; channel < 3; channel++) {
        const uint8_t inks[] = {[OWN] = own[channel],
                                [SHADED] = (uint8_t)(0.45 * own[channel]),
                                [RULING] = palette[EE_GRID_GREY][channel],
                                [ORANGE] = orange[channel],
                                [ARROW] = palette[EE_GRID_RED][channel]};
        for (int i = 0; i < INK_COUNT; i++) {
            out[i][channel] = lit ? (uint8_t)(inks[i] + 0.3 * (255 - inks[i])) : inks[i];
        }
    }
}

/* Rows are averaged first, and the rounding of those means shows in the result. */
static void blend(uint8_t *out, const uint8_t *const *samples) {
    for (int channel = 0; channel < 3; channel++) {
        double total = 0;
        for (int i = 0; i < SAMPLES * SAMPLES; i += SAMPLES) {
            total +=
                (samples[i][channel] + samples[i + 1][channel] + samples[i + 2][channel]) / 3.0;
        }
        out[channel] = (uint8_t)(total / SAMPLES);
    }
}

void ee_grid_paint_tile(uint8_t *out, int size, uint8_t cell, int agent, bool lit) {
    const double fine = size * SAMPLES;
    const stroke *strokes = drawings[ee_grid_kind_of(cell)];
    uint8_t inks[INK_COUNT][3];
    mix_inks(inks, cell, lit);
    for (int pixel = 0; pixel < size * size; pixel++, out += 3) {
        const int left = pixel % size * SAMPLES;
        const int top = pixel / size * SAMPLES;
        double xs[SAMPLES], ys[SAMPLES];
        for (int i = 0; i < SAMPLES; i++) {
            xs[i] = (left + i + 0.5) / fine;
            ys[i] = (top + i + 0.5) / fine;
        }
        const uint8_t *samples[SAMPLES * SAMPLES];
        bool plain = true;
        for (int i = 0; i < SAMPLES * SAMPLES; i++) {
            const double x = xs[i % SAMPLES];
            const double y = ys[i / SAMPLES];
            const bool arrow = agent != EE_GRID_NO_AGENT && on_agent(x, y, agent);
            samples[i] = inks[arrow ? ARROW : ink_at(strokes, x, y, ink_at(ruling, x, y, BLACK))];
            plain = plain && samples[i] == samples[0];
        }
        if (plain) {
            memcpy(out, samples[0], 3);
        } else {
            blend(out, samples);
        }
    }
}
