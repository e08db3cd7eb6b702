/* A checkpoint of Stable-Baselines3, which hosts/sb3.py plays. */
#ifndef EE_AGENTS_SB3_SB3_H
#define EE_AGENTS_SB3_SB3_H

#include "contract/agent.h"

extern const ee_agent_kind ee_sb3_agent;

/* Makes a copy of such an arm's entry the entry of a Python class. It has "arguments" already. */
ee_status ee_sb3_name_class(json_t *entry);

/* Sets "checkpoint" in `files` to the model that a declared path stands for, and "statistics" and
 * "config" to what belongs to it. It sets nothing if there is no model. */
ee_status ee_sb3_find_files(json_t *files, const ee_host *host, const char *path);

/* Models that were saved twice differ in their dates. This names the weights alone, as "SIZE-CRC32"
 * from the archive's directory. `out` is NULL for a file that is no such model. */
ee_status ee_sb3_weights(json_t **out, const char *path);

#endif
