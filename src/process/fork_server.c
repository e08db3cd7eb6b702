#include "process/fork_server.h"

#include "base/clock.h"
#include "base/text.h"
#include "process/descriptors.h"
#include "process/monitor.h"
#include "process/programs.h"

#include <poll.h>
#include <stdlib.h>

#define HOLDER "/.holder"

enum {
    SERVER_LIMIT = 8, /* each may hold PyTorch */
    ENTER_SECONDS = 300
};

typedef struct server {
    ee_digest key;
    pthread_mutex_t starting;
    bool tried;
    _Atomic bool serves;
    ee_child *child;
    int user_namespace;
} server;

struct ee_fork_servers {
    pthread_mutex_t lock;
    size_t count;
    server items[SERVER_LIMIT];
};

ee_status ee_fork_servers_open(ee_fork_servers **out) {
    EE_NEW(*out, 1);
    pthread_mutex_init(&(*out)->lock, NULL);
    return EE_OK;
}

void ee_fork_servers_close(ee_fork_servers **servers) {
    for (size_t i = 0; *servers && i < (*servers)->count; i++) {
        ee_child_close(&(*servers)->items[i].child);
        ee_close(&(*servers)->items[i].user_namespace);
    }
    free(*servers);
    *servers = NULL;
}

static ee_digest key_of(const ee_sandbox *own, const char *const *command) {
    ee_hasher hasher;
    ee_hash_start(&hasher);
    for (; *command; command++) {
        ee_hash_add(&hasher, *command, strlen(*command) + 1);
    }
    const char *name;
    json_t *value;
    json_object_foreach (own->variables, name, value) {
        ee_hash_add(&hasher, name, strlen(name) + 1);
        ee_hash_add(&hasher, json_string_value(value), json_string_length(value) + 1);
    }
    return ee_hash_finish(&hasher);
}

/* NULL if there is no room for another. */
static server *find(ee_fork_servers *servers, ee_digest key) {
    pthread_mutex_lock(&servers->lock);
    size_t at = 0;
    while (at < servers->count && !ee_digest_equal(&servers->items[at].key, &key)) {
        at++;
    }
    if (at == servers->count && at < SERVER_LIMIT) {
        servers->items[servers->count++] =
            (server){.key = key, .starting = PTHREAD_MUTEX_INITIALIZER, .user_namespace = -1};
    }
    pthread_mutex_unlock(&servers->lock);
    return at < SERVER_LIMIT ? &servers->items[at] : NULL;
}

static void start_once(server *self, const ee_sandbox *own, const char *const *command) {
    pthread_mutex_lock(&self->starting);
    if (!self->tried) {
        self->tried = true;
        self->serves = ee_sandbox_start(&self->child, own, command) == EE_OK &&
                       ee_child_receive_control(self->child, &self->user_namespace, sizeof(int),
                                                own->limits.startup_seconds) == EE_OK;
        if (!self->serves) {
            ee_child_close(&self->child);
        }
    }
    pthread_mutex_unlock(&self->starting);
}

static ee_status start_holder(ee_child **out, const ee_sandbox *sandbox, const server *from,
                              const char *script) {
    ee_sandbox held = *sandbox;
    json_auto_t *files = json_copy(sandbox->files);
    held.files = files;
    held.fork = &(ee_fork_request){from->child->input, from->user_namespace, script[0]};
    EE_TRY(files ? ee_sandbox_program(&held, HOLDER, &ee_holder_program) : ee_fail_memory());
    return ee_sandbox_start(out, &held, (const char *[]){HOLDER, NULL});
}

/* Whatever went wrong, a plain start will either work or say so. */
ee_status ee_fork_start(ee_child **out, const ee_sandbox *sandbox, const char *script,
                        const ee_sandbox *own, const char *const *command) {
    server *self = find(sandbox->host->fork_servers, key_of(own, command));
    if (!self) {
        return EE_OK;
    }
    start_once(self, own, command);
    if (self->serves && start_holder(out, sandbox, self, script) != EE_OK) {
        self->serves = false;
    }
    if (!*out && sandbox->host->stop && *sandbox->host->stop) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while making a sandbox");
    }
    return EE_OK;
}

static ee_status request_fork(ee_child *child, const ee_fork_request *request, int filter) {
    int descriptors[EE_HOLDER_DESCRIPTORS + 1] = {[EE_HOLDER_DESCRIPTORS] = filter};
    EE_TRY(ee_child_receive_control(child, descriptors, EE_HOLDER_DESCRIPTORS * sizeof(int),
                                    ENTER_SECONDS));
    const bool sent =
        setsockopt(child->output, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 &&
        ee_descriptors_send(request->channel, (char[]){request->host, '\0'}, descriptors,
                            EE_COUNT(descriptors));
    for (size_t i = 0; i < EE_HOLDER_DESCRIPTORS; i++) {
        ee_close(&descriptors[i]);
    }
    return sent ? EE_OK : ee_fail_errno("reach", "the fork server");
}

/* A holder waits for its fork for ever. If none can come, the server ends and so hangs up. */
static ee_status await_fork(const ee_child *child, const ee_fork_request *request) {
    struct pollfd ends[] = {{.fd = child->output, .events = POLLIN}, {.fd = request->channel}};
    const double deadline = ee_seconds() + ENTER_SECONDS;
    while (poll(ends, EE_COUNT(ends), EE_TICK_MILLISECONDS) <= 0 && ee_seconds() < deadline &&
           !(child->stop && *child->stop)) {
    }
    if (!ends[0].revents) {
        return ee_fail(EE_LACKING, "sandbox_unavailable", "no fork entered the sandbox");
    }
    return EE_OK;
}

/* The kernel says who sent the first byte, by our number for that process. */
ee_status ee_fork_enter(ee_child *child, const ee_fork_request *request, int filter) {
    EE_TRY(request_fork(child, request, filter));
    EE_TRY(await_fork(child, request));
    struct ucred sender;
    EE_TRY(ee_child_receive_control(child, &sender, sizeof sender, ENTER_SECONDS));
    setsockopt(child->output, SOL_SOCKET, SO_PASSCRED, &(int){0}, sizeof(int));
    pthread_mutex_lock(&child->lock);
    child->command = sender.pid > 1 ? sender.pid : child->command;
    pthread_mutex_unlock(&child->lock);
    const ee_path members = ee_path_join(child->cgroup.text, "cgroup.procs");
    if (child->cgroup.text[0] &&
        !ee_kernel_write(members.text, ee_phrase_of("%d", sender.pid).text)) {
        return ee_fail_errno("join", members.text);
    }
    return EE_OK;
}
