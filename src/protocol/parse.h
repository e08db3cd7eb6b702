/* The parts of parsing a protocol, which the files of this folder share. */
#ifndef EE_PROTOCOL_PARSE_H
#define EE_PROTOCOL_PARSE_H

#include "protocol/protocol.h"

/* The keys of each part. The JSON Schema is made from these too. */
extern const ee_field ee_protocol_fields[], ee_arm_fields[], ee_training_fields[];

/* Each reads its part of protocol->resolved and sets the place of its errors. Later ones need the
 * earlier ones. ee_protocol_free releases whatever they got to. */
ee_status ee_parse_worlds(ee_protocol *protocol);
ee_status ee_parse_trainings(ee_protocol *protocol);
ee_status ee_parse_arms(ee_protocol *protocol);
ee_status ee_parse_protocol(ee_protocol *protocol, const ee_study *const *studies);

/* In a map from names to entries, a "note" that is text is no entry. */
bool ee_is_note(const char *key, const json_t *value);

/* The keys of a seed formula, and its value once they are checked. */
extern const ee_field ee_seed_formula_fields[];
ee_seed_formula ee_seed_formula_of(const json_t *object, uint64_t default_stride);
/* Refuses a formula whose seeds would pass 2^64 - 1, or the cases that the world lists. */
ee_status ee_seed_formula_check(const ee_seed_formula *seeds, size_t blocks, uint64_t episodes,
                                const ee_named_world *world);

/* A list of {"world", "seeds"}: a training phase's if `episodes` is not 0, else a "trained_on". */
ee_status ee_parse_training_worlds(ee_training_worlds *out, const ee_protocol *protocol,
                                   const json_t *list, size_t episodes);
void ee_training_worlds_free(ee_training_worlds *worlds);
void ee_player_free(ee_player *player);

/* Marks the worlds that a name, or a pattern with "*", stands for. This and the next three refuse
 * an unknown name, and suggest the nearest. */
ee_status ee_choose_worlds(bool *chosen, const ee_protocol *protocol, const char *pattern);
ee_status ee_find_column(size_t *out, const ee_protocol *protocol, const char *name);
ee_status ee_find_arm(const ee_arm **out, const ee_protocol *protocol, const char *name);
ee_status ee_find_training(const ee_training **out, const ee_protocol *protocol, const char *name);

/* Reads [low, high], where null stands for no bound. */
ee_status ee_parse_range(double *low, double *high, const json_t *range);

#endif
