// Races that a GPU usually hides.
#include <cuda_pipeline.h>

// Last, because its short macros would clash with the headers above.
#include "cases.cuh"

CASE(lost_update_between_blocks, 2, 1) {
    zeros[0] += 1; // <- race
}

CASE(lost_update_in_a_warp, 1, 32) {
    zeros[0] += T; // <- race
}

CASE(different_values_to_one_place, 1, 64) {
    zeros[T / 2] = T; // <- race
}

CASE(shift_in_place_across_blocks, 4, 64) {
    int next = counting[I + 1]; // <- race?
    __syncthreads();
    counting[I] = next; // <- race
}

CASE(neighbour_without_a_barrier, 1, 64) {
    __shared__ int s[64];
    s[T] = 0;
    __syncthreads();
    s[T] = counting[T];   // <- race?
    zeros[T] = s[63 - T]; // <- race
}

CASE(scan_in_place, 1, 32) {
    __shared__ int s[32];
    s[T] = counting[T];
    __syncthreads();
    if (T > 0)
        s[T] += s[T - 1]; // <- race
    __syncthreads();
    zeros[T] = s[T];
}

CASE(tile_overwritten_while_it_is_read, 1, 128) {
    __shared__ int tile[128];
    int sum = 0;
    for (int round = 0; round < 4; round++) {
        tile[T] = counting[round * 128 + T]; // <- race
        __syncthreads();
        for (int k = 0; k < 128; k++)
            sum += tile[k]; // <- race?
    }
    zeros[T] = sum;
}

CASE(reduction_in_lock_step, 1, 64) {
    __shared__ volatile int s[64];
    s[T] = counting[T];
    __syncthreads();
    if (T < 32)
        for (int step = 32; step > 0; step /= 2)
            s[T] += s[T + step]; // <- race
    if (T == 0)
        zeros[0] = s[0];
}

CASE(maximum_in_lock_step, 1, 64) {
    __shared__ volatile int s[64];
    s[T] = counting[T];
    __syncthreads();
    for (int step = counting[32]; T < 32 && step > 0; step /= 2) {
        int other = s[T + step]; // <- race?
        if (other > s[T])
            s[T] = other; // <- race
    }
}

CASE(reduction_without_a_barrier_in_its_loop, 1, 256) {
    __shared__ int s[256];
    s[T] = counting[T];
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2)
        if (T < step)
            s[T] += s[T + step]; // <- race
    __syncthreads();
    zeros[T] = s[0];
}

CASE(atomic_against_a_plain_store, 2, 32) {
    if (I == 0)
        zeros[0] = 0;    // <- race?
    atomicAdd(zeros, 1); // <- race
}

CASE(total_read_before_all_have_added, 4, 32) {
    atomicAdd(zeros, 1); // <- race
    __syncthreads();
    fresh[I] = zeros[0]; // <- race?
}

CASE(shared_bins_cleared_without_a_barrier, 1, 64) {
    __shared__ int bins[64];
    bins[T] = 1;
    __syncthreads();
    bins[T] = 0;                           // <- race?
    atomicAdd(&bins[counting[63 - T]], 1); // <- race
    __syncthreads();
    zeros[T] = bins[T];
}

CASE(last_block_without_a_fence, 8, 1) {
    counting[blockIdx.x] = 7; // <- race?
    if (atomicAdd(zeros, 1) == gridDim.x - 1)
        for (int block = 0; block < gridDim.x; block++)
            fresh[block] = counting[block]; // <- race
}

CASE(fence_for_the_block_only, 8, 1) {
    counting[blockIdx.x] = 7; // <- race?
    __threadfence_block();
    if (atomicAdd(zeros, 1) == gridDim.x - 1)
        for (int block = 0; block < gridDim.x; block++)
            fresh[block] = counting[block]; // <- race
}

CASE(lock_without_a_fence, 4, 1) {
    while (atomicCAS(zeros, 0, 1) != 0) {
    }
    counting[5] += 1; // <- race
    atomicExch(zeros, 0);
}

CASE(bytes_against_a_word, 1, 2) {
    if (T == 0)
        zeros[0] = counting[9]; // <- race?
    else
        ((char *)zeros)[2] = 5; // <- race
}

CASE(vector_against_a_word, 2, 1) {
    if (blockIdx.x == 0)
        ((int4 *)zeros)[0] = make_int4(1, 2, 3, 4); // <- race?
    else
        fresh[0] = zeros[3]; // <- race
}

CASE(half_a_warp_synchronised, 1, 32) {
    __shared__ int s[32];
    s[T] = T; // <- race?
    __syncwarp(T < 16 ? 0xffff : 0xffff0000);
    zeros[T] = s[T ^ 16]; // <- race
}

CASE(warp_barrier_between_warps, 1, 64) {
    __shared__ int s[64];
    s[T] = 0;
    __syncthreads();
    s[T] = T; // <- race?
    __syncwarp();
    zeros[T] = s[T ^ 32]; // <- race
}

CASE(many_readers_then_a_writer, 1, 256) {
    fresh[T] = counting[0]; // <- race?
    __syncwarp();
    if (T == 255)
        counting[0] = 9; // <- race
}

CASE(through_a_pointer_in_memory, 2, 32) {
    __shared__ int *target;
    if (T == 0)
        target = zeros;
    __syncthreads();
    target[T] = I; // <- race
}

__device__ int counter;

CASE(on_a_device_variable, 2, 2) {
    counter++; // <- race
}

CASE(barrier_object_used_while_it_is_set_up, 1, 64) {
    __shared__ unsigned long long gate;
    unsigned address = __cvta_generic_to_shared(&gate);
    if (T == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(address)); // <- race?
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address));    // <- race
}

CASE(barrier_in_each_branch, 1, 64) {
    if (T < 32) {
        zeros[T] = 1;
        __syncthreads(); // <- barrier-divergence
        fresh[T] = 1;
    } else {
        counting[T] = 2;
        __syncthreads(); // <- barrier-divergence?
        zeros[T] = 3;
    }
}

CASE(shuffle_that_names_an_absent_thread, 1, 32) {
    int value = counting[T];
    if (T < 16)
        value = __shfl_sync(0xffffffff, value, 0); // <- barrier-divergence
    __syncthreads();
    zeros[T] = value;
}

CASE(shuffle_whose_mask_leaves_the_caller_out, 1, 32) {
    zeros[T] = __shfl_sync(0xffff, counting[T], 0); // <- barrier-divergence
}

CASE(copy_not_waited_for, 1, 32) {
    __shared__ int s[32];
    __pipeline_memcpy_async(&s[T], &counting[T], sizeof(int));
    __pipeline_commit();
    __syncthreads();
    zeros[T] = s[T]; // <- race
}
