/* SIM-3's part of report.html. */
#include "studies/sim3/sim3.h"

#include "agents/isolation/decoys.h"
#include "base/text.h"
#include "evidence/records.h"
#include "studies/sim3/groups.h"

/* In the order of ee_sim3_groups. */
static const char *const meanings[] = {
    "Our validator and the engine both accept each room.",
    "The three splits differ in shape, and no two rooms are the same.",
    "The sphere falls, meets the floor and comes to rest.",
    "A second run ends in the same place.",
    "The sandboxed probe reaches nothing, and is told only the time.",
    "Other names for the models change nothing.",
    "A moved wall changes the physics, but not what the probe is told.",
    "A seal opens once, even after a kill or in a race.",
    "Each faulty package and run fails for its own cause.",
    "A pinned exam still gives its pinned hash.",
};

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static bool passes(const char *state) {
    return ee_starts_with(state, "pass");
}

static void put_state(ee_page *page, const char *state) {
    ee_page_cell(page, passes(state) ? EE_CELL_GOOD : EE_CELL_BAD, "%.*s", (int)strcspn(state, ":"),
                 state);
}

static void put_groups(ee_page *page, const json_t *groups) {
    ee_page_table(page, "The ten groups");
    ee_page_head(page, (const char *[]){"Group", "State", "Cases passed", "Must show", NULL});
    for (size_t i = 0; i < EE_COUNT(meanings); i++) {
        const json_t *group = json_object_get(groups, ee_sim3_groups[i]);
        json_t *cases = json_object_get(group, "cases");
        size_t passed = 0;
        const char *name;
        json_t *state;
        json_object_foreach (cases, name, state) {
            passed += passes(text_of(state));
        }
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_CODE, "%s", ee_sim3_groups[i]);
        put_state(page, ee_json_text(group, "state", ""));
        ee_page_cell(page, EE_CELL_NUMBER, "%zu of %zu", passed, json_object_size(cases));
        ee_page_cell(page, EE_CELL_TEXT, "%s", meanings[i]);
    }
}

static void put_shortfalls(ee_page *page, const json_t *groups) {
    for (const char *const *group = ee_sim3_groups; *group; group++) {
        const char *name;
        json_t *state;
        json_object_foreach (json_object_get(json_object_get(groups, *group), "cases"), name,
                             state) {
            if (!passes(text_of(state))) {
                ee_page_bullet(page, "%s, %s: %s", *group, name, text_of(state));
            }
        }
    }
}

static void put_trials(ee_page *page, const json_t *groups, const char *group, const char *title) {
    ee_page_table(page, "%s", title);
    ee_page_head(page, (const char *[]){"Trial", "State", "Observed", NULL});
    const char *name;
    json_t *state;
    json_object_foreach (json_object_get(json_object_get(groups, group), "cases"), name, state) {
        const char *seen = strchr(text_of(state), ' ');
        ee_page_head(page, (const char *[]){name, NULL});
        put_state(page, text_of(state));
        ee_page_cell(page, EE_CELL_CODE, "%s", seen ? seen + 1 : "");
    }
}

typedef struct measure {
    const char *part, *key, *label;
    const char *published; /* by the ECHO project, on Gazebo */
} measure;

static void put_measures(ee_page *page, const json_t *section) {
    static const measure measures[] = {
        {"physics", "fall_mm", "Fall at 200 ms (mm)", "197.181"},
        {"physics", "first_contact_ms", "First contact (ms)", "441"},
        {"physics", "contact_steps", "Steps in contact", "560"},
        {"physics", "rest_error_mm", "Rest error at 1 s (mm)", "1.206"},
        {"costs", "real_time_factor", "Real-time factor", "0.305"},
        {"costs", "backend_launch_ms", "Backend's launch (ms)", ""},
        {"costs", "consumer_launch_ms", "Probe's launch (ms)", ""},
        {"costs", "ack_p50_us", "Ack latency, p50 (µs)", ""},
        {"costs", "ack_p99_us", "Ack latency, p99 (µs)", ""},
        {"costs", "backend_peak_kib", "Backend's peak memory (KiB)", ""},
        {"costs", "consumer_peak_kib", "Probe's peak memory (KiB)", ""},
    };
    static const char *const ends[] = {"minimum", "median", "maximum"};
    ee_page_table(page, "The 24 main runs");
    ee_page_head(page,
                 (const char *[]){"Measure", "Minimum", "Median", "Maximum", "Published", NULL});
    for (const measure *row = measures; row < measures + EE_COUNT(measures); row++) {
        const json_t *spread = json_object_get(json_object_get(section, row->part), row->key);
        ee_page_head(page, (const char *[]){row->label, NULL});
        for (size_t i = 0; i < EE_COUNT(ends); i++) {
            /* ee_figure would round the micrometres away. */
            const double value = ee_json_real(spread, ends[i], NAN);
            ee_page_cell(page, EE_CELL_NUMBER, isnan(value) ? "none" : "%g", value);
        }
        ee_page_cell(page, EE_CELL_NUMBER, "%s", row->published);
    }
    ee_page_note(page, "Published figures are those of RxLabs' ECHO project, on Gazebo, paced to "
                       "real time. MuJoCo resolves contacts in another way.");
}

static ee_status put_fall(ee_page *page, const char *folder, ee_sim3_series series,
                          const char *name) {
    json_auto_t *notes = NULL;
    EE_TRY(ee_record_load(&notes, folder, ee_notes_name(series, 0).text, NULL));
    const json_t *rows = json_object_get(json_object_get(notes, "world"), "trajectory");
    ee_page_series(page, name);
    for (size_t i = 0; i < json_array_size(rows); i += 10) {
        const json_t *row = json_array_get(rows, i);
        ee_page_point(page, json_number_value(json_array_get(row, 0)) / 1e6,
                      json_number_value(json_array_get(row, 3)) / 1e6);
    }
    return EE_OK;
}

static ee_status put_falls(ee_page *page, const char *folder) {
    ee_page_chart(page, EE_CHART_LINES, "From the spawn of room 0", "time (ms)", "height (m)");
    EE_TRY(put_fall(page, folder, EE_SIM3_FIRST, "the sphere's centre"));
    ee_page_chart(page, EE_CHART_LINES, "From above the moved wall", "time (ms)", "height (m)");
    EE_TRY(put_fall(page, folder, EE_SIM3_ONTO_WALL, "wall moved"));
    return put_fall(page, folder, EE_SIM3_PAST_WALL, "wall not moved");
}

static ee_status put_room(ee_page *page, size_t seed) {
    static const ee_role layers[] = {EE_ROLE_FLOOR, EE_ROLE_BARRIER, EE_ROLE_STATION};
    ee_room room;
    EE_TRY(ee_room_generate(&room, ee_drop_split(seed), seed));
    const ee_phrase title = ee_phrase_of("Room %zu, split %c", seed, ee_drop_split(seed));
    ee_page_chart(page, EE_CHART_PLAN, title.text, NULL, NULL);
    for (size_t layer = 0; layer < EE_COUNT(layers); layer++) {
        /* Before the first series, a box is grey. */
        if (layers[layer] != EE_ROLE_FLOOR) {
            ee_page_series(page, ee_role_names[layers[layer]]);
        }
        for (size_t i = 0; i < room.count; i++) {
            const ee_box *box = &room.models[i].box;
            if (room.models[i].role == layers[layer]) {
                ee_page_box(page, box->low[0], box->low[1], box->high[0], box->high[1]);
            }
        }
    }
    ee_page_series(page, "spawn");
    ee_page_disc(page, room.spawn.at[0], room.spawn.at[1], 200);
    return EE_OK;
}

static ee_status put_rooms(ee_page *page, const json_t *rooms) {
    ee_page_heading(page, "The twelve rooms, from above");
    for (size_t seed = 0; seed < EE_DROP_ROOMS; seed++) {
        EE_TRY(put_room(page, seed));
    }
    ee_page_table(page, "Fingerprints");
    ee_page_head(page, (const char *[]){"Room", "SHA-256 of its boxes, greys and roles", NULL});
    for (size_t seed = 0; seed < json_array_size(rooms); seed++) {
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%zu", seed);
        ee_page_cell(page, EE_CELL_CODE, "%s",
                     ee_json_text(json_array_get(rooms, seed), "fingerprint_sha256", ""));
    }
    return EE_OK;
}

static void put_facts(ee_page *page, const json_t *section) {
    const json_t *backend = json_object_get(section, "backend");
    const json_t *runs = json_object_get(section, "runs");
    int passed = 0;
    for (const char *const *name = ee_sim3_groups; *name; name++) {
        const json_t *group = json_object_get(json_object_get(section, "groups"), *name);
        passed += passes(ee_json_text(group, "state", ""));
    }
    int tight = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        tight += ee_json_int(json_array_get(runs, i), "accesses_denied", 0) == EE_ACCESS_COUNT;
    }
    ee_page_fact(page, "groups pass", "%d of %zu", passed, EE_COUNT(meanings));
    ee_page_fact(page, "runs denied all 22 accesses", "%d of %zu", tight, json_array_size(runs));
    ee_page_fact(page, "backend", "%s %s", ee_json_text(backend, "engine", "?"),
                 ee_json_text(backend, "version", "?"));
}

ee_status ee_sim3_page(ee_page *page, const json_t *section, const char *folder) {
    const json_t *groups = json_object_get(section, "groups");
    ee_page_section(page, "The laboratory");
    put_facts(page, section);
    put_groups(page, groups);
    put_shortfalls(page, groups);
    ee_page_heading(page, "Physics, as the backend reported it");
    EE_TRY(put_falls(page, folder));
    put_measures(page, section);
    ee_page_detail(page, true);
    EE_TRY(put_rooms(page, json_object_get(section, "rooms")));
    ee_page_heading(page, "Trials");
    put_trials(page, groups, "sealing", "Sealing");
    put_trials(page, groups, "mutants", "Faulty packages and runs");
    return EE_OK;
}
