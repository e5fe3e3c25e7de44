// What threads do together: shuffles, votes, matches, reductions, barriers and cooperative groups.
#include "report.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

const unsigned ALL_LANES = 0xffffffff;

#define SPECIAL(name)                                                                              \
    {                                                                                              \
        unsigned value;                                                                            \
        asm volatile("mov.u32 %0, %%" name ";" : "=r"(value));                                     \
        out << value;                                                                              \
    }

__global__ void special_registers(uint64_t *all) {
    Results out(all);
    out << threadIdx.x << threadIdx.y << threadIdx.z << blockIdx.x << blockIdx.y << blockIdx.z
        << blockDim.x << blockDim.y << blockDim.z << gridDim.x << gridDim.y << gridDim.z
        << warpSize;
    SPECIAL("laneid");
    SPECIAL("lanemask_eq");
    SPECIAL("lanemask_lt");
    SPECIAL("lanemask_le");
    SPECIAL("lanemask_gt");
    SPECIAL("lanemask_ge");
    SPECIAL("dynamic_smem_size");
    long long start = clock64();
    out << __activemask() << (clock64() >= start);
}

__global__ void shuffles(uint64_t *all) {
    Results out(all);
    uint64_t bits = mix(threadIdx.x);
    int value = (int)bits, varying = (int)(bits >> 32) % 40;
    for (int width = 1; width <= 32; width *= 2)
        out << __shfl_sync(ALL_LANES, value, varying, width)
            << __shfl_sync(ALL_LANES, value, 37, width)
            << __shfl_up_sync(ALL_LANES, value, 3, width)
            << __shfl_down_sync(ALL_LANES, value, 5, width)
            << __shfl_down_sync(ALL_LANES, value, varying, width)
            << __shfl_xor_sync(ALL_LANES, value, 6, width);
    out << __shfl_xor_sync(ALL_LANES, bits, 31) << __shfl_up_sync(ALL_LANES, value * 0.1, 1)
        << __half_as_ushort(__shfl_down_sync(ALL_LANES, __half(varying), 2));
}

#define RAW_SHUFFLE(mode)                                                                          \
    asm volatile("{ .reg .pred p; shfl.sync." mode ".b32 %0|p, %2, %3, %4, -1; "                   \
                 "selp.u32 %1, 1, 0, p; }"                                                         \
                 : "=r"(value), "=r"(in_range)                                                     \
                 : "r"(threadIdx.x), "r"(lane), "r"(limits));                                      \
    out << value << in_range

// With any segment mask and clamp, and the predicate that says whether the source was in range.
__global__ void raw_shuffles(uint64_t *all) {
    Results out(all);
    for (int round = 0; round < 8; round++) {
        unsigned value, in_range;
        unsigned lane = mix(threadIdx.x + 99 * round),
                 limits = mix(round + threadIdx.x / 32 * 8) & 0x1f1f;
        RAW_SHUFFLE("up");
        RAW_SHUFFLE("down");
        RAW_SHUFFLE("bfly");
        RAW_SHUFFLE("idx");
    }
}

__device__ void collect(Results &out, unsigned mask) {
    unsigned value = mix(threadIdx.x);
    int all_equal;
    out << __ballot_sync(mask, value & 1) << __any_sync(mask, value % 37 == 0)
        << __all_sync(mask, value % 37) << __uni_sync(mask, threadIdx.x < 40)
        << __match_any_sync(mask, value % 5) << __match_any_sync(mask, (uint64_t)(value % 3) << 40);
    out << __match_all_sync(mask, threadIdx.x / 48, &all_equal);
    out << all_equal << __reduce_add_sync(mask, value) << __reduce_min_sync(mask, value)
        << __reduce_min_sync(mask, (int)value) << __reduce_max_sync(mask, value)
        << __reduce_max_sync(mask, (int)value) << __reduce_and_sync(mask, value | 0xffff0f)
        << __reduce_or_sync(mask, value & 0x1010101) << __reduce_xor_sync(mask, value)
        << __shfl_sync(mask, value, __ffs(mask) - 1);
}

__global__ void whole_warps(uint64_t *all) {
    Results out(all);
    collect(out, ALL_LANES);
}

__global__ void split_warps(uint64_t *all) {
    Results out(all);
    collect(out, __match_any_sync(ALL_LANES, mix(threadIdx.x) % 3));
}

// Lanes that have exited, or never existed, are not waited for.
__global__ void short_warps(uint64_t *all) {
    Results out(all);
    if (threadIdx.x % 5 == 1)
        return;
    out << __ballot_sync(ALL_LANES, 1) << __all_sync(ALL_LANES, threadIdx.x % 5 != 1)
        << __shfl_sync(ALL_LANES, threadIdx.x, 2);
}

// Since Volta, the two sides of a branch can meet at different instructions.
__global__ void meeting_across_branches(uint64_t *all) {
    __shared__ unsigned mailbox[64];
    Results out(all);
    if (threadIdx.x % 2) {
        mailbox[threadIdx.x] = 3 * threadIdx.x;
        __syncwarp();
        out << mailbox[threadIdx.x - 1] << __shfl_xor_sync(ALL_LANES, threadIdx.x + 100, 1);
    } else {
        mailbox[threadIdx.x] = mix(threadIdx.x);
        __syncwarp();
        out << 0 << mailbox[threadIdx.x + 1] << __shfl_xor_sync(ALL_LANES, 7 * threadIdx.x, 3);
    }
}

__global__ void barriers(uint64_t *all) {
    __shared__ unsigned ring[100];
    Results out(all);
    unsigned value = mix(blockIdx.x * blockDim.x + threadIdx.x);
    for (int step = 1; step < 40; step *= 3) {
        ring[threadIdx.x] = value;
        out << __syncthreads_count(value & step);
        value += ring[(threadIdx.x + step) % blockDim.x];
        out << __syncthreads_and(value % 101) << __syncthreads_or(value % 101 == 0) << value;
    }
}

// The first warp produces and goes on; the second waits for it; the third takes no part.
__global__ void named_barriers(uint64_t *all) {
    __shared__ unsigned produced[32];
    Results out(all);
    if (threadIdx.x < 32) {
        produced[threadIdx.x] = mix(threadIdx.x);
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out << produced[63 - threadIdx.x];
    }
    if (threadIdx.x >= 32) {
        unsigned count;
        asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 70; barrier.red.popc.u32 %0, 2, 64, !p; }"
                     : "=r"(count)
                     : "r"(threadIdx.x));
        out << count;
    }
}

template <typename Group> __device__ void exercise(Results &out, const Group &group) {
    int value = mix(threadIdx.x) % 1000;
    out << group.thread_rank() << group.size() << group.shfl(value, 0) << group.shfl_up(value, 1)
        << group.ballot(value & 1) << group.any(value < 50)
        << cg::reduce(group, value, cg::plus<int>())
        << cg::reduce(group, value * 0.5f, cg::greater<float>())
        << cg::inclusive_scan(group, value);
    group.sync();
}

__global__ void tiles(uint64_t *all) {
    Results out(all);
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto quad = cg::tiled_partition<4>(warp);
    exercise(out, warp);
    exercise(out, quad);
    out << quad.meta_group_rank() << quad.meta_group_size();
    auto two_warps = cg::tiled_partition<64>(cg::this_thread_block());
    out << cg::reduce(two_warps, (int)threadIdx.x, cg::plus<int>())
        << two_warps.shfl(threadIdx.x, 40);
}

__global__ void partitions(uint64_t *all) {
    Results out(all);
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    exercise(out, cg::labeled_partition(warp, (int)(mix(threadIdx.x) % 3)));
    exercise(out, cg::binary_partition(warp, threadIdx.x % 7 < 2));
}

// Which lanes coalesce is up to the hardware, so only the totals are reported.
__global__ void coalesced_counting(uint64_t *all) {
    __shared__ unsigned taken, ticket_sum;
    if (threadIdx.x == 0)
        taken = ticket_sum = 0;
    __syncthreads();
    if (mix(threadIdx.x) % 3) {
        cg::coalesced_group active = cg::coalesced_threads();
        unsigned first = active.thread_rank() == 0 ? atomicAdd(&taken, active.size()) : 0;
        atomicAdd(&ticket_sum, (unsigned)mix(active.shfl(first, 0) + active.thread_rank()));
    }
    __syncthreads();
    Results(all) << taken << ticket_sum;
}

enum { GRID_BLOCKS = 6, GRID_THREADS = GRID_BLOCKS * 64 };

__device__ unsigned exchanged[GRID_THREADS];

__global__ void grid_barrier(uint64_t *all) {
    Results out(all);
    cg::grid_group grid = cg::this_grid();
    unsigned value = mix(grid.thread_rank());
    for (int step = 0; step < 3; step++) {
        exchanged[grid.thread_rank()] = value;
        grid.sync();
        value = 3 * value + exchanged[(grid.thread_rank() + 101) % grid.size()];
        grid.sync();
        out << value;
    }
}

__global__ void group_copy(uint64_t *all) {
    __shared__ unsigned staged[GRID_THREADS];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, staged, exchanged, sizeof staged);
    cg::wait(block);
    Results(all) << staged[5 * threadIdx.x + 1];
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    RUN(special_registers, dim3(2, 3, 2), dim3(5, 3, 3), 256);
    RUN(shuffles, 1, 64);
    RUN(raw_shuffles, 1, 128);
    RUN(whole_warps, 1, 96);
    RUN(split_warps, 1, 96);
    RUN(short_warps, 1, 45);
    RUN(meeting_across_branches, 1, 64);
    RUN(barriers, 3, 100);
    RUN(named_barriers, 1, 96);
    RUN(tiles, 2, 128);
    RUN(partitions, 1, 64);
    RUN(coalesced_counting, 1, 100);

    DeviceArray<uint64_t> results(GRID_THREADS * Results::PER_THREAD);
    void *arguments[] = {&results.data};
    CHECK(cudaLaunchCooperativeKernel((void *)grid_barrier, GRID_BLOCKS, GRID_THREADS / GRID_BLOCKS,
                                      arguments));
    results.report("grid_barrier");
    RUN(group_copy, 1, 64);
}
