// What a generated program includes: total versions of C's partial operations, and the code that
// runs a program's phases both as a kernel and on the host.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>

#define BOTH __host__ __device__

enum { BLOCKS = 3, MAX_THREADS = 96, INPUTS = 256, ARRAY = 7, COUNTERS = 8, ROUNDS = 2 };

typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;

struct Variables {
    u32 u0, u1, u2;
    i32 i0, i1;
    u64 l0, l1;
    float f0, f1;
    double d0;
    u64 hash; // of every value assigned so far
};

struct Memory {
    const u32 *input, *shared;
    u32 *array, *counters;
    u32 thread, threads;
};

// ---- Operations with one defined result on both sides ----

template <typename T> BOTH T quotient(T a, T b) {
    return b == 0 || b == (T)-1 ? a : a / b;
}

template <typename T> BOTH T modulo(T a, T b) {
    return b == 0 || b == (T)-1 ? a : a % b;
}

template <typename T> BOTH T lesser(T a, T b) {
    return a < b ? a : b;
}

template <typename T> BOTH T greater(T a, T b) {
    return a > b ? a : b;
}

template <typename T> BOTH T tamed(T value) {
    return value > (T)-1e30 && value < (T)1e30 ? value : (T)1.25;
}

template <typename T> BOTH i32 truncated(T value) {
    return value > (T)-2e9 && value < (T)2e9 ? (i32)value : 7;
}

template <typename T> BOTH T element(const u32 *words, u32 index) {
    T value;
    memcpy(&value, (const T *)words + index % (INPUTS * sizeof(u32) / sizeof(T)), sizeof value);
    return value;
}

BOTH inline u32 rotated(u32 bits, u32 count) {
    return bits << (count & 31) | bits >> (-count & 31);
}

BOTH inline u64 bits_of(double value) {
    u64 bits = 0;
    if (value == value)
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Either compiler may fuse a plain product into a sum, which changes its rounding.
#ifdef __CUDA_ARCH__
#define EITHER(on_device, on_host) (on_device)
#else
#define EITHER(on_device, on_host) (on_host)
#endif

template <typename T> T unfused(T value) {
    volatile T stored = value;
    return stored;
}

BOTH inline float times(float a, float b) {
    return EITHER(__fmul_rn(a, b), unfused(a * b));
}

BOTH inline double times(double a, double b) {
    return EITHER(__dmul_rn(a, b), unfused(a * b));
}

BOTH inline float over(float a, float b) {
    return EITHER(__fdiv_rn(a, b), unfused(a / b));
}

BOTH inline double over(double a, double b) {
    return EITHER(__ddiv_rn(a, b), unfused(a / b));
}

BOTH inline u32 ones(u32 bits) {
    return EITHER(__popc(bits), __builtin_popcount(bits));
}

BOTH inline u32 leading_zeros(u64 bits) {
    return EITHER(__clzll(bits), bits ? __builtin_clzll(bits) : 64);
}

BOTH inline void count(const Memory &m, u32 which, u32 amount) {
    (void)EITHER(atomicAdd(&m.counters[which % COUNTERS], amount),
                 m.counters[which % COUNTERS] += amount);
}

BOTH inline void note(Variables &v, u64 value) {
    v.hash = (v.hash ^ v.hash >> 29) * 0x9e3779b97f4a7c15 + value;
}

BOTH inline Variables start(u32 a, u32 b, float c) {
    return {a,
            b,
            a ^ b,
            (i32)(a % 19) - 9,
            (i32)b,
            (u64)a << 32 | b,
            b % 100,
            c,
            (float)(a % 64) - 20.5f,
            b / 4096.0,
            0};
}

// ---- Running ----

// A program has THREADS, and three phases. After each, the threads of a block publish a value in
// shared memory and take one from a neighbour in their warp.
template <typename Program> BOTH void run_phase(int phase, Variables &v, const Memory &m) {
    if (phase == 0)
        Program::phase0(v, m);
    else if (phase == 1)
        Program::phase1(v, m);
    else
        Program::phase2(v, m);
}

BOTH inline Variables start_thread(const u32 *input, u32 *array, u32 rank) {
    for (int i = 0; i < ARRAY; i++)
        array[i] = rank * i;
    return start(input[rank % INPUTS], rank, rank * 0.375f);
}

template <typename Program> __global__ void kernel(const u32 *input, u32 *counters, u64 *hashes) {
    __shared__ u32 shared[Program::THREADS];
    u32 array[ARRAY], rank = blockIdx.x * blockDim.x + threadIdx.x;
    Variables v = start_thread(input, array, rank);
    Memory m = {input, shared, array, counters, threadIdx.x, Program::THREADS};
    u32 lanes = __ballot_sync(0xffffffff, true);
#pragma unroll 1
    for (int step = 0; step < 3 * ROUNDS; step++) {
        shared[threadIdx.x] = v.u0;
        v.u2 += __shfl_xor_sync(lanes, v.u1, 1);
        __syncthreads();
        run_phase<Program>(step % 3, v, m);
        __syncthreads();
    }
    hashes[rank] = v.hash;
}

template <typename Program>
void run_block_on_host(u32 block, const u32 *input, u32 *counters, u64 *hashes) {
    const u32 threads = Program::THREADS;
    u32 shared[threads], arrays[threads][ARRAY];
    Variables v[threads];
    for (u32 t = 0; t < threads; t++)
        v[t] = start_thread(input, arrays[t], block * threads + t);
    for (int step = 0; step < 3 * ROUNDS; step++) {
        for (u32 t = 0; t < threads; t++) {
            shared[t] = v[t].u0;
            v[t].u2 += v[t ^ 1].u1;
        }
        for (u32 t = 0; t < threads; t++)
            run_phase<Program>(step % 3, v[t], {input, shared, arrays[t], counters, t, threads});
    }
    for (u32 t = 0; t < threads; t++)
        hashes[block * threads + t] = v[t].hash;
}

struct Buffers {
    u32 input[INPUTS], counters[COUNTERS];
    u64 hashes[BLOCKS * MAX_THREADS];
};

// Prints one line, and returns whether the two sides agree.
template <typename Program> bool compare(unsigned long long seed) {
    Buffers host = {}, device, *d_buffers;
    Variables stream = {};
    for (u32 &word : host.input) {
        note(stream, seed + 1);
        word = stream.hash >> 32 >> (stream.hash & 1 ? stream.hash >> 8 & 31 : 0);
    }
    cudaMalloc(&d_buffers, sizeof host);
    cudaMemcpy(d_buffers, &host, sizeof host, cudaMemcpyHostToDevice);
    kernel<Program>
        <<<BLOCKS, Program::THREADS>>>(d_buffers->input, d_buffers->counters, d_buffers->hashes);
    cudaMemcpy(&device, d_buffers, sizeof device, cudaMemcpyDeviceToHost);
    cudaFree(d_buffers);
    if (cudaError_t error = cudaGetLastError()) {
        printf("seed %llu: %s\n", seed, cudaGetErrorName(error));
        return false;
    }
    for (u32 block = 0; block < BLOCKS; block++)
        run_block_on_host<Program>(block, host.input, host.counters, host.hashes);
    for (int rank = 0; rank < BLOCKS * Program::THREADS; rank++) {
        if (host.hashes[rank] != device.hashes[rank]) {
            printf("seed %llu: thread %d differs from the host\n", seed, rank);
            return false;
        }
    }
    bool agree = memcmp(host.counters, device.counters, sizeof host.counters) == 0;
    printf("seed %llu: %s\n", seed, agree ? "agrees" : "the counters differ from the host's");
    return agree;
}
