#include "base/c_locale.h"
#include "report/parts/parts.h"
#include "report/scores.h"

size_t ee_shown_columns(size_t *out, const ee_page_source *result) {
    const json_t *show = json_object_get(result->report, "show");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(show) && count < EE_SHOWN_METRICS; i++) {
        const int column =
            ee_column_find(result->venue->protocol, json_string_value(json_array_get(show, i)));
        bool measured = false;
        for (size_t world = 0; column >= 0 && world < result->venue->protocol->world_count;
             world++) {
            measured = measured || ee_is_measured(result->tally, (size_t)column, world);
        }
        if (measured) {
            out[count++] = (size_t)column;
        }
    }
    return count;
}

ee_status ee_result_draw(ee_page *out, const ee_page_source *result) {
    static ee_part *const parts[] = {ee_part_verdict,     ee_part_claims,   ee_part_study,
                                     ee_part_world_views, ee_part_effort,   ee_part_differences,
                                     ee_part_arms,        ee_part_splits,   ee_part_aggregates,
                                     ee_part_replays,     ee_part_failures, ee_part_costs,
                                     ee_part_limitations, ee_part_audit};
    EE_IN_C_LOCALE;
    const ee_protocol *protocol = result->venue->protocol;
    for (size_t i = 0; i < ee_at_most(protocol->arm_count, EE_SHOWN_ARMS); i++) {
        out->arms[i] = protocol->arms[i].name;
    }
    out->label = json_string_value(json_array_get(json_object_get(result->report, "labels"), 0));
    for (size_t i = 0; i < EE_COUNT(parts); i++) {
        EE_TRY(parts[i](out, result));
    }
    return ee_page_end(out);
}

ee_status ee_result_html(ee_buffer *out, const ee_page_source *result) {
    EE_IN_C_LOCALE;
    EE_AUTO(ee_page_free) ee_page page = {0};
    EE_TRY(ee_result_draw(&page, result));
    ee_html_write(out, &page);
    return ee_buffer_status(out);
}
