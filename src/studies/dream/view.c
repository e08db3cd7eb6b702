/* The section as text: tables with a column for each cycle, and the costs. */
#include "studies/dream/dream.h"

enum {
    NAME_WIDTH = 16,
    CELL_WIDTH = 11
};

static long long count_at(const json_t *object, const char *key) {
    return ee_json_int(object, key, 0);
}

const char *ee_dream_outcome(const json_t *cycle) {
    if (!ee_json_bool(cycle, "promoted", false)) {
        return "not promoted";
    }
    return ee_json_bool(cycle, "improved", false) ? "promoted" : "kept";
}

ee_path ee_dream_path_name(const json_t *path) {
    const json_t *probes = json_object_get(path, "probes");
    const long long first = json_integer_value(json_array_get(probes, 0));
    const json_t *second = json_array_get(probes, 1);
    return second ? ee_path_of("%lld, then %lld", first, json_integer_value(second))
                  : ee_path_of("probe %lld", first);
}

const char *ee_dream_cost_name(const json_t *section, const char *kind) {
    const bool scripted = strcmp(ee_json_text(section, "provider", ""), "scripted") == 0;
    return scripted && strcmp(kind, "model") == 0 ? "model (scripted)" : kind;
}

static void write_heading(ee_buffer *out, const char *title, const json_t *cycles) {
    ee_buffer_printf(out, "%s\n  %*s", title, NAME_WIDTH, "");
    for (size_t i = 0; i < json_array_size(cycles); i++) {
        ee_buffer_printf(out, "%*s", CELL_WIDTH, ee_path_of("cycle %zu", i + 1).text);
    }
}

static void write_arms(ee_buffer *out, const json_t *cycles) {
    write_heading(out, "Correct / steps:", cycles);
    const char *name;
    json_t *first;
    json_object_foreach (json_object_get(json_array_get(cycles, 0), "arms"), name, first) {
        ee_buffer_printf(out, "\n  %-*s", NAME_WIDTH, name);
        for (size_t i = 0; i < json_array_size(cycles); i++) {
            const json_t *arm =
                json_object_get(json_object_get(json_array_get(cycles, i), "arms"), name);
            const ee_path cell =
                ee_path_of("%lld/%lld", count_at(arm, "correct"), count_at(arm, "steps"));
            ee_buffer_printf(out, " %*s", CELL_WIDTH - 1, cell.text);
        }
    }
}

static void write_selections(ee_buffer *out, const json_t *section) {
    const char *name = ee_json_text(section, "arm", "");
    ee_buffer_printf(out, "\n\nSelected for %s (model: %s):", name,
                     ee_json_text(section, "provider", "none"));
    size_t index;
    json_t *cycle;
    json_array_foreach (json_object_get(section, "cycles"), index, cycle) {
        const json_t *arm = json_object_get(json_object_get(cycle, "arms"), name);
        const char *objection = ee_json_text(cycle, "objection", NULL);
        ee_buffer_printf(out, "\n  cycle %zu: %s (from %s); %s%s%s", index + 1,
                         ee_json_text(arm, "policy", ""), ee_json_text(arm, "from", ""),
                         ee_dream_outcome(cycle), objection ? ": " : "",
                         objection ? objection : "");
    }
}

/* A row of the ceiling: one of its members or, if there is no key, one of its paths. */
static void write_ceiling_row(ee_buffer *out, const char *label, const json_t *cycles,
                              const char *key, size_t path) {
    ee_buffer_printf(out, "\n  %-*s", NAME_WIDTH, label);
    for (size_t i = 0; i < json_array_size(cycles); i++) {
        const json_t *ceiling = json_object_get(json_array_get(cycles, i), "ceiling");
        const json_t *listed = json_array_get(json_object_get(ceiling, "paths"), path);
        ee_buffer_printf(out, "%*lld", CELL_WIDTH,
                         key ? count_at(ceiling, key) : count_at(listed, "resolved"));
    }
}

static void write_ceiling(ee_buffer *out, const json_t *cycles) {
    write_heading(out,
                  "\n\nThe ceiling (analysis after the fact, by replay): cases that the "
                  "catalogue's probes resolve",
                  cycles);
    const json_t *first = json_object_get(json_array_get(cycles, 0), "ceiling");
    size_t index;
    json_t *path;
    json_array_foreach (json_object_get(first, "paths"), index, path) {
        write_ceiling_row(out, ee_dream_path_name(path).text, cycles, NULL, index);
    }
    write_ceiling_row(out, "union", cycles, "union", 0);
    if (json_is_number(json_object_get(first, "needed"))) {
        write_ceiling_row(out, "the margins need", cycles, "needed", 0);
    }
    json_t *cycle;
    json_array_foreach (cycles, index, cycle) {
        const json_t *ceiling = json_object_get(cycle, "ceiling");
        if (count_at(ceiling, "union") < count_at(ceiling, "needed")) {
            ee_buffer_printf(
                out, "\n  In cycle %zu no policy over the catalogue could have passed.", index + 1);
        }
    }
}

static void write_costs(ee_buffer *out, const json_t *section) {
    ee_buffer_text(out, "\n\nCosts, each in its own unit:");
    const char *kind;
    json_t *costs;
    json_object_foreach (json_object_get(section, "costs"), kind, costs) {
        ee_buffer_printf(out, "\n  %-*s", NAME_WIDTH, ee_dream_cost_name(section, kind));
        const char *unit;
        json_t *amount;
        json_object_foreach (costs, unit, amount) {
            ee_buffer_printf(out, "  %s ", unit);
            ee_json_write(out, amount, 0);
        }
    }
    ee_buffer_text(out, "\n");
}

void ee_dream_view(ee_buffer *out, const json_t *section) {
    write_arms(out, json_object_get(section, "cycles"));
    write_selections(out, section);
    write_ceiling(out, json_object_get(section, "cycles"));
    write_costs(out, section);
}
