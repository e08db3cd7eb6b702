/* What the commands share. Each is one file and one row of the table in commands.c. */
#ifndef EE_CLI_CLI_H
#define EE_CLI_CLI_H

#include "base/json.h"
#include "echoexam/exam.h"
#include "report/report.h"

/* A row with no name ends a command's options. --json and --help belong to all. */
typedef struct ee_option {
    const char *name;  /* without its dashes */
    const char *value; /* what it takes, such as "DIR"; NULL for a flag */
    const char *help;
    bool required, repeats;
    bool waives; /* with this one, no other is required */
} ee_option;

typedef struct ee_call {
    /* What was typed. The strings are the program's arguments. */
    const char **operands;
    size_t operand_count;
    const ee_option *options;
    const char ***values; /* for each option, a list that NULL ends */
    bool json;
    const char *python; /* the interpreter of the installation that we are part of, or NULL */

    /* What the command gives back: `document` for --json, and otherwise `text`, whose control
     * characters are escaped when it is printed. A red verdict is exit 1. */
    json_t *document;
    ee_buffer text;
    ee_verdict verdict;
} ee_call;

typedef struct ee_command {
    const char *name;     /* one word, or two as in "seal new" */
    const char *operands; /* such as "PROTOCOL"; "DIR..." takes one or more */
    const char *summary;
    const char *example; /* the words after "echoexam" */
    const ee_option *options;
    ee_status (*run)(ee_call *call);
} ee_command;

/* In the order of the help. NULL ends it. */
extern const ee_command *const ee_commands[];

/* The option's value, "" for a flag that is set, or NULL. */
const char *ee_call_text(const ee_call *call, const char *name);
bool ee_call_flag(const ee_call *call, const char *name);
const char *const *ee_call_list(const ee_call *call, const char *name);
/* Leaves *out as it is if the option was not given. */
ee_status ee_call_number(uint64_t *out, const ee_call *call, const char *name, uint64_t low,
                         uint64_t high);
/* --jobs, or 0. */
ee_status ee_call_jobs(uint32_t *out, const ee_call *call);

/* The protocol that the first operand names, with --set applied. */
ee_status ee_call_protocol(ee_protocol **out, const ee_call *call);

/* Gives back a result's document, summary and verdict. */
void ee_call_report(ee_call *call, const ee_report *report);

/* Reads the words after the command's name. */
ee_status ee_call_parse(ee_call *call, const ee_command *command, int count, char **words);
void ee_call_free(ee_call *call);

/* What `validate` borrows. A room is a folder, an SDF file or a package's manifest. */
bool ee_cli_is_room(const char *path);
ee_status ee_cli_validate_room(ee_call *call);
bool ee_cli_is_memory(const char *path);
ee_status ee_cli_verify_memory(ee_call *call);
/* The half of `observe` that shows a result's model calls. */
ee_status ee_cli_transcripts(ee_call *call);
/* The half of `play` that plays the first operand with the first arm, and shows that. */
ee_status ee_cli_play_episode(ee_call *call, ee_runtime *runtime);

ee_phrase ee_cli_duration(double seconds);

/* Rows that several commands have. */
#define EE_OPTION_PROVIDER                                                                         \
    {                                                                                              \
        "provider", "[LABEL=]FILE",                                                                \
            "where the language model is, for the arms with that label or none", .repeats = true   \
    }

#define EE_OPTION_SET                                                                              \
    {                                                                                              \
        "set", "KEY=VALUE", "change a value of the protocol, such as seeds.first=1000",            \
            .repeats = true                                                                        \
    }
#define EE_OPTION_JOBS                                                                             \
    { "jobs", "N", "threads; all cores by default" }

/* An ee_progress for `user` NULL. It draws a bar on a terminal, and asks to stop after Ctrl-C or
 * SIGTERM; a second such signal ends the process at once. */
int ee_cli_progress(void *user, uint64_t done, uint64_t due);
/* An ee_warning that prints on standard error. */
void ee_cli_warning(void *user, const char *sentence);
/* Clears the bar. Gives the signal that was caught, or 0. */
int ee_cli_progress_end(void);

/* Whether it is a terminal that can show colour, and NO_COLOR allows that. */
bool ee_cli_wants_colour(int descriptor);
/* Prints text with its control characters escaped. A verdict's line may have its colour. */
ee_status ee_cli_print(int descriptor, const char *text);

#endif
