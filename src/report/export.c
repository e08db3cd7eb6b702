#include "report/export.h"

#include "report/parts/parts.h"
#include "result/score_file.h"

/* Empties `text` for the next file. */
static ee_status save(json_t *names, const char *folder, const char *name, ee_buffer *text) {
    EE_TRY(ee_buffer_status(text));
    EE_TRY(
        ee_file_write(ee_path_join(folder, name).text, text->data, text->size, EE_WRITE_PARENTS));
    ee_buffer_resize(text, 0);
    return ee_json_push(names, json_string(name));
}

static ee_status save_scores(json_t *names, const char *folder, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    size_t shown[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(shown, result);
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (size_t column = 0; column < protocol->column_count; column++) {
        bool is_shown = false;
        for (size_t i = 0; i < count; i++) {
            is_shown = is_shown || shown[i] == column;
        }
        json_auto_t *document = NULL;
        EE_TRY(ee_score_file(&document, &result->tally, column, is_shown));
        if (result->scripted) {
            EE_TRY(ee_json_set(document, "labels", json_pack("[s]", "scripted")));
        }
        ee_json_write(&text, document, 0);
        ee_buffer_text(&text, "\n");
        /* No slug has a hyphen, so a numbered name is never another metric's. */
        const char *metric = protocol->columns[column];
        const ee_path slug = ee_slug(metric, '_');
        const ee_path name = strcmp(slug.text, metric) == 0
                                 ? ee_path_of("scores/%s.json", metric)
                                 : ee_path_of("scores/%zu-%s.json", column, slug.text);
        EE_TRY(save(names, folder, name.text, &text));
    }
    return EE_OK;
}

static ee_status save_scorecards(json_t *names, const char *folder, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const size_t count =
        ee_arc_game_count(protocol) ? protocol->player_count * protocol->blocks : 0;
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t player = i / protocol->blocks;
        const size_t block = i % protocol->blocks;
        json_auto_t *card = NULL;
        EE_TRY(ee_arc_scorecard(&card, result, player, block));
        ee_json_write(&text, card, EE_JSON_PRETTY);
        const ee_path name = ee_path_of("scorecards/%zu-%s-block-%zu.json", player,
                                        ee_slug(protocol->players[player].name, '-').text, block);
        EE_TRY(save(names, folder, name.text, &text));
    }
    return EE_OK;
}

ee_status ee_export(json_t *names, const char *folder, const ee_report *report) {
    const ee_page *page = &report->page;
    static const struct {
        const char *name;
        void (*write)(ee_buffer *out, const ee_page *page);
    } documents[] = {{EE_PAGE_FILE, ee_html_write},
                     {"tables.md", ee_markdown_write},
                     {"tables.tex", ee_latex_write},
                     {"figures.tex", ee_latex_figures_write}};
    EE_TRY(ee_folder_create(folder, 0777));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (size_t i = 0; i < EE_COUNT(documents); i++) {
        documents[i].write(&text, page);
        EE_TRY(save(names, folder, documents[i].name, &text));
    }
    int figures = 0;
    for (const ee_item *item = ee_page_first(page); item->kind != EE_ITEM_END; item++) {
        if (item->kind == EE_ITEM_CHART) {
            const ee_path name = ee_chart_file(page, item, ++figures);
            ee_svg_write(&text, page, item);
            ee_buffer_text(&text, "\n");
            EE_TRY(save(names, folder, ee_path_of("figures/%s.svg", name.text).text, &text));
            EE_TRY(ee_pdf_write(&text, page, item));
            EE_TRY(save(names, folder, ee_path_of("figures/%s.pdf", name.text).text, &text));
        }
    }
    EE_TRY(save_scorecards(names, folder, &report->result));
    return save_scores(names, folder, &report->result);
}
