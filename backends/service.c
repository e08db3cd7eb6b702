#include "service.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void service_abort(const char *what, const char *detail) {
    fprintf(stderr, "%s: %s\n", what, detail);
    _exit(1);
}

void service_open(service *self) {
    *self = (service){.input = stdin, .output = dup(STDOUT_FILENO)};
    if (self->output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        service_abort("cannot open", "the wire");
    }
}

static bool skip(char **cursor, const char *text) {
    const size_t length = strlen(text);
    const bool found = strncmp(*cursor, text, length) == 0;
    *cursor += found ? length : 0;
    return found;
}

static long number_after(char **cursor, const char *text) {
    if (!skip(cursor, text)) {
        service_abort("a request lacks", text);
    }
    return strtol(*cursor, cursor, 10);
}

static service_verb parse(service *self, char *cursor) {
    self->sequence = (unsigned long long)number_after(&cursor, "{\"v\":1,\"seq\":");
    if (skip(&cursor, ",\"op\":\"step\"")) {
        self->steps = number_after(&cursor, ",\"steps\":");
        self->sense = skip(&cursor, ",\"sense\":true");
        for (int axis = 0; axis < 3; axis++) {
            self->force[axis] = (double)number_after(&cursor, axis ? "," : ",\"force_un\":[") / 1e6;
        }
        return SERVICE_STEP;
    }
    if (skip(&cursor, ",\"op\":\"load\",\"world\":\"")) {
        cursor[strcspn(cursor, "\"")] = '\0';
        self->world = cursor;
        return SERVICE_LOAD;
    }
    if (skip(&cursor, ",\"op\":\"look\"")) {
        return SERVICE_LOOK;
    }
    if (!skip(&cursor, ",\"op\":\"hello\"")) {
        service_abort("unknown request", cursor);
    }
    return SERVICE_HELLO;
}

service_verb service_read(service *self) {
    const bool ended = getline(&self->line, &self->capacity, self->input) < 0;
    self->verb = ended ? SERVICE_END : parse(self, self->line);
    return self->verb;
}

/* The longest answer is a scene, with under 128 bytes for each entity. */
typedef struct answer {
    size_t size;
    char text[256 * SERVICE_MOST_ENTITIES];
} answer;

static void add(answer *out, const char *text) {
    const size_t length = strlen(text);
    memcpy(out->text + out->size, text, length + 1);
    out->size += length;
}

static void add_integer(answer *out, const char *before, long long value) {
    char digits[24];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    unsigned long long rest = value < 0 ? 0 - (unsigned long long)value : (unsigned long long)value;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    add(out, before);
    add(out, value < 0 ? "-" : "");
    add(out, first);
}

static void add_micros(answer *out, const char *before, const double *values, int count) {
    add(out, before);
    for (int i = 0; i < count; i++) {
        if (!(fabs(values[i]) < 1e9)) {
            service_abort("the simulation diverged", before);
        }
        add_integer(out, i ? "," : "[", llround(values[i] * 1e6));
    }
    add(out, "]");
}

/* Keeps to characters that need no escape, and to at most 1000 of them. */
static void add_string(answer *out, const char *before, const char *text) {
    add(out, before);
    add(out, "\"");
    for (size_t i = 0; text[i] && i < 1000; i++) {
        const bool plain = text[i] >= ' ' && text[i] <= '~' && text[i] != '"' && text[i] != '\\';
        out->text[out->size++] = (char)(plain ? text[i] : ' ');
    }
    add(out, "\"");
}

static void begin(answer *out, const service *self) {
    out->size = 0;
    add_integer(out, "{\"v\":1,\"ack\":", (long long)self->sequence);
}

static void send(answer *out, const service *self) {
    add(out, "}\n");
    for (size_t done = 0; done < out->size;) {
        const ssize_t written = write(self->output, out->text + done, out->size - done);
        if (written < 0) {
            service_abort("cannot write", "to the wire");
        }
        done += (size_t)written;
    }
}

void service_greet(service *self, const char *engine, const char *version, const char *source) {
    answer out;
    begin(&out, self);
    add_string(&out, ",\"engine\":", engine);
    add_string(&out, ",\"version\":", version);
    add_string(&out, ",\"source_sha256\":", source);
    send(&out, self);
}

void service_refuse(service *self, const char *reason) {
    answer out;
    begin(&out, self);
    add_string(&out, ",\"refused\":", reason);
    send(&out, self);
}

void service_describe(service *self, const service_scene *scene) {
    answer out;
    begin(&out, self);
    add_integer(&out, ",\"time_ns\":", scene->time_ns);
    add_micros(&out, ",\"gravity_um_s2\":", scene->gravity, 3);
    add(&out, ",\"entities_um\":{");
    for (int i = 0; i < scene->count; i++) {
        add_string(&out, i ? "," : "", scene->entities[i].name);
        add_micros(&out, ":", scene->entities[i].position, 3);
    }
    add(&out, "}");
    send(&out, self);
}

void service_report(service *self, const service_rig *rig) {
    answer out;
    begin(&out, self);
    add_integer(&out, ",\"time_ns\":", rig->time_ns);
    add_micros(&out, ",\"position_um\":", rig->position, 3);
    add_integer(&out, ",\"touching\":", (long long)rig->touching);
    if (self->sense) {
        add_micros(&out, ",\"velocity_um_s\":", rig->velocity, 3);
        add_micros(&out, ",\"ranges_um\":", rig->ranges, EE_RAY_COUNT);
    }
    send(&out, self);
}
