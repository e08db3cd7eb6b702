#include "agents/programmer/observer.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/cli.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LINE_LIMIT = 8 << 20,
    POLL_MICROSECONDS = 100000
};

#define LOG_NAME "thought.jsonl"

typedef struct reading {
    const char *path;
    ee_observer observer;
    json_t *events; /* for --json, in place of the text */
    ee_buffer unread;
    size_t line;
} reading;

static void free_reading(reading *self) {
    ee_buffer_free(&self->unread);
}

/* The observer has escaped all that came from the log. */
static ee_status print(ee_buffer *text) {
    EE_TRY(ee_buffer_status(text));
    return ee_write_all(STDOUT_FILENO, text->data, text->size, "standard output");
}

static ee_status tell_line(reading *self, const char *line, size_t size) {
    const ee_phrase place = ee_phrase_of("%s, event %zu", self->path, ++self->line);
    json_auto_t *event = NULL;
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_json_parse(&event, line, size, place.text));
    EE_TRY(ee_json_locate(ee_observer_tell(&self->observer, &text, event), place.text, NULL));
    return self->events ? ee_json_push(self->events, json_incref(event)) : print(&text);
}

/* A line with no end is still being written, and waits. */
static ee_status tell_lines(reading *self, const char *bytes, size_t size) {
    for (const char *end; (end = memchr(bytes, '\n', size)); bytes = end + 1) {
        ee_buffer_add(&self->unread, bytes, (size_t)(end - bytes));
        EE_TRY(ee_buffer_status(&self->unread));
        if (strspn(ee_buffer_string(&self->unread), " \t\r") < self->unread.size) {
            EE_TRY(tell_line(self, self->unread.data, self->unread.size));
        }
        ee_buffer_resize(&self->unread, 0);
        size -= (size_t)(end + 1 - bytes);
    }
    ee_buffer_add(&self->unread, bytes, size);
    if (self->unread.size > LINE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "bad_thought", "%s has a line of over 8 MiB, so it is no log",
                       self->path);
    }
    return ee_buffer_status(&self->unread);
}

static ee_status read_log(reading *self, bool follow) {
    EE_AUTO(ee_close) int file = -1;
    EE_TRY(ee_file_open(&file, self->path));
    char chunk[1 << 16];
    for (;;) {
        const ssize_t size = read(file, chunk, sizeof chunk);
        if (size < 0) {
            return ee_fail_errno("read", self->path);
        }
        EE_TRY(tell_lines(self, chunk, (size_t)size));
        if (size == 0 && (!follow || self->observer.ended)) {
            /* An editor may have dropped the last line feed. */
            json_auto_t *whole = json_loadb(self->unread.data, self->unread.size, 0, NULL);
            return whole ? tell_lines(self, "\n", 1) : EE_OK;
        }
        if (size == 0) {
            usleep(POLL_MICROSECONDS);
        }
    }
}

static ee_status show_log(ee_call *call, const char *path, bool heading) {
    EE_AUTO(free_reading)
    reading self = {path, {ee_call_flag(call, "technical"), ee_cli_wants_colour(STDOUT_FILENO)}};
    if (call->document) {
        self.events = json_array();
        EE_TRY(ee_json_push(
            json_object_get(call->document, "logs"),
            json_pack("{so so}", "path", ee_json_printable(path), "events", self.events)));
    } else if (heading && !self.observer.technical) {
        ee_cli_print(STDOUT_FILENO, ee_phrase_of("== %s\n", path).text);
    }
    EE_TRY(read_log(&self, ee_call_flag(call, "follow")));
    if (self.events || self.observer.technical || self.observer.ended) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_observer_show_frame(&self.observer, &text);
    ee_buffer_text(&text, "The log has no end yet; --follow waits for more.\n");
    return print(&text);
}

typedef struct search {
    ee_call *call;
    size_t found;
} search;

static ee_status visit(void *context, const char *name, const struct stat *facts) {
    search *self = context;
    const char *slash = strrchr(name, '/');
    if (!S_ISREG(facts->st_mode) || strcmp(slash ? slash + 1 : name, LOG_NAME) != 0) {
        return EE_OK;
    }
    self->found++;
    return show_log(self->call, ee_path_join(self->call->operands[0], name).text, true);
}

static ee_status observe(ee_call *call) {
    const char *path = call->operands[0];
    call->document = call->json ? json_pack("{s[]}", "logs") : NULL;
    /* A pager that is closed early is no error. */
    signal(SIGPIPE, SIG_DFL);
    if (ee_call_flag(call, "transcripts") || ee_call_text(call, "world") ||
        ee_call_text(call, "arm") || ee_call_text(call, "block") || ee_call_text(call, "episode")) {
        return ee_cli_transcripts(call);
    }
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode)) {
        return show_log(call, path, false);
    }
    search self = {call};
    EE_TRY(ee_tree_walk(path, visit, &self));
    if (self.found == 0 && ee_folder_has(path, "receipts")) {
        return ee_cli_transcripts(call);
    }
    if (self.found == 0) {
        return ee_fail(EE_BAD_INPUT, "thought_missing",
                       "%s holds no " LOG_NAME
                       ", which only the programmer agent writes, and no model calls",
                       path);
    }
    return EE_OK;
}

static const ee_option options[] = {
    {"follow", NULL, "wait for new events until the episode ends"},
    {"technical", NULL, "print every event as it was recorded"},
    {"transcripts", NULL, "show a result's model calls, even if it has logs"},
    {"world", "NAME", "show the model calls of this world alone"},
    {"arm", "NAME", "of this arm alone"},
    {"block", "N", "of this block alone"},
    {"episode", "N", "of this episode alone"},
    {0},
};

const ee_command ee_observe_command = {
    .name = "observe",
    .operands = "PATH",
    .summary = "show a result's model calls, or the programs and frames of a " LOG_NAME,
    .example = "observe runs/arc-bench",
    .options = options,
    .run = observe,
};
