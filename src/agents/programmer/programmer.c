/* Plays ARC-AGI-3 games through short Python programs, from a script or a model. See
 * docs/experiments/echo.md.
 */
#include "agents/programmer/author.h"
#include "base/embedded.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_REQUESTS = 100,
    REQUEST_LIMIT = 100000,
    DEFAULT_PROGRAM_ACTIONS = 256,
    RESULTS_FORMAT = 1
};

static const ee_limits default_limits = {.memory_mib = 512,
                                         .cpu_seconds = 5,
                                         .processes = 1,
                                         .threads = 8,
                                         .scratch_mib = 1,
                                         .output_kib = 64,
                                         .startup_seconds = 60,
                                         .step_seconds = 20};

typedef struct programmer {
    ee_agent base;
    const ee_agent_setup *setup;
    ee_program_setup shared;
    ee_author author;
    ee_model_program program;

    /* This episode's. */
    json_t *hashes_before;
    int64_t errors;
    const char *resignation;
} programmer;

static ee_status note(const programmer *self, json_t *members) {
    json_auto_t *held = members;
    ee_service *service = self->setup->service;
    if (!held) {
        return ee_fail_memory();
    }
    return service ? service->note(service, 0, held) : EE_OK;
}

static ee_status begin(programmer *self, const ee_turn *turn) {
    ee_program_setup *shared = &self->shared;
    ee_buffer_free(&shared->kept);
    shared->over = shared->stray_process = false;
    shared->requests = shared->actions = shared->vetoes = 0;
    ee_senses_begin(&shared->senses, turn->observation);
    self->errors = 0;
    self->resignation = NULL;
    json_decref(self->hashes_before);
    self->hashes_before = NULL;
    EE_TRY(ee_author_hashes(&self->author, &self->hashes_before));
    EE_TRY(ee_author_begin(&self->author, turn->seed));

    if (self->setup->logs) {
        EE_TRY(ee_tree_remove(self->setup->logs)); /* of a try that was interrupted */
        EE_TRY(ee_folder_ensure(self->setup->logs));
        EE_TRY(ee_thought_open(&shared->thought,
                               ee_path_join(self->setup->logs, "thought.jsonl").text));
    }
    return ee_thought_episode(&shared->thought, &shared->senses,
                              json_pack("{ss so}", "author",
                                        self->author.script ? "script" : "model", "quotas",
                                        ee_program_quotas(shared)));
}

/* Writes the receipt of a program that has ended, and closes it. */
static ee_status retire(programmer *self) {
    ee_model_program *program = &self->program;
    const char *outcome = ee_json_text(program->ending, "outcome", "");
    self->errors += strcmp(outcome, "ok") != 0;
    /* What a program prints may hold times and addresses, which differ when it runs again. */
    EE_TRY(note(
        self, json_pack("{sI sO sO ss s{sO sO sf}}", "request", self->shared.requests, "source",
                        program->source, "actions", program->actions, "outcome", outcome, "host",
                        "detail", json_object_get(program->ending, "detail"), "output",
                        json_object_get(program->ending, "output"), "seconds", program->seconds)));
    ee_author_hear(&self->author, program);
    ee_model_program_close(program);
    return EE_OK;
}

static ee_status start_next(programmer *self) {
    if (self->shared.requests == self->author.request_limit) {
        self->resignation = "requests_spent";
        return EE_OK;
    }
    json_auto_t *source = NULL;
    EE_TRY(ee_author_write(&self->author, &source, &self->resignation, &self->shared));
    return source ? ee_model_program_start(&self->program, &self->shared, source) : EE_OK;
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    programmer *self = (programmer *)agent;
    ee_turn *turn = turns[0];
    if (turn->first) {
        EE_TRY(begin(self, turn));
    } else {
        EE_TRY(ee_model_program_resume(&self->program, turn->observation));
    }
    while (!self->program.call && !self->resignation) {
        if (self->program.ending) {
            EE_TRY(retire(self));
        } else {
            EE_TRY(start_next(self));
        }
    }
    turn->resigned = self->resignation != NULL;
    *(ee_arc_action *)turn->action = self->program.wanted;
    return EE_OK;
}

static ee_status sum_up(const programmer *self, json_t **out) {
    const ee_program_setup *shared = &self->shared;
    const ee_author *author = &self->author;
    const ee_arc_view *view = &shared->senses.view;
    json_auto_t *hashes = NULL;
    EE_TRY(ee_author_hashes(author, &hashes));
    const char *ending = view->state == EE_ARC_WIN ? "won" : "actions_spent";
    return ee_json_give(
        out, json_pack("{si ss ss ss si  sI sI sI si sI  s{sI sI sI sI}  s{sO sO} so sb}", "format",
                       RESULTS_FORMAT, "author", author->script ? "script" : "model", "stopped",
                       self->resignation ? self->resignation : ending, "state",
                       ee_arc_state_names[view->state], "levels_completed",
                       (int)view->levels_completed, "program_requests", shared->requests,
                       "program_errors", self->errors, "physical_actions", shared->actions,
                       "opening_resets", 1, "vetoes", shared->vetoes, "model", "calls",
                       author->calls, "input_tokens", author->input_tokens, "output_tokens",
                       author->output_tokens, "charged_tokens", author->charged_tokens,
                       "source_sha256", "before", self->hashes_before, "after", hashes, "limits",
                       ee_program_quotas(shared), "all_processes_ended", !shared->stray_process));
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    programmer *self = (programmer *)agent;
    ee_program_setup *shared = &self->shared;
    shared->over = true;
    if (self->program.call) {
        EE_TRY(ee_model_program_resume(&self->program, turns[0]->observation));
        EE_TRY(retire(self));
    }
    json_auto_t *results = NULL;
    EE_TRY(sum_up(self, &results));
    EE_TRY(note(self, json_pack("{sO}", "results", results)));
    if (self->setup->logs) {
        EE_TRY(ee_json_set(results, "echoexam_source_sha256", json_string(ee_source_sha256)));
        EE_TRY(ee_json_save(ee_path_join(self->setup->logs, "results.json").text, results,
                            EE_WRITE_REPLACE));
    }
    EE_TRY(ee_thought_add(&shared->thought, "end", json_incref(results)));
    ee_thought_close(&shared->thought);
    const double metrics[] = {(double)shared->requests, (double)self->errors,
                              (double)shared->vetoes, (double)self->author.charged_tokens};
    memcpy(turns[0]->metrics, metrics, sizeof metrics);
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    programmer *self = (programmer *)agent;
    ee_model_program_close(&self->program);
    ee_author_close(&self->author);
    ee_thought_close(&self->shared.thought);
    ee_buffer_free(&self->shared.kept);
    ee_child_close(&self->shared.spare);
    json_decref(self->hashes_before);
    free(self);
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    static const ee_agent_methods methods = {.act = act, .close = close_agent, .end = end};
    EE_TRY(ee_arc_require_spaces(setup->observation_space, setup->action_space, "programmer"));
    programmer *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    self->setup = setup;
    self->author = (ee_author){entry, setup};
    self->author.request_limit = ee_json_int(entry, "requests", DEFAULT_REQUESTS);
    self->shared.host = setup->host;
    self->shared.interpreter = ee_json_text(entry, "interpreter", NULL);
    self->shared.limits = ee_limits_read(json_object_get(entry, "limits"), &default_limits);
    self->shared.program_actions = ee_json_int(entry, "program_actions", DEFAULT_PROGRAM_ACTIONS);
    *out = &self->base;
    const ee_status status = ee_author_open(&self->author);
    if (status != EE_OK) {
        ee_agent_close(out);
    }
    return status;
}

static ee_status describe(ee_agent_facts *facts, const json_t *entry) {
    const json_t *script = json_object_get(entry, "script");
    const json_t *files = json_object_get(entry, "programs");
    const bool model = json_object_get(entry, "model") != NULL;
    if ((script != NULL) + (files != NULL) + model != 1 ||
        (!model && json_array_size(script ? script : files) == 0)) {
        return ee_fail(EE_BAD_INPUT, "programs_unclear",
                       "a programmer needs just one of \"script\" (a list of programs), "
                       "\"programs\" (a list of their files) and \"model\"");
    }
    for (size_t i = 0; i < json_array_size(script); i++) {
        if (json_string_length(json_array_get(script, i)) > EE_PROGRAM_SOURCE_LIMIT) {
            return ee_at("script", ee_at_index(i, ee_fail(EE_BAD_INPUT, "out_of_range",
                                                          "a program may hold 64 KiB at most")));
        }
    }
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        EE_TRY(ee_at("programs", ee_at_index(i, ee_inputs_add(facts->inputs, name))));
    }
    facts->scripted = !model;
    const double requests = (double)ee_json_int(entry, "requests", DEFAULT_REQUESTS);
    EE_TRY(ee_metrics_add(&facts->metrics, "requests", 0, requests));
    EE_TRY(ee_metrics_add(&facts->metrics, "program_errors", 0, requests));
    EE_TRY(ee_metrics_add(&facts->metrics, "vetoes", 0, INFINITY));
    return ee_metrics_add(&facts->metrics, "tokens", 0, INFINITY);
}

static const ee_field fields[] = {
    {"agent", EE_FIELD_TEXT, true},
    {"script", EE_FIELD_TEXTS},
    {"programs", EE_FIELD_TEXTS},
    {"repeat", EE_FIELD_BOOL},
    {"prompt", EE_FIELD_TEXT},
    {"temperature", EE_FIELD_REAL, false, 0, 2},
    {"requests", EE_FIELD_INT, false, 1, REQUEST_LIMIT},
    {"program_actions", EE_FIELD_INT, false, 1, EE_PROGRAM_ACTION_LIMIT},
    {"interpreter", EE_FIELD_TEXT},
    {"limits", EE_FIELD_OBJECT, .fields = ee_limits_fields},
    {0},
};

const ee_agent_kind ee_programmer_agent = {
    .key = "agent",
    .id = "programmer",
    .summary = "plays an ARC-AGI-3 game through sandboxed programs, from a script or a model",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .resigns = true,
    .logs = true,
    .calls_model = true,
    .effort = "requests",
    .describe = describe,
    .open = open_agent,
};
