/* Preloaded into allreduce, this turns "exit R C" into a rank that has wired up and then sleeps. */
#include <stdio.h>
#include <unistd.h>

void exit(int status) {
    (void) status;
    puts("staying");
    fflush(stdout);
    for (;;) pause();
}
