// Moves, loads and stores in every space, variables, asynchronous copies, atomics and the heap.
#include "report.h"

#include <cuda_pipeline_primitives.h>

enum { THREADS = 48, SLOT_BYTES = 32 };

__global__ void moves(uint64_t *all) {
    Results out(all);
    uint64_t bits = mix(threadIdx.x), joined;
    uint32_t low, high, word;
    uint16_t a, b, c, d;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(bits));
    asm("mov.b64 %0, {%1, %2};" : "=l"(joined) : "r"(high), "r"(low));
    out << low << high << joined;
    asm("mov.b64 {%0, %1, %2, %3}, %4;" : "=h"(a), "=h"(b), "=h"(c), "=h"(d) : "l"(bits));
    asm("mov.b64 %0, {%1, %2, %3, %4};" : "=l"(joined) : "h"(d), "h"(a), "h"(c), "h"(b));
    out << a << b << c << d << joined;
    asm("mov.b32 {%0, %1}, %2;" : "=h"(a), "=h"(b) : "r"(high));
    asm("mov.b32 %0, {%1, 0x1234};" : "=r"(word) : "h"(b));
    out << a << b << word;
    asm("mov.b64 {_, %0}, %1;" : "=r"(word) : "l"(bits));
    out << word;
    asm("{ .reg .b8 a, b, c, d; mov.b32 {a, b, c, d}, %1; mov.b32 %0, {d, c, a, b}; }"
        : "=r"(word)
        : "r"(low));
    out << word;
    float single;
    double twice;
    asm("mov.f32 %0, 0fBF800001;" : "=f"(single));
    asm("mov.f64 %0, 0d7FF0000000000001;" : "=d"(twice));
    out << single << twice;
    asm("add.f32 %0, %1, 0.1;" : "=f"(single) : "f"((float)threadIdx.x));
    asm("add.s32 %0, %1, -0x10;" : "=r"(word) : "r"(low));
    asm("add.u64 %0, %1, 017;" : "=l"(joined) : "l"(bits));
    out << single << word << joined;
}

// ---- Every width in every space ----

#define LOAD(space, type, T, constraint, offset)                                                   \
    {                                                                                              \
        T value;                                                                                   \
        asm volatile("ld" space type " %0, [%1+" #offset "];"                                      \
                     : "=" constraint(value)                                                       \
                     : "l"(address));                                                              \
        out << value;                                                                              \
    }
#define LOAD_4(space, type, T, constraint, offset)                                                 \
    {                                                                                              \
        T a, b, c, d;                                                                              \
        asm volatile("ld" space ".v4" type " {%0, %1, %2, %3}, [%4+" #offset "];"                  \
                     : "=" constraint(a), "=" constraint(b), "=" constraint(c), "=" constraint(d)  \
                     : "l"(address));                                                              \
        out << a << b << c << d;                                                                   \
    }
#define LOAD_2(space, type, T, constraint, offset)                                                 \
    {                                                                                              \
        T a, b;                                                                                    \
        asm volatile("ld" space ".v2" type " {%0, %1}, [%2+" #offset "];"                          \
                     : "=" constraint(a), "=" constraint(b)                                        \
                     : "l"(address));                                                              \
        out << a << b;                                                                             \
    }
#define STORE(space, type, offset, operands, ...)                                                  \
    asm volatile("st" space type " [%0+" #offset "], " operands ";" ::"l"(address), __VA_ARGS__    \
                 : "memory");

// clang-format off
#define LOADS(space)                                                                               \
    LOAD(space, ".u8", uint16_t, "h", 1) LOAD(space, ".s8", uint16_t, "h", 1)                      \
    LOAD(space, ".s8", uint32_t, "r", 3) LOAD(space, ".s8", uint64_t, "l", 31)                     \
    LOAD(space, ".u16", uint32_t, "r", 2) LOAD(space, ".s16", uint32_t, "r", 6)                    \
    LOAD(space, ".s16", uint64_t, "l", 30) LOAD(space, ".b16", uint16_t, "h", 10)                  \
    LOAD(space, ".u32", uint64_t, "l", 4) LOAD(space, ".s32", uint64_t, "l", 12)                   \
    LOAD(space, ".f32", float, "f", 20) LOAD(space, ".u64", uint64_t, "l", 8)                      \
    LOAD(space, ".f64", double, "d", 24) LOAD_2(space, ".u8", uint16_t, "h", 14)                   \
    LOAD_2(space, ".s16", uint32_t, "r", 28) LOAD_2(space, ".f32", float, "f", 8)                  \
    LOAD_2(space, ".u64", uint64_t, "l", 16) LOAD_4(space, ".s8", uint16_t, "h", 4)                \
    LOAD_4(space, ".u16", uint16_t, "h", 24) LOAD_4(space, ".b32", uint32_t, "r", 0)

// Wide stores first, then narrower ones into parts of them.
#define STORES(space)                                                                              \
    uint64_t x = mix(threadIdx.x), y = mix(x);                                                     \
    uint32_t u = x >> 7, v = y >> 9;                                                               \
    uint16_t p = x >> 41, q = y >> 43;                                                             \
    STORE(space, ".v2.u64", 0, "{%1, %2}", "l"(x), "l"(y))                                         \
    STORE(space, ".v4.u32", 16, "{%1, %2, %2, %1}", "r"(u), "r"(v))                                \
    STORE(space, ".u8", 1, "%1", "r"(v)) STORE(space, ".u16", 6, "%1", "l"(y))                     \
    STORE(space, ".v4.u8", 8, "{%1, %2, 7, %1}", "h"(p), "h"(q))                                   \
    STORE(space, ".v2.u16", 20, "{%1, %2}", "h"(q), "h"(p)) STORE(space, ".u32", 28, "%1", "l"(x))
// clang-format on

struct alignas(16) Slot {
    uint8_t bytes[SLOT_BYTES];
};

__device__ Slot global_slots[THREADS];
__constant__ Slot constant_slots[THREADS];

#define SPACE_KERNEL(name, declaration, space, pointer)                                            \
    __global__ void name(uint64_t *all) {                                                          \
        Results out(all);                                                                          \
        declaration;                                                                               \
        size_t address = pointer;                                                                  \
        STORES(space) LOADS(space)                                                                 \
    }

SPACE_KERNEL(in_global, , ".global", __cvta_generic_to_global(&global_slots[threadIdx.x]))
SPACE_KERNEL(in_volatile, , ".volatile.global",
             __cvta_generic_to_global(&global_slots[threadIdx.x]))
SPACE_KERNEL(in_relaxed, , ".relaxed.gpu", (size_t)&global_slots[threadIdx.x])
SPACE_KERNEL(in_cached, , ".global.cs", __cvta_generic_to_global(&global_slots[threadIdx.x]))
SPACE_KERNEL(in_shared, __shared__ Slot slots[THREADS], ".shared",
             __cvta_generic_to_shared(&slots[threadIdx.x]))
SPACE_KERNEL(in_dynamic_shared, extern __shared__ Slot dynamic_slots[], ".shared",
             __cvta_generic_to_shared(&dynamic_slots[threadIdx.x]))
SPACE_KERNEL(in_local, Slot slots[2], ".local", __cvta_generic_to_local(&slots[threadIdx.x % 2]))

__device__ __noinline__ void *choose(int index, void *a, void *b, void *c) {
    return index == 0 ? a : index == 1 ? b : c;
}

// Neighbouring lanes of one instruction reach different spaces.
__global__ void in_generic(uint64_t *all) {
    Results out(all);
    __shared__ Slot shared[THREADS];
    Slot local;
    void *pointer =
        choose(threadIdx.x % 3, &global_slots[threadIdx.x], &shared[threadIdx.x], &local);
    size_t address = (size_t)pointer;
    STORES("") LOADS("") pointer = choose(threadIdx.x % 2, pointer, constant_slots, nullptr);
    out << __isGlobal(pointer) << __isShared(pointer) << __isLocal(pointer) << __isConstant(pointer)
        << *(uint32_t *)pointer;
}

__global__ void in_constant(uint64_t *all) {
    Results out(all);
    size_t address = __cvta_generic_to_constant(&constant_slots[threadIdx.x]);
    LOADS(".const")
}

__global__ void in_read_only(uint64_t *all) {
    Results out(all);
    size_t address = __cvta_generic_to_global(&global_slots[THREADS - 1 - threadIdx.x]);
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
    LOADS(".global.nc")
}

struct Mixed {
    signed char tag;
    double weight;
    short counts[5];
    float4 colour;
};

__global__ void parameters(signed char a, Mixed b, unsigned short c, double d, bool e,
                           const __grid_constant__ Mixed f, uint64_t *all) {
    Results(all) << a << b.tag << b.weight << b.counts[threadIdx.x % 5] << b.colour.w << c << d << e
                 << f.counts[(threadIdx.x + 2) % 5];
}

// ---- Variables ----

__device__ int counter = -7;
__device__ float zeroed[3];
__device__ short partly[2][3] = {{1, -2}, {3}};
__device__ Mixed mixed = {-1, 0.1, {1, 2, 3, 4, -5}, {0.5f, -0.0f, 1e-40f, 3e38f}};
__device__ short *into_partly = &partly[1][0];
__device__ const char *const words[] = {"zero", "one", "\t\"two\"\xff"};
__constant__ double coefficients[] = {1.5, -2.25, 1e-310};
__constant__ const int *to_counter = &counter;
__managed__ long long managed[2] = {1ll << 40, -3};

__global__ void variables(uint64_t *all) {
    static const int table[] = {11, 22, 33};
    int i = threadIdx.x;
    Results(all) << counter << zeroed[i] << partly[i % 2][i] << mixed.tag << mixed.weight
                 << mixed.counts[i + 2] << mixed.colour.y << mixed.colour.z << *into_partly
                 << words[i][0] << words[2][i + 4] << coefficients[i] << *to_counter << managed[0]
                 << table[i];
    if (i == 0)
        managed[1] *= 5;
}

// ---- Asynchronous copies ----

__global__ void async_copies(uint64_t *all) {
    Results out(all);
    __shared__ Slot first[THREADS], second[THREADS];
    int i = threadIdx.x;
    const uint8_t *source = global_slots[i].bytes;
    __pipeline_memcpy_async(first[i].bytes, source + 16, 16);
    __pipeline_memcpy_async(first[i].bytes + 16, source, 8);
    __pipeline_memcpy_async(first[i].bytes + 24, source + 12, 4);
    __pipeline_memcpy_async(first[i].bytes + 28, source + 8, 4, 1);
    __pipeline_commit();
    for (int half = 0; half < SLOT_BYTES; half += 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                         (uint32_t)__cvta_generic_to_shared(second[i].bytes + half)),
                     "l"(__cvta_generic_to_global(source + half)), "r"((i + half) % 17)
                     : "memory");
    __pipeline_commit();
    __pipeline_wait_prior(1);
    for (int word = 0; word < 4; word++)
        out << ((uint64_t *)&first[i])[word];
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    for (int word = 0; word < 4; word++)
        out << ((uint64_t *)&second[(i + 33) % THREADS])[word];
}

// ---- Atomics and fences, with results that do not depend on the threads' order ----

struct Totals {
    unsigned sum, wrapped, lowered, bits, tickets, ticket_sum, finished;
    int least, lock, guarded;
    unsigned long long most, product;
    float halves;
    double quarters;
};

__device__ Totals totals;
__device__ unsigned block_sums[8];

__device__ void contend(Totals *totals, unsigned rank) {
    atomicAdd(&totals->sum, rank * rank);
    atomicInc(&totals->wrapped, 36);
    atomicDec(&totals->lowered, 10);
    atomicXor(&totals->bits, (unsigned)mix(rank));
    atomicMin(&totals->least, (int)mix(rank));
    atomicMax(&totals->most, (unsigned long long)mix(rank));
    atomicAdd(&totals->halves, rank * 0.5f);
    atomicAdd(&totals->quarters, rank * -0.25);
    atomicAdd(&totals->ticket_sum, (unsigned)mix(atomicAdd(&totals->tickets, 1)));
    unsigned long long seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(&totals->product, expected, (expected + 1) * (2 * rank + 1) - 1);
    } while (seen != expected);

    while (atomicCAS(&totals->lock, 0, 1) != 0) {
    }
    __threadfence();
    totals->guarded += rank;
    __threadfence();
    atomicExch(&totals->lock, 0);
}

__device__ void write_totals(Results &out, const volatile Totals *t) {
    out << t->sum << t->wrapped << t->lowered << t->bits << t->least << t->most << t->halves
        << t->quarters << t->ticket_sum << t->product << t->guarded;
}

__global__ void contended_atomics(uint64_t *all) {
    __shared__ Totals in_block;
    Results out(all);
    if (threadIdx.x == 0)
        in_block = Totals{};
    __syncthreads();
    contend(&in_block, threadIdx.x);
    contend(&totals, blockIdx.x * blockDim.x + threadIdx.x);
    __threadfence();
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    write_totals(out, &in_block);

    // The last block to finish reports for all, in the place of a thread that has returned.
    block_sums[blockIdx.x] = in_block.bits + blockIdx.x;
    __threadfence();
    if (atomicAdd(&totals.finished, 1) == gridDim.x - 1) {
        __threadfence();
        out.next = all + Results::PER_THREAD;
        write_totals(out, &totals);
        for (int block = 0; block < gridDim.x; block++)
            out << ((volatile unsigned *)block_sums)[block];
    }
}

// One warp passes a message to another by release and acquire.
__global__ void release_and_acquire(uint64_t *all) {
    static __device__ unsigned message, ready;
    if (threadIdx.x == 32) {
        message = 1234;
        asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(&ready) : "memory");
    } else if (threadIdx.x == 0) {
        unsigned flag = 0;
        while (!flag) {
            __nanosleep(10);
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(flag) : "l"(&ready) : "memory");
        }
        asm volatile("fence.acq_rel.cta; fence.sc.sys;" ::: "memory");
        Results(all) << flag << message;
    }
}

// ---- The heap ----

struct Node {
    uint64_t value;
    Node *next;
};

__device__ Node *lists[THREADS];

__global__ void heap_allocation(uint64_t *all) {
    Node *list = nullptr;
    for (int i = 0; i <= threadIdx.x % 4; i++)
        list = new Node{mix(threadIdx.x + i), list};
    lists[threadIdx.x] = list;

    int size = 1 + 3 * threadIdx.x;
    char *bytes = (char *)malloc(size), *copy = (char *)malloc(size);
    memset(bytes, threadIdx.x, size);
    memcpy(copy, bytes, size);
    Results(all) << (size_t)bytes % 16 << copy[size - 1] << (malloc(1ull << 40) == nullptr);
    free(bytes);
    free(copy);
    free(nullptr);
}

__global__ void heap_in_a_later_launch(uint64_t *all) {
    Results out(all);
    for (Node *node = lists[THREADS - 1 - threadIdx.x], *next; node; node = next) {
        out << node->value;
        next = node->next;
        delete node;
    }
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    uint64_t constants[THREADS * SLOT_BYTES / 8];
    for (int i = 0; i < COUNT_OF(constants); i++)
        constants[i] = mix(i);
    CHECK(cudaMemcpyToSymbol(constant_slots, constants, sizeof constants));

    RUN(moves, 1, THREADS);
    RUN(in_global, 1, THREADS);
    RUN(in_volatile, 1, THREADS);
    RUN(in_relaxed, 1, THREADS);
    RUN(in_cached, 1, THREADS);
    RUN(in_shared, 1, THREADS);
    RUN(in_dynamic_shared, 1, THREADS, THREADS * sizeof(Slot));
    RUN(in_local, 1, THREADS);
    RUN(in_generic, 1, THREADS);
    RUN(in_constant, 1, THREADS);
    RUN(in_read_only, 1, THREADS);

    DeviceArray<uint64_t> results(THREADS * Results::PER_THREAD);
    Mixed argument = {-9, 2.5, {-1, 2, -3, 4, -5}, {1, 2, 3, 4}};
    parameters<<<1, THREADS>>>(-100, argument, 65000, 1e100, true, argument, results.data);
    results.report("parameters");

    managed[0] += 1;
    RUN(variables, 1, 3);
    report("managed", managed, 2);
    RUN(async_copies, 1, THREADS);
    RUN(contended_atomics, 5, THREADS);
    RUN(release_and_acquire, 1, 64);
    RUN(heap_allocation, 1, THREADS);
    RUN(heap_in_a_later_launch, 1, THREADS);
}
