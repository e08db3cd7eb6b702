#include "evidence/seal.h"
#include "api/api.h"
#include "cli/cli.h"

static ee_status status(ee_call *call) {
    ee_seal_facts facts;
    EE_TRY(ee_seal_read(&facts, call->operands[0]));
    call->document = ee_seal_describe(&facts);
    ee_buffer_printf(&call->text,
                     "state       %s\ngrade       %s\nlock        %s\ncommitment  %s\n",
                     ee_seal_state_name(facts.state), facts.grade,
                     ee_digest_hex(&facts.terms.lock).text, ee_digest_hex(&facts.commitment).text);
    return EE_OK;
}

static ee_status create(ee_call *call) {
    EE_TRY(ee_seal_lock(call->operands[0], ee_call_text(call, "lock"),
                        ee_call_flag(call, "rehearsal"), ee_cli_warning, NULL));
    EE_TRY(status(call));
    ee_buffer_text(
        &call->text,
        "\nPublish the commitment before the run, and keep the seal's folder private.\n");
    return EE_OK;
}

static const ee_option create_options[] = {
    {"lock", "FILE", "the lock that the commitment binds", .required = true},
    {"rehearsal", NULL, "use the public secret, to try the steps out"},
    {0},
};

const ee_command ee_seal_new_command = {
    "seal new",
    "DIR",
    "make a secret for one run, and its commitment",
    "seal new exam.seal --lock exam.lock",
    create_options,
    create,
};

const ee_command ee_seal_status_command = {
    "seal status",           "DIR", "show a seal's state and commitment",
    "seal status exam.seal", NULL,  status,
};
