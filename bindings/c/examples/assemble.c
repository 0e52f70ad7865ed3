// Assembles standard input into a loadable code object on standard output:
//
//     assemble gfx942 < kernel.s > kernel.hsaco

#include <stdio.h>

#include "wavesmith.h"

int main(int argc, char **argv) {
    static char source[1 << 20];
    size_t size = fread(source, 1, sizeof source, stdin);
    if (!feof(stdin)) {
        fputs("cannot read all of the source\n", stderr);
        return 1;
    }

    wavesmith_options options = {.target = argc > 1 ? argv[1] : NULL, .name = "<stdin>"};
    wavesmith_result *result = wavesmith_assemble(source, size, &options);
    fputs(result->log, stderr);
    bool succeeded =
        result->status == WAVESMITH_STATUS_OK && fwrite(result->data, 1, result->size, stdout) == result->size;
    wavesmith_free(result);
    return succeeded ? 0 : 1;
}
