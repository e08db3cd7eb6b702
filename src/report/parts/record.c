/* Failures, costs, limits, and how to check the result. */
#include "protocol/imported.h"
#include "report/parts/parts.h"

#include <math.h>

enum {
    DETAILS_SHOWN = 5,
    LIMITATIONS_SHOWN = 60
};

static double number(const json_t *object, const char *key) {
    return ee_json_real(object, key, NAN);
}

ee_status ee_part_failures(ee_page *page, const ee_exam_result *result) {
    const ee_failure_count *kinds = result->episodes.failures;
    const size_t count = result->episodes.failure_count;
    if (!count) {
        return EE_OK;
    }
    ee_page_section(page, "Failures");
    ee_page_text(page, "A crash, a time-out or an illegal action ends its episode, and counts "
                       "against the claim on either side.");
    ee_page_table(page, "Failed episodes");
    ee_page_head(page, (const char *[]){"Arm", "Failure", "Episodes", "The first", NULL});
    for (const ee_failure_count *kind = kinds; kind < kinds + count; kind++) {
        ee_page_head(page, (const char *[]){kind->cell.player->name, NULL});
        ee_page_cell(page, EE_CELL_CODE, "%s", kind->code);
        ee_page_number(page, (double)kind->episodes);
        ee_page_cell(page, EE_CELL_TEXT, "%s, block %zu, episode %u", kind->cell.world->name,
                     kind->cell.block, kind->episode);
    }
    for (size_t i = 0; i < ee_at_most(count, DETAILS_SHOWN); i++) {
        ee_page_heading(page, "The first %s of %s", kinds[i].code, kinds[i].cell.player->name);
        ee_page_code(page, "%s", ee_buffer_string(&kinds[i].detail));
    }
    return EE_OK;
}

static void list_models(ee_page *page, const ee_ledgers *ledgers) {
    bool priced = false;
    for (size_t i = 0; i < ledgers->model_count; i++) {
        priced = priced || !isnan(ledgers->models[i].money);
    }
    if (ledgers->model_count) {
        ee_page_table(page, "Language model");
        ee_page_head(page,
                     (const char *[]){"For", "Provider", "Calls", "Failed", "Refused", "Tokens in",
                                      "Tokens out", "Charged", priced ? "Money" : NULL, NULL});
    }
    for (size_t i = 0; i < ledgers->model_count; i++) {
        const ee_model_use *use = &ledgers->models[i];
        const ee_model_costs *costs = &use->costs;
        const int64_t counts[] = {costs->calls,        costs->failed_calls,  costs->refused_calls,
                                  costs->input_tokens, costs->output_tokens, costs->charged_tokens};
        ee_page_head(page, (const char *[]){use->name,
                                            ee_json_text(use->provider, "model",
                                                         ee_json_text(use->provider, "kind", "")),
                                            NULL});
        for (size_t j = 0; j < EE_COUNT(counts); j++) {
            ee_page_number(page, (double)counts[j]);
        }
        if (priced) {
            ee_page_number(page, use->money);
        }
    }
}

static ee_status add_limit(ee_page *page, const json_t *value) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    if (json_is_number(value)) {
        ee_page_number(page, json_number_value(value));
        return EE_OK;
    }
    if (value && !json_is_string(value)) {
        ee_json_write(&text, value, 0);
    }
    ee_page_cell(page, EE_CELL_NUMBER, "%s",
                 json_is_string(value) ? json_string_value(value) : ee_buffer_string(&text));
    return ee_buffer_status(&text);
}

/* A row for each limit, and a column for the sandboxed parties that had the same ones. */
static ee_status list_limits(ee_page *page, json_t *limits) {
    const json_t *parties[EE_SHOWN_ARMS];
    const char *names[EE_SHOWN_ARMS];
    size_t others[EE_SHOWN_ARMS] = {0};
    size_t count = 0;
    json_auto_t *keys = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (limits, key, value) {
        size_t same = 0;
        while (same < count && !json_equal(parties[same], value)) {
            same++;
        }
        if (same < count) {
            others[same]++;
        } else if (count < EE_SHOWN_ARMS && json_is_object(value)) {
            parties[count] = value;
            names[count++] = key;
            EE_TRY(ee_json_merge(keys, json_incref(value)));
        }
    }
    if (count) {
        ee_page_table(page, "Limits in the sandbox, as the run recorded them");
        ee_page_head(page, (const char *[]){"Limit", NULL});
    }
    for (size_t i = 0; i < count; i++) {
        ee_page_cell(page, EE_CELL_TEXT, others[i] ? "%s and %zu more" : "%s", names[i], others[i]);
    }
    json_object_foreach (keys, key, value) {
        ee_page_head(page, (const char *[]){key, NULL});
        for (size_t i = 0; i < count; i++) {
            EE_TRY(add_limit(page, json_object_get(parties[i], key)));
        }
    }
    return EE_OK;
}

ee_status ee_part_costs(ee_page *page, const ee_exam_result *result) {
    const json_t *run = result->custody->run;
    if (!ee_plays_any(result->protocol)) {
        return EE_OK;
    }
    ee_page_section(page, "Costs");
    ee_page_count(page, "step", result->episodes.steps);
    ee_page_count(page, "second", number(run, "seconds"));
    if (number(run, "interruptions") > 0) {
        ee_page_count(page, "interruption", number(run, "interruptions"));
        ee_page_count(page, "restarted episode", (double)result->episodes.restarted);
    }
    list_models(page, &result->ledgers);
    ee_page_detail(page, true);
    return list_limits(page, json_object_get(run, "limits"));
}

static void list_starts(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    ee_page_table(page, "How many different starts each world gave");
    ee_page_head(page, (const char *[]){"World", "Episodes", "Distinct starts", NULL});
    for (size_t i = 0; i < ee_at_most(protocol->world_count, EE_SHOWN_WORLDS); i++) {
        const size_t count = result->episodes.distinct_starts[i];
        ee_page_head(page, (const char *[]){protocol->worlds[i].name, NULL});
        ee_page_number(page, (double)(protocol->blocks * protocol->episodes));
        ee_page_cell(page, EE_CELL_NUMBER, "%s%s", count < EE_COUNTED_STARTS ? "" : "at least ",
                     ee_figure((double)count).text);
    }
    for (size_t i = 0, rows = 0; i < protocol->world_count * protocol->arm_count; i++) {
        const ee_arm *arm = &protocol->arms[i % protocol->arm_count];
        if (!protocol->players[arm->first_player].trained_on.count) {
            continue;
        }
        if (!rows++) {
            ee_page_table(page, "Starts that an arm had met in training");
            ee_page_head(page, (const char *[]){"World", "Arm", "Share of episodes", NULL});
        }
        const ee_arm_counts counts = ee_tally_counts(&result->tally, i / protocol->arm_count, arm);
        ee_page_head(page, (const char *[]){protocol->worlds[i / protocol->arm_count].name,
                                            arm->name, NULL});
        ee_page_cell(page, EE_CELL_NUMBER, "%s%%",
                     ee_figure(100 * counts.seen / counts.episodes).text);
    }
}

ee_status ee_part_limitations(ee_page *page, const ee_exam_result *result) {
    const json_t *list = result->limitations;
    const size_t count = json_array_size(list);
    ee_page_section(page, "What this does not show");
    /* The last ones are the engine's own, which a long list must not push out. */
    for (size_t i = 0; i < count; i++) {
        if (i < LIMITATIONS_SHOWN / 2 || count - i <= LIMITATIONS_SHOWN / 2) {
            ee_page_bullet(page, "%s", json_string_value(json_array_get(list, i)));
        }
    }
    if (count > LIMITATIONS_SHOWN) {
        ee_page_note(page, "report.json has %zu more.", count - LIMITATIONS_SHOWN);
    }
    if (ee_plays_any(result->protocol)) {
        list_starts(page, result);
    }
    return EE_OK;
}

static void add_digest(ee_page *page, const char *what, const char *hex) {
    if (hex) {
        ee_page_head(page, (const char *[]){what, NULL});
        ee_page_cell(page, EE_CELL_CODE, "%s", hex);
    }
}

ee_status ee_part_audit(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const json_t *build = json_object_get(result->custody->lock, "build");
    const char *commitment = ee_json_text(result->custody->seal, "commitment", NULL);
    bool foreign_world = false;
    bool foreign_agent = false;
    for (size_t i = 0; i < protocol->world_count; i++) {
        foreign_world = foreign_world || protocol->worlds[i].kind->foreign;
    }
    for (size_t i = 0; i < protocol->player_count; i++) {
        foreign_agent = foreign_agent || protocol->players[i].kind->foreign;
    }
    ee_page_detail(page, true);
    ee_page_section(page, "Check it yourself");
    ee_page_text(page,
                 "In the folder that holds this page, this command rebuilds every figure, the "
                 "verdict and the page itself from the %s. It runs none of the "
                 "author's code.%s",
                 ee_plays_any(protocol) ? "recorded episodes" : "stored copy of the scores",
                 commitment ? " Take the commitment from where the author published it." : "");
    ee_page_code(page, "echoexam audit .%s", commitment ? " --commitment HEX" : "");
    if (foreign_world || foreign_agent) {
        ee_page_text(page, "This one also runs the %s%s%s again, in a sandbox.",
                     foreign_world ? "worlds" : "",
                     foreign_world && foreign_agent ? " and the " : "",
                     foreign_agent ? "agents" : "");
        ee_page_code(page, "echoexam audit . %s", foreign_agent ? "--rerun" : "--replay");
    }
    ee_page_table(page, "What identifies this result");
    ee_page_head(page, (const char *[]){"Of", "SHA-256", NULL});
    add_digest(page, "Evidence", ee_digest_hex(&result->evidence).text);
    add_digest(page, "Protocol", ee_digest_hex(&protocol->digest).text);
    add_digest(page, "Lock", ee_digest_hex(&result->custody->lock_digest).text);
    add_digest(page, "Commitment", commitment);
    add_digest(page, ee_phrase_of("echoexam %s", ee_json_text(build, "release", "")).text,
               ee_json_text(build, "source_sha256", NULL));
    return EE_OK;
}
