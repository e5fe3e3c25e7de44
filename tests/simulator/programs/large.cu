// Launches that are long enough to be spread over the host's threads.
#include "cases.cuh"

constexpr int BLOCKS = 64, THREADS = N / BLOCKS;

__device__ int long_sum(const int *values) {
    int sum = 0;
    for (int k = 0; k < 200; k++)
        sum = sum * 3 + values[(I + k) % N];
    return sum;
}

CASE(correct, BLOCKS, THREADS) {
    __shared__ int s[THREADS];
    s[T] = long_sum(counting);
    __syncthreads();
    zeros[I] += s[T * 2 % THREADS];
}

CASE(first_and_last_block_race, BLOCKS, THREADS) {
    int sum = long_sum(counting);
    zeros[I == N - 1 ? 0 : I] += sum; // <- race
}

CASE(first_block_reads_what_the_last_writes, BLOCKS, THREADS) {
    int sum = long_sum(counting);
    if (I == 0)
        sum += zeros[N - 1]; // <- race?
    zeros[I] = sum;          // <- race
}

CASE(overrun_in_the_last_block, BLOCKS, THREADS) {
    zeros[I + 1] += long_sum(counting); // <- out-of-bounds
}

CASE(unset_in_one_block, BLOCKS, THREADS) {
    int sum = long_sum(counting);
    zeros[I] = blockIdx.x == 40 ? sum + fresh[T] : sum; // <- uninitialized-read
}

CASE(floats_added_atomically, BLOCKS, THREADS) {
    atomicAdd((float *)zeros, 1.0f / (1 + (long_sum(counting) & 1023)));
}
