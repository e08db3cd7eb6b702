#include "result/csv.h"

#include "base/text.h"
#include "protocol/imported.h"

#include <math.h>

static void add_field(ee_buffer *out, const char *text) {
    const char *quote = strpbrk(text, ",\";") ? "\"" : "";
    ee_buffer_text(out, quote);
    for (; *text; text++) {
        ee_buffer_add(out, "\"", *text == '"');
        ee_buffer_add(out, text, 1);
    }
    ee_buffer_text(out, quote);
    ee_buffer_text(out, ",");
}

static bool has_replicates(const ee_protocol *protocol) {
    for (size_t i = 0; i < protocol->arm_count; i++) {
        if (protocol->arms[i].replicated) {
            return true;
        }
    }
    return false;
}

void ee_csv_header(ee_buffer *out, const ee_protocol *protocol, bool marked) {
    ee_buffer_text(out, "world,arm,block,episode,seed,");
    for (size_t i = 0; i < protocol->column_count; i++) {
        add_field(out, protocol->columns[i]);
    }
    ee_buffer_text(out, marked ? "scripted," : "");
    ee_buffer_text(out, has_replicates(protocol) ? "replicate,failure\n" : "failure\n");
}

ee_status ee_csv_cell_set(ee_csv_cell *out, const ee_protocol *protocol, const ee_cell *cell,
                          bool marked, bool scripted) {
    out->seeded = !ee_is_imported(cell->player);
    ee_buffer_resize(&out->front, 0);
    ee_buffer_resize(&out->back, 0);
    add_field(&out->front, cell->world->name);
    add_field(&out->front, cell->player->name);
    ee_buffer_printf(&out->front, "%zu,", cell->block);
    if (marked) {
        ee_buffer_text(&out->back, scripted ? "1," : "0,");
    }
    if (protocol->arms[cell->player->arm].replicated) {
        add_field(&out->back, cell->player->label);
    } else if (has_replicates(protocol)) {
        ee_buffer_text(&out->back, ",");
    }
    EE_TRY(ee_buffer_status(&out->front));
    return ee_buffer_status(&out->back);
}

void ee_csv_cell_free(ee_csv_cell *cell) {
    ee_buffer_free(&cell->front);
    ee_buffer_free(&cell->back);
}

void ee_csv_row(ee_buffer *out, const ee_csv_cell *cell, const ee_episode *episode,
                const double *row, size_t count) {
    ee_buffer_add(out, cell->front.data, cell->front.size);
    ee_text_u64(out, episode->index);
    ee_buffer_text(out, ",");
    if (cell->seeded) {
        ee_text_u64(out, episode->seed);
    }
    ee_buffer_text(out, ",");
    for (size_t i = 0; i < count; i++) {
        if (!isnan(row[i])) {
            ee_text_number(out, row[i]);
        }
        ee_buffer_text(out, ",");
    }
    ee_buffer_add(out, cell->back.data, cell->back.size);
    ee_buffer_text(out, episode->failure);
    ee_buffer_text(out, "\n");
}
