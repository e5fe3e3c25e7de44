#include "speed/cpu_loop.h"

// With n innermost, b is read along its rows, which suits a CPU's cache.
void cpu_loop(const Argument *arguments, void *result) {
    const float *a = arguments[0].floats, *b = arguments[1].floats;
    size_t M = arguments[0].rows, K = arguments[0].columns, N = arguments[1].columns;
    float *c = result;
    for (size_t m = 0; m < M; m++) {
        for (size_t n = 0; n < N; n++)
            c[m * N + n] = 0;
        for (size_t k = 0; k < K; k++)
            for (size_t n = 0; n < N; n++)
                c[m * N + n] += a[m * K + k] * b[k * N + n];
    }
}
