/* Passing descriptors over a socket. The programs that run first in a sandbox use this too. */
#ifndef EE_PROCESS_DESCRIPTORS_H
#define EE_PROCESS_DESCRIPTORS_H

#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>

enum {
    EE_DESCRIPTOR_LIMIT = 16,
    EE_HOLDER_DESCRIPTORS = 10 /* those that backends/holder sends */
};

/* Sends copies of open descriptors, along with the text. */
static inline bool ee_descriptors_send(int channel, const char *text, const int *descriptors,
                                       size_t count) {
    const size_t size = count * sizeof *descriptors;
    union {
        char bytes[CMSG_SPACE(EE_DESCRIPTOR_LIMIT * sizeof(int))];
        struct cmsghdr header;
    } control = {{0}};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control.bytes + CMSG_LEN(0), descriptors, size);
    const struct msghdr message = {.msg_iov = &(struct iovec){(char *)text, strlen(text)},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = CMSG_SPACE(size)};
    return sendmsg(channel, &message, MSG_NOSIGNAL) == (ssize_t)strlen(text);
}

#endif
