/* With no argument, the most trivial agent: it always answers action 0.
 * With a number, so many round trips of one byte between two processes over a bare socket. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int play(void) {
    char *line = NULL;
    size_t capacity = 0;
    for (long sequence = 0; getline(&line, &capacity, stdin) > 0; sequence++) {
        printf("{\"v\":1,\"ack\":%ld,\"actions\":[0]}\n", sequence);
        fflush(stdout);
    }
    free(line);
    return 0;
}

static int bounce(long trips) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return 1;
    }
    char byte = 0;
    const pid_t echo = fork();
    close(ends[echo != 0]);
    if (echo == 0) {
        while (read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1) {
        }
        return 0;
    }
    while (trips && write(ends[0], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1) {
        trips--;
    }
    close(ends[0]);
    wait(NULL);
    return trips != 0;
}

int main(int count, char **arguments) {
    return count > 1 ? bounce(strtol(arguments[1], NULL, 10)) : play();
}
