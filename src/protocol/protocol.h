/* A checked protocol, and the cells and episodes that it lists. docs/reference/protocol.md is the
 * reference. Once loaded it never changes, so threads share it. */
#ifndef EE_PROTOCOL_PROTOCOL_H
#define EE_PROTOCOL_PROTOCOL_H

#include "base/files.h"
#include "base/text.h"
#include "contract/agent.h"
#include "contract/world.h"
#include "evidence/episode.h"

enum {
    EE_PROTOCOL_SIZE_LIMIT = 1 << 20,
    EE_WORLD_LIMIT = 1000,
    EE_PLAYER_LIMIT = 1000,
    EE_CELL_LIMIT = 100000,
    EE_EPISODE_LIMIT = 100000000,
    EE_COLUMN_LIMIT = 64,
    EE_REPLICATE_LABEL_SIZE = 65 /* holds what ee_name_check accepts */
};

/* first + block * block_stride. */
typedef struct ee_seed_formula {
    uint64_t first, block_stride;
} ee_seed_formula;

typedef struct ee_named_world {
    const char *name;
    const json_t *entry;
    const ee_world_kind *kind;
    ee_world_facts facts;
} ee_named_world;

/* Episodes outside the exam: a stretch of one world's seeds. */
typedef struct ee_training_world {
    ee_named_world world;
    ee_seed_formula seeds;
    uint64_t count; /* for "trained_on" */
} ee_training_world;

typedef struct ee_training_worlds {
    ee_training_world *items;
    size_t count;
} ee_training_worlds;

/* An arm, or one replicate of it. */
typedef struct ee_player {
    const char *name; /* the arm's */
    size_t arm, replicate;
    char label[EE_REPLICATE_LABEL_SIZE]; /* the replicate's, or else its position */
    const char *checkpoint;              /* as written, or NULL; see protocol/checkpoint.h */
    json_t *entry;                       /* with the replicate's members laid over it */
    const ee_agent_kind *kind;
    ee_agent_facts facts;
    size_t width;
    size_t workers; /* the most cells of the arm that run at once; 0 for no cap */
    bool fresh;     /* a new agent for every episode or batch */
    bool examined;  /* not so the player of a training phase */
    bool per_world; /* each world has a training run of its own */
    bool has_public_seed, adds_world_seed;
    ee_seed_formula public_seed;
    const struct ee_training **trainings; /* the source of its memory in each world, or NULL */
    const char *memory_file;              /* or NULL */
    ee_training_worlds trained_on;
} ee_player;

typedef struct ee_arm {
    const char *name;
    size_t first_player, player_count;
    bool replicated;
} ee_arm;

/* Trains one memory for each block. Its worlds take turns, episode by episode. */
typedef struct ee_training {
    ee_player player; /* whose name is the phase's */
    size_t episodes;
    ee_training_worlds worlds;
} ee_training;

typedef struct ee_study ee_study; /* protocol/study.h */

typedef struct ee_protocol {
    json_t *document; /* after --set; as ee_json_write stores it, it gives `digest` */
    json_t *resolved; /* the same with its parameters filled in, which all entries point into */
    json_t *overrides;
    ee_digest digest;
    ee_path file; /* absolute, or empty for a bundled one */
    ee_path base;
    ee_result_format format;

    size_t world_count, arm_count, player_count, training_count, claim_count;
    ee_named_world *worlds;
    ee_arm *arms;
    ee_player *players;
    ee_training *trainings;
    struct ee_claim *claims; /* one block of memory, which claims/ fills in */

    size_t blocks, episodes;
    bool stops_early;      /* then `blocks` is cut to those that were played */
    size_t planned_blocks; /* and this stays */
    uint32_t step_limit;
    bool sealed;
    ee_seed_formula seeds;
    double alpha;

    /* steps, return, success, then the metrics of all worlds and agents */
    size_t column_count;
    const char *columns[EE_COLUMN_LIMIT];
    uint64_t claimed_less; /* a bit for each column of which some claim wants less */

    const ee_study *study; /* or NULL */
    const json_t *study_entry;
    json_t *inputs; /* every path that it names */
} ee_protocol;

void ee_protocol_free(ee_protocol **protocol);

/* One world, player and block. Cells are numbered in that order, the block changing fastest. */
typedef struct ee_cell {
    size_t index, block;
    const ee_named_world *world;
    const ee_player *player;
    size_t number; /* its index among the planned cells, which names its files */
} ee_cell;

size_t ee_cell_count(const ee_protocol *protocol);
size_t ee_cell_index(const ee_protocol *protocol, size_t world, size_t player, size_t block);
ee_cell ee_cell_at(const ee_protocol *protocol, size_t index);
/* Whether the cell of that number is one of those played. */
bool ee_cell_numbered(ee_cell *out, const ee_protocol *protocol, size_t number);
/* The cell to start as number `turn`: block by block, so that arms and worlds are mixed. */
ee_cell ee_cell_in_turn(const ee_protocol *protocol, size_t turn);
/* How many episodes the batch that starts at episode `first` has. */
size_t ee_cell_batch(const ee_protocol *protocol, const ee_cell *cell, size_t first);
/* Its arm's name, with its replicate if the arm has any. */
ee_phrase ee_player_name(const ee_protocol *protocol, const ee_player *player);
/* Yields `status`. If it is a failure, names the cell in the error. */
ee_status ee_cell_blame(const ee_cell *cell, ee_status status);

/* Where a column stands among the values of that world's and player's episodes, or -1. */
int ee_value_position(const ee_named_world *world, const ee_player *player, const char *column);
size_t ee_value_count(const ee_named_world *world, const ee_player *player);
/* The column's position in `columns`, or -1. */
int ee_column_find(const ee_protocol *protocol, const char *column);
/* The metric, with each bound that the protocol states in place of its own. */
ee_metric ee_stated_bounds(const ee_protocol *protocol, ee_metric bounds);
/* The protocol's bounds on a column that both have, or else their own. */
ee_metric ee_column_bounds(const ee_protocol *protocol, const ee_named_world *world,
                           const ee_player *player, const char *column);

#endif
