#include "protocol/model_metrics.h"

#include "protocol/imported.h"

/* A column is one of these by its address, since a world's metric may have the same name. */
static const char NAMES[EE_MODEL_METRICS][16] = {
    "calls", "failed_calls", "refused_calls", "input_tokens", "output_tokens", "tokens", "money"};

void ee_model_metrics_add(ee_protocol *protocol) {
    bool wanted = false;
    for (size_t i = 0; protocol->format != EE_FORMAT_1 && i < protocol->player_count; i++) {
        wanted = wanted || json_object_get(protocol->players[i].entry, "model");
    }
    for (size_t i = 0; wanted && i < EE_MODEL_METRICS; i++) {
        if (protocol->column_count < EE_COLUMN_LIMIT && ee_column_find(protocol, NAMES[i]) < 0) {
            protocol->columns[protocol->column_count++] = NAMES[i];
        }
    }
}

int ee_model_metric(const ee_protocol *protocol, const char *column) {
    const int position = ee_column_find(protocol, column);
    for (int i = 0; position >= 0 && i < EE_MODEL_METRICS; i++) {
        if (protocol->columns[position] == NAMES[i]) {
            return i;
        }
    }
    return -1;
}

bool ee_has_column(const ee_protocol *protocol, const ee_named_world *world,
                   const ee_player *player, const char *column) {
    return ee_value_position(world, player, column) >= 0 ||
           (!ee_is_imported(player) && ee_model_metric(protocol, column) >= 0);
}
