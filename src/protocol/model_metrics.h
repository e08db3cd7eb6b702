/* The columns that come from an episode's receipts, not from its trace. A protocol has them for
 * every arm if any arm has a "model". */
#ifndef EE_PROTOCOL_MODEL_METRICS_H
#define EE_PROTOCOL_MODEL_METRICS_H

#include "protocol/protocol.h"

enum {
    EE_MODEL_CALLS,
    EE_MODEL_FAILED_CALLS,
    EE_MODEL_REFUSED_CALLS,
    EE_MODEL_INPUT_TOKENS,
    EE_MODEL_OUTPUT_TOKENS,
    EE_MODEL_TOKENS,
    EE_MODEL_MONEY,
    EE_MODEL_METRICS
};

/* Adds those whose names no world or agent has taken. */
void ee_model_metrics_add(ee_protocol *protocol);

/* Which of them a column is, or -1. */
int ee_model_metric(const ee_protocol *protocol, const char *column);

/* Whether that world's and player's episodes have the column, from either source. */
bool ee_has_column(const ee_protocol *protocol, const ee_named_world *world,
                   const ee_player *player, const char *column);

#endif
