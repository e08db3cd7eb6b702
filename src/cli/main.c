/* Finding the command, printing what it gives, and the exit codes. */
#include "base/embedded.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/manual.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_word(int count, char **words, const char *word) {
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], word) == 0) {
            return true;
        }
    }
    return false;
}

static ee_status find_command(const ee_command **out, int *length, int count, char **words) {
    const ee_phrase two_words = ee_phrase_of("%s %s", words[0], count > 1 ? words[1] : "");
    ee_nearest nearest = {.word = words[0]};
    for (const ee_command *const *command = ee_commands; *command; command++) {
        *length = strchr((*command)->name, ' ') ? 2 : 1;
        if (strcmp((*command)->name, *length == 2 ? two_words.text : words[0]) == 0) {
            *out = *command;
            return EE_OK;
        }
        nearest.word = ee_command_in_group(*command, words[0]) ? two_words.text : nearest.word;
    }
    for (const ee_command *const *command = ee_commands; *command; command++) {
        ee_nearest_offer(&nearest, (*command)->name);
    }
    ee_error_unknown("command", &nearest);
    ee_error_append("; `echoexam --help` lists all");
    return EE_BAD_INPUT;
}

static ee_status show_overview(ee_call *call, const char *group, bool asked) {
    ee_manual_overview(&call->text, group);
    return asked ? EE_OK : ee_fail(EE_BAD_INPUT, "usage", "name one of the commands");
}

static ee_status dispatch(ee_call *call, int count, char **words) {
    bool help = has_word(count, words, "--help") || has_word(count, words, "-h");
    if (count && strcmp(words[0], "help") == 0) {
        help = true;
        count--;
        words++;
    }
    if (count && strcmp(words[0], "--version") == 0) {
        ee_buffer_printf(&call->text, "echoexam %s\n", ee_release);
        call->document =
            json_pack("{s:s, s:s}", "release", ee_release, "source_sha256", ee_source_sha256);
        return EE_OK;
    }
    if (count == 0 || (help && words[0][0] == '-')) {
        return show_overview(call, NULL, help);
    }
    const ee_command *command = NULL;
    int length;
    ee_status status = find_command(&command, &length, count, words);
    if (help && status == EE_OK) {
        ee_manual_command(&call->text, command);
        return EE_OK;
    }
    const bool only_a_group = count == 1 || words[1][0] == '-';
    for (size_t i = 0; (help || only_a_group) && ee_commands[i]; i++) {
        if (ee_command_in_group(ee_commands[i], words[0])) {
            return show_overview(call, words[0], help);
        }
    }
    EE_TRY(status);
    status = ee_call_parse(call, command, count - length, words + length);
    if (status != EE_OK) {
        ee_error_append("; see `echoexam %s --help`", command->name);
        return status;
    }
    return command->run(call);
}

static ee_status print_json(ee_call *call, ee_status status) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    if (!call->document) {
        call->document =
            status == EE_OK
                ? json_pack("{s:o}", "text", ee_json_printable(ee_buffer_string(&call->text)))
                : json_object();
    }
    if (status != EE_OK) {
        json_object_set_new(call->document, "error",
                            json_pack("{s:s, s:o}", "code", ee_last_error_code(), "message",
                                      ee_json_printable(ee_last_error_message())));
    }
    /* Jansson escapes only the lowest control characters, unless all but ASCII is escaped. */
    ee_json_write(&text, call->document, EE_JSON_PRETTY | EE_JSON_ASCII);
    return ee_write_all(STDOUT_FILENO, text.data, text.size, "standard output");
}

int main(int count, char **words) {
    /* Both would kill us where an error can say what happened. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    /* The command that pip installs sets this to its own interpreter. */
    const char *python = getenv("ECHOEXAM_PYTHON");
    EE_AUTO(ee_call_free) ee_call call = {.python = python && python[0] ? python : NULL};
    call.json = has_word(count, words, "--json");
    const int skipped = count > 1 && strcmp(words[1], "--json") == 0 ? 2 : 1;
    ee_status status = dispatch(&call, count - skipped, words + skipped);
    ee_error error = *ee_last_error();
    const int signal_number = ee_cli_progress_end();
    const ee_status printed = call.json ? print_json(&call, status)
                                        : ee_cli_print(STDOUT_FILENO, ee_buffer_string(&call.text));
    /* A reader such as `head` may have seen enough; any other loss of the output is a failure. */
    if (status == EE_OK && printed != EE_OK && errno != EPIPE) {
        status = EE_LACKING;
        error = *ee_last_error();
    }
    if (status != EE_OK) {
        EE_AUTO(ee_buffer_free) ee_buffer line = {0};
        ee_buffer_printf(&line, "echoexam: %s: %s\n", error.code, error.message);
        ee_cli_print(STDERR_FILENO, ee_buffer_string(&line));
    }
    if (status == EE_INTERRUPTED) {
        /* Dying of the signal is what stops a shell's loop as well. */
        raise(signal_number);
    }
    if (status != EE_OK) {
        return status == EE_BAD_INPUT || status == EE_BAD_EVIDENCE ? (int)status : EE_LACKING;
    }
    return call.verdict == EE_VERDICT_RED;
}
