#include "audit/audit.h"
#include "claims/power.h"
#include "cli/cli.h"
#include "protocol/imported.h"
#include "studies/studies.h"

#include <math.h>

static const double ENOUGH = 0.99;

/* Each list ends in 0. */
static const size_t block_counts[] = {1,   2,   5,    10,   20,   40,    80, 160,
                                      320, 640, 1280, 2000, 5000, 10000, 0};
static const size_t replicate_counts[] = {2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 30, 50, 0};

/* The pilot's time, in step with the number of cells. */
static double seconds_for(const ee_exam_result *pilot, ee_unit unit, size_t units) {
    const ee_protocol *protocol = pilot->protocol;
    double players = 0;
    for (size_t i = 0; i < protocol->arm_count; i++) {
        players += protocol->arms[i].replicated ? (double)units : 1;
    }
    const double growth = unit == EE_UNIT_BLOCK ? (double)units / (double)protocol->blocks
                                                : players / (double)protocol->player_count;
    return ee_json_real(pilot->custody->run, "seconds", 0) * growth;
}

/* Why the pilot says nothing of the claim's power, or NULL. */
static const char *find_flaw(const ee_judged_claim *judged) {
    for (const ee_judgement *own = judged->judgements;
         own < judged->judgements + judged->claim->count; own++) {
        if (own->reason) {
            return own->reason;
        }
        if (own->repeats && own->repeats >= own->units) {
            return "half or more of its units only repeat others, and a test counts those once";
        }
    }
    return NULL;
}

/* Adds a row for each size until the power is enough, and says why if it has to end sooner. */
static ee_status list_sizes(ee_buffer *text, json_t *rows, const ee_exam_result *pilot,
                            const ee_claim *claim) {
    const ee_unit unit = ee_power_unit(claim);
    const char *word = ee_unit_words[unit];
    const ee_judging judging = {&pilot->tally, pilot->study.checks};
    const bool timed = ee_plays_any(pilot->protocol);
    ee_power power = {0};
    for (const size_t *units = unit == EE_UNIT_BLOCK ? block_counts : replicate_counts;
         *units && power.chance < ENOUGH; units++) {
        EE_TRY(ee_claim_power(&power, claim, &judging, *units));
        if (isnan(power.chance)) {
            ee_buffer_printf(text,
                             json_array_size(rows)
                                 ? "  More %ss would take too long to estimate.\n"
                                 : "  The pilot needs at least 2 %ss to draw from.\n",
                             word);
            break;
        }
        if (!json_array_size(rows)) {
            ee_buffer_printf(text, "  %9ss  power  time\n", word);
        }
        const double seconds = timed ? seconds_for(pilot, unit, *units) : NAN;
        ee_buffer_printf(text, "  %10zu  %4.0f%%  %s%s\n", *units, 100 * power.chance,
                         timed ? ee_cli_duration(seconds).text : "unknown",
                         power.exact ? "" : " (power estimated)");
        EE_TRY(ee_json_push(rows, json_pack("{s:I, s:f, s:b, s:o}", "units", (json_int_t)*units,
                                            "power", power.chance, "exact", power.exact, "seconds",
                                            ee_json_number(seconds))));
    }
    return EE_OK;
}

static ee_status plan_claim(ee_call *call, const ee_exam_result *pilot,
                            const ee_judged_claim *judged) {
    const ee_claim *claim = judged->claim;
    const char *flaw = find_flaw(judged);
    json_auto_t *rows = json_array();
    ee_buffer_text(&call->text, "Claim ");
    ee_text_printable(&call->text, claim->name, strlen(claim->name), false);
    ee_buffer_text(&call->text, ":\n");
    if (flaw) {
        ee_buffer_printf(&call->text, "  This pilot cannot tell: %s.\n", flaw);
    } else {
        EE_TRY(list_sizes(&call->text, rows, pilot, claim));
    }
    return ee_json_push(json_object_get(call->document, "claims"),
                        json_pack("{s:s, s:s, s:O, s:s*}", "name", claim->name, "unit",
                                  ee_unit_words[ee_power_unit(claim)], "sizes", rows, "reason",
                                  flaw));
}

/* Leaves *out as it is without the option. */
static ee_status read_alpha(double *out, const ee_call *call) {
    const char *text = ee_call_text(call, "alpha");
    if (!text) {
        return EE_OK;
    }
    json_auto_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    *out = json_number_value(number);
    if (!(*out >= 1e-12 && *out <= 0.25)) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "--alpha takes a level from 1e-12 to 0.25, such as 0.01, not \"%s\"", text);
    }
    return EE_OK;
}

static ee_status plan(ee_call *call) {
    const ee_audit_options options = {.folder = call->operands[0], .python = call->python};
    EE_AUTO(ee_auditor_close)
    ee_auditor auditor = {&options, ee_studies, .figures_only = true, .filming = EE_FILM_NONE};
    EE_TRY(ee_auditor_check(&auditor));
    const ee_exam_result *pilot = &auditor.report.result;
    if (!pilot->claims.count) {
        return ee_fail(
            EE_BAD_INPUT, "usage",
            "the pilot has no claim to plan for; run it with the claims that you mean to make");
    }
    EE_TRY(read_alpha(&auditor.protocol->alpha, call));
    call->document = json_pack("{s:f, s:[]}", "alpha", pilot->protocol->alpha, "claims");
    for (size_t i = 0; i < pilot->claims.count; i++) {
        EE_TRY(plan_claim(call, pilot, &pilot->claims.items[i]));
    }
    ee_buffer_printf(&call->text,
                     "Power is the chance that a claim holds at alpha %g if the pilot is like the "
                     "truth; a small or lucky pilot overstates it.\nAn estimate is the share of %d "
                     "exams that were drawn from the pilot's own units. Examine on other seeds.\n",
                     pilot->protocol->alpha, EE_POWER_DRAWS);
    return EE_OK;
}

static const ee_option options[] = {
    {"alpha", "LEVEL", "the exam's alpha, if the pilot had another"}, {0}};

const ee_command ee_plan_command = {
    "plan",  "PILOT", "give each claim's power and time against the exam's size", "plan runs/pilot",
    options, plan,
};
