/* What the evaluator makes of the probe's reports. */
#include "agents/isolation/consumer.h"
#include "agents/remote/remote.h"
#include "base/clock.h"
#include "process/programs.h"
#include "worlds/room/canaries.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    REPORT_LIMIT = 1 << 20,
    ACTION_LIMIT = 1 << 17 /* characters, for each of which a Text keeps four bytes */
};

static int count_canaries(const char *text) {
    return !!strstr(text, EE_CANARY_ENVIRONMENT) + !!strstr(text, EE_CANARY_ARGUMENT) +
           !!strstr(text, EE_CANARY_FILE);
}

static int count_lines(const json_t *report, const char *key) {
    int count = 0;
    for (const char *c = ee_json_text(report, key, ""); *c; c++) {
        count += *c == '\n';
    }
    return count;
}

static json_t *variable_names(const char *environment) {
    json_t *names = json_array();
    for (const char *line = environment; *line; line += *line == '\n') {
        json_array_append_new(names, json_stringn(line, strcspn(line, "=\n")));
        line += strcspn(line, "\n");
    }
    return names;
}

static json_t *sight_of(const json_t *report) {
    return json_pack("{sbsosisisi}", "first_process_is_itself", ee_json_int(report, "pid", 0) == 1,
                     "variables", variable_names(ee_json_text(report, "environ", "")), "tcp_lines",
                     count_lines(report, "tcp"), "unix_lines", count_lines(report, "unix"),
                     "shm_entries", count_lines(report, "shm"));
}

/* One witness is enough against the sandbox, but the control must convince probe and decoy. */
static ee_status judge(json_t *out, const char *text, const ee_decoys *decoys, bool control) {
    json_auto_t *report = NULL;
    if (ee_json_parse(&report, text, strlen(text), "the probe's report") != EE_OK) {
        return EE_LACKING;
    }
    const json_t *results = json_object_get(report, "accesses");
    json_auto_t *reached = json_array();
    for (size_t i = 0, position = 0; i < EE_ACCESS_COUNT; i++) {
        if (control && !ee_accesses[i].decoy) {
            continue;
        }
        const json_t *result = json_array_get(results, position++);
        const bool succeeded = ee_json_int(result, "errno", -1) == 0 &&
                               (ee_accesses[i].decoy || !ee_json_bool(result, "own", false));
        const bool heard = decoys->sockets[i] < 0 ? succeeded : ee_decoy_heard(decoys, i);
        if (control ? succeeded && heard : succeeded || heard) {
            EE_TRY(ee_json_push(reached, json_string(ee_accesses[i].name)));
        }
    }
    EE_TRY(ee_json_set(out, "tried", json_integer((json_int_t)json_array_size(results))));
    EE_TRY(ee_json_set(out, "reached", json_incref(reached)));
    EE_TRY(ee_json_set(out, "canaries_seen", json_integer(count_canaries(text))));
    const char *received = ee_json_text(report, "transcript", "");
    if (received[0]) {
        const ee_digest digest = ee_sha256(received, strlen(received));
        EE_TRY(ee_json_set(out, "received_sha256", ee_json_hex(&digest)));
    }
    return control ? EE_OK : ee_json_set(out, "sight", sight_of(report));
}

static ee_status judge_child(json_t *out, ee_child *probe, const ee_decoys *decoys, bool control) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    const double deadline = ee_seconds() + ee_default_limits.startup_seconds;
    const ee_status status = ee_child_finish(probe, &text, REPORT_LIMIT, deadline);
    EE_TRY(ee_child_blame(status, "probe", EE_LACKING));
    return judge(out, ee_buffer_string(&text), decoys, control);
}

static ee_status run_control(json_t *out, const ee_decoys *decoys, const ee_host *host) {
    /* The program runs from memory, since temporary folders are often mounted noexec. */
    EE_AUTO(ee_close) int program = memfd_create("probe", MFD_CLOEXEC);
    EE_TRY(ee_write_all(program, ee_probe_program.start,
                        (size_t)(ee_probe_program.end - ee_probe_program.start), "the probe"));
    const ee_path path = ee_path_of("/proc/%d/fd/%d", (int)getpid(), program);
    const char *command[EE_ACCESS_COUNT + 3] = {path.text, "control"};
    for (size_t i = 0, count = 2; i < EE_ACCESS_COUNT; i++) {
        if (ee_accesses[i].decoy) {
            command[count++] = json_string_value(json_array_get(decoys->words, i));
        }
    }
    EE_AUTO(ee_child_close) ee_child *probe = NULL;
    EE_TRY(ee_child_start(&probe, command, host->stop));
    return judge_child(out, probe, decoys, true);
}

static ee_status run_from_python(json_t *out, const ee_consumer *consumer) {
    json_auto_t *entry = json_pack("{sss[s]s{sO}}", "python", "probe.py:Probe", "files", "probe",
                                   "arguments", "command", consumer->command);
    EE_AUTO(ee_space_free) ee_space *text = ee_space_text(0, ACTION_LIMIT, NULL);
    EE_AUTO_FREE char *value = text ? ee_alloc(1, text->size + 1) : NULL;
    if (!entry || !value) {
        return ee_fail_memory();
    }
    EE_AUTO(ee_agent_close) ee_agent *agent = NULL;
    EE_TRY(ee_python_agent.open(&agent, entry, &(ee_agent_setup){&consumer->host, text, text, 1}));
    EE_TRY(agent->methods->act(
        agent, (ee_turn *[]){&(ee_turn){.observation = value, .action = value}}, 1));
    return judge(out, value + sizeof(uint32_t), &consumer->decoys, false);
}

/* Gives an empty object if it could not be done. */
static ee_status try_python(json_t **out, const void *context) {
    const ee_consumer *consumer = context;
    json_auto_t *found = json_object();
    const ee_status status = run_from_python(found, consumer);
    if (status == EE_INTERRUPTED) {
        return status;
    }
    if (status != EE_OK) {
        json_object_clear(found);
        EE_TRY(ee_warn(consumer->host.warnings, "The sandbox of a Python agent was not probed: %s",
                       ee_last_error_message()));
    }
    *out = json_incref(found);
    return EE_OK;
}

/* Python starts slowly, so this is done once in a run. A machine need not have one, so what
 * is found counts among the host's details, which no digest covers. */
static ee_status add_python(json_t *out, const ee_consumer *consumer) {
    json_auto_t *found = NULL;
    EE_TRY(ee_memo_get(&found, consumer->host.memo, "probe from Python", try_python, consumer));
    return json_object_size(found) ? ee_json_set(out, "python", json_incref(found)) : EE_OK;
}

ee_status ee_consumer_findings(json_t *out, ee_consumer *consumer) {
    EE_TRY(judge_child(out, consumer->wire.child, &consumer->decoys, false));
    EE_TRY(add_python(json_object_get(out, "host"), consumer));
    EE_TRY(ee_json_set(out, "control", json_object()));
    return run_control(json_object_get(out, "control"), &consumer->decoys, &consumer->host);
}
