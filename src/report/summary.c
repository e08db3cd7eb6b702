#include "report/summary.h"

#include "base/text.h"
#include "report/sentences.h"

#include <math.h>

enum {
    TABLE_ARMS = 12
};

/* The user's text, on one line, so that it cannot pass for a line of ours. */
static void add_line(ee_buffer *out, const char *front, const char *text) {
    ee_buffer_text(out, front);
    for (; *text; text++) {
        ee_buffer_add(out, *text == '\n' ? " " : text, 1);
    }
}

static void add_lines(ee_buffer *out, const char *front, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        add_line(out, front, json_string_value(json_array_get(list, i)));
    }
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++) {
        width += (*text & 0xc0) != 0x80;
    }
    return width;
}

/* Whole totals are counts, and are shown as they are. For any other metric the mean says more. */
static bool shows_total(const json_t *results, const char *metric) {
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *total =
            json_object_get(json_object_get(json_array_get(results, i), "totals"), metric);
        if (json_is_real(total)) {
            return false;
        }
    }
    return strcmp(metric, "return") != 0 && strcmp(metric, "steps") != 0;
}

typedef struct table {
    const json_t *results, *show;
    size_t arms;
    uint64_t as_totals; /* a bit for each shown metric */
} table;

static void write_cell(ee_buffer *out, const table *self, size_t index) {
    const json_t *result = json_array_get(self->results, index);
    ee_buffer_resize(out, 0);
    for (size_t i = 0; i < json_array_size(self->show) && i < 64; i++) {
        const double total = ee_json_real(json_object_get(result, "totals"),
                                          json_string_value(json_array_get(self->show, i)), NAN);
        ee_buffer_text(out, i ? "/" : "");
        if (isnan(total)) {
            ee_buffer_text(out, "-");
        } else if (self->as_totals >> i & 1) {
            ee_buffer_printf(out, "%.0f", total);
        } else {
            ee_buffer_printf(out, "%.4g", total / ee_json_real(result, "episodes", 1));
        }
    }
}

static const char *name_at(const table *self, size_t index, const char *key) {
    return ee_json_text(json_array_get(self->results, index), key, "");
}

static void write_columns(ee_buffer *out, const table *self, size_t first_arm, size_t arm_count) {
    const size_t count = json_array_size(self->results);
    EE_AUTO(ee_buffer_free) ee_buffer cell = {0};
    int widths[TABLE_ARMS] = {0};
    int name_width = 0;
    for (size_t row = 0; row < count; row += self->arms) {
        name_width = (int)fmax(name_width, width_of(name_at(self, row, "world")));
        for (size_t i = 0; i < arm_count; i++) {
            write_cell(&cell, self, row + first_arm + i);
            widths[i] = (int)fmax(
                widths[i], fmax((double)cell.size, width_of(name_at(self, first_arm + i, "arm"))));
        }
    }
    ee_buffer_printf(out, "  %*s", name_width, "");
    for (size_t i = 0; i < arm_count; i++) {
        const char *arm = name_at(self, first_arm + i, "arm");
        ee_buffer_printf(out, "  %*s%s", widths[i] - width_of(arm), "", arm);
    }
    for (size_t row = 0; row < count; row += self->arms) {
        const char *world = name_at(self, row, "world");
        ee_buffer_printf(out, "\n  %s%*s", world, name_width - width_of(world), "");
        for (size_t i = 0; i < arm_count; i++) {
            write_cell(&cell, self, row + first_arm + i);
            ee_buffer_printf(out, "  %*s", widths[i], ee_buffer_string(&cell));
        }
    }
    ee_buffer_text(out, "\n");
}

static void write_table(ee_buffer *out, const json_t *report) {
    table self = {json_object_get(report, "results"), json_object_get(report, "show")};
    const size_t worlds = json_object_size(json_object_get(report, "worlds"));
    if (!worlds || !json_array_size(self.show)) {
        return;
    }
    self.arms = json_array_size(self.results) / worlds;
    for (size_t i = 0; i < json_array_size(self.show) && i < 64; i++) {
        const char *metric = json_string_value(json_array_get(self.show, i));
        self.as_totals |= (uint64_t)shows_total(self.results, metric) << i;
        ee_buffer_printf(out, "%s%s%s", i ? " / " : "\n", self.as_totals >> i & 1 ? "" : "mean ",
                         metric);
    }
    double fewest = INFINITY;
    double most = 0;
    for (size_t i = 0; i < self.arms; i++) {
        fewest = fmin(fewest, ee_json_real(json_array_get(self.results, i), "episodes", 0));
        most = fmax(most, ee_json_real(json_array_get(self.results, i), "episodes", 0));
    }
    if (fewest == most) {
        ee_buffer_printf(out, ", of %.0f episode%s each:\n", most, ee_plural(most));
    } else {
        ee_buffer_printf(out, ", of %.0f to %.0f episodes (replicates are pooled):\n", fewest,
                         most);
    }
    for (size_t first = 0; first < self.arms; first += TABLE_ARMS) {
        write_columns(out, &self, first,
                      self.arms - first < TABLE_ARMS ? self.arms - first : TABLE_ARMS);
    }
}

static void write_starts(ee_buffer *out, const json_t *report) {
    const char *front = "\nDistinct starts: ";
    const char *name;
    size_t index;
    json_t *entry;
    json_object_foreach (json_object_get(report, "worlds"), name, entry) {
        const int64_t exact = ee_json_int(entry, "distinct_starts", 0);
        ee_buffer_printf(out, "%s%s %lld%s", front, name,
                         (long long)ee_json_int(entry, "distinct_starts_at_least", exact),
                         exact ? "" : "+");
        front = ", ";
    }
    ee_buffer_text(out, "\n");
    json_array_foreach (json_object_get(report, "results"), index, entry) {
        if (json_object_get(entry, "seen_share")) {
            ee_buffer_printf(
                out, "  %s trained on %.3g%% of its starts in %s\n", ee_json_text(entry, "arm", ""),
                100 * ee_json_real(entry, "seen_share", 0), ee_json_text(entry, "world", ""));
        }
    }
}

/* The worlds are named only where they differ from those that were `named` last. */
static void write_requirements(ee_buffer *out, const json_t *list, const json_t **named,
                               double alpha, int indent) {
    size_t index;
    json_t *requirement;
    json_array_foreach (list, index, requirement) {
        const json_t *worlds = json_object_get(requirement, "worlds");
        const bool has_worlds =
            !json_object_get(requirement, "any") && !json_object_get(requirement, "check");
        if (has_worlds && worlds != *named && !json_equal(worlds, *named)) {
            ee_buffer_printf(out, "%*s%s", indent - 1, "", worlds ? "" : " on all worlds");
            ee_say_worlds(out, worlds);
            ee_buffer_text(out, ":\n");
            *named = worlds;
        }
        json_auto_t *bare = json_copy(requirement);
        json_object_del(bare, "worlds");
        ee_buffer_printf(out, "%*s%s ", indent, "",
                         ee_json_bool(requirement, "holds", false) ? "yes" : "NO ");
        ee_say_requirement(out, bare);
        const json_t *options = json_object_get(requirement, "any");
        if (!options) {
            ee_buffer_printf(out, "\n%*s      ", indent, "");
            ee_say_figures(out, requirement, alpha);
        }
        ee_buffer_text(out, "\n");
        write_requirements(out, options, named, alpha, indent + 4);
    }
}

static void write_claims(ee_buffer *out, const json_t *report) {
    size_t index;
    json_t *claim;
    json_array_foreach (json_object_get(report, "claims"), index, claim) {
        add_line(out, "\nClaim ", ee_json_text(claim, "name", ""));
        ee_buffer_printf(out, ": %s%s\n",
                         ee_json_bool(claim, "holds", false) ? "holds" : "does NOT hold",
                         ee_json_bool(claim, "decides", true) ? "" : " (reported only)");
        const json_t *named = NULL;
        write_requirements(out, json_object_get(claim, "requirements"), &named,
                           ee_json_real(report, "alpha", 0), 2);
    }
}

/* The claims' figures may have left the screen by the time that the verdict comes. */
static void write_recap(ee_buffer *out, const json_t *claims, bool holding) {
    const char *front = holding ? "Claims that hold: " : "Claims that do not hold: ";
    const char *back = "";
    size_t index;
    json_t *claim;
    json_array_foreach (claims, index, claim) {
        if (ee_json_bool(claim, "holds", false) == holding) {
            add_line(out, front, ee_json_text(claim, "name", ""));
            ee_buffer_text(out, ee_json_bool(claim, "decides", true) ? "" : " (reported only)");
            front = ", ";
            back = "\n";
        }
    }
    ee_buffer_text(out, back);
}

static void write_failures(ee_buffer *out, const json_t *failures) {
    size_t index;
    json_t *failure;
    json_array_foreach (failures, index, failure) {
        const double episodes = ee_json_real(failure, "episodes", 0);
        const json_t *first = json_object_get(failure, "first");
        ee_buffer_printf(
            out,
            "\n%s failed in %.0f episode%s with %s. The first (%s, block %.0f, episode %.0f):\n",
            ee_json_text(failure, "arm", ""), episodes, ee_plural(episodes),
            ee_json_text(failure, "code", ""), ee_json_text(first, "world", ""),
            ee_json_real(first, "block", 0), ee_json_real(first, "episode", 0));
        for (const char *line = ee_json_text(first, "detail", ""); *line;) {
            const size_t length = strcspn(line, "\n");
            ee_buffer_printf(out, "  | %.*s\n", (int)length, line);
            line += length + (line[length] == '\n');
        }
    }
}

static void write_models(ee_buffer *out, const json_t *models) {
    size_t index;
    json_t *row;
    json_array_foreach (models, index, row) {
        ee_buffer_printf(
            out,
            "Model (%s) for %s: %.0f calls, %.0f failed, %.0f refused; %.0f tokens in, %.0f out, "
            "%.0f charged\n",
            ee_json_text(json_object_get(row, "provider"), "kind", ""),
            ee_json_text(row, "arm", ee_json_text(row, "study", "")), ee_json_real(row, "calls", 0),
            ee_json_real(row, "failed_calls", 0), ee_json_real(row, "refused_calls", 0),
            ee_json_real(row, "input_tokens", 0), ee_json_real(row, "output_tokens", 0),
            ee_json_real(row, "charged_tokens", 0));
    }
}

void ee_summary_verdict(ee_buffer *out, const json_t *report) {
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        add_line(out, "Warning: ", json_string_value(json_array_get(warnings, i)));
        ee_buffer_text(out, "\n");
    }
    ee_buffer_printf(out, "Verdict: %s (%s", ee_json_text(report, "verdict", ""),
                     ee_json_text(report, "grade", ""));
    add_lines(out, ", ", json_object_get(report, "labels"));
    add_lines(out, ", --set ", json_object_get(report, "overrides"));
    ee_buffer_text(out, ")\n");
}

void ee_summary_write(ee_buffer *out, const json_t *report, const ee_study *const *studies) {
    const json_t *costs = json_object_get(report, "costs");
    const char *title = ee_json_text(report, "title", "");
    add_line(out, title[0] ? "Exam: " : "", title);
    const double episodes = ee_json_real(costs, "episodes", 0);
    const double steps = ee_json_real(costs, "steps", 0);
    ee_buffer_printf(out, "%s%.0f episode%s, %.0f step%s, %.1f s", title[0] ? "\n" : "", episodes,
                     ee_plural(episodes), steps, ee_plural(steps),
                     ee_json_real(costs, "seconds", 0));
    if (ee_json_int(costs, "interruptions", 0)) {
        ee_buffer_printf(out, "; %.0f interruptions, %.0f restarted episodes",
                         ee_json_real(costs, "interruptions", 0),
                         ee_json_real(costs, "restarted_episodes", 0));
    }
    ee_buffer_text(out, "\n");
    write_models(out, json_object_get(report, "models"));
    write_claims(out, report);
    write_table(out, report);
    write_starts(out, report);
    for (; *studies; studies++) {
        if ((*studies)->view &&
            strcmp((*studies)->name, ee_json_text(report, "study_name", "")) == 0) {
            ee_buffer_text(out, "\n");
            (*studies)->view(out, json_object_get(report, "study"));
        }
    }
    write_failures(out, json_object_get(report, "failures"));
    ee_buffer_text(out, "\nWhat this does not show:");
    add_lines(out, "\n  - ", json_object_get(report, "limitations"));
    ee_buffer_text(out, "\n\n");
    write_recap(out, json_object_get(report, "claims"), true);
    write_recap(out, json_object_get(report, "claims"), false);
    ee_buffer_printf(out, "evidence_sha256 %s\n", ee_json_text(report, "evidence_sha256", ""));
    ee_summary_verdict(out, report);
}
