/* Failures, costs, limits, and how to check the result. */
#include "report/parts/parts.h"

#include <math.h>

enum {
    DETAILS_SHOWN = 5,
    LIMITATIONS_SHOWN = 60
};

static double number(const json_t *object, const char *key) {
    return ee_json_real(object, key, NAN);
}

ee_status ee_part_failures(ee_page *page, const ee_page_source *result) {
    const json_t *failures = json_object_get(result->report, "failures");
    if (!json_array_size(failures)) {
        return EE_OK;
    }
    ee_page_section(page, "Failures");
    ee_page_text(page, "A crash, a time-out or an illegal action ends its episode, and counts "
                       "against the claim on either side.");
    ee_page_table(page, "Failed episodes");
    ee_page_head(page, (const char *[]){"Arm", "Failure", "Episodes", "The first", NULL});
    size_t index;
    json_t *kind;
    json_array_foreach (failures, index, kind) {
        const json_t *first = json_object_get(kind, "first");
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", ee_json_text(kind, "arm", ""));
        ee_page_cell(page, EE_CELL_CODE, "%s", ee_json_text(kind, "code", ""));
        ee_page_number(page, number(kind, "episodes"));
        ee_page_cell(page, EE_CELL_TEXT, "%s, block %.0f, episode %.0f",
                     ee_json_text(first, "world", ""), number(first, "block"),
                     number(first, "episode"));
    }
    for (size_t i = 0; i < ee_at_most(json_array_size(failures), DETAILS_SHOWN); i++) {
        kind = json_array_get(failures, i);
        ee_page_heading(page, "The first %s of %s", ee_json_text(kind, "code", ""),
                        ee_json_text(kind, "arm", ""));
        ee_page_code(page, "%s", ee_json_text(json_object_get(kind, "first"), "detail", ""));
    }
    return EE_OK;
}

static void list_models(ee_page *page, const json_t *models) {
    static const char *const keys[] = {"calls",        "failed_calls",  "refused_calls",
                                       "input_tokens", "output_tokens", "charged_tokens"};
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *row = json_array_get(models, i);
        if (i == 0) {
            ee_page_table(page, "Language model");
            ee_page_head(page, (const char *[]){"For", "Provider", "Calls", "Failed", "Refused",
                                                "Tokens in", "Tokens out", "Charged", NULL});
        }
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s",
                     ee_json_text(row, "arm", ee_json_text(row, "study", "")));
        ee_page_cell(page, EE_CELL_TEXT, "%s",
                     ee_json_text(json_object_get(row, "provider"), "kind", ""));
        for (size_t j = 0; j < EE_COUNT(keys); j++) {
            ee_page_number(page, number(row, keys[j]));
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

/* A column for each sandboxed party, and a row for each limit that any of them had. */
static ee_status list_limits(ee_page *page, json_t *limits) {
    const json_t *parties[EE_SHOWN_ARMS];
    const char *head[EE_SHOWN_ARMS + 2] = {"Limit"};
    size_t count = 0;
    json_auto_t *keys = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (limits, key, value) {
        if (count < EE_SHOWN_ARMS && json_is_object(value)) {
            parties[count] = value;
            head[++count] = key;
            EE_TRY(json_object_update(keys, value) == 0 ? EE_OK : ee_fail_memory());
        }
    }
    if (count) {
        ee_page_table(page, "Limits in the sandbox, as the run recorded them");
        ee_page_head(page, head);
    }
    json_object_foreach (keys, key, value) {
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", key);
        for (size_t i = 0; i < count; i++) {
            EE_TRY(add_limit(page, json_object_get(parties[i], key)));
        }
    }
    return EE_OK;
}

ee_status ee_part_costs(ee_page *page, const ee_page_source *result) {
    static const char *const labels[][2] = {{"episodes", "episodes"},
                                            {"steps", "steps"},
                                            {"seconds", "seconds"},
                                            {"interruptions", "interruptions"},
                                            {"restarted_episodes", "restarted episodes"}};
    ee_page_section(page, "Costs");
    for (size_t i = 0; i < EE_COUNT(labels); i++) {
        ee_page_fact(
            page, labels[i][1], "%s",
            ee_figure(number(json_object_get(result->report, "costs"), labels[i][0])).text);
    }
    list_models(page, json_object_get(result->report, "models"));
    return list_limits(page, json_object_get(result->report, "limits"));
}

static void list_starts(ee_page *page, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    const json_t *results = json_object_get(result->report, "results");
    ee_page_table(page, "How many different starts each world gave");
    ee_page_head(page, (const char *[]){"World", "Episodes", "Distinct starts", NULL});
    bool declared = false;
    for (size_t i = 0; i < ee_at_most(protocol->world_count, EE_SHOWN_WORLDS); i++) {
        const json_t *world =
            json_object_get(json_object_get(result->report, "worlds"), protocol->worlds[i].name);
        const double least = number(world, "distinct_starts_at_least");
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->worlds[i].name);
        ee_page_number(page, (double)(protocol->blocks * protocol->episodes));
        ee_page_cell(page, EE_CELL_NUMBER, "%s%s", isnan(least) ? "" : "at least ",
                     ee_figure(ee_json_real(world, "distinct_starts", least)).text);
    }
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *row = json_array_get(results, i);
        if (!json_object_get(row, "seen_share")) {
            continue;
        }
        if (!declared) {
            ee_page_table(page, "Starts that an arm had met in training");
            ee_page_head(page, (const char *[]){"World", "Arm", "Share of episodes", NULL});
            declared = true;
        }
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", ee_json_text(row, "world", ""));
        ee_page_cell(page, EE_CELL_TEXT, "%s", ee_json_text(row, "arm", ""));
        ee_page_cell(page, EE_CELL_NUMBER, "%s%%", ee_figure(100 * number(row, "seen_share")).text);
    }
}

ee_status ee_part_limitations(ee_page *page, const ee_page_source *result) {
    const json_t *list = json_object_get(result->report, "limitations");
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
    list_starts(page, result);
    return EE_OK;
}

static void add_digest(ee_page *page, const char *what, const char *hex) {
    if (hex) {
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", what);
        ee_page_cell(page, EE_CELL_CODE, "%s", hex);
    }
}

ee_status ee_part_audit(ee_page *page, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    const json_t *report = result->report;
    const json_t *build = json_object_get(result->custody->lock, "build");
    const char *commitment = ee_json_text(json_object_get(report, "seal"), "commitment", NULL);
    bool foreign_world = false;
    bool foreign_agent = false;
    for (size_t i = 0; i < protocol->world_count; i++) {
        foreign_world = foreign_world || protocol->worlds[i].kind->foreign;
    }
    for (size_t i = 0; i < protocol->player_count; i++) {
        foreign_agent = foreign_agent || protocol->players[i].kind->foreign;
    }
    ee_page_section(page, "Check it yourself");
    ee_page_text(page,
                 "In the folder that holds this page, this command rebuilds every figure, the "
                 "verdict and the page itself from the recorded episodes. It runs none of the "
                 "author's code.%s",
                 commitment ? " Take the commitment from where the author published it." : "");
    ee_page_code(page, "echoexam audit .%s", commitment ? " --commitment HEX" : "");
    if (foreign_world || foreign_agent) {
        ee_page_text(page, "This one also runs the %s again, in a sandbox.",
                     !foreign_agent  ? "worlds"
                     : foreign_world ? "worlds and the agents"
                                     : "agents");
        ee_page_code(page, "echoexam audit . %s", foreign_agent ? "--rerun" : "--replay");
    }
    ee_page_table(page, "What identifies this result");
    ee_page_head(page, (const char *[]){"Of", "SHA-256", NULL});
    add_digest(page, "Evidence", ee_json_text(report, "evidence_sha256", NULL));
    add_digest(page, "Protocol", ee_json_text(report, "protocol_sha256", NULL));
    add_digest(page, "Lock", ee_json_text(report, "lock_sha256", NULL));
    add_digest(page, "Commitment", commitment);
    add_digest(page, ee_path_of("echoexam %s", ee_json_text(build, "release", "")).text,
               ee_json_text(build, "source_sha256", NULL));
    return EE_OK;
}
