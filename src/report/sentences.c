#include "report/sentences.h"

#include <math.h>

enum {
    WORLDS_NAMED = 4
};

static const char *text(const json_t *object, const char *key) {
    return ee_json_text(object, key, "");
}

static double number(const json_t *object, const char *key) {
    return ee_json_real(object, key, NAN);
}

static double end(const json_t *range, size_t side) {
    const json_t *value = json_array_get(range, side);
    /* Adding 0 turns a negative zero into zero. */
    return json_is_number(value) ? json_number_value(value) + 0 : side ? INFINITY : -INFINITY;
}

double ee_interval_end(const json_t *test, size_t side) {
    return end(json_object_get(test, "interval"), side);
}

static const char *relation(const json_t *requirement) {
    static const char *const words[][2] = {
        {"greater", "above"}, {"at_least", "at least"}, {"less", "below"}, {"at_most", "at most"}};
    size_t i = 0;
    while (i + 1 < EE_COUNT(words) && strcmp(words[i][0], text(requirement, "is")) != 0) {
        i++;
    }
    return words[i][1];
}

void ee_say_worlds(ee_buffer *out, const json_t *worlds) {
    const size_t count = json_array_size(worlds);
    if (count > WORLDS_NAMED) {
        ee_buffer_printf(out, " on %zu chosen worlds", count);
    }
    for (size_t i = 0; count <= WORLDS_NAMED && i < count; i++) {
        ee_buffer_printf(out, "%s%s", i ? ", " : " on ",
                         json_string_value(json_array_get(worlds, i)));
    }
}

void ee_say_requirement(ee_buffer *out, const json_t *requirement) {
    const json_t *range = json_object_get(requirement, "range");
    if (json_object_get(requirement, "metric")) {
        ee_buffer_printf(out, "%s of %s is ", text(requirement, "metric"),
                         text(requirement, "arm"));
    }
    if (json_object_get(requirement, "any")) {
        ee_buffer_text(out, "any of these");
    } else if (json_object_get(requirement, "check")) {
        ee_buffer_printf(out, "the check %s passes", text(requirement, "check"));
    } else if (json_object_get(requirement, "unseen")) {
        ee_buffer_printf(out, "%s trained on none of the starts", text(requirement, "unseen"));
    } else if (json_object_get(requirement, "mean")) {
        ee_buffer_printf(out, "%s %g per %s", relation(requirement), number(requirement, "mean"),
                         ee_json_text(requirement, "per", "episode"));
    } else if (range && isfinite(end(range, 0)) != isfinite(end(range, 1))) {
        const bool upper = isfinite(end(range, 1));
        ee_buffer_printf(out, "at %s %g in every episode", upper ? "most" : "least",
                         end(range, upper));
    } else if (range && end(range, 0) == end(range, 1)) {
        ee_buffer_printf(out, "%g in every episode", end(range, 0));
    } else if (range) {
        ee_buffer_printf(out, "from %g to %g in every episode", end(range, 0), end(range, 1));
    } else {
        ee_buffer_printf(out, "%s ", relation(requirement));
        if (json_object_get(requirement, "ratio") && number(requirement, "ratio") != 1) {
            ee_buffer_printf(out, "%g times ", number(requirement, "ratio"));
        }
        ee_buffer_printf(out, "that of %s%s", text(requirement, "than"),
                         json_object_get(requirement, "test") ? " by test" : "");
        if (json_object_get(requirement, "margin")) {
            ee_buffer_printf(out, " %+g in every block", number(requirement, "margin"));
        }
    }
    ee_say_worlds(out, json_object_get(requirement, "worlds"));
}

static void say_test(ee_buffer *out, const json_t *test, double alpha) {
    const json_t *interval = json_object_get(test, "interval");
    ee_buffer_printf(out, "means %.4g and %.4g; effect %+.4g, %.10g%% interval %.4g to %.4g; ",
                     number(test, "arm_mean"), number(test, "control_mean"),
                     number(test, "effect") + 0, 100 * number(test, "level"), end(interval, 0),
                     end(interval, 1));
    ee_buffer_printf(out, "p = %.3g (Holm %.3g, alpha %g) over %.0f %ss, so about the %s",
                     number(test, "p_value"), number(test, "p_holm"), alpha, number(test, "units"),
                     text(test, "unit"), text(test, "shows"));
    if (number(test, "repeats") > 0) {
        ee_buffer_printf(out, "; %.0f more only repeat those", number(test, "repeats"));
    }
}

static void say_margins(ee_buffer *out, const json_t *margins) {
    double lowest = INFINITY;
    double highest = -INFINITY;
    const size_t count = json_array_size(margins);
    ee_buffer_text(out, "margins");
    for (size_t i = 0; i < count; i++) {
        const double margin = json_number_value(json_array_get(margins, i));
        lowest = fmin(lowest, margin);
        highest = fmax(highest, margin);
        if (count <= 10) {
            ee_buffer_printf(out, "%s %+g", i ? "," : "", margin);
        }
    }
    if (count > 10) {
        ee_buffer_printf(out, " from %+g to %+g", lowest, highest);
    }
}

void ee_say_figures(ee_buffer *out, const json_t *requirement, double alpha) {
    if (json_object_get(requirement, "reason")) {
        ee_buffer_text(out, text(requirement, "reason"));
        return;
    }
    if (json_object_get(requirement, "test")) {
        say_test(out, requirement, alpha);
    } else if (json_object_get(requirement, "ratio")) {
        ee_buffer_printf(out, "totals %.10g and %.10g", number(requirement, "arm_total"),
                         number(requirement, "control_total"));
        if (number(requirement, "control_total") != 0) {
            ee_buffer_printf(out, ", a ratio of %.4g", number(requirement, "measured_ratio"));
        }
    } else if (json_object_get(requirement, "margin")) {
        say_margins(out, json_object_get(requirement, "margins"));
    } else if (json_object_get(requirement, "mean")) {
        ee_buffer_printf(out, "%.10g over %.10g, which is %.4g", number(requirement, "arm_total"),
                         number(requirement, "divisor"), number(requirement, "measured_mean"));
    } else if (json_object_get(requirement, "range")) {
        ee_buffer_printf(out, "from %g to %g", number(requirement, "lowest"),
                         number(requirement, "highest"));
    } else if (json_object_get(requirement, "unseen")) {
        ee_buffer_printf(out, "it had seen the start of %.0f of %.0f episodes",
                         number(requirement, "seen"), number(requirement, "episodes"));
    } else if (json_object_get(requirement, "check")) {
        ee_buffer_printf(out, "%s: %s", text(requirement, "state"), text(requirement, "detail"));
    }
    if (number(requirement, "failures") > 0) {
        ee_buffer_printf(out, "; %.0f failed episodes count against the claim",
                         number(requirement, "failures"));
    }
}
