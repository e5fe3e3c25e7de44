// Lab 05: the matrix product c = a * b, with one thread for each element of c.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 5

#include "../../common/cuda_check.h"

// TODO 1: Write the kernel.

// a is M x K, b is K x N and c is M x N. All are stored row after row, in the CPU's memory.
extern "C" void matmul(const float *a, const float *b, float *c, int M, int N, int K) {
    // TODO 2: Compute c on the GPU, with 2D blocks in a 2D grid.
}

// The grader does not call main(), so change it as you like.
int main() {
    // The README's example. It should print the rows 5 2 3 4 and 14 5 6 13.
    const int M = 2, N = 4, K = 3;
    float a[M * K] = {1, 2, 3, 4, 5, 6};
    float b[K * N] = {2, 0, 0, 2, 0, 1, 0, 1, 1, 0, 1, 0};
    float c[M * N] = {};

    matmul(a, b, c, M, N, K);

    for (int m = 0; m < M; m++) {
        for (int n = 0; n < N; n++) {
            printf("%4g", c[m * N + n]);
        }
        printf("\n");
    }
    return 0;
}
