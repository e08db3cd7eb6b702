/* The commands on memory files. */
#include "agents/memories.h"
#include "cell/memories.h"
#include "cli/cli.h"
#include "protocol/parse.h"

static void say_rule(ee_buffer *out, const json_t *rule) {
    const char *separator = " (";
    const char *outcome;
    json_t *count;
    ee_buffer_printf(out, "  %s", ee_json_text(rule, "rule", ""));
    json_object_foreach (json_object_get(rule, "evidence"), outcome, count) {
        ee_buffer_printf(out, "%s%s %lld", separator, outcome, json_integer_value(count));
        separator = ", ";
    }
    ee_buffer_text(out, ")\n");
}

static ee_status say_memory(ee_call *call, const ee_memory *memory, bool with_rules) {
    EE_TRY(ee_memory_summary(&call->document, memory, with_rules));
    const char *key;
    json_t *value;
    json_object_foreach (call->document, key, value) {
        if (strcmp(key, "rules") == 0) {
            ee_buffer_text(&call->text, "\nRules, with their evidence:\n");
            for (size_t i = 0; i < json_array_size(value); i++) {
                say_rule(&call->text, json_array_get(value, i));
            }
        } else if (strcmp(key, "provenance") != 0 && json_is_string(value)) {
            ee_buffer_printf(&call->text, "%-11s %s\n", key, json_string_value(value));
        } else {
            ee_buffer_printf(&call->text, "%-11s ", key);
            ee_json_write(&call->text, value, 0);
            ee_buffer_text(&call->text, "\n");
        }
    }
    return EE_OK;
}

static ee_status save(ee_call *call, const ee_memory *memory) {
    const char *path = ee_call_text(call, "out");
    EE_TRY(ee_memory_save(memory, path));
    ee_buffer_printf(&call->text, "Wrote %s.\n", path);
    return say_memory(call, memory, false);
}

static ee_status train(ee_call *call) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_TRY(ee_call_protocol(&protocol, call));
    const ee_training *training = NULL;
    uint64_t block = 0;
    EE_TRY(ee_find_training(&training, protocol, call->operands[1]));
    EE_TRY(ee_call_number(&block, call, "block", 0, protocol->blocks - 1));
    EE_AUTO(ee_runtime_close) ee_runtime *runtime = NULL;
    EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
    EE_TRY(ee_runtime_open(&runtime, protocol, &(ee_runtime_options){0}));
    EE_TRY(ee_memory_train(&memory, runtime, training, block));
    return save(call, memory);
}

ee_status ee_cli_verify_memory(ee_call *call) {
    const char *promised = ee_call_text(call, "head");
    ee_digest expected;
    if (promised && !ee_hex_decode(&expected, sizeof expected, promised)) {
        return ee_fail(EE_BAD_INPUT, "usage", "--head takes all 64 hex digits of a head");
    }
    EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
    EE_TRY(ee_memory_load(&memory, call->operands[0]));
    const ee_digest head = memory->methods->head(memory);
    if (promised && !ee_digest_equal(&head, &expected)) {
        return ee_fail(EE_BAD_EVIDENCE, "memory_head_differs",
                       "%s has the head %s, so it is another memory or a part of one; get a fresh "
                       "copy",
                       call->operands[0], ee_digest_hex(&head).text);
    }
    ee_buffer_printf(&call->text, "%s is a sound memory.\n", call->operands[0]);
    EE_TRY(say_memory(call, memory, false));
    EE_TRY(ee_json_set(call->document, "kind", json_string("memory")));
    return ee_json_set(call->document, "valid", json_true());
}

bool ee_cli_is_memory(const char *path) {
    if (!ee_path_has_extension(path, "json")) {
        return ee_path_has_extension(path, "jsonl") || ee_path_has_extension(path, "wsp");
    }
    json_auto_t *document = NULL;
    return ee_json_load(&document, path, EE_PROTOCOL_SIZE_LIMIT) == EE_OK &&
           (json_object_get(document, "lessons") || json_object_get(document, "looks"));
}

static ee_status show(ee_call *call) {
    EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
    EE_TRY(ee_memory_load(&memory, call->operands[0]));
    return say_memory(call, memory, true);
}

static ee_status convert(ee_call *call) {
    EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
    EE_TRY(ee_memory_load(&memory, call->operands[0]));
    return save(call, memory);
}

/* `heads` maps those of the files so far to their names. */
static ee_status load_distinct(ee_memory **out, json_t *heads, const char *path) {
    EE_TRY(ee_memory_load(out, path));
    const ee_digest head = (*out)->methods->head(*out);
    const ee_hex name = ee_digest_hex(&head);
    if (json_object_get(heads, name.text)) {
        return ee_fail(
            EE_BAD_INPUT, "memory_repeated",
            "%s is the same memory as %s, whose evidence would count twice; name it once", path,
            ee_json_text(heads, name.text, ""));
    }
    return ee_json_set(heads, name.text, ee_json_printable(path));
}

static ee_status merge(ee_call *call) {
    json_auto_t *heads = json_object();
    EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
    EE_TRY(load_distinct(&memory, heads, call->operands[0]));
    for (size_t i = 1; i < call->operand_count; i++) {
        EE_AUTO(ee_memory_close) ee_memory *more = NULL;
        EE_TRY(load_distinct(&more, heads, call->operands[i]));
        EE_TRY(ee_json_locate(ee_memory_merge(memory, more), call->operands[i], NULL));
    }
    return save(call, memory);
}

#define OPTION_OUT                                                                                 \
    { "out", "FILE", "a new file; its extension names the format", .required = true }

static const ee_option out_options[] = {OPTION_OUT, {0}};
static const ee_option train_options[] = {
    OPTION_OUT,
    {"block", "N", "the block whose seeds it trains on; 0 by default"},
    EE_OPTION_SET,
    {0},
};
static const ee_option verify_options[] = {{"head", "HEX", "the head that it must have"}, {0}};

const ee_command ee_memory_train_command = {
    .name = "memory train",
    .operands = "PROTOCOL TRAINING",
    .summary = "run one of a protocol's training phases, and save the memory",
    .example = "memory train memoria-x learned --out learned.jsonl",
    .options = train_options,
    .run = train,
};

const ee_command ee_memory_verify_command = {
    .name = "memory verify",
    .operands = "FILE",
    .summary = "check a memory file, and show its head",
    .example = "memory verify learned.wsp",
    .options = verify_options,
    .run = ee_cli_verify_memory,
};

const ee_command ee_memory_show_command = {
    .name = "memory show",
    .operands = "FILE",
    .summary = "show a memory's rules in words, with their evidence",
    .example = "memory show learned.jsonl",
    .run = show,
};

const ee_command ee_memory_export_command = {
    .name = "memory export",
    .operands = "FILE",
    .summary = "write a role memory as .wsp",
    .example = "memory export learned.jsonl --out learned.wsp",
    .options = out_options,
    .run = convert,
};

const ee_command ee_memory_import_command = {
    .name = "memory import",
    .operands = "FILE",
    .summary = "write a .wsp memory as JSONL",
    .example = "memory import learned.wsp --out imported.jsonl",
    .options = out_options,
    .run = convert,
};

const ee_command ee_memory_merge_command = {
    .name = "memory merge",
    .operands = "FILE...",
    .summary = "add up memories of one kind",
    .example = "memory merge first.jsonl second.jsonl --out both.jsonl",
    .options = out_options,
    .run = merge,
};
