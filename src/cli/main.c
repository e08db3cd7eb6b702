#include "base/embedded.h"

#include <stdio.h>

int main(void) {
    printf("echoexam %s\n", ee_release);
    return 0;
}
