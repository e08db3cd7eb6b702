#include "cell/checkpoints.h"
#include "cell/memories.h"
#include "cell/rehearsal.h"
#include "cell/starts.h"
#include "cli/cli.h"

/* All that a run checks before it plays, but for the model's server. */
static ee_status try_out(json_t **warnings, const ee_protocol *protocol, const char *python) {
    EE_AUTO(ee_runtime_close) ee_runtime *runtime = NULL;
    json_auto_t *loaded = NULL;
    json_auto_t *trained = NULL;
    json_auto_t *files = NULL;
    EE_AUTO(ee_rehearsal_free) ee_rehearsal rehearsal = {0};
    EE_TRY(ee_runtime_open(&runtime, protocol,
                           &(ee_runtime_options){.python = python,
                                                 .progress = ee_cli_progress,
                                                 .warning = ee_cli_warning}));
    EE_TRY(ee_checkpoints_hash_with_inputs(&files, runtime));
    EE_TRY(ee_memories_load(&loaded, runtime));
    EE_TRY(ee_memories_train(&trained, runtime));
    EE_TRY(ee_starts_check(runtime));
    EE_TRY(ee_rehearse(&rehearsal, runtime, EE_REHEARSE_ANYWHERE));
    *warnings = json_incref(runtime->warnings.sentences);
    return EE_OK;
}

static ee_status validate_protocol(ee_call *call) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_TRY(ee_call_protocol(&protocol, call));
    json_auto_t *warnings = NULL;
    EE_TRY(try_out(&warnings, protocol, call->python));
    const size_t episodes = ee_cell_count(protocol) * protocol->episodes;
    call->document =
        json_pack("{s:s, s:b, s:o, s:I, s:I, s:I, s:I, s:I, s:O*}", "kind", "protocol", "valid",
                  true, "protocol_sha256", ee_json_hex(&protocol->digest), "worlds",
                  (json_int_t)protocol->world_count, "arms", (json_int_t)protocol->arm_count,
                  "blocks", (json_int_t)protocol->blocks, "episodes", (json_int_t)episodes,
                  "claims", (json_int_t)protocol->claim_count, "warnings", warnings);
    ee_buffer_printf(&call->text,
                     "%s is a valid protocol: %zu world(s), %zu arm(s), %zu block(s), %zu episodes "
                     "in all, %zu claim(s).\n",
                     call->operands[0], protocol->world_count, protocol->arm_count,
                     protocol->blocks, episodes, protocol->claim_count);
    return EE_OK;
}

static ee_status validate(ee_call *call) {
    if (ee_cli_is_room(call->operands[0])) {
        return ee_cli_validate_room(call);
    }
    return ee_cli_is_memory(call->operands[0]) ? ee_cli_verify_memory(call)
                                               : validate_protocol(call);
}

static const ee_option options[] = {EE_OPTION_SET, {0}};

const ee_command ee_validate_command = {
    "validate",
    "PATH",
    "check a protocol, a room package or a memory file",
    "validate protocol.json",
    options,
    validate,
};
