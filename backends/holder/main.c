/* The command of a sandbox that a fork is to enter. It sends echoexam its standard streams and its
 * namespaces, in the order that hosts/fork_server.py expects, and then ends as the fork does. */
#include "process/descriptors.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    static const char *const namespaces[] = {"user", "mnt", "net", "ipc", "uts", "cgroup", "pid"};
    int descriptors[EE_HOLDER_DESCRIPTORS] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    const int folder = open("/proc/self/ns", O_RDONLY | O_DIRECTORY);
    for (size_t i = 3; i < EE_HOLDER_DESCRIPTORS; i++) {
        descriptors[i] = openat(folder, namespaces[i - 3], O_RDONLY);
    }
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    if (!ee_descriptors_send(STDOUT_FILENO, "!", descriptors, EE_HOLDER_DESCRIPTORS)) {
        perror("cannot pass on the sandbox's namespaces");
        return 125;
    }
    for (size_t i = 0; i < EE_HOLDER_DESCRIPTORS; i++) {
        close(descriptors[i]);
    }
    /* The fork is an orphan, and so becomes the one child that this process ever has. */
    int status = 0;
    while (waitpid(-1, &status, WNOHANG) <= 0) {
        sigwaitinfo(&ended, NULL);
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
