// random_kernels SEED [COUNT] prints a program with the kernels of COUNT seeds from SEED on.
#include "generator.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_COUNT = 1000 };

static bool parse_number(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && errno == 0;
}

int main(int argc, char **argv) {
    uint64_t seed, count = 1;
    if (argc < 2 || argc > 3 || !parse_number(argv[1], &seed) ||
        (argc == 3 && !parse_number(argv[2], &count)) || count < 1 || count > MAX_COUNT) {
        fprintf(stderr, "usage: random_kernels SEED [COUNT], whole numbers, COUNT from 1 to %d\n",
                MAX_COUNT);
        return 2;
    }
    Text program = {0};
    generate_program(&program, seed, (int)count);
    fputs(text_string(&program), stdout);
    text_free(&program);
    return fflush(stdout) == 0 ? 0 : 2;
}
