#include "agents/programmer/program.h"

#include "base/clock.h"
#include "base/text.h"
#include "process/python.h"

enum {
    CALL_LIMIT = 512 << 10,
    OUTPUT_KEPT = 2000, /* bytes from each end of a program's output */
    EXIT_SECONDS = 5
};

static const char *const outcomes[] = {
    "ok", "program_error", "program_memory", "program_processes", "program_file", "program_socket"};

static const struct {
    const char *name;
    json_t *(*answer)(const ee_senses *senses);
} questions[] = {{"objects", ee_senses_objects},
                 {"changes", ee_senses_changes},
                 {"agency", ee_senses_agency},
                 {"contacts", ee_senses_contacts}};

json_t *ee_program_quotas(const ee_program_setup *shared) {
    json_t *quotas = ee_limits_json(&shared->limits);
    json_object_set_new(quotas, "actions", json_integer(shared->program_actions));
    return quotas;
}

static json_t *quotas_left(const ee_model_program *program) {
    const ee_program_setup *shared = program->shared;
    return json_pack("{sI sI}", "episode_actions",
                     (json_int_t)(shared->over ? 0 : shared->senses.view.actions_left),
                     "program_actions",
                     (json_int_t)shared->program_actions - json_array_size(program->actions));
}

/* Programs tend to say what matters first and last. */
static json_t *take_output(ee_child *child) {
    EE_AUTO(ee_buffer_free) ee_buffer raw = {0};
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_child_take_output(child, &raw);
    const bool cut = raw.size > (size_t)2 * OUTPUT_KEPT;
    ee_text_printable(&text, ee_buffer_string(&raw), cut ? OUTPUT_KEPT : raw.size, true);
    if (cut) {
        ee_buffer_text(&text, "\n[...]\n");
        ee_text_printable(&text, raw.data + raw.size - OUTPUT_KEPT, OUTPUT_KEPT, true);
    }
    return raw.failed || text.failed ? NULL : json_string(ee_buffer_string(&text));
}

/* The child has ended. */
static ee_status conclude(ee_model_program *program, const char *outcome, const char *detail) {
    ee_program_setup *shared = program->shared;
    const ee_child_usage usage = ee_child_usage_of(program->wire.child);
    shared->stray_process |= !usage.ended;
    program->ending =
        json_pack("{ss so so}", "outcome", outcome, "detail", ee_json_printable(detail), "output",
                  take_output(program->wire.child));
    ee_wire_close(&program->wire);
    json_t *event =
        json_pack("{sI sf sf}", "actions", (json_int_t)json_array_size(program->actions), "seconds",
                  program->seconds, "cpu_seconds", usage.cpu_seconds);
    if (json_object_update(event, program->ending) != 0) {
        json_decref(event);
        return ee_fail_memory();
    }
    return ee_thought_add(&shared->thought, "outcome", event);
}

static ee_status conclude_failed(ee_model_program *program) {
    ee_child_blame(EE_CHILD_FAILED, "program", EE_CHILD_FAILED);
    ee_error error = *ee_last_error();
    char *quoted_output = strstr(error.message, "\nIts last output:");
    if (quoted_output) {
        *quoted_output = '\0';
    }
    return conclude(program, error.code, error.message);
}

static ee_status finish(ee_model_program *program, const json_t *call) {
    const char *outcome = ee_json_text(call, "outcome", "");
    for (size_t i = 0; i < EE_COUNT(outcomes); i++) {
        if (strcmp(outcome, outcomes[i]) == 0) {
            EE_TRY(ee_child_finish(program->wire.child, NULL, 0, ee_seconds() + EXIT_SECONDS));
            return conclude(program, outcome, ee_json_text(call, "detail", ""));
        }
    }
    return ee_child_fail(program->wire.child, "child_bad_answer", "it wrote on the wire");
}

/* Reads 4, [6, {"x", "y"}] or {"action": 6, "data": {"x", "y"}}. What is amiss is out of range. */
static ee_arc_action read_action(const json_t *item) {
    const json_t *named = json_is_object(item) ? json_object_get(item, "action") : item;
    const json_t *id = json_is_array(item) ? json_array_get(item, 0) : named;
    const json_t *data =
        json_is_array(item) ? json_array_get(item, 1) : json_object_get(item, "data");
    ee_arc_action action = {json_is_integer(id) ? json_integer_value(id) : -1};
    if (action.id == EE_ARC_CLICK) {
        action.x = ee_json_int(data, "x", -1);
        action.y = ee_json_int(data, "y", -1);
    }
    return action;
}

static ee_arc_veto check(const ee_model_program *program, ee_arc_action action) {
    const ee_program_setup *shared = program->shared;
    const ee_arc_veto veto = ee_arc_check(&shared->senses.view, action);
    if (!veto.code && shared->over) {
        return (ee_arc_veto){"out_of_quota", "the episode has no actions left"};
    }
    if (!veto.code && (int64_t)json_array_size(program->actions) == shared->program_actions) {
        return (ee_arc_veto){"out_of_quota", "this program has no actions left"};
    }
    return veto;
}

/* What `act` returns. */
static json_t *result_of(const ee_model_program *program, ee_arc_veto veto) {
    const ee_senses *senses = &program->shared->senses;
    json_t *result = json_pack("{sb ss? ss? si sb}", "ok", !veto.code, "veto", veto.code, "reason",
                               veto.reason, "changed", veto.code ? 0 : (int)senses->changes.cells,
                               "new_level", !veto.code && senses->level_won);
    if (json_object_update_new(result, ee_senses_status(senses)) != 0) {
        json_decref(result);
        return NULL;
    }
    return result;
}

/* Why the batch in hand stops before its next action, or NULL. */
static const char *reason_to_stop(const ee_model_program *program) {
    const size_t done = json_array_size(program->results);
    const json_t *last = json_array_get(program->results, done - 1);
    if (last && !ee_json_bool(last, "ok", false)) {
        return "veto";
    }
    if (ee_json_bool(last, "terminal", false)) {
        return "terminal";
    }
    if (ee_json_bool(last, "new_level", false)) {
        return "new_level";
    }
    if (ee_json_bool(program->call, "watch", false) && ee_json_int(last, "changed", 1) == 0) {
        return "unchanged";
    }
    return done == json_array_size(json_object_get(program->call, "actions")) ? "done" : NULL;
}

/* Sets *result, or leaves it NULL and sets program->wanted. */
static ee_status advance_batch(ee_model_program *program, json_t **result) {
    size_t executed = json_array_size(program->results);
    if (!reason_to_stop(program)) {
        program->wanted =
            read_action(json_array_get(json_object_get(program->call, "actions"), executed));
        const ee_arc_veto veto = check(program, program->wanted);
        if (!veto.code) {
            return EE_OK;
        }
        EE_TRY(ee_json_push(program->results, result_of(program, veto)));
        EE_TRY(ee_thought_veto(&program->shared->thought, program->wanted, veto));
        program->shared->vetoes++;
    }
    if (ee_json_is(program->call, "call", "act") && json_array_size(program->results)) {
        *result = json_incref(json_array_get(program->results, 0));
    } else {
        *result = json_pack("{sI ss sO}", "executed", (json_int_t)executed, "stopped",
                            reason_to_stop(program), "results", program->results);
    }
    json_decref(program->call);
    program->call = NULL;
    return *result ? EE_OK : ee_fail_memory();
}

static json_t *keep(ee_program_setup *shared, const char *source) {
    const bool fits = strlen(source) <= EE_PROGRAM_SOURCE_LIMIT;
    if (fits) {
        ee_buffer_free(&shared->kept);
        ee_buffer_text(&shared->kept, source);
    }
    return shared->kept.failed ? NULL : json_boolean(fits);
}

/* Sets *result, unless the call ends the program or wants an action. */
static ee_status serve(ee_model_program *program, json_t **result, json_t *call) {
    const ee_senses *senses = &program->shared->senses;
    const char *name = ee_json_text(call, "call", "");
    if (strcmp(name, "act") == 0 || strcmp(name, "execute") == 0) {
        program->call = json_incref(call);
        json_array_clear(program->results);
        return advance_batch(program, result);
    }
    size_t asked = 0;
    while (asked < EE_COUNT(questions) && strcmp(name, questions[asked].name) != 0) {
        asked++;
    }
    if (asked < EE_COUNT(questions)) {
        *result = questions[asked].answer(senses);
    } else if (strcmp(name, "observe") == 0) {
        *result = ee_senses_observe(senses);
        return ee_json_set(*result, "quotas_left", quotas_left(program));
    } else if (strcmp(name, "plan") == 0) {
        *result = ee_senses_plan(call);
    } else if (strcmp(name, "keep") == 0) {
        *result = keep(program->shared, ee_json_text(call, "source", ""));
    } else {
        return finish(program, call);
    }
    return *result ? EE_OK : ee_fail_memory();
}

/* Sends `message`, which it takes over, and answers calls until one needs the game. Our time in
 * answering counts as the program's, or a loop of calls would never end. */
static ee_status converse(ee_model_program *program, json_t *message, double allowed) {
    const double start = ee_seconds() - program->seconds;
    for (;;) {
        json_auto_t *call = NULL;
        json_auto_t *result = NULL;
        program->wire.timeout = start + allowed - ee_seconds();
        ee_status status = ee_wire_ask(&program->wire, &call, message);
        program->seconds = ee_seconds() - start;
        if (status == EE_OK && program->seconds > allowed) {
            status = ee_child_fail(program->wire.child, "child_timeout", "it ran out of time");
        }
        EE_TRY(status);
        EE_TRY(serve(program, &result, call));
        if (!result) {
            return EE_OK;
        }
        message = json_pack("{sO}", "result", result);
    }
}

static ee_status run(ee_model_program *program, json_t *message) {
    const ee_status status = converse(program, message, program->shared->limits.step_seconds);
    return status == EE_CHILD_FAILED ? conclude_failed(program) : status;
}

static ee_status start_spare(ee_program_setup *shared) {
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {.host = shared->host, .limits = shared->limits};
    return ee_python_start_alone(&shared->spare, &sandbox, shared->interpreter, "program");
}

ee_status ee_model_program_start(ee_model_program *program, ee_program_setup *shared,
                                 json_t *source) {
    *program = (ee_model_program){
        .shared = shared,
        .wire = {.line_limit = CALL_LIMIT, .timeout = shared->limits.startup_seconds},
        .results = json_array(),
        .source = json_incref(source),
        .actions = json_array()};
    EE_TRY(ee_thought_add(
        &shared->thought, "program",
        json_pack("{sI sO}", "request", (json_int_t)++shared->requests, "source", source)));
    if (!shared->spare) {
        EE_TRY(start_spare(shared));
    }
    program->wire.child = shared->spare;
    shared->spare = NULL;
    EE_TRY(start_spare(shared));
    /* Until it has answered once, no program's code has run, and a failure is ours. */
    const ee_status ready = ee_wire_ask(&program->wire, NULL, json_object());
    EE_TRY(ee_child_blame(ready, "python", EE_LACKING));
    return run(program, json_pack("{ss sO sb}", "kept", ee_buffer_string(&shared->kept), "program",
                                  source, "may_fork", shared->limits.processes > 1));
}

ee_status ee_model_program_resume(ee_model_program *program, const ee_arc_view *after_action) {
    ee_program_setup *shared = program->shared;
    const ee_arc_action action = program->wanted;
    ee_senses_update(&shared->senses, action, after_action);
    shared->actions++;
    EE_TRY(ee_json_push(program->actions,
                        json_pack("[iii]", (int)action.id, (int)action.x, (int)action.y)));
    EE_TRY(ee_json_push(program->results, result_of(program, (ee_arc_veto){0})));
    EE_TRY(ee_thought_action(&shared->thought, action, &shared->senses, quotas_left(program)));
    json_auto_t *result = NULL;
    EE_TRY(advance_batch(program, &result));
    return result ? run(program, json_pack("{sO}", "result", result)) : EE_OK;
}

void ee_model_program_close(ee_model_program *program) {
    ee_wire_close(&program->wire);
    json_decref(program->call);
    json_decref(program->results);
    json_decref(program->source);
    json_decref(program->actions);
    json_decref(program->ending);
    *program = (ee_model_program){0};
}
