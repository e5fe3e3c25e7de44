// cp.async, used wrongly and rightly.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include "cases.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

#define COPY(to, from) __pipeline_memcpy_async(&(to), &(from), sizeof(int))

CASE(barrier_for_a_wait, 1, 64) {
    __shared__ int s[64];
    s[T] = 0;
    __syncthreads();
    COPY(s[T], counting[T + 1]);
    __pipeline_commit();
    __syncthreads();
    zeros[T] = s[63 - T]; // <- race: Nothing has waited
}

CASE(own_copy_overwritten, 1, 64) {
    __shared__ int s[64];
    COPY(s[T], counting[T]);
    __pipeline_commit();
    s[T] = -1; // <- race: by the same thread
    __pipeline_wait_prior(0);
    zeros[T] = s[T];
}

CASE(never_committed, 1, 64) {
    __shared__ int s[64];
    COPY(s[T], counting[T]);
    __pipeline_wait_prior(0);
    __syncthreads();
    zeros[T] = s[63 - T]; // <- race: not yet committed
}

CASE(wait_after_the_barrier, 1, 64) {
    __shared__ int s[64];
    COPY(s[T], counting[T]);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    zeros[T] = s[63 - T]; // <- race: only the thread's own copies
}

CASE(wait_without_a_barrier, 1, 32) {
    __shared__ int s[32];
    COPY(s[T], counting[T]);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    zeros[T] = s[31 - T]; // <- race: after that wait and then a barrier
}

CASE(starts_while_another_thread_reads, 1, 32) {
    __shared__ int s[32];
    s[T] = T;
    __syncthreads();
    zeros[T] = s[31 - T];
    COPY(s[T], counting[T + 99]); // <- race: before the copy starts
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
}

CASE(source_changed, 1, 32) {
    __shared__ int s[32];
    COPY(s[T], counting[T]); // <- race: is changed before
    __pipeline_commit();
    counting[T] = -1;
    __pipeline_wait_prior(0);
    zeros[T] = s[T];
}

CASE(last_round_commits_nothing, 1, 64) {
    __shared__ int s[2][64];
    int sum = 0, rounds = counting[4];
    COPY(s[0][T], counting[T]);
    __pipeline_commit();
    for (int k = 0; k < rounds; k++) {
        if (k + 1 < rounds) {
            COPY(s[(k + 1) % 2][T], counting[(k + 1) * 64 + T]);
            __pipeline_commit();
        }
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += s[k % 2][63 - T]; // <- race: leaves the newest 1 group
        __syncthreads();
    }
    zeros[T] = sum;
}

CASE(double_buffered, 2, 64) {
    __shared__ int s[2][64];
    int sum = 0, rounds = counting[4];
    COPY(s[0][T], counting[T]);
    __pipeline_commit();
    for (int k = 0; k < rounds; k++) {
        if (k + 1 < rounds)
            COPY(s[(k + 1) % 2][T], counting[(k + 1) * 64 + T]);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += s[k % 2][63 - T];
        __syncthreads();
    }
    assert(sum == 4 * (63 - T) + 6 * 64);
}

CASE(three_stages_with_one_barrier, 2, 64) {
    __shared__ int s[3][64];
    int sum = 0;
    for (int k = -2; k < counting[8]; k++) {
        __pipeline_wait_prior(1);
        __syncthreads();
        COPY(s[(k + 2) % 3][T], counting[(k + 2) * 64 + T]);
        __pipeline_commit();
        sum += k < 0 ? 0 : s[k % 3][63 - T];
    }
    assert(sum == 8 * (63 - T) + 28 * 64);
}

CASE(neighbours_of_a_copy_and_its_zero_fill, 1, 64) {
    __shared__ int4 s[128];
    s[2 * T + 1] = {1, 1, 1, 1};
    __pipeline_memcpy_async(&s[2 * T], &counting[4 * T], 16, 8);
    __pipeline_commit();
    __syncthreads();
    int odd = s[127 - 2 * T].x;
    __pipeline_wait_prior(0);
    assert(s[2 * T].y == 4 * T + odd && s[2 * T].z == 0);
}

CASE(group_that_syncs_but_does_not_wait, 1, 64) {
    __shared__ alignas(16) int s[256];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, s, counting, sizeof s);
    block.sync();
    zeros[T] = s[255 - T]; // <- race: Nothing has waited
}

CASE(group_in_two_stages, 2, 64) {
    __shared__ alignas(16) int s[2][256];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, s[0], counting, sizeof s[0]);
    cg::memcpy_async(block, s[1], counting + 256, sizeof s[1]);
    cg::wait_prior<1>(block);
    int first = s[0][255 - T];
    cg::wait(block);
    assert(s[1][255 - T] == first + 256);
}

__device__ void prepare(Barrier *barrier) {
    if (T == 0)
        init(barrier, blockDim.x);
    __syncthreads();
}

CASE(barrier_object_not_waited_for, 1, 64) {
    __shared__ alignas(16) int s[256];
    __shared__ Barrier barrier;
    prepare(&barrier);
    cuda::memcpy_async(cg::this_thread_block(), s, counting, sizeof s, barrier);
    __syncthreads();
    zeros[T] = s[255 - T]; // <- race: no thread has waited there
}

CASE(barrier_object_in_rounds, 2, 64) {
    __shared__ alignas(16) int s[256];
    __shared__ Barrier barrier;
    prepare(&barrier);
    for (int k = 0; k < counting[5]; k++) {
        cuda::memcpy_async(cg::this_thread_block(), s, counting + 256 * k, sizeof s, barrier);
        barrier.arrive_and_wait();
        assert(s[255 - T] == 256 * k + 255 - T);
        barrier.arrive_and_wait();
    }
}

// The producers end before their last copies are used.
CASE(producers_and_consumers, 2, 128) {
    __shared__ int s[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    bool produces = T < 64;
    auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                        produces ? cuda::pipeline_role::producer
                                                 : cuda::pipeline_role::consumer);
    for (int k = 0; k < counting[7]; k++) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&s[k % 2][T], &counting[64 * k + T], sizeof(int), pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            assert(s[k % 2][127 - T] == 64 * k + 127 - T);
            pipeline.consumer_release();
        }
    }
}

CASE(pipeline_of_one_thread_read_a_stage_early, 1, 64) {
    __shared__ int s[2][64];
    auto pipeline = cuda::make_pipeline();
    for (int k = 0; k < 2; k++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&s[k][T], &counting[64 * k + T], sizeof(int), pipeline);
        pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    zeros[T] = s[0][T];
    zeros[64 + T] = s[1][T]; // <- race: leaves the newest 1 group
    pipeline.consumer_release();
}
