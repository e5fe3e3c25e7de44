// Lab 12, tuned: one pass, which reads and writes each element once.
//
// A block scans its tile in registers and posts the tile's total. Then it looks back, adding up the
// totals of earlier tiles until it meets one that has posted the sum of everything up to its end.
// It posts that sum for its own tile too, so that later blocks need not look further. This is
// known as decoupled look-back.

#include "../../common/cuda_check.h"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int WARPS = 4;
constexpr int THREADS = WARPS * WARP;
constexpr int ROUNDS = 16; // int4s for each thread: large tiles leave little to look back over
constexpr int TILE = THREADS * ROUNDS * 4;

enum Kind { NOTHING_YET, TILE_TOTAL, RUNNING_TOTAL };

// The kind and the value travel in one 64-bit access, so nobody sees one without the other.
struct alignas(8) Post {
    int kind, value;
};

// Plain accesses would be a race. These are atomic, and go to the cache that all blocks share.
__device__ void write_post(Post *to, Kind kind, int value) {
    unsigned long long bits = (unsigned long long)(unsigned)value << 32 | kind;
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(to), "l"(bits) : "memory");
}

__device__ Post read_post(const Post *from) {
    unsigned long long bits;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(bits) : "l"(from) : "memory");
    return {(int)bits, (int)(bits >> 32)};
}

// Inclusive, over the lanes of a warp.
__device__ int warp_scan(int value) {
    for (int distance = 1; distance < WARP; distance *= 2) {
        int earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % WARP >= distance) {
            value += earlier;
        }
    }
    return value;
}

__device__ int from_last_lane(int value) {
    return __shfl_sync(ALL_LANES, value, WARP - 1);
}

// The sum of all tiles before this one. A warp looks at 32 of them at a time, lane 0 the nearest.
__device__ int look_back(const Post *posts, int tile, int lane) {
    int sum = 0;
    for (int earlier = tile - 1 - lane;; earlier -= WARP) {
        Post post;
        do {
            post = earlier >= 0 ? read_post(&posts[earlier]) : Post{RUNNING_TOTAL, 0};
        } while (__any_sync(ALL_LANES, post.kind == NOTHING_YET));

        // Tiles beyond the nearest running total are already part of it.
        unsigned running = __ballot_sync(ALL_LANES, post.kind == RUNNING_TOTAL);
        bool counts = !running || lane < __ffs(running);
        sum += from_last_lane(warp_scan(counts ? post.value : 0));
        if (running) {
            return sum;
        }
    }
}

// in and out are whole tiles. The posts and *tickets have to start at 0.
__global__ void __launch_bounds__(THREADS, 5)
    scan_kernel(const int4 *__restrict__ in, int4 *out, Post *posts, int *tickets) {
    __shared__ int tile, warp_totals[WARPS], before_warp[WARPS];
    int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;

    // Tiles go to blocks in the order that they start, which blockIdx does not promise. So a block
    // only ever waits for blocks that are running.
    if (threadIdx.x == 0) {
        tile = atomicAdd(tickets, 1);
    }
    __syncthreads();

    // A warp scans its own stretch of the tile, 128 elements in each round.
    int first = (tile * WARPS + warp) * ROUNDS * WARP + lane;
    int4 values[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        values[round] = in[first + round * WARP];
    }
    int carry = 0;
#pragma unroll
    for (int4 &v : values) {
        int own = v.x + v.y + v.z + v.w, scanned = warp_scan(own);
        v.x += carry + scanned - own;
        v.y += v.x;
        v.z += v.y;
        v.w += v.z;
        carry += from_last_lane(scanned);
    }
    if (lane == 0) {
        warp_totals[warp] = carry;
    }
    __syncthreads();

    if (warp == 0) {
        int own = lane < WARPS ? warp_totals[lane] : 0;
        int scanned = warp_scan(own), total = from_last_lane(scanned);
        if (lane == 0) {
            write_post(&posts[tile], TILE_TOTAL, total);
        }
        int before_tile = look_back(posts, tile, lane);
        if (lane == 0) {
            write_post(&posts[tile], RUNNING_TOTAL, before_tile + total);
        }
        if (lane < WARPS) {
            before_warp[lane] = before_tile + scanned - own;
        }
    }
    __syncthreads();

    int before = before_warp[warp];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        int4 v = values[round];
        out[first + round * WARP] = {v.x + before, v.y + before, v.z + before, v.w + before};
    }
}

extern "C" void scan(const int *in, int *out, int n) {
    // Padding the last tile with zeros spares the kernel every guard.
    int tiles = (n - 1) / TILE + 1;
    size_t bytes = sizeof(int) * n, padded_bytes = sizeof(int) * TILE * tiles;
    int4 *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, padded_bytes));
    CUDA_CHECK(cudaMalloc(&d_out, padded_bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));
    if (padded_bytes > bytes) {
        CUDA_CHECK(cudaMemset((char *)d_in + bytes, 0, padded_bytes - bytes));
    }

    // One more post than tiles: its value counts the tickets.
    Post *d_posts;
    CUDA_CHECK(cudaMalloc(&d_posts, sizeof(Post) * (tiles + 1)));
    CUDA_CHECK(cudaMemset(d_posts, 0, sizeof(Post) * (tiles + 1)));

    scan_kernel<<<tiles, THREADS>>>(d_in, d_out, d_posts, &d_posts[tiles].value);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_posts));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
