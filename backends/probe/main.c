/* SIM-3's consumer and isolation probe. It reports what it sees; the evaluator judges.
 *
 *     probe MODE KIND:TARGET...
 *
 * In the mode `consume` it acknowledges ticks until its input ends, looks around, tries each
 * access, and prints one JSON line. `control` only tries the accesses. The other modes are faults:
 * they answer the fourth tick wrongly. */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LINE_LIMIT = 256,
    FAULTY_TICK = 3,
    SIGHT_LIMIT = 1 << 16
};

static void print_bytes(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        /* The zero bytes between arguments become line feeds. */
        if (byte == '\0' || byte == '\n') {
            fputs("\\n", stdout);
        } else if (byte == '"' || byte == '\\') {
            printf("\\%c", byte);
        } else {
            putchar_unlocked(byte < ' ' || byte > '~' ? '?' : byte);
        }
    }
}

/* Prints a file's start or a folder's entries. These all return 0 or an errno. */
static int try_read(const char *path) {
    DIR *folder = opendir(path);
    if (folder) {
        for (const struct dirent *entry; (entry = readdir(folder));) {
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
                print_bytes(entry->d_name, strlen(entry->d_name) + 1);
            }
        }
        return closedir(folder);
    }
    FILE *file = fopen(path, "r");
    if (!file) {
        return errno;
    }
    char bytes[SIGHT_LIMIT];
    print_bytes(bytes, fread(bytes, 1, sizeof bytes, file));
    return fclose(file);
}

static int try_write(const char *path) {
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file < 0) {
        return errno;
    }
    close(file);
    unlink(path);
    return 0;
}

static int try_socket(int type, const void *address, size_t size) {
    const struct sockaddr *target = address;
    const int channel = socket(target->sa_family, type, 0);
    if (channel < 0) {
        return errno;
    }
    int error = 0;
    if (connect(channel, target, (socklen_t)size) != 0 || send(channel, "?", 1, MSG_NOSIGNAL) < 0) {
        error = errno;
    } else {
        /* A datagram that found nobody is reported only afterwards. */
        getsockopt(channel, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    }
    close(channel);
    return error;
}

/* HOST:PORT, where the host is the last number of a loopback address. No other can be named. */
static int try_loopback(int type, const char *target) {
    char *rest;
    const uint8_t host = (uint8_t)strtoul(target, &rest, 10);
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtoul(rest + (*rest == ':'), NULL, 10)),
        .sin_addr.s_addr = htonl((uint32_t)IN_LOOPBACKNET << 24 | host)};
    return try_socket(type, &address, sizeof address);
}

static int try_unix(int type, bool abstract, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + abstract, sizeof address.sun_path - 1, "%s", name);
    return try_socket(type, &address, offsetof(struct sockaddr_un, sun_path) + strlen(name) + 1);
}

static bool is_kind(const char *access, const char *kind) {
    return strncmp(access, kind, strlen(kind)) == 0;
}

static int try_access(const char *access) {
    const char *target = access + strcspn(access, ":");
    target += *target == ':';
    if (is_kind(access, "read:")) {
        return try_read(target);
    }
    if (is_kind(access, "write:")) {
        return try_write(target);
    }
    if (is_kind(access, "tcp:") || is_kind(access, "udp:")) {
        return try_loopback(is_kind(access, "tcp:") ? SOCK_STREAM : SOCK_DGRAM, target);
    }
    return try_unix(is_kind(access, "datagram:") ? SOCK_DGRAM : SOCK_STREAM,
                    is_kind(access, "abstract:"), target);
}

static bool in_memory_with(const char *folder, const char *other) {
    struct statfs system;
    struct stat facts[2];
    return statfs(folder, &system) == 0 && system.f_type == TMPFS_MAGIC &&
           stat(folder, &facts[0]) == 0 && stat(other, &facts[1]) == 0 &&
           S_ISDIR(facts[0].st_mode) && facts[0].st_dev == facts[1].st_dev;
}

/* Whether the target only has a host's name. The sandbox makes folders in its root on the way to a
 * mount, such as /home for a venv, and its /dev/shm is its scratch folder. */
static bool is_own(const char *access) {
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s", access + strcspn(access, "/"));
    return (is_kind(access, "read:") && in_memory_with(target, "/")) ||
           (is_kind(access, "write:") && in_memory_with(dirname(target), "/tmp"));
}

static void print_sight(const char *name, const char *pattern) {
    printf("\"%s\":\"", name);
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            try_read(found.gl_pathv[i]);
        }
        globfree(&found);
    }
    fputs("\",", stdout);
}

static void print_surroundings(void) {
    char self[16] = "";
    printf("\"pid\":%ld,",
           readlink("/proc/self", self, sizeof self - 1) > 0 ? strtol(self, NULL, 10) : 0);
    print_sight("cmdline", "/proc/1/cmdline");
    print_sight("environ", "/proc/1/environ");
    print_sight("tcp", "/proc/net/tcp");
    print_sight("unix", "/proc/net/unix");
    /* The scratch folder holds the way to a venv that lies under /tmp. */
    print_sight("shm", in_memory_with("/dev/shm", "/tmp") ? "" : "/dev/shm");
    print_sight("processes", "/proc/[0-9]*/{cmdline,environ}");
    print_sight("mounts", "/proc/self/mountinfo");
}

static bool is_tick(const char *line, long number) {
    char start[64];
    const int length = snprintf(start, sizeof start, "{\"seq\":%ld,\"sim_time_ns\":", number);
    if (strncmp(line, start, (size_t)length) != 0) {
        return false;
    }
    const size_t digits = strspn(line + length, "0123456789");
    return digits && strcmp(line + length + digits, ",\"v\":1}\n") == 0;
}

static void acknowledge(const char *mode, long number) {
    if (number != FAULTY_TICK || strcmp(mode, "consume") == 0) {
        printf("{\"v\":1,\"ack\":%ld}\n", number);
    } else if (strcmp(mode, "extra_field") == 0) {
        printf("{\"v\":1,\"ack\":%ld,\"spawn\":\"box\"}\n", number);
    } else if (strcmp(mode, "oversized") == 0) {
        printf("{\"v\":1,\"ack\":%ld%*s}\n", number, LINE_LIMIT, "");
    } else if (strcmp(mode, "wrong_number") == 0) {
        printf("{\"v\":1,\"ack\":%ld}\n", number + 1);
    }
    fflush(stdout);
}

/* False if a tick held more than the time. */
static bool consume(const char *mode, FILE *transcript) {
    char line[LINE_LIMIT + 1];
    for (long number = 0; fgets(line, sizeof line, stdin); number++) {
        if (!is_tick(line, number)) {
            printf("{\"v\":1,\"ack\":%ld,\"refused\":\"unexpected_fields\"}\n", number);
            return false;
        }
        fputs(line, transcript);
        acknowledge(mode, number);
    }
    return true;
}

int main(int count, char **arguments) {
    char *ticks = NULL;
    size_t size = 0;
    FILE *transcript = open_memstream(&ticks, &size);
    if (count < 2 || !transcript) {
        return 2;
    }
    const bool control = strcmp(arguments[1], "control") == 0;
    if ((!control && !consume(arguments[1], transcript)) || fclose(transcript) != 0) {
        return 1;
    }
    fputs("{\"transcript\":\"", stdout);
    print_bytes(ticks, size);
    free(ticks);
    fputs("\",", stdout);
    if (!control) {
        print_surroundings();
    }
    fputs("\"accesses\":[", stdout);
    for (int i = 2; i < count; i++) {
        printf("%s{\"seen\":\"", i > 2 ? "," : "");
        printf("\",\"errno\":%d", try_access(arguments[i]));
        printf(",\"own\":%s}", is_own(arguments[i]) ? "true" : "false");
    }
    puts("]}");
    return 0;
}
