/* Shell completion. The scripts are made from the table of commands. */
#include "base/text.h"
#include "cli/cli.h"
#include "load/load.h"

/* Each name once: a group's commands stand together in the table. */
static void add_first_words(ee_buffer *out) {
    const char *last = "";
    for (const ee_command *const *command = ee_commands; *command; command++) {
        const char *name = (*command)->name;
        const size_t length = strcspn(name, " ");
        ee_buffer_printf(out, strncmp(last, name, length + 1) == 0 ? "" : " %.*s", (int)length,
                         name);
        last = name;
    }
}

static bool takes_protocol(const ee_command *command) {
    return command->operands && strcmp(command->operands, "PROTOCOL") == 0;
}

static void add_protocols(ee_buffer *out) {
    ee_path name;
    const char *text;
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        ee_buffer_printf(out, " %s", name.text);
    }
}

static void write_bash(ee_buffer *out) {
    ee_buffer_text(
        out, "_echoexam() {\n    local word=${COMP_WORDS[COMP_CWORD]} options='--help' files= "
             "names=\n    case $COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[2]-} in\n"
             "    1:*) options+=' --version' names='");
    add_first_words(out);
    ee_buffer_text(out, "' ;;\n    esac\n");
    for (const ee_command *const *command = ee_commands; *command; command++) {
        const char *name = (*command)->name;
        const int length = (int)strcspn(name, " ");
        if (name[length]) {
            ee_buffer_printf(out,
                             "    [[ $COMP_CWORD:${COMP_WORDS[1]} == 2:%.*s ]] && names+='%s'\n",
                             length, name, name + length);
        }
        ee_buffer_printf(out, "    [[ \"${COMP_WORDS[1]} ${COMP_WORDS[2]-} \" == '%s '* ]] && ",
                         name);
        ee_buffer_text(out, "options+=' --json");
        for (const ee_option *option = (*command)->options; option && option->name; option++) {
            ee_buffer_printf(out, " --%s", option->name);
        }
        ee_buffer_text(out, "'\n");
        if (takes_protocol(*command)) {
            ee_buffer_printf(out, "    [[ $COMP_CWORD:${COMP_WORDS[1]} == 2:%s ]] && names='",
                             name);
            add_protocols(out);
            ee_buffer_text(out, "' files=-f\n");
        }
    }
    ee_buffer_text(out, "    [[ $word == -* ]] && names=$options files=\n"
                        "    local IFS=$'\\n'\n"
                        "    COMPREPLY=($(IFS=' '; compgen $files -W \"$names\" -- \"$word\"))\n"
                        "}\ncomplete -o default -o filenames -F _echoexam echoexam\n");
}

static void write_zsh(ee_buffer *out) {
    ee_buffer_text(out, "autoload -U +X bashcompinit && bashcompinit\n");
    write_bash(out);
}

static void add_fish_help(ee_buffer *out, const char *help) {
    ee_buffer_text(out, " -d '");
    for (; *help; help++) {
        ee_buffer_printf(out, *help == '\'' || *help == '\\' ? "\\%c" : "%c", *help);
    }
    ee_buffer_text(out, "'\n");
}

static void write_fish(ee_buffer *out) {
    ee_buffer_text(out,
                   "function __echoexam_is\n"
                   "    string match -q -- $argv (string join ' ' -- (commandline -opc)[2..] '')\n"
                   "end\ncomplete -c echoexam -l help\ncomplete -c echoexam -l json\n"
                   "complete -c echoexam -n __fish_use_subcommand -f -a '");
    add_first_words(out);
    ee_buffer_text(out, "'\n");
    for (const ee_command *const *command = ee_commands; *command; command++) {
        const char *name = (*command)->name;
        const int length = (int)strcspn(name, " ");
        if (name[length]) {
            ee_buffer_printf(out, "complete -c echoexam -n '__echoexam_is \"%.*s \"' -f -a%s",
                             length, name, name + length);
            add_fish_help(out, (*command)->summary);
        }
        if (takes_protocol(*command)) {
            ee_buffer_printf(out, "complete -c echoexam -n '__echoexam_is \"%s \"' -a '", name);
            add_protocols(out);
            ee_buffer_text(out, "'\n");
        }
        for (const ee_option *option = (*command)->options; option && option->name; option++) {
            ee_buffer_printf(out, "complete -c echoexam -n '__echoexam_is \"%s *\"' -l %s%s", name,
                             option->name, option->value ? " -r" : "");
            add_fish_help(out, option->help);
        }
    }
}

static ee_status write_script(ee_call *call) {
    static const struct {
        const char *name;
        void (*write)(ee_buffer *out);
    } shells[] = {{"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}};
    ee_nearest nearest = {.word = call->operands[0]};
    for (size_t i = 0; i < EE_COUNT(shells); i++) {
        if (strcmp(shells[i].name, nearest.word) == 0) {
            shells[i].write(&call->text);
            return EE_OK;
        }
        ee_nearest_offer(&nearest, shells[i].name);
    }
    return ee_fail_unknown("shell", &nearest);
}

const ee_command ee_completion_command = {
    "completion",
    "SHELL",
    "print the completion script for bash, zsh or fish",
    "completion bash >> ~/.bash_completion",
    NULL,
    write_script,
};
