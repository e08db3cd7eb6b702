/* The section in report.html: the cycles, the ceiling and the costs. */
#include "studies/dream/dream.h"

#include "base/text.h"

#include <math.h>

static double number_at(const json_t *object, const char *key) {
    return ee_json_real(object, key, NAN);
}

static const json_t *arm_of(const json_t *cycle, const char *name) {
    return json_object_get(json_object_get(cycle, "arms"), name);
}

static const char *outcome_of(const json_t *cycle) {
    if (!ee_json_bool(cycle, "promoted", false)) {
        return "not promoted";
    }
    return ee_json_bool(cycle, "improved", false) ? "promoted" : "kept";
}

static ee_phrase name_path(const json_t *path) {
    const json_t *probes = json_object_get(path, "probes");
    const long long first = json_integer_value(json_array_get(probes, 0));
    const json_t *second = json_array_get(probes, 1);
    return second ? ee_phrase_of("%lld, then %lld", first, json_integer_value(second))
                  : ee_phrase_of("probe %lld", first);
}

static void draw_arms(ee_page *page, const json_t *cycles) {
    json_t *arms = json_object_get(json_array_get(cycles, 0), "arms");
    ee_page_table(page, "Correct cases of %s / steps",
                  ee_figure(number_at(json_array_get(cycles, 0), "cases")).text);
    ee_page_row(page);
    ee_page_cell(page, EE_CELL_TEXT, "Arm");
    for (size_t i = 0; i < json_array_size(cycles); i++) {
        ee_page_cell(page, EE_CELL_TEXT, "Cycle %zu", i + 1);
    }
    const char *name;
    json_t *first;
    json_object_foreach (arms, name, first) {
        ee_page_head(page, (const char *[]){name, NULL});
        for (size_t i = 0; i < json_array_size(cycles); i++) {
            const json_t *arm = arm_of(json_array_get(cycles, i), name);
            ee_page_cell(page, EE_CELL_NUMBER, "%s / %s", ee_figure(number_at(arm, "correct")).text,
                         ee_figure(number_at(arm, "steps")).text);
        }
    }
}

static void draw_selections(ee_page *page, const json_t *section) {
    const char *name = ee_json_text(section, "arm", "");
    ee_page_table(page, "Selected for %s (model: %s)", name,
                  ee_json_text(section, "provider", "none"));
    ee_page_head(page, (const char *[]){"Cycle", "Incumbent", "Selected", "From", "Then", NULL});
    size_t index;
    json_t *cycle;
    json_array_foreach (json_object_get(section, "cycles"), index, cycle) {
        ee_page_row(page);
        ee_page_number(page, number_at(cycle, "cycle"));
        ee_page_cell(page, EE_CELL_CODE, "%s",
                     ee_json_text(json_object_get(cycle, "incumbent"), "policy", ""));
        ee_page_cell(page, EE_CELL_CODE, "%s", ee_json_text(arm_of(cycle, name), "policy", ""));
        ee_page_cell(page, EE_CELL_TEXT, "%s", ee_json_text(arm_of(cycle, name), "from", ""));
        ee_page_cell(page, ee_json_bool(cycle, "promoted", false) ? EE_CELL_GOOD : EE_CELL_BAD,
                     "%s", outcome_of(cycle));
    }
    json_array_foreach (json_object_get(section, "cycles"), index, cycle) {
        const char *objection = ee_json_text(cycle, "objection", NULL);
        if (objection) {
            ee_page_note(page, "Cycle %zu: %s.", index + 1, objection);
        }
    }
}

static void draw_ceiling(ee_page *page, const json_t *cycle, const char *arm) {
    const json_t *ceiling = json_object_get(cycle, "ceiling");
    ee_page_chart(page, EE_CHART_BARS, ee_phrase_of("Cycle %g", number_at(cycle, "cycle")).text,
                  "cases resolved", NULL);
    size_t index;
    json_t *path;
    json_array_foreach (json_object_get(ceiling, "paths"), index, path) {
        ee_page_bar(page, name_path(path).text, number_at(path, "resolved"));
    }
    ee_page_bar(page, "union", number_at(ceiling, "union"));
    ee_page_bar(page, arm, number_at(arm_of(cycle, arm), "resolved"));
    const double needed = number_at(ceiling, "needed");
    ee_page_level(page, ee_phrase_of("needed: %s", ee_figure(needed).text).text, needed);
}

static void draw_ceilings(ee_page *page, const json_t *section) {
    ee_page_heading(page, "The ceiling: analysis after the fact");
    ee_page_text(page,
                 "What each of the catalogue's probes, each pair within the budget, and their "
                 "union resolve. It was found by replay once the exam was over, and decides "
                 "nothing. No policy over the catalogue can exceed the union.");
    size_t index;
    json_t *cycle;
    json_array_foreach (json_object_get(section, "cycles"), index, cycle) {
        const json_t *ceiling = json_object_get(cycle, "ceiling");
        if (number_at(ceiling, "union") < number_at(ceiling, "needed")) {
            ee_page_bullet(page,
                           "In cycle %zu the margins need %s correct cases and the union is %s, so "
                           "no policy over the catalogue could have passed.",
                           index + 1, ee_figure(number_at(ceiling, "needed")).text,
                           ee_figure(number_at(ceiling, "union")).text);
        }
    }
    json_array_foreach (json_object_get(section, "cycles"), index, cycle) {
        draw_ceiling(page, cycle, ee_json_text(section, "arm", ""));
    }
}

static void draw_costs(ee_page *page, const json_t *section) {
    const bool scripted = ee_json_is(section, "provider", "scripted");
    ee_page_table(page, "Each cost in its own unit");
    ee_page_head(page, (const char *[]){"Kind", "Unit", "Amount", NULL});
    const char *kind;
    json_t *costs;
    json_object_foreach (json_object_get(section, "costs"), kind, costs) {
        const char *unit;
        json_t *amount;
        json_object_foreach (costs, unit, amount) {
            ee_page_row(page);
            ee_page_cell(page, EE_CELL_TEXT, "%s%s", kind,
                         scripted && strcmp(kind, "model") == 0 ? " (scripted)" : "");
            ee_page_cell(page, EE_CELL_TEXT, "%s", unit);
            ee_page_number(page, json_number_value(amount));
        }
    }
}

ee_status ee_dream_page(ee_page *page, const json_t *section, const char *folder) {
    (void)folder;
    ee_page_section(page, "The campaign");
    ee_page_text(page, "In each cycle, policies are proposed and replayed on the archive. The best "
                       "is stored, and only then does a fresh exam decide its promotion.");
    draw_selections(page, section);
    draw_arms(page, json_object_get(section, "cycles"));
    draw_ceilings(page, section);
    ee_page_heading(page, "What the campaign cost");
    draw_costs(page, section);
    return EE_OK;
}
