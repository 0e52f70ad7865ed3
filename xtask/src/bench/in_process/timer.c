// `timer SOURCE`: prints the seconds that assembling it takes, for each batch.

#include <stdio.h>
#include <time.h>

#include "wavesmith.h"

enum { BATCHES = 25, KERNELS_IN_A_BATCH = 100 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    static char source[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("cannot open the source\n", stderr);
        return 1;
    }
    size_t size = fread(source, 1, sizeof source, file);
    wavesmith_options options = {.target = "gfx942"};
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (int kernel = 0; kernel < KERNELS_IN_A_BATCH; kernel++) {
            wavesmith_result *result = wavesmith_assemble(source, size, &options);
            if (result->status != WAVESMITH_STATUS_OK) {
                fputs(result->log, stderr);
                return 1;
            }
            wavesmith_free(result);
        }
        printf("%e\n", (now() - start) / KERNELS_IN_A_BATCH);
    }
}
