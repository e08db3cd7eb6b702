/* The terminal: safe printing, the progress bar, and the signals that stop a run. */
#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 24,
    SECONDS_BETWEEN_LINES = 60
};

/* A process has one terminal and one set of signal handlers. */
static volatile sig_atomic_t caught;
static struct {
    bool listening, drawn;
    double started_at, printed_at;
    uint64_t done_at_start;
} bar;

bool ee_cli_wants_colour(int descriptor) {
    const char *refusal = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(refusal && refusal[0]) && kind && strcmp(kind, "dumb") != 0;
}

static const char *colour_of(const char *line) {
    static const char *const colours[][2] = {{"Verdict: green", "\x1b[1;32m"},
                                             {"Verdict: red", "\x1b[1;31m"}};
    for (size_t i = 0; i < EE_COUNT(colours); i++) {
        if (ee_starts_with(line, colours[i][0])) {
            return colours[i][1];
        }
    }
    return NULL;
}

ee_status ee_cli_print(int descriptor, const char *text) {
    EE_AUTO(ee_buffer_free) ee_buffer safe = {0};
    const bool coloured = ee_cli_wants_colour(descriptor);
    while (*text) {
        const size_t length = strcspn(text, "\n");
        const char *colour = coloured ? colour_of(text) : NULL;
        ee_buffer_text(&safe, colour ? colour : "");
        ee_text_printable(&safe, text, length, false);
        ee_buffer_printf(&safe, "%s%s", colour ? "\x1b[0m" : "", text[length] ? "\n" : "");
        text += length + (text[length] == '\n');
    }
    return ee_write_all(descriptor, safe.data, safe.size, "standard output");
}

static void catch_signal(int number) {
    caught = number;
}

static void listen_for_signals(void) {
    const struct sigaction action = {.sa_handler = catch_signal,
                                     .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bar.listening = true;
}

static void draw(uint64_t done, uint64_t due, double now) {
    const bool terminal = isatty(STDERR_FILENO);
    if (!terminal && now - bar.printed_at < SECONDS_BETWEEN_LINES) {
        return;
    }
    bar.printed_at = now;
    bar.drawn = terminal;
    if (terminal) {
        const int filled = (int)(BAR_WIDTH * done / due);
        fprintf(stderr, "\r\x1b[K[%.*s%*s] ", filled, "########################",
                BAR_WIDTH - filled, "");
    }
    fprintf(stderr, "%" PRIu64 "/%" PRIu64 " episodes", done, due);
    if (done > bar.done_at_start && now - bar.started_at > 1) {
        const long left = (long)((now - bar.started_at) * (double)(due - done) /
                                 (double)(done - bar.done_at_start));
        fprintf(stderr, ", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    }
    fputs(terminal ? "" : "\n", stderr);
}

int ee_cli_progress(void *user, uint64_t done, uint64_t due) {
    (void)user;
    const double now = ee_seconds();
    if (!bar.listening) {
        listen_for_signals();
    }
    if (done == 0 || bar.started_at == 0) {
        bar.started_at = bar.printed_at = now;
        bar.done_at_start = done;
    }
    if (due) {
        draw(done < due ? done : due, due, now);
    }
    return caught;
}

void ee_cli_warning(void *user, const char *sentence) {
    (void)user;
    EE_AUTO(ee_buffer_free) ee_buffer line = {0};
    ee_buffer_printf(&line, "echoexam: warning: %s\n", sentence);
    ee_cli_progress_end();
    const ee_error pending = *ee_last_error();
    ee_cli_print(STDERR_FILENO, ee_buffer_string(&line));
    *ee_last_error() = pending;
}

int ee_cli_progress_end(void) {
    fputs(bar.drawn ? "\r\x1b[K" : "", stderr);
    bar.drawn = false;
    return caught;
}
