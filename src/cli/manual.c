#include "cli/manual.h"

#include "base/embedded.h"
#include "base/text.h"

static const char PURPOSE[] = "make a claim about an agent that a sceptic can check";

static const char *const exits[] = {
    "done; green, or there was no claim",
    "the evidence is sound and the verdict is red",
    "bad input or usage",
    "the evidence, a lock or a seal does not hold",
    "something is lacking, such as a sandbox, a backend or disk space",
};

bool ee_command_in_group(const ee_command *command, const char *group) {
    const size_t length = strlen(group);
    return strncmp(command->name, group, length) == 0 && command->name[length] == ' ';
}

void ee_manual_overview(ee_buffer *out, const char *group) {
    ee_buffer_printf(out,
                     "echoexam: %s\n\nUsage: echoexam COMMAND [--json] [--help]\n"
                     "       echoexam --version\n\n",
                     PURPOSE);
    for (const ee_command *const *command = ee_commands; *command; command++) {
        if (!group || ee_command_in_group(*command, group)) {
            ee_buffer_printf(out, "  %-15s %s\n", (*command)->name, (*command)->summary);
        }
    }
    ee_buffer_text(out, "\nExit status:\n");
    for (size_t i = 0; i < EE_COUNT(exits); i++) {
        ee_buffer_printf(out, "  %zu  %s\n", i, exits[i]);
    }
}

static ee_phrase usage_of(const ee_command *command) {
    ee_phrase usage = ee_phrase_of("echoexam %s%s%s", command->name, command->operands ? " " : "",
                                   command->operands ? command->operands : "");
    for (const ee_option *option = command->options; option && option->name; option++) {
        if (option->required) {
            usage = ee_phrase_of("%s --%s %s", usage.text, option->name, option->value);
        }
    }
    return usage;
}

static ee_phrase form_of(const ee_option *option) {
    return ee_phrase_of("--%s%s%s", option->name, option->value ? " " : "",
                        option->value ? option->value : "");
}

void ee_manual_command(ee_buffer *out, const ee_command *command) {
    ee_buffer_printf(out, "echoexam %s: %s\n\nUsage: %s [OPTIONS]\n\n", command->name,
                     command->summary, usage_of(command).text);
    for (const ee_option *option = command->options; option && option->name; option++) {
        ee_buffer_printf(out, "  %-22s %s\n", form_of(option).text, option->help);
    }
    ee_buffer_printf(out, "  %-22s print one JSON document\n\nExample:\n  echoexam %s\n", "--json",
                     command->example);
}

/* A line of roff: a request, then text that roff shows as it is. */
static void add_roff(ee_buffer *out, const char *request, const char *text) {
    static const char special[] = "-\\\"'`";
    static const char *const escapes[] = {"\\-", "\\e", "\\(dq", "\\(aq", "\\(ga"};
    ee_buffer_printf(out, "%s\\&", request);
    for (; *text; text++) {
        const char plain[] = {*text, '\0'};
        const char *found = strchr(special, *text);
        ee_buffer_text(out, found ? escapes[found - special] : plain);
    }
    ee_buffer_text(out, "\n");
}

static void add_item(ee_buffer *out, const char *term, const char *text) {
    add_roff(out, ".TP\n.B ", term);
    add_roff(out, "", text);
}

static void add_command(ee_buffer *out, const ee_command *command) {
    add_roff(out, ".SS ", usage_of(command).text);
    add_roff(out, "", command->summary);
    for (const ee_option *option = command->options; option && option->name; option++) {
        add_item(out, form_of(option).text, option->help);
    }
    add_roff(out, ".PP\nExample:\n.B ", ee_phrase_of("echoexam %s", command->example).text);
}

static ee_status write_page(ee_call *call) {
    ee_buffer *out = &call->text;
    ee_buffer_printf(out,
                     ".TH ECHOEXAM 1 \"\" \"echoexam %s\"\n.nh\n.ad l\n.SH NAME\nechoexam \\- %s\n"
                     ".SH SYNOPSIS\n.B echoexam\n.I COMMAND\n[\\fIOPTIONS\\fP]\n",
                     ee_release, PURPOSE);
    add_roff(out, ".SH DESCRIPTION\n",
             "A protocol states a claim before the agent runs. The agent then plays in a sandbox, "
             "the verdict is green or red, and anyone can rebuild it from the result folder. "
             "PROTOCOL is a file or a bundled name. Output folders must be new. An error is "
             "printed as \"echoexam: CODE: what, where, what to do\", with a stable CODE.");
    ee_buffer_text(out, ".SH OPTIONS\n");
    add_item(out, "--json", "print one JSON document on standard output");
    add_item(out, "--help", "show a command's options and an example");
    add_item(out, "--version", "show the release");
    ee_buffer_text(out, ".SH COMMANDS\n");
    for (const ee_command *const *command = ee_commands; *command; command++) {
        add_command(out, *command);
    }
    ee_buffer_text(out, ".SH EXIT STATUS\n");
    for (size_t i = 0; i < EE_COUNT(exits); i++) {
        add_item(out, ee_phrase_of("%zu", i).text, exits[i]);
    }
    ee_buffer_text(out, ".SH ENVIRONMENT\n");
    add_item(out, "NO_COLOR", "unless it is empty, a terminal gets no colour");
    return EE_OK;
}

const ee_command ee_man_command = {
    "man", NULL, "print the manual page", "man | man -l -", NULL, write_page,
};
