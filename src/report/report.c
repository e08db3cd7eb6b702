#include "report/report.h"

#include "base/c_locale.h"
#include "protocol/imported.h"
#include "report/parts/parts.h"

static ee_status draw_parts(ee_page *page, const ee_exam_result *result, ee_part *const *parts) {
    for (; *parts; parts++) {
        ee_page_detail(page, false);
        EE_TRY((*parts)(page, result));
    }
    return EE_OK;
}

ee_status ee_report_draw(ee_page *page, const ee_exam_result *result, ee_filming filming) {
    EE_IN_C_LOCALE;
    for (size_t i = 0; i < ee_at_most(result->protocol->arm_count, EE_SHOWN_ARMS); i++) {
        page->arms[i] = result->protocol->arms[i].name;
    }
    page->label = result->scripted ? "scripted" : NULL;
    EE_TRY(draw_parts(page, result,
                      (ee_part *[]){ee_part_verdict, ee_part_arc, ee_part_claims, ee_part_study,
                                    ee_part_world_views, ee_part_effort, ee_part_differences,
                                    ee_part_curves, ee_part_aggregates, ee_part_arms,
                                    ee_part_splits, NULL}));
    if (!ee_imported_count(result->protocol)) {
        EE_TRY(ee_part_replays(page, result, filming));
    }
    EE_TRY(draw_parts(
        page, result,
        (ee_part *[]){ee_part_failures, ee_part_costs, ee_part_limitations, ee_part_audit, NULL}));
    return ee_page_end(page);
}

ee_status ee_report_make(ee_report *out, ee_runtime *runtime, const ee_custody *custody,
                         const ee_csv_sink *csv, ee_filming filming) {
    EE_TRY(ee_exam_result_make(&out->result, runtime, custody, csv));
    EE_TRY(ee_exam_result_json(&out->document, &out->result));
    return ee_report_draw(&out->page, &out->result, filming);
}

ee_status ee_report_html(ee_buffer *out, const ee_report *report) {
    EE_IN_C_LOCALE;
    ee_html_write(out, &report->page);
    return ee_buffer_status(out);
}

static ee_status write_rows(void *draft, const void *bytes, size_t size) {
    return ee_draft_write(draft, bytes, size);
}

ee_status ee_report_write(ee_report *out, ee_runtime *runtime, const ee_custody *custody) {
    EE_AUTO(ee_buffer_free) ee_buffer page = {0};
    EE_AUTO(ee_draft_close) ee_draft csv = {0};
    EE_TRY(ee_draft_open(&csv, ee_path_join(runtime->folder, EE_CSV_FILE).text, EE_WRITE_REPLACE));
    EE_TRY(
        ee_report_make(out, runtime, custody, &(ee_csv_sink){write_rows, &csv}, EE_FILM_BUILT_IN));
    EE_TRY(ee_draft_publish(&csv));
    EE_TRY(ee_report_html(&page, out));
    EE_TRY(ee_file_write(ee_path_join(runtime->folder, EE_PAGE_FILE).text, page.data, page.size,
                         EE_WRITE_REPLACE));
    return ee_json_save(ee_path_join(runtime->folder, EE_REPORT_FILE).text, out->document,
                        EE_WRITE_REPLACE);
}

void ee_report_free(ee_report *report) {
    ee_page_free(&report->page);
    json_decref(report->document);
    ee_exam_result_free(&report->result);
}
