/* Usage: listener PORT COMMAND...
 * Runs first in a sandbox. It sends echoexam a socket that listens on the sandbox's own loopback,
 * keeps no copy, and becomes the command. So the sandbox gains one service and no network. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int send_descriptor(int descriptor) {
    union {
        char bytes[CMSG_SPACE(sizeof descriptor)];
        struct cmsghdr header;
    } control = {{0}};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
    const struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    return sendmsg(STDOUT_FILENO, &message, 0) == 1 ? 0 : -1;
}

int main(int count, char **arguments) {
    if (count < 3) {
        return 125;
    }
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)strtol(arguments[1], NULL, 10)),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0 || send_descriptor(listener) != 0) {
        perror("cannot listen on the sandbox's loopback");
        return 125;
    }
    execv(arguments[2], arguments + 2);
    perror(arguments[2]);
    return 125;
}
