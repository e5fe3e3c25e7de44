// Lab 11: count how often each of the 256 byte values occurs.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 11

#include "../../common/cuda_check.h"

constexpr int BINS = 256;

__global__ void histogram_kernel(const unsigned char *data, int *bins, int n) {
    // TODO 1: Make it right: count each byte straight into bins. Grade that.

    // TODO 3: Make it fast: each block counts into bins of its own, then adds those to bins.
}

// data points to n bytes and bins to 256 ints, in the CPU's memory. bins starts with any values.
extern "C" void histogram(const unsigned char *data, int *bins, int n) {
    // TODO 2: Set bins[v] to the number of bytes of data that equal v, counting on the GPU.
}

// The grader does not call main(), so change it as you like.
int main() {
    // The README's example. It should print a: 5, b: 2, c: 1, d: 1 and r: 2.
    const unsigned char text[] = "abracadabra";
    int bins[BINS] = {};

    histogram(text, bins, sizeof text - 1);

    for (int value = 0; value < BINS; value++) {
        if (bins[value] != 0) {
            printf("%c: %d\n", value, bins[value]);
        }
    }
    return 0;
}
