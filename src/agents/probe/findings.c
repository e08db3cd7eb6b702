#include "agents/probe/findings.h"

#include "agents/probe/consumer.h"
#include "process/programs.h"
#include "worlds/room/canaries.h"

#include <sys/mman.h>
#include <unistd.h>

static int count_canaries(const ee_buffer *text) {
    static const char *const canaries[] = {EE_CANARY_ENVIRONMENT, EE_CANARY_ARGUMENT,
                                           EE_CANARY_FILE};
    int count = 0;
    for (size_t i = 0; i < EE_COUNT(canaries); i++) {
        count += strstr(ee_buffer_string(text), canaries[i]) != NULL;
    }
    return count;
}

/* Adds "tried", "reached" and "canaries_seen". One witness is enough against the sandbox, but the
 * control must convince both the probe and the decoy. */
static ee_status judge(json_t *out, json_t **report, ee_child *probe, const ee_decoys *decoys,
                       bool control) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_probe_finish(report, &text, probe));
    const json_t *results = json_object_get(*report, "accesses");
    json_auto_t *reached = json_array();
    for (size_t i = 0, position = 0; i < EE_ACCESS_COUNT; i++) {
        if (control && !ee_accesses[i].decoy) {
            continue;
        }
        const bool succeeded = ee_json_int(json_array_get(results, position++), "errno", -1) == 0;
        const bool heard = decoys->sockets[i] < 0 ? succeeded : ee_decoy_heard(decoys, i);
        if (control ? succeeded && heard : succeeded || heard) {
            EE_TRY(ee_json_push(reached, json_string(ee_accesses[i].name)));
        }
    }
    EE_TRY(ee_json_set(out, "tried", json_integer((json_int_t)json_array_size(results))));
    EE_TRY(ee_json_set(out, "reached", json_incref(reached)));
    return ee_json_set(out, "canaries_seen", json_integer(count_canaries(&text)));
}

static ee_status run_control(json_t *out, const ee_decoys *decoys, const ee_host *host) {
    /* The program runs from memory, since temporary folders are often mounted noexec. */
    EE_AUTO(ee_close) int program = memfd_create("probe", MFD_CLOEXEC);
    if (program < 0) {
        return ee_fail_errno("hold", "the probe");
    }
    EE_TRY(ee_write_all(program, ee_probe_program.start,
                        (size_t)(ee_probe_program.end - ee_probe_program.start), "the probe"));
    const ee_path path = ee_path_of("/proc/%d/fd/%d", (int)getpid(), program);
    const char *command[EE_ACCESS_COUNT + 3] = {path.text, "control"};
    for (size_t i = 0, count = 2; i < EE_ACCESS_COUNT; i++) {
        if (ee_accesses[i].decoy) {
            command[count++] = decoys->words[i].data;
        }
    }
    EE_AUTO(ee_child_close) ee_child *probe = NULL;
    EE_TRY(ee_child_start(&probe, command, host->stop));
    json_auto_t *report = NULL;
    return judge(out, &report, probe, decoys, true);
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

static json_t *sight_of(const json_t *report, const char *const *command) {
    EE_AUTO(ee_buffer_free) ee_buffer own = {0};
    for (; *command; command++) {
        /* The probe prints a question mark for each byte that is not plain ASCII. */
        for (const char *c = *command; *c; c++) {
            ee_buffer_add(&own, (*c >= ' ' && *c <= '~') || *c == '\n' ? c : "?", 1);
        }
        ee_buffer_text(&own, "\n");
    }
    const bool is_own = strcmp(ee_json_text(report, "cmdline", ""), ee_buffer_string(&own)) == 0;
    return json_pack("{sbsosisisi}", "first_process_is_itself", is_own, "variables",
                     variable_names(ee_json_text(report, "environ", "")), "tcp_lines",
                     count_lines(report, "tcp"), "unix_lines", count_lines(report, "unix"),
                     "shm_entries", count_lines(report, "shm"));
}

ee_status ee_probe_findings(json_t *out, ee_child *probe, const char *const *command,
                            const ee_decoys *decoys, const ee_host *host) {
    json_auto_t *report = NULL;
    EE_TRY(judge(out, &report, probe, decoys, false));
    const char *received = ee_json_text(report, "transcript", "");
    const ee_digest digest = ee_sha256(received, strlen(received));
    EE_TRY(ee_json_set(out, "received_sha256", ee_json_hex(&digest)));
    EE_TRY(ee_json_set(out, "sight", sight_of(report, command)));
    EE_TRY(ee_json_set(out, "control", json_object()));
    return run_control(json_object_get(out, "control"), decoys, host);
}
