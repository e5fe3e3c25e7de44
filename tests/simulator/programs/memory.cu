// Overruns and unset values that a GPU usually hides.
#include "cases.cuh"

CASE(one_past_the_end, 1, 32) {
    zeros[N - 31 + T] = 1; // <- out-of-bounds
}

CASE(one_before_the_start, 1, 32) {
    zeros[T] = counting[T - 1]; // <- out-of-bounds
}

CASE(as_far_as_the_next_buffer, 1, 32) {
    counting[N + 128 + T] = 1; // <- out-of-bounds
}

CASE(vector_over_the_end, 1, 1) {
    zeros[0] = ((const int4 *)counting)[N / 4 + T].y; // <- out-of-bounds
}

CASE(into_the_next_shared_array, 1, 33) {
    __shared__ int first[32], second[33];
    second[T] = 0;
    first[T] = T; // <- out-of-bounds
    __syncthreads();
    zeros[T] = first[T % 32] + second[32 - T];
}

CASE_WITH_SHARED(dynamic_shared_size_in_elements, 1, 32, 32) {
    extern __shared__ int dynamic[];
    dynamic[T] = T; // <- out-of-bounds
    __syncthreads();
    zeros[T] = dynamic[0];
}

CASE(local_array_overrun, 1, 32) {
    int local[8];
    for (int k = 0; k < 8; k++)
        local[k] = counting[k];
    local[counting[8]] = 1; // <- out-of-bounds
    zeros[T] = local[counting[T] % 8];
}

__constant__ int table[4] = {1, 2, 3, 4};

CASE(constant_table_overrun, 1, 5) {
    zeros[T] = table[T]; // <- out-of-bounds
}

CASE(device_heap_overrun, 1, 1) {
    int *own = (int *)malloc(4 * sizeof(int));
    own[counting[4]] = 1; // <- out-of-bounds
    own[counting[0]] = 2;
    zeros[0] = own[counting[0]];
    free(own);
}

CASE(device_heap_used_after_free, 1, 1) {
    volatile int *own = (int *)malloc(sizeof(int));
    *own = 1;
    free((int *)own);
    zeros[0] = *own; // <- use-after-free
}

CASE(accumulates_into_fresh_memory, 1, 32) {
    fresh[T] += counting[T]; // <- uninitialized-read
    __syncthreads();
    zeros[T] = fresh[31 - T];
}

CASE(copied_in_an_unrolled_loop, 1, 32) {
#pragma unroll
    for (int k = 0; k < 4; k++)
        zeros[k * 32 + T] = fresh[k * 32 + T]; // <- uninitialized-read
}

CASE(atomic_on_fresh_memory, 1, 32) {
    atomicAdd(fresh, 1); // <- uninitialized-read
    __syncthreads();
    zeros[T] = fresh[0];
}

CASE(shared_tail_never_written, 1, 64) {
    __shared__ int s[64];
    if (T < 50)
        s[T] = counting[T];
    __syncthreads();
    zeros[T] = s[63 - T]; // <- uninitialized-read
}

CASE(shared_counter_never_cleared, 2, 64) {
    __shared__ int total;
    atomicAdd(&total, 1); // <- uninitialized-read
    __syncthreads();
    zeros[I] = total;
}

CASE(shared_memory_of_an_earlier_block, 2, 32) {
    __shared__ int s[32];
    if (blockIdx.x == 0)
        s[T] = counting[T];
    __syncthreads();
    zeros[I] = s[31 - T]; // <- uninitialized-read
}

CASE(sum_without_a_start, 1, 32) {
    float sum;
    for (int k = 0; k < counting[20]; k++)
        sum += counting[k]; // <- uninitialized-read
    zeros[T] = sum;
}

CASE(unset_decides_a_branch, 1, 32) {
    if (fresh[T] > 0) // <- uninitialized-read
        printf("positive\n");
}

CASE(unset_as_an_index, 1, 32) {
    zeros[T] = counting[fresh[T] & 7]; // <- uninitialized-read
}

CASE(unset_printed, 1, 1) {
    printf("%d\n", fresh[0]); // <- uninitialized-read
}

CASE(local_element_never_written, 1, 32) {
    int local[16];
    for (int k = 0; k < counting[8]; k++)
        local[k] = k;
    zeros[T] = local[counting[T] % 16]; // <- uninitialized-read
}

CASE(shuffle_from_a_thread_that_has_left, 1, 32) {
    if (T >= 20)
        return;
    zeros[T] = __shfl_down_sync(0xffffffff, counting[T], 16); // <- uninitialized-read
}
