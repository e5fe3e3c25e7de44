// Real calls and irregular control flow. Built with -G, it must print the same.
#include "report.h"

#include <new>

enum { THREADS = 40 };

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ __noinline__ bool is_odd(unsigned n);

__device__ __noinline__ bool is_even(unsigned n) {
    return n == 0 || is_odd(n - 1);
}

__device__ __noinline__ bool is_odd(unsigned n) {
    return n != 0 && is_even(n - 1);
}

// Each frame has an array, and writes to its caller's.
__device__ __noinline__ int nested_frames(int depth, int *callers) {
    int own[3] = {depth, 2 * depth, callers[depth % 3]};
    callers[(depth + 1) % 3] += 10;
    int deeper = depth == 0 ? 0 : nested_frames(depth - 1, own);
    return 3 * deeper + own[0] + own[1] + own[2];
}

__global__ void recursion(uint64_t *all) {
    int outermost[3] = {1, 2, 3};
    Results out(all);
    out << fibonacci(threadIdx.x % 9) << is_even(threadIdx.x % 7);
    out << nested_frames(threadIdx.x % 5, outermost);
    out << outermost[0] << outermost[1] << outermost[2];
}

typedef int (*Operation)(int, int);

__device__ int add(int a, int b) {
    return a + b;
}

__device__ int multiply(int a, int b) {
    return a * b;
}

__device__ int greatest_divisor(int a, int b) {
    return b == 0 ? a : greatest_divisor(b, a % b);
}

__device__ Operation operations[] = {add, multiply, greatest_divisor};

__global__ void function_pointers(uint64_t *all) {
    Operation chosen = operations[threadIdx.x % 3];
    Results(all) << chosen(threadIdx.x, 12) << (chosen == multiply);
}

__global__ void pointer_from_the_host(Operation operation, int *result) {
    *result = operation(84, 36);
}

struct Shape {
    __device__ virtual float area() const = 0;
    __device__ virtual int corners() const {
        return 0;
    }
    __device__ virtual ~Shape() {}
};

struct Tagged {
    __device__ virtual char tag() const = 0;
};

struct Circle : Shape {
    float radius;
    __device__ explicit Circle(float radius) : radius(radius) {}
    __device__ float area() const override {
        return 3.25f * radius * radius;
    }
};

struct Square : Tagged, Shape {
    float side;
    __device__ explicit Square(float side) : side(side) {}
    __device__ float area() const override {
        return side * side;
    }
    __device__ int corners() const override {
        return 4;
    }
    __device__ char tag() const override {
        return 's';
    }
};

__device__ __noinline__ void describe(Results &out, const Shape &shape) {
    out << shape.area() << shape.corners();
}

__global__ void virtual_functions(uint64_t *all) {
    Results out(all);
    Shape *on_heap = threadIdx.x % 3 ? (Shape *)new Circle(threadIdx.x) : new Square(threadIdx.x);
    describe(out, *on_heap);
    delete on_heap;
    Square on_stack(1.5f);
    describe(out, on_stack);
}

struct Padded {
    char letter;
    double weight;
    short counts[3];
};

struct Large {
    int values[21];
};

__device__ __noinline__ Padded alter(Padded padded, signed char step, bool flip, float4 vector) {
    padded.letter += step;
    padded.weight = flip ? -padded.weight : padded.weight + vector.z;
    padded.counts[step & 1] = (short)vector.w;
    return padded;
}

__device__ __noinline__ Large rotate(Large large, int by) {
    Large rotated;
    for (int i = 0; i < 21; i++)
        rotated.values[i] = large.values[(i + by) % 21];
    return rotated;
}

__device__ __noinline__ short narrow(unsigned char a, short b) {
    return a * b;
}

__device__ __noinline__ __int128 wide(__int128 a, long long b) {
    return a * b / 1000003 + a % b;
}

__global__ void arguments(uint64_t *all) {
    Results out(all);
    int i = threadIdx.x;
    Padded padded = alter({'a', 0.5 * i, {1, 2, 3}}, -i, i % 3 == 0, make_float4(1, 2, i, -i));
    out << padded.letter << padded.weight << padded.counts[0] << padded.counts[1]
        << padded.counts[2];
    Large large;
    for (int k = 0; k < 21; k++)
        large.values[k] = k * i;
    out << rotate(large, i).values[i % 21] << large.values[20] << narrow(200 + i, -300);
    __int128 product = wide((__int128)mix(i) << 20, -77777 - i);
    out << product << (product >> 64);
}

__device__ __noinline__ unsigned dense_switch(int choice, unsigned value) {
    switch (choice) {
    case 0:
        return value + 1;
    case 1:
        return value * 7;
    case 2:
        value ^= 0xff;
        [[fallthrough]];
    case 3:
        return value >> 3;
    case 4:
        return __popc(value);
    case 5:
        return fibonacci(value % 6);
    case 7:
        return value / 11;
    case 8:
        return __brev(value);
    case 9:
        return value * value;
    case 1000:
        return 5;
    default:
        return ~value;
    }
}

__device__ unsigned branch_table(unsigned index) {
    unsigned value;
    asm("{ targets: .branchtargets first, second, third; brx.idx %1, targets;\n"
        "first: mov.u32 %0, 10; bra done;\n"
        "second: mov.u32 %0, 20; bra done;\n"
        "third: mov.u32 %0, 30;\n"
        "done: }"
        : "=r"(value)
        : "r"(index));
    return value;
}

// A loop with two ways in and three ways out.
__device__ unsigned tangled_loop(unsigned value) {
    int steps = 0;
    if (value & 1)
        goto odd;
    while (++steps < 30) {
        value /= 2;
        if (value % 11 == 0)
            break;
        if (value % 2 == 0)
            continue;
    odd:
        value = 3 * value + 1;
        if (value % 13 == 0)
            return steps;
    }
    return value;
}

__global__ void branches(uint64_t *all) {
    unsigned value = mix(threadIdx.x);
    Results(all) << dense_switch(threadIdx.x % 12 - 1, value) << branch_table(value % 3)
                 << tangled_loop(value);
}

__device__ __noinline__ int block_sum(int value) {
    __shared__ int values[THREADS];
    values[threadIdx.x] = value;
    __syncthreads();
    int sum = 0;
    for (int other : values)
        sum += other;
    __syncthreads();
    return sum;
}

__device__ __noinline__ void exit_if(bool condition) {
    if (condition)
        asm volatile("exit;");
}

__global__ void barriers_in_calls(uint64_t *all) {
    Results(all) << block_sum(threadIdx.x) << block_sum(threadIdx.x ^ blockIdx.x * 77);
}

__global__ void exits_in_calls(uint64_t *all) {
    Results out(all);
    out << 2;
    exit_if(threadIdx.x % 4 == 1);
    out << 1;
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    RUN(recursion, 1, THREADS);
    RUN(function_pointers, 1, THREADS);

    Operation operation;
    CHECK(cudaMemcpyFromSymbol(&operation, operations, sizeof operation, 2 * sizeof operation));
    DeviceArray<int> result(1);
    pointer_from_the_host<<<1, 1>>>(operation, result.data);
    result.report("pointer_from_the_host");

    RUN(virtual_functions, 1, THREADS);
    RUN(arguments, 1, THREADS);
    RUN(branches, 1, THREADS);
    RUN(barriers_in_calls, 2, THREADS);
    RUN(exits_in_calls, 1, THREADS);
}
