#include "studies/sim3/sim3.h"

static void write_spreads(ee_buffer *out, json_t *spreads) {
    const char *name;
    json_t *spread;
    json_object_foreach (spreads, name, spread) {
        if (json_is_object(spread)) {
            ee_buffer_printf(out, "  %-20s %10g %10g %10g\n", name,
                             ee_json_real(spread, "minimum", 0), ee_json_real(spread, "median", 0),
                             ee_json_real(spread, "maximum", 0));
        }
    }
}

void ee_sim3_view(ee_buffer *out, const json_t *section) {
    const json_t *backend = json_object_get(section, "backend");
    ee_buffer_printf(out, "The 24 main runs, on %s %s:\n  %-20s %10s %10s %10s\n",
                     ee_json_text(backend, "engine", "?"), ee_json_text(backend, "version", "?"),
                     "", "minimum", "median", "maximum");
    write_spreads(out, json_object_get(section, "physics"));
    write_spreads(out, json_object_get(section, "costs"));
    ee_buffer_printf(out, "  %-20s %32g\n", "supervisor_peak_kib",
                     ee_json_real(section, "supervisor_peak_kib", 0));
    const char *front = "Seconds: ";
    const char *stage;
    json_t *seconds;
    json_object_foreach (json_object_get(section, "seconds"), stage, seconds) {
        ee_buffer_printf(out, "%s%s %.2f", front, stage, json_number_value(seconds));
        front = ", ";
    }
    ee_buffer_text(out, "\n");
}
