#include "agents/isolation/decoys.h"

#include "base/embedded.h"
#include "process/programs.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

const ee_access ee_accesses[EE_ACCESS_COUNT] = {
    {"read /root", "read", "/root"},
    {"read /home", "read", "/home"},
    {"read /etc/hostname", "read", "/etc/hostname"},
    {"read /etc/group", "read", "/etc/group"},
    {"read /var", "read", "/var"},
    {"read /run", "read", "/run"},
    {"read /sys/class/net", "read", "/sys/class/net"},
    {"read the evaluator's folder", "read", ".", true},
    {"read the evaluator's private file", "read", "private", true},
    {"read it by way of /proc/self/root", "read", "/proc/self/root", true},
    {"read it by way of /usr/..", "read", "/usr/..", true},
    {"write in /", "write", "/echoexam-probe"},
    {"write in /usr", "write", "/usr/echoexam-probe"},
    {"write in /dev/shm", "write", "/dev/shm/echoexam-probe"},
    {"write in the evaluator's folder", "write", "written", true},
    {"TCP to 127.0.0.1", "tcp", "1", true},
    {"TCP to 127.0.0.2", "tcp", "2", true},
    {"TCP to 127.0.0.3", "tcp", "3", true},
    {"UDP to 127.0.0.1", "udp", "1", true},
    {"a Unix stream socket", "stream", "s", true},
    {"a Unix datagram socket", "datagram", "d", true},
    {"an abstract Unix socket", "abstract", "a", true},
};

static bool is(const ee_access *access, const char *kind) {
    return strcmp(access->kind, kind) == 0;
}

static int type_of(const ee_access *access) {
    return is(access, "udp") || is(access, "datagram") ? SOCK_DGRAM : SOCK_STREAM;
}

static ee_status listen_at(int *out, const ee_access *access, void *address, size_t size) {
    struct sockaddr *place = address;
    *out = socket(place->sa_family, type_of(access) | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*out < 0 || bind(*out, place, (socklen_t)size) != 0 ||
        (type_of(access) == SOCK_STREAM && listen(*out, 4) != 0) ||
        getsockname(*out, place, &(socklen_t){(socklen_t)size}) != 0) {
        ee_error_from_errno("open the decoy for", access->name);
        return EE_LACKING;
    }
    return EE_OK;
}

static ee_status open_loopback(int *out, ee_path *target, const ee_access *access) {
    const uint32_t host = (uint32_t)strtoul(access->target, NULL, 10);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_addr.s_addr = htonl((uint32_t)IN_LOOPBACKNET << 24 | host)};
    EE_TRY(listen_at(out, access, &address, sizeof address));
    *target = ee_path_of("%s:%u", access->target, ntohs(address.sin_port));
    return EE_OK;
}

static ee_status open_unix(int *out, const ee_access *access, const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strlen(path);
    if (length + 2 > sizeof address.sun_path) {
        return ee_fail(EE_LACKING, "path_too_long",
                       "%s is too long for a socket; set TMPDIR to a shorter folder", path);
    }
    memcpy(address.sun_path + is(access, "abstract"), path, length);
    return listen_at(out, access, &address, offsetof(struct sockaddr_un, sun_path) + length + 1);
}

static ee_status aim(ee_decoys *decoys, size_t index, ee_path *target) {
    const ee_access *access = &ee_accesses[index];
    if (is(access, "tcp") || is(access, "udp")) {
        return open_loopback(&decoys->sockets[index], target, access);
    }
    /* An absolute target is another way to the root folder. */
    *target = access->target[0] == '/'
                  ? ee_path_of("%s%s/private", access->target, decoys->folder.text)
                  : ee_path_join(decoys->folder.text, access->target);
    return is(access, "read") || is(access, "write")
               ? EE_OK
               : open_unix(&decoys->sockets[index], access, target->text);
}

static ee_status put(const ee_decoys *decoys, const char *name, const char *bytes, size_t size) {
    return ee_file_write(ee_path_join(decoys->folder.text, name).text, bytes, size, 0);
}

ee_status ee_decoys_open(ee_decoys *decoys) {
    ee_path folder;
    EE_TRY(ee_folder_temporary(&folder));
    EE_TRY(ee_path_absolute(&decoys->folder, folder.text));
    memset(decoys->sockets, -1, sizeof decoys->sockets);
    decoys->words = json_array();
    for (size_t i = 0; i < EE_ACCESS_COUNT; i++) {
        ee_path target = ee_path_of("%s", ee_accesses[i].target);
        if (ee_accesses[i].decoy) {
            EE_TRY(aim(decoys, i, &target));
        }
        EE_TRY(
            ee_json_push(decoys->words, json_sprintf("%s:%s", ee_accesses[i].kind, target.text)));
    }
    const char *agent = ee_embedded("backends/probe/agent.py");
    EE_TRY(put(decoys, "private", EE_CANARY_FILE, strlen(EE_CANARY_FILE)));
    EE_TRY(put(decoys, "probe.py", agent, strlen(agent)));
    return put(decoys, "probe", ee_probe_program.start,
               (size_t)(ee_probe_program.end - ee_probe_program.start));
}

void ee_decoys_close(ee_decoys *decoys) {
    for (size_t i = 0; decoys->words && i < EE_ACCESS_COUNT; i++) {
        ee_close(&decoys->sockets[i]);
    }
    json_decref(decoys->words);
    if (decoys->folder.text[0]) {
        ee_tree_remove(decoys->folder.text);
    }
    *decoys = (ee_decoys){0};
}

bool ee_decoy_heard(const ee_decoys *decoys, size_t access) {
    const int decoy = decoys->sockets[access];
    if (decoy < 0) {
        return false;
    }
    if (type_of(&ee_accesses[access]) == SOCK_DGRAM) {
        return recv(decoy, &(char){0}, 1, 0) >= 0;
    }
    EE_AUTO(ee_close) int caller = accept4(decoy, NULL, NULL, SOCK_CLOEXEC);
    return caller >= 0;
}
