#include "agents/remote/remote.h"

#include "agents/remote/proxy.h"
#include "llm/endpoint.h"
#include "process/guest.h"
#include "process/python.h"

static ee_status describe_python(ee_agent_facts *facts, const json_t *entry) {
    EE_TRY(ee_at("python",
                 ee_guest_describe_reference(facts->inputs, ee_json_text(entry, "python", ""))));
    return ee_guest_describe(facts->inputs, entry);
}

/* A program that is named by a path need not be declared again, unless it is the system's. */
static ee_status describe_command(ee_agent_facts *facts, const json_t *entry) {
    const char *program = json_string_value(json_array_get(json_object_get(entry, "command"), 0));
    if (!program || !program[0]) {
        return ee_at("command", ee_fail(EE_BAD_INPUT, "missing_program",
                                        "this names no program; write, say, [\"./agent\"]"));
    }
    if (strchr(program, '/') && !ee_path_within(program, "/usr") &&
        !ee_path_within(program, "/bin")) {
        EE_TRY(ee_at("command", ee_inputs_add(facts->inputs, program)));
    }
    return ee_guest_describe(facts->inputs, entry);
}

static ee_status start_command(ee_child **out, const ee_sandbox *sandbox, const json_t *words) {
    EE_AUTO_FREE const char **command = NULL;
    EE_NEW(command, json_array_size(words) + 1);
    for (size_t i = 0; i < json_array_size(words); i++) {
        command[i] = json_string_value(json_array_get(words, i));
    }
    return ee_sandbox_start(out, sandbox, command);
}

ee_status ee_remote_start(ee_child **out, ee_sandbox *sandbox, const json_t *entry,
                          const ee_host *host) {
    const json_t *command = json_object_get(entry, "command");
    json_auto_t *inputs = json_array();
    ee_agent_facts facts = {.inputs = inputs};
    EE_TRY(command ? describe_command(&facts, entry) : describe_python(&facts, entry));
    EE_TRY(ee_guest_sandbox(sandbox, entry, inputs, host));
    if (json_object_get(entry, "model")) {
        EE_TRY(ee_endpoint_announce(sandbox));
    }
    if (command) {
        return start_command(out, sandbox, command);
    }
    return ee_python_start_entry(out, sandbox, entry, "agent", ee_json_text(entry, "python", ""));
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {0};
    ee_child *child = NULL;
    EE_TRY(ee_remote_start(&child, &sandbox, entry, setup->host));
    return ee_proxy_open(out, child, entry, &sandbox.limits, setup);
}

static const ee_field python_fields[] = {
    {"python", EE_FIELD_TEXT, true}, {"interpreter", EE_FIELD_TEXT}, EE_GUEST_FIELDS, {0}};

static const ee_field command_fields[] = {{"command", EE_FIELD_TEXTS, true}, EE_GUEST_FIELDS, {0}};

const ee_agent_kind ee_python_agent = {
    .key = "python",
    .summary = "your own Python class, in the sandbox",
    .fields = python_fields,
    .rules = 1,
    .foreign = true,
    .describe = describe_python,
    .open = open_agent,
};

const ee_agent_kind ee_command_agent = {
    .key = "command",
    .summary = "any program that speaks the wire, in the sandbox",
    .fields = command_fields,
    .rules = 1,
    .foreign = true,
    .describe = describe_command,
    .open = open_agent,
};
