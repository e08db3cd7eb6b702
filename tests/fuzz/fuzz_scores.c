/* Any file of scores is refused, or its arms' shapes account for all its rows. */
#include "evidence/score_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO(ee_sheet_free) ee_sheet sheet = {0};
    ee_buffer_add(&sheet.text, data, size);
    if (ee_score_file_parse(&sheet, NULL) != EE_OK) {
        return 0;
    }
    for (ee_score_rows rest = {sheet.rows, sheet.count}; rest.count;) {
        const ee_score_rows own = ee_score_rows_next(&rest, EE_SCORE_ARM);
        const char *arm = own.first->cells[EE_SCORE_ARM];
        json_auto_t *worlds = json_object();
        ee_score_shape shape;
        if (!own.count || ee_score_file_worlds(worlds, &sheet, arm) != EE_OK) {
            abort();
        }
        if (ee_score_file_shape(&shape, &sheet, arm, worlds) == EE_OK && shape.blocks &&
            shape.episodes &&
            json_object_size(worlds) * shape.runs * shape.blocks * shape.episodes != own.count) {
            abort();
        }
    }
    return 0;
}
