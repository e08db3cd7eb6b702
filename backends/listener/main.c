/* Usage: listener PORT COMMAND...
 * Runs first in a sandbox. It sends echoexam a socket that listens on the sandbox's own loopback,
 * keeps no copy, and becomes the command. So the sandbox gains one service and no network. */
#include "process/descriptors.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
    if (count < 3) {
        return 125;
    }
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)strtol(arguments[1], NULL, 10)),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        !ee_descriptors_send(STDOUT_FILENO, "!", &listener, 1)) {
        perror("cannot listen on the sandbox's loopback");
        return 125;
    }
    execv(arguments[2], arguments + 2);
    perror(arguments[2]);
    return 125;
}
