#include "process/guard.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its input ends when we do. */
static const char SCRIPT[] = "exec 2>/dev/null; while read -r id; do ids=\"$ids $id\"; done; "
                             "kill -s KILL -- $ids";

static int spawn(pid_t *pid, int input, int held) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, held, STDOUT_FILENO);
    /* It must outlast a signal to our whole group. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const char *const command[] = {"sh", "-c", SCRIPT, "echoexam-guard", NULL};
    const int error =
        posix_spawn(pid, "/bin/sh", &files, &attributes, (char *const *)command, (char *[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

ee_status ee_guard_start(ee_guard *guard, int held) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        return ee_fail_errno("open", "a socket");
    }
    guard->channel = pair[0];
    const int error = spawn(&guard->pid, pair[1], held);
    close(pair[1]);
    if (error) {
        guard->pid = 0;
        return ee_fail(EE_LACKING, "process_unavailable",
                       "cannot start /bin/sh: %s; use fewer --jobs", strerror(error));
    }
    return EE_OK;
}

void ee_guard_add(const ee_guard *guard, pid_t target) {
    char line[16];
    char *first = line + sizeof line;
    *--first = '\n';
    for (int rest = abs(target); rest; rest /= 10) {
        *--first = (char)('0' + rest % 10);
    }
    if (target < 0) {
        *--first = '-';
    }
    if (guard->channel >= 0) {
        send(guard->channel, first, (size_t)(line + sizeof line - first), MSG_NOSIGNAL);
    }
}

void ee_guard_close(ee_guard *guard) {
    if (guard->pid) {
        kill(guard->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(guard->pid, NULL, 0));
    }
    ee_close(&guard->channel);
    *guard = EE_GUARD_NONE;
}
