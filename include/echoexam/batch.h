/* Many MiniGrid or BabyAI worlds of one id, stepped together into the caller's buffers.
 *
 * For the same seeds and actions, each world equals one of the `minigrid` package. One thread uses
 * a batch at a time. A batch that was idle at a fork() works in both processes.
 *
 * Every struct starts with its `size`: zero the struct, and set that to its sizeof. */
#ifndef ECHOEXAM_BATCH_H
#define ECHOEXAM_BATCH_H

#include "echoexam/status.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ee_batch ee_batch;

/* The bytes of one observation, and the wrapper of `minigrid` that gives the same. For the image
 * alone (ImgObsWrapper), leave `directions` and `missions` out of the buffers. */
typedef enum ee_batch_form {
    EE_FORM_PARTIAL,    /* view x view x 3 */
    EE_FORM_FULL,       /* width x height x 3: FullyObsWrapper */
    EE_FORM_ONE_HOT,    /* view x view x 20: OneHotPartialObsWrapper */
    EE_FORM_FLAT,       /* the view, then 96 x 28 for the mission: FlatObsWrapper */
    EE_FORM_RGB,        /* the board's pixels, rows first: RGBImgObsWrapper */
    EE_FORM_RGB_PARTIAL /* the view's pixels: RGBImgPartialObsWrapper */
} ee_batch_form;

/* What follows the end of an episode, as in Gymnasium's AutoresetMode. */
typedef enum ee_batch_autoreset {
    EE_AUTORESET_NEXT_STEP, /* the next step resets the world instead, and ignores its action */
    EE_AUTORESET_SAME_STEP, /* it is reset at once; the `final_` buffers get the last observation */
    EE_AUTORESET_DISABLED   /* nothing: more steps play on, as in a single environment */
} ee_batch_autoreset;

typedef enum ee_batch_instructions {
    EE_INSTRUCTIONS_BEST,
    EE_INSTRUCTIONS_SCALAR,
    EE_INSTRUCTIONS_AVX2,
    EE_INSTRUCTIONS_AVX512
} ee_batch_instructions;

typedef struct ee_batch_options {
    size_t size;
    const char *id;        /* such as "MiniGrid-DoorKey-8x8-v0" */
    const char *arguments; /* a JSON object of constructor arguments, or NULL */
    size_t count;          /* of worlds: 1 to 2^24 */
    size_t threads;        /* up to 1024, the caller's included; 0 means 1. It changes no result. */
    ee_batch_form form;
    ee_batch_autoreset autoreset;
    ee_batch_instructions instructions; /* the widest to use, if the processor has them */
    int tile_size;                      /* of the RGB forms: up to 256 pixels; 0 means 8 */
} ee_batch_options;

typedef struct ee_batch_facts {
    size_t size;
    size_t count;
    size_t observation_size; /* in bytes, of one world */
    size_t rank, shape[3];   /* of one observation */
    size_t state_size;       /* of one saved world */
    int width, height, view_size;
    int max_steps;    /* in BabyAI, a short mission may have a lower limit */
    int action_count; /* the action space: 7, or 3 for Dynamic-Obstacles */
    int mission_count;
    ee_batch_instructions instructions; /* those in use */
} ee_batch_facts;

/* Each array is the caller's and has one entry a world. Any may be NULL. */
typedef struct ee_batch_buffers {
    size_t size;
    uint8_t *observations;
    int64_t *directions;
    int32_t *missions; /* see ee_batch_mission */

    /* Only a step writes the rest. */
    double *rewards;
    uint8_t *terminated, *truncated; /* 0 or 1 */

    /* With EE_AUTORESET_SAME_STEP, and only the entries of worlds that ended. */
    uint8_t *final_observations;
    int64_t *final_directions;
    int32_t *final_missions;
} ee_batch_buffers;

/* The ids, then NULL. The strings are static. */
EE_API const char *ee_batch_id(size_t index);

/* The worlds need a reset before their first step. Until they get a seed, their generators are
 * seeded by the system. The options need not outlive the call. */
EE_API ee_status ee_batch_open(ee_batch **out, const ee_batch_options *options);
/* NULL is allowed. */
EE_API void ee_batch_close(ee_batch *batch);

EE_API ee_status ee_batch_describe(const ee_batch *batch, ee_batch_facts *out);

/* The text of a mission, which the batch owns, or NULL if the number is not below mission_count.
 *
 * BabyAI has too many missions to number. There, i stands for the mission that world i has now, and
 * count + i for the last that it gave to `final_missions`. Ask again after the world's next reset.
 */
EE_API const char *ee_batch_mission(const ee_batch *batch, int32_t mission);

/* What ee_batch_reset does to one world. */
enum {
    EE_RESET_KEEP,     /* nothing */
    EE_RESET_UNSEEDED, /* reset(): its generator runs on */
    EE_RESET_SEEDED    /* reset(seed=seeds[i]) */
};

/* Resets worlds, then observes all. `how` has an EE_RESET_ value for each world. If it is NULL all
 * are reset, with seeds unless `seeds` is NULL too. Here and below, `out` may be NULL.
 *
 * With arguments so tight that a start cannot be laid out, this or a step fails
 * (world_does_not_fit), and that world needs another reset. Any other refusal changes nothing. */
EE_API ee_status ee_batch_reset(ee_batch *batch, const ee_batch_buffers *out, const uint64_t *seeds,
                                const uint8_t *how);

/* Steps every world once. An action is 0 to 6 in every family. */
EE_API ee_status ee_batch_step(ee_batch *batch, const ee_batch_buffers *out,
                               const int64_t *actions);

/* Observes every world as it stands. */
EE_API ee_status ee_batch_observe(ee_batch *batch, const ee_batch_buffers *out);

/* Saves or restores the worlds from `first` on, generators included, even before their first
 * reset. `size` is a multiple of state_size. A state fits any world of a batch with the same id
 * and layout arguments. Loading refuses (bad_state) any other bytes, and then changes nothing. */
EE_API ee_status ee_batch_save(const ee_batch *batch, void *out, size_t size, size_t first);
EE_API ee_status ee_batch_load(ee_batch *batch, const void *states, size_t size, size_t first);

typedef struct ee_batch_world {
    size_t size;
    int x, y, direction;
    int carrying[3]; /* type, colour and state; all 0 for an empty hand */
    int mission;
    int ended; /* 1 if its last step terminated or truncated */
    int64_t steps;
} ee_batch_world;

EE_API ee_status ee_batch_inspect(const ee_batch *batch, ee_batch_world *out, size_t world);

/* grid.encode(): `size` is width x height x 3 bytes, and the agent is not shown. */
EE_API ee_status ee_batch_grid(const ee_batch *batch, uint8_t *out, size_t size, size_t world);

typedef enum ee_batch_picture {
    EE_PICTURE_HIGHLIGHTED, /* the board, with the squares in sight lit */
    EE_PICTURE_PLAIN,
    EE_PICTURE_VIEW /* agent_pov */
} ee_batch_picture;

/* get_frame(), rows first. `size` is 3 x tile_size^2 bytes for each square of the board or view. */
EE_API ee_status ee_batch_render(ee_batch *batch, uint8_t *out, size_t size, size_t world,
                                 ee_batch_picture picture, int tile_size);

#ifdef __cplusplus
}
#endif

#endif
