/* Reading a command's operands and options. */
#include "base/text.h"
#include "cli/cli.h"
#include "load/load.h"
#include "studies/studies.h"

#include <inttypes.h>
#include <stdlib.h>

static size_t option_count(const ee_option *options) {
    size_t count = 0;
    while (options && options[count].name) {
        count++;
    }
    return count;
}

const char *const *ee_call_list(const ee_call *call, const char *name) {
    static const char *const none[] = {NULL};
    for (size_t i = 0; i < option_count(call->options); i++) {
        if (strcmp(call->options[i].name, name) == 0) {
            return call->values[i];
        }
    }
    return none;
}

const char *ee_call_text(const ee_call *call, const char *name) {
    return ee_call_list(call, name)[0];
}

bool ee_call_flag(const ee_call *call, const char *name) {
    return ee_call_text(call, name) != NULL;
}

ee_status ee_call_number(uint64_t *out, const ee_call *call, const char *name, uint64_t low,
                         uint64_t high) {
    const char *text = ee_call_text(call, name);
    if (text && (!ee_parse_u64(out, text) || *out < low || *out > high)) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                       name, low, high, text);
    }
    return EE_OK;
}

ee_status ee_call_jobs(uint32_t *out, const ee_call *call) {
    uint64_t jobs = 0;
    EE_TRY(ee_call_number(&jobs, call, "jobs", 1, 1024));
    *out = (uint32_t)jobs;
    return EE_OK;
}

static bool names_option(const ee_call *call, const char *word) {
    if (strncmp(word, "--", 2) != 0) {
        return false;
    }
    const ee_phrase name = ee_phrase_of("%.*s", (int)strcspn(word + 2, "="), word + 2);
    bool found = strcmp(name.text, "json") == 0;
    for (size_t i = 0; i < option_count(call->options); i++) {
        found |= strcmp(call->options[i].name, name.text) == 0;
    }
    return found;
}

/* Reads the option at words[*at], and moves *at to its last word. */
static ee_status read_option(ee_call *call, int *at, int count, char **words) {
    char *name = words[*at] + strspn(words[*at], "-");
    char *value = strchr(name, '=');
    if (value) {
        *value++ = '\0';
    }
    ee_nearest nearest = {.word = name};
    size_t index = 0;
    while (index < option_count(call->options) && strcmp(call->options[index].name, name) != 0) {
        ee_nearest_offer(&nearest, call->options[index++].name);
    }
    if (index == option_count(call->options)) {
        ee_nearest_offer(&nearest, "json");
        return ee_fail_unknown("option", &nearest);
    }
    const ee_option *option = &call->options[index];
    const char **slot = call->values[index];
    /* An empty variable in `--out $DIR --resume` must not make a folder named --resume. */
    if (option->value && !value && *at + 1 < count && !names_option(call, words[*at + 1])) {
        value = words[++*at];
    }
    if ((option->value != NULL) != (value != NULL)) {
        return ee_fail(EE_BAD_INPUT, "usage", "--%s takes %s", name,
                       option->value ? option->value : "no value");
    }
    if (*slot && !option->repeats) {
        return ee_fail(EE_BAD_INPUT, "usage", "--%s is given twice; keep one", name);
    }
    while (*slot) {
        slot++;
    }
    *slot = value ? value : "";
    return EE_OK;
}

static ee_status check_complete(const ee_call *call, const ee_command *command) {
    size_t least = 0;
    size_t most = 0;
    for (const char *word = command->operands; word && *word; word += strspn(word, " ")) {
        least += word[0] != '[';
        most = strstr(word, "...") ? SIZE_MAX - 8 : most + 1;
        word += strcspn(word, " ");
    }
    if (call->operand_count < least) {
        return ee_fail(EE_BAD_INPUT, "usage", "`%s` needs %s", command->name, command->operands);
    }
    if (call->operand_count > most) {
        return ee_fail(EE_BAD_INPUT, "usage", "`%s` has no use for \"%s\"", command->name,
                       call->operands[most]);
    }
    bool waived = false;
    for (size_t i = 0; i < option_count(command->options); i++) {
        waived |= command->options[i].waives && call->values[i][0];
    }
    for (size_t i = 0; !waived && i < option_count(command->options); i++) {
        const ee_option *option = &command->options[i];
        if (option->required && !call->values[i][0]) {
            return ee_fail(EE_BAD_INPUT, "usage", "`%s` needs --%s %s", command->name, option->name,
                           option->value);
        }
    }
    return EE_OK;
}

ee_status ee_call_parse(ee_call *call, const ee_command *command, int count, char **words) {
    EE_NEW(call->operands, (size_t)count + 1);
    EE_NEW(call->values, option_count(command->options));
    call->options = command->options;
    for (size_t i = 0; i < option_count(command->options); i++) {
        EE_NEW(call->values[i], (size_t)count + 1);
    }
    bool options_over = false;
    for (int i = 0; i < count; i++) {
        if (options_over || words[i][0] != '-' || !words[i][1]) {
            call->operands[call->operand_count++] = words[i];
        } else if (strcmp(words[i], "--") == 0) {
            options_over = true;
        } else if (strcmp(words[i], "--json") != 0) {
            EE_TRY(read_option(call, &i, count, words));
        }
    }
    return check_complete(call, command);
}

ee_status ee_call_protocol(ee_protocol **out, const ee_call *call) {
    json_auto_t *overrides = NULL;
    EE_TRY(ee_overrides_list(&overrides, ee_call_list(call, "set")));
    return ee_protocol_load(out, &(ee_protocol_source){call->operands[0], overrides, ee_studies});
}

void ee_call_free(ee_call *call) {
    for (size_t i = 0; i < option_count(call->options); i++) {
        free(call->values[i]);
    }
    free(call->values);
    free(call->operands);
    json_decref(call->document);
    ee_buffer_free(&call->text);
}

void ee_call_report(ee_call *call, const ee_report *report) {
    call->document = json_copy(report->document);
    call->verdict = report->result.claims.verdict;
    ee_terminal_write(&call->text, &report->page);
}
