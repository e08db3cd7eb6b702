/* The verdict and the claims. */
#include "report/parts/parts.h"
#include "report/sentences.h"

#include <math.h>

enum {
    MISSES_IN_VERDICT = 5,
    CLAIMS_IN_VERDICT = 12,
    OVERRIDES_SHOWN = 20,
    FINDINGS_SHOWN = 400 /* past these, only requirements that fail are spelled out */
};

static double number(const json_t *object, const char *key) {
    return ee_json_real(object, key, NAN);
}

static bool holds(const json_t *judged) {
    return ee_json_bool(judged, "holds", false);
}

static bool wants_more(const json_t *requirement) {
    const char *relation = ee_json_text(requirement, "is", "");
    return strcmp(relation, "greater") == 0 || strcmp(relation, "at_least") == 0;
}

static void say_gap(ee_buffer *out, const char *what, double measured, double limit) {
    if (measured == limit) {
        ee_buffer_printf(out, "Missed on a tie: %s is %s, exactly the limit.", what,
                         ee_figure(limit).text);
    } else {
        ee_buffer_printf(out, "Missed by %s: %s is %s, and the limit is %s.",
                         ee_figure(fabs(measured - limit)).text, what, ee_figure(measured).text,
                         ee_figure(limit).text);
    }
}

static void say_miss(ee_buffer *out, const json_t *requirement, double alpha) {
    const double sign = wants_more(requirement) ? 1 : -1;
    const json_t *margins = json_object_get(requirement, "margins");
    const json_t *range = json_object_get(requirement, "range");
    if (json_object_get(requirement, "reason")) {
        ee_buffer_text(out, "It could not be measured.");
    } else if (json_object_get(requirement, "test")) {
        const double lead = sign * number(requirement, "effect");
        ee_buffer_printf(out, "Missed: p is %s after Holm's correction, and the limit is %s.%s",
                         ee_figure(number(requirement, "p_holm")).text, ee_figure(alpha).text,
                         lead < 0 ? " The effect points the other way." : "");
    } else if (json_object_get(requirement, "ratio")) {
        say_gap(out, "the total", number(requirement, "arm_total"),
                number(requirement, "ratio") * number(requirement, "control_total"));
    } else if (json_object_get(requirement, "mean")) {
        say_gap(out, "the mean", number(requirement, "measured_mean"), number(requirement, "mean"));
    } else if (margins) {
        double worst = INFINITY;
        for (size_t i = 0; i < json_array_size(margins); i++) {
            worst = fmin(worst, sign * json_number_value(json_array_get(margins, i)));
        }
        say_gap(out, "the worst block's margin", sign * worst, number(requirement, "margin"));
    } else if (range) {
        const json_t *low = json_array_get(range, 0);
        const bool below =
            json_is_number(low) && number(requirement, "lowest") < json_number_value(low);
        say_gap(out, below ? "the lowest value" : "the highest value",
                number(requirement, below ? "lowest" : "highest"),
                json_number_value(json_array_get(range, !below)));
    }
}

/* Starts zeroed. */
typedef struct finding {
    ee_buffer required, measured, missed, effect;
} finding;

static void free_finding(finding *self) {
    ee_buffer_free(&self->required);
    ee_buffer_free(&self->measured);
    ee_buffer_free(&self->missed);
    ee_buffer_free(&self->effect);
}

static void say_test(finding *out, const json_t *test) {
    ee_buffer_printf(&out->effect, "Effect %s per episode (%g%% interval %s to %s)",
                     ee_figure(number(test, "effect")).text, 100 * number(test, "level"),
                     ee_figure(ee_interval_end(test, 0)).text,
                     ee_figure(ee_interval_end(test, 1)).text);
    ee_buffer_printf(
        &out->measured, "means %s and %s; p = %.3g, and %.3g after Holm; %s %ss, so about the %s",
        ee_figure(number(test, "arm_mean")).text, ee_figure(number(test, "control_mean")).text,
        number(test, "p_value"), number(test, "p_holm"), ee_figure(number(test, "units")).text,
        ee_json_text(test, "unit", ""), ee_json_text(test, "shows", ""));
    if (number(test, "failures") > 0) {
        ee_buffer_printf(&out->measured, "; failed episodes scored against the claim: %s",
                         ee_figure(number(test, "failures")).text);
    }
}

static ee_status word(finding *out, const json_t *requirement, double alpha) {
    ee_buffer_text(&out->required, json_object_get(requirement, "metric") ? "the " : "");
    ee_say_requirement(&out->required, requirement);
    if (json_object_get(requirement, "p_value")) {
        say_test(out, requirement);
    } else {
        ee_say_figures(&out->measured, requirement, alpha);
    }
    if (!holds(requirement)) {
        say_miss(&out->missed, requirement, alpha);
    }
    EE_TRY(ee_buffer_status(&out->required));
    EE_TRY(ee_buffer_status(&out->measured));
    EE_TRY(ee_buffer_status(&out->effect));
    return ee_buffer_status(&out->missed);
}

typedef struct listing {
    ee_page *page;
    double alpha;
    const char *claim; /* to put in front of each sentence, or NULL */
    bool names_worlds;
    size_t count;
} listing;

static ee_status add_finding(listing *self, json_t *requirement, int depth) {
    EE_AUTO(free_finding) finding said = {0};
    json_auto_t *copy = json_copy(requirement);
    EE_TRY(copy ? EE_OK : ee_fail_memory());
    if (!self->names_worlds) {
        json_object_del(copy, "worlds");
    }
    const bool names_claim = self->claim && depth == 0;
    if (names_claim) {
        ee_buffer_printf(&said.required, "The claim \"%s\" needs that ", self->claim);
    }
    EE_TRY(word(&said, copy, self->alpha));
    const json_t *options = json_object_get(requirement, "any");
    ee_buffer_text(&said.required, options ? " holds:" : ".");
    /* A name keeps its case. */
    if (!names_claim && !json_object_get(requirement, "unseen")) {
        said.required.data[0] += 'A' - 'a';
    }
    ee_page_add(self->page, EE_ITEM_FINDING, holds(requirement) ? EE_TONE_GOOD : EE_TONE_BAD,
                (const char *[4]){said.required.data, said.measured.data, said.missed.data,
                                  said.effect.data},
                (double[4]){depth});
    self->count++;
    for (size_t i = 0; i < json_array_size(options); i++) {
        EE_TRY(add_finding(self, json_array_get(options, i), 1));
    }
    return EE_OK;
}

static void add_tag(ee_page *page, const char *tag, const char *meaning) {
    ee_page_add(page, EE_ITEM_TAG, 0, (const char *[4]){tag, meaning}, NULL);
}

static void add_tags(ee_page *page, const json_t *report) {
    static const char *const meanings[][2] = {
        {"exploratory", "Nothing was locked before the run."},
        {"locked", "The protocol and the agents were hashed before the run. The seeds are public."},
        {"rehearsal", "It ran under a seal whose secret is public."},
        {"sealed", "The protocol and the agents were locked before the seeds were revealed."},
        {"scripted", "A script stood in for a language model."},
    };
    const json_t *labels = json_object_get(report, "labels");
    for (size_t i = 0; i <= json_array_size(labels); i++) {
        const char *tag = i ? json_string_value(json_array_get(labels, i - 1))
                            : ee_json_text(report, "grade", "");
        const char *meaning = NULL;
        for (size_t j = 0; j < EE_COUNT(meanings); j++) {
            meaning = strcmp(meanings[j][0], tag) == 0 ? meanings[j][1] : meaning;
        }
        add_tag(page, tag, meaning);
    }
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        add_tag(page, "Warning", json_string_value(json_array_get(warnings, i)));
    }
    const json_t *overrides = json_object_get(report, "overrides");
    const size_t count = json_array_size(overrides);
    for (size_t i = 0; i < ee_at_most(count, OVERRIDES_SHOWN); i++) {
        add_tag(page, "--set", json_string_value(json_array_get(overrides, i)));
    }
    if (count > OVERRIDES_SHOWN) {
        add_tag(page, "--set", ee_path_of("and %zu more", count - OVERRIDES_SHOWN).text);
    }
}

static ee_path sum_up(const json_t *claims) {
    size_t deciding = 0;
    size_t failing[2] = {0}; /* reported, deciding */
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const bool decides = ee_json_bool(json_array_get(claims, i), "decides", true);
        deciding += decides;
        failing[decides] += !holds(json_array_get(claims, i));
    }
    const ee_path main = !deciding ? ee_path_of("No claim decides this result.")
                         : deciding == 1
                             ? ee_path_of("The deciding claim %s.", failing[1] ? "fails" : "holds")
                         : failing[1]    ? ee_path_of("%zu of the %zu deciding claims fail%s.",
                                                      failing[1], deciding, failing[1] == 1 ? "s" : "")
                         : deciding == 2 ? ee_path_of("Both deciding claims hold.")
                                         : ee_path_of("All %zu deciding claims hold.", deciding);
    return failing[0] ? ee_path_of("%s Of those that are only reported, %zu fail%s.", main.text,
                                   failing[0], failing[0] == 1 ? "s" : "")
                      : main;
}

static void add_sizes(ee_page *page, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    const struct {
        const char *what;
        double count;
    } sizes[] = {
        {"world", (double)protocol->world_count},
        {"arm", (double)protocol->arm_count},
        {"block", (double)protocol->blocks},
        {"episode", number(json_object_get(result->report, "costs"), "episodes")},
    };
    for (size_t i = 0; i < EE_COUNT(sizes); i++) {
        ee_page_fact(page, ee_path_of("%s%s", sizes[i].what, ee_plural(sizes[i].count)).text, "%s",
                     ee_figure(sizes[i].count).text);
    }
    double failures = 0;
    for (size_t cell = 0; cell < ee_cell_count(protocol); cell++) {
        failures += result->tally->counts[cell].failures;
    }
    ee_page_fact(page, failures == 1 ? "agent failure" : "agent failures", "%s",
                 ee_figure(failures).text);
}

static void add_overview(ee_page *page, const json_t *claims, const json_t *entries) {
    const size_t count = json_array_size(claims);
    for (size_t i = 0; count > 1 && count <= CLAIMS_IN_VERDICT && i < count; i++) {
        const json_t *claim = json_array_get(claims, i);
        const char *note = ee_json_text(json_array_get(entries, i), "note", "");
        const ee_path line =
            ee_path_of("%s%s%s%.1000s", ee_json_text(claim, "name", ""),
                       ee_json_bool(claim, "decides", true) ? "" : " (reported only)",
                       note[0] ? ": " : "", note);
        ee_page_add(page, EE_ITEM_FINDING, holds(claim) ? EE_TONE_GOOD : EE_TONE_BAD,
                    (const char *[4]){line.text}, NULL);
    }
}

ee_status ee_part_verdict(ee_page *page, const ee_page_source *result) {
    const json_t *claims = json_object_get(result->report, "claims");
    const char *verdict = ee_json_text(result->report, "verdict", "");
    const char *title = ee_json_text(result->report, "title", "");
    const ee_tone tone = strcmp(verdict, "green") == 0 ? EE_TONE_GOOD
                         : strcmp(verdict, "red") == 0 ? EE_TONE_BAD
                                                       : EE_TONE_PLAIN;
    ee_page_add(
        page, EE_ITEM_VERDICT, (int)tone,
        (const char *[4]){title[0] ? title : "An untitled exam", verdict, sum_up(claims).text},
        NULL);
    add_tags(page, result->report);
    if (tone != EE_TONE_BAD) {
        add_overview(page, claims, json_object_get(result->venue->protocol->resolved, "claims"));
    }
    listing misses = {page, number(result->report, "alpha"), .names_worlds = true};
    size_t untold = 0;
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        const json_t *requirements = json_object_get(claim, "requirements");
        misses.claim = ee_json_text(claim, "name", "");
        for (size_t j = 0;
             ee_json_bool(claim, "decides", true) && j < json_array_size(requirements); j++) {
            json_t *requirement = json_array_get(requirements, j);
            const bool room = misses.count < MISSES_IN_VERDICT;
            untold += !holds(requirement) && !room;
            EE_TRY(!holds(requirement) && room ? add_finding(&misses, requirement, 0) : EE_OK);
        }
    }
    if (untold) {
        ee_page_note(page, "The claims below have %zu more that missed.", untold);
    }
    add_sizes(page, result);
    return EE_OK;
}

/* The worlds that all the requirements chose, or NULL. */
static const json_t *common_worlds(const json_t *requirements) {
    const json_t *worlds = json_object_get(json_array_get(requirements, 0), "worlds");
    for (size_t i = 1; i < json_array_size(requirements); i++) {
        if (!json_equal(worlds, json_object_get(json_array_get(requirements, i), "worlds"))) {
            return NULL;
        }
    }
    return worlds;
}

static ee_status add_claim(listing *self, const json_t *claim, const json_t *entry) {
    static const char *const states[2][2] = {{"fails (reported only)", "holds (reported only)"},
                                             {"fails", "holds"}};
    const json_t *requirements = json_object_get(claim, "requirements");
    const json_t *worlds = common_worlds(requirements);
    EE_AUTO(ee_buffer_free) ee_buffer gist = {0};
    ee_buffer_text(&gist, ee_json_text(entry, "note", ""));
    for (size_t i = 0; i < json_array_size(worlds); i++) {
        ee_buffer_printf(&gist, "%s%s%s",
                         i           ? ", "
                         : gist.size ? " Measured on "
                                     : "Measured on ",
                         json_string_value(json_array_get(worlds, i)),
                         i + 1 == json_array_size(worlds) ? "." : "");
    }
    ee_page_add(self->page, EE_ITEM_CLAIM, holds(claim) ? EE_TONE_GOOD : EE_TONE_BAD,
                (const char *[4]){ee_json_text(claim, "name", ""),
                                  states[ee_json_bool(claim, "decides", true)][holds(claim)],
                                  gist.data},
                NULL);
    self->names_worlds = !worlds;
    size_t left_out = 0;
    for (size_t i = 0; i < json_array_size(requirements); i++) {
        json_t *requirement = json_array_get(requirements, i);
        const bool shown = self->count < (holds(requirement) ? FINDINGS_SHOWN : 2 * FINDINGS_SHOWN);
        left_out += !shown;
        EE_TRY(shown ? add_finding(self, requirement, 0) : EE_OK);
    }
    if (left_out) {
        ee_page_note(self->page, "report.json has %zu more of its requirements.", left_out);
    }
    return ee_buffer_status(&gist);
}

static ee_status add_rows(ee_page *page, const char *claim, const json_t *list, double alpha) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *requirement = json_array_get(list, i);
        EE_AUTO(free_finding) finding said = {0};
        EE_TRY(word(&said, requirement, alpha));
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", claim);
        ee_page_cell(page, EE_CELL_TEXT, "%s", said.required.data);
        ee_page_cell(page, EE_CELL_TEXT, "%s%s%s", ee_buffer_string(&said.effect),
                     said.effect.size ? "; " : "", ee_buffer_string(&said.measured));
        ee_page_cell(page, EE_CELL_TEXT, "%s", holds(requirement) ? "yes" : "no");
        EE_TRY(add_rows(page, ee_path_of("%s, option", claim).text,
                        json_object_get(requirement, "any"), alpha));
    }
    return EE_OK;
}

ee_status ee_part_claims(ee_page *page, const ee_page_source *result) {
    const json_t *claims = json_object_get(result->report, "claims");
    const json_t *entries = json_object_get(result->venue->protocol->resolved, "claims");
    listing list = {page, number(result->report, "alpha")};
    if (!json_array_size(claims)) {
        return EE_OK;
    }
    ee_page_section(page, "Claims");
    ee_page_text(page, "A claim holds when all its requirements do. Every claim counts towards the "
                       "verdict unless it is marked \"reported only\".");
    for (size_t i = 0; i < json_array_size(claims); i++) {
        EE_TRY(add_claim(&list, json_array_get(claims, i), json_array_get(entries, i)));
    }
    ee_page_add(page, EE_ITEM_TABLE, EE_TABLE_EXPORTED, (const char *[4]){"Claims"}, NULL);
    ee_page_head(page, (const char *[]){"Claim", "Requirement", "Measured", "Holds", NULL});
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        const ee_path name =
            ee_path_of("%s%s", ee_json_text(claim, "name", ""),
                       ee_json_bool(claim, "decides", true) ? "" : " (reported only)");
        EE_TRY(add_rows(page, name.text, json_object_get(claim, "requirements"), list.alpha));
    }
    return EE_OK;
}
