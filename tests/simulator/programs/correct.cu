// Correct kernels that look like those with mistakes. None may get an error.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_pipeline.h>

// Last, because its short macros would clash with the headers above.
#include "cases.cuh"

namespace cg = cooperative_groups;

// ---- Locks and flags ----

__device__ void add_under_lock(int *lock, int *total) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    int before = (*total)++;
    assert(before >= 0);
    __threadfence();
    atomicExch(lock, 0);
}

CASE(lock_between_blocks, 16, 1) {
    add_under_lock(zeros, zeros + 8);
}

CASE(lock_inside_warps, 3, 64) {
    add_under_lock(zeros, zeros + 8);
}

CASE(lock_taken_in_a_branch, 2, 64) {
    for (bool is_done = false; !is_done;) {
        if (atomicExch(zeros, 1) == 0) {
            ((volatile int *)counting)[3] += 1;
            __threadfence();
            atomicExch(zeros, 0);
            is_done = true;
        }
    }
}

CASE(lock_for_each_bucket, 4, 64) {
    add_under_lock(zeros + I % 7, counting + I % 7);
}

CASE(lock_held_for_the_whole_block, 6, 64) {
    if (T == 0)
        while (atomicCAS(zeros, 0, 1) != 0) {
        }
    __syncthreads();
    counting[T] += 1;
    __threadfence();
    __syncthreads();
    if (T == 0)
        atomicExch(zeros, 0);
}

CASE(lock_in_shared_memory, 2, 96) {
    __shared__ int lock, total;
    if (T == 0)
        lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    total += 2;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    assert(total == 192);
}

CASE(last_block_adds_up, 20, 64) {
    __shared__ bool is_last;
    if (T == 0) {
        fresh[blockIdx.x] = blockIdx.x;
        __threadfence();
        is_last = atomicInc((unsigned *)zeros, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && T < gridDim.x)
        assert(fresh[T] == T);
    if (is_last && T == 0)
        zeros[0] = 0;
}

CASE(first_block_waits_for_the_last, 4, 32) {
    volatile int *flag = zeros;
    if (I == 127) {
        fresh[0] = 42;
        __threadfence();
        *flag = 1;
    }
    if (I == 0) {
        while (!*flag) {
        }
        __threadfence();
        assert(fresh[0] == 42);
    }
}

CASE(flag_in_shared_memory, 1, 64) {
    __shared__ volatile int flag;
    if (T == 0)
        flag = 0;
    __syncthreads();
    if (T == 63)
        flag = 1;
    while (!flag) {
    }
}

CASE(release_and_acquire, 8, 32) {
    cuda::atomic_ref<int, cuda::thread_scope_device> turn(zeros[0]);
    if (T == 0) {
        int own = gridDim.x - 1 - blockIdx.x;
        while (turn.load(cuda::memory_order_acquire) != own) {
        }
        assert(counting[0]++ == own);
        turn.store(own + 1, cuda::memory_order_release);
    }
}

CASE(barrier_across_resident_blocks, 8, 64) {
    fresh[I] = I;
    __threadfence();
    __syncthreads();
    if (T == 0) {
        atomicAdd(zeros, 1);
        while (atomicAdd(zeros, 0) < gridDim.x) {
        }
    }
    __syncthreads();
    assert(fresh[511 - I] == 511 - I);
}

// ---- Atomics ----

CASE(maximum_by_compare_and_swap, 8, 64) {
    int seen = zeros[0], assumed;
    do {
        assumed = seen;
        seen = atomicCAS(zeros, assumed, max(assumed, counting[I]));
    } while (seen != assumed);
}

CASE(minimum_after_a_look, 8, 64) {
    if (-I < zeros[0])
        atomicMin(zeros, -I);
}

CASE(compaction, 8, 64) {
    if (counting[I] % 3 == 0)
        fresh[atomicAdd(zeros, 1)] = I;
}

CASE(hash_table, 4, 64) {
    int slot = I * 7 % 64;
    while (atomicCAS(zeros + slot, 0, I + 1) != 0)
        slot = (slot + 1) % 512;
    fresh[slot] = I;
}

CASE(work_queue, 4, 64) {
    __shared__ int item;
    for (;;) {
        if (T == 0)
            item = atomicAdd(zeros, 1);
        __syncthreads();
        int own = item;
        __syncthreads();
        if (own >= 40)
            return;
        counting[own * 64 + T] *= 2;
    }
}

CASE(many_raise_one_flag, 4, 64) {
    if (counting[I] % 2)
        zeros[0] = 1;
}

// ---- Warps and blocks ----

CASE(reduction_with_warp_barriers, 2, 64) {
    __shared__ int s[64];
    s[T] = T;
    __syncthreads();
    if (T < 32) {
        int sum = s[T];
        for (int step = 32; step > 0; step /= 2) {
            sum += s[T + step];
            __syncwarp();
            s[T] = sum;
            __syncwarp();
        }
        assert(T != 0 || sum == 2016);
    }
}

CASE(reduction_by_shuffles, 2, 96) {
    __shared__ int totals[32];
    int sum = T;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, step);
    if (T % 32 == 0)
        totals[T / 32] = sum;
    __syncthreads();
    sum = T < blockDim.x / 32 ? totals[T] : 0;
    for (int step = 16; T < 32 && step > 0; step /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, step);
    assert(T != 0 || sum == 4560);
}

CASE(shuffle_under_a_ballot, 1, 32) {
    unsigned members = __ballot_sync(0xffffffff, T < 20);
    if (T < 20) {
        int sum = counting[T];
        for (int step = 16; step > 0; step /= 2) {
            int other = __shfl_down_sync(members, sum, step);
            sum += T + step < 20 ? other : 0;
        }
        zeros[T] = sum;
    }
}

CASE(tiles_of_eight, 2, 64) {
    __shared__ int s[64];
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    s[T] = T;
    tile.sync();
    assert(cg::reduce(tile, s[T ^ 7], cg::plus<int>()) == T / 8 * 64 + 28);
}

CASE(global_memory_across_a_barrier, 3, 128) {
    fresh[I] = I;
    __syncthreads();
    zeros[I] = fresh[I ^ 127];
}

CASE(neighbouring_bytes, 2, 64) {
    ((char *)fresh)[I] = I;
    ((short *)counting)[I] += 1;
}

CASE(barrier_in_a_loop_that_some_leave_at_the_end, 1, 96) {
    __shared__ int s[96];
    s[T] = 1;
    for (int step = 1; step < 96; step *= 2) {
        __syncthreads();
        int other = T >= step ? s[T - step] : 0;
        __syncthreads();
        s[T] += other;
    }
    assert(s[T] == T + 1);
}

CASE(asynchronous_copy, 2, 64) {
    __shared__ int s[64];
    __pipeline_memcpy_async(&s[T], &counting[T], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    assert(s[63 - T] == 63 - T);
}

CASE(asynchronous_copy_by_the_block, 2, 64) {
    __shared__ int s[256];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, s, counting, sizeof s);
    cg::wait(block);
    assert(s[255 - T] == 255 - T);
}

CASE(barrier_object, 2, 96) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int s[96];
    if (T % 16 == 0) // as `threadIdx.x == 0` has it in a block with rows
        init(&barrier, blockDim.x);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        s[T] = T + round;
        barrier.arrive_and_wait();
        assert(s[95 - T] == 95 - T + round);
        barrier.arrive_and_wait();
    }
}

// ---- Unset values that never matter ----

CASE(padding_loaded_and_dropped, 1, 64) {
    __shared__ int s[64];
    if (T < 50)
        s[T] = counting[T];
    __syncthreads();
    int value = s[63 - T];
    __syncthreads();
    zeros[T] = 63 - T < counting[50] ? value : 0;
}

CASE(unset_compared_behind_a_guard, 1, 64) {
    int value;
    bool is_inside = T < counting[50];
    if (is_inside)
        value = counting[T];
    __syncthreads();
    if (is_inside && value > 3)
        zeros[T] = 1;
}

struct Padded {
    char tag;
    int number;
    double weight;
    short last;
};

CASE(struct_with_padding, 1, 32) {
    __shared__ Padded s[32];
    Padded own;
    own.tag = T, own.number = T, own.weight = T, own.last = T;
    s[T] = own;
    __syncthreads();
    ((Padded *)zeros)[T] = s[31 - T];
}

struct Flags {
    unsigned low : 4, high : 12;
};

CASE(bit_fields_in_fresh_memory, 1, 32) {
    Flags *flags = (Flags *)fresh;
    flags[T].low = T % 16;
    __syncthreads();
    flags[T].high = T;
    __syncthreads();
    zeros[T] = flags[31 - T].low + flags[31 - T].high;
}

CASE(fresh_memory_times_a_zero_mask, 1, 32) {
    zeros[T] = (fresh[T] & -(counting[T] < 0)) | 1;
}

CASE(vector_of_which_a_part_is_set, 1, 32) {
    fresh[4 * T] = T;
    __syncthreads();
    int4 loaded = ((const int4 *)fresh)[31 - T];
    zeros[T] = loaded.x;
}

CASE(two_local_arrays_walked_by_pointers, 1, 32) {
    int first[8], second[8];
    for (int k = 0; k < 8; k++)
        first[k] = second[k] = counting[k];
    int sum = 0;
    for (const int *at = T % 2 ? first : second, *end = at + counting[8]; at != end; at++)
        sum += *at;
    for (const int *at = second + counting[8]; at-- != second;)
        sum += *at + first[counting[T] % 8];
    assert(sum == 56 + T % 8 * 8);
}

CASE_WITH_SHARED(dynamic_shared_cut_in_two, 1, 32, 32 * 12) {
    extern __shared__ double wide[];
    int *narrow = (int *)(wide + 32);
    wide[T] = narrow[T] = T;
    __syncthreads();
    assert(wide[31 - T] == narrow[31 - T]);
}
