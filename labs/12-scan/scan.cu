// Lab 12: running totals, out[i] = in[0] + ... + in[i], for any length.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 12

#include "../../common/cuda_check.h"

// TODO 1: Write a kernel in which each block scans its own part of an array. Try it with main().

// TODO 3: Write a kernel that adds to each part the sum of all the parts before it.

// in and out point to n ints each, in the CPU's memory.
extern "C" void scan(const int *in, int *out, int n) {
    // TODO 2: Scan on the GPU, at first for an n that fits in one block.

    // TODO 4: Then for any n.
}

// The grader does not call main(), so change it as you like.
int main() {
    // The README's example. It should print 3 4 11 11 15 16 22 25.
    const int n = 8;
    int in[n] = {3, 1, 7, 0, 4, 1, 6, 3};
    int out[n] = {};

    scan(in, out, n);

    for (int i = 0; i < n; i++) {
        printf("%d%c", out[i], i + 1 < n ? ' ' : '\n');
    }
    return 0;
}
