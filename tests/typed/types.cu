// Solves 90-types, and makes the mistake that the call asks for, from 40 elements on.
#include <cstdint>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum {
    NONE,
    WRONG_ELEMENT,
    WRONG_RETURN,
    SHORT_GRID,
    SHORT_DOWNLOAD,
    NO_DOWNLOAD,
    ON_CPU,
    BUSY_THREADS,
    OTHER, // each function's own
};

#define RANK int(blockIdx.x * blockDim.x + threadIdx.x)

template <class T> struct OnGpu {
    T *at;
    explicit OnGpu(size_t count, const T *from = nullptr) {
        cudaMalloc(&at, count * sizeof(T));
        if (from)
            cudaMemcpy(at, from, count * sizeof(T), cudaMemcpyHostToDevice);
    }
    ~OnGpu() {
        cudaFree(at);
    }
    void fetch(T *to, size_t count, int mistake = NONE) {
        if (mistake != NO_DOWNLOAD)
            cudaMemcpy(to, at, count * (mistake == SHORT_DOWNLOAD ? 1 : sizeof(T)),
                       cudaMemcpyDeviceToHost);
    }
};

static int blocks_for(int n, int mistake) {
    return (n + (mistake == SHORT_GRID ? 0 : 31)) / 32;
}

template <class T> __global__ void add_kernel(const T *in, T *out, T more, int n, int mistake) {
    int step = mistake == BUSY_THREADS ? 32 : n;
    for (int i = RANK; i < n && RANK < step; i += step)
        out[i] = in[i] + more + T(mistake == WRONG_ELEMENT && i == 35); // <- add
}

template <class T> T add(const T *in, T *out, T more, int n, int mistake) {
    mistake = n < 40 ? NONE : mistake;
    if (mistake == ON_CPU) {
        for (int i = 0; i < n; i++)
            out[i] = in[i] + more;
        return out[0];
    }
    OnGpu<T> d_in(n, in), d_out(n);
    add_kernel<<<blocks_for(n, mistake), 32>>>(d_in.at, d_out.at, more, n, mistake);
    d_out.fetch(out, n, mistake);
    return out[0] + T(mistake == WRONG_RETURN);
}

#define ADD(name, T)                                                                               \
    extern "C" T name(const T *in, T *out, T more, int n, int mistake) {                           \
        return add(in, out, more, n, mistake);                                                     \
    }

ADD(add_int8, int8_t)
ADD(add_uint8, uint8_t)
ADD(add_int16, short)
ADD(add_uint16, unsigned short)
ADD(add_int32, int)
ADD(add_uint32, unsigned)
ADD(add_int64, long long)
ADD(add_uint64, uint64_t)
ADD(add_half, half)
ADD(add_bfloat16, nv_bfloat16)
ADD(add_float, float)
ADD(add_double, double)

struct Body {
    uint8_t kind;
    float position[3];
    half mass;
    int64_t age;
};

typedef struct {
    float time;
    half gain;
    int8_t years;
} Step;

struct Pair {
    double sum;
    int count;
};

struct Wide {
    double speed[3];
    int64_t unused[3];
};

// It leaves the padding of `out` unset.
__global__ void move_kernel(const Body *in, Body *out, Step step, Wide wide, int n, int mistake) {
    int i = RANK;
    if (i >= n)
        return;
    out[i].kind = in[i].kind;
    for (int axis = 0; axis < 3; axis++) {
        bool is_still = mistake == WRONG_ELEMENT && i == 35 && axis == 1;
        out[i].position[axis] =
            in[i].position[axis] + (is_still ? 9 : step.time) * wide.speed[axis];
    }
    out[i].mass = in[i].mass * step.gain;
    if (mistake != OTHER)
        out[i].age = in[i].age + step.years;
}

extern "C" Pair move(Body *bodies, Step step, Pair pair, Wide wide, int n, int mistake) {
    mistake = n < 40 ? NONE : mistake;
    OnGpu<Body> d_in(n, bodies), d_out(n);
    move_kernel<<<blocks_for(n, mistake), 32>>>(d_in.at, d_out.at, step, wide, n, mistake);
    d_out.fetch(bodies, n, mistake);
    return {pair.sum + bodies->kind, pair.count + 1 + (mistake == WRONG_RETURN)};
}

__global__ void centre_kernel(const half *in, float *means, half *out, int rows, int cols,
                              int mistake) {
    int row = RANK;
    if (row >= rows)
        return;
    float mean = 0;
    for (int col = 0; col < cols; col++)
        mean += float(in[row * cols + col]);
    mean /= cols;
    means[row] = mean + (mistake == WRONG_ELEMENT && row == 35);
    for (int i = row * cols; i < (row + 1) * cols; i++)
        out[i] = float(in[i]) - (mistake == OTHER ? -mean : mean);
}

extern "C" void centre(const half *in, float *means, half *out, int rows, int cols, int mistake) {
    mistake = rows < 40 ? NONE : mistake;
    OnGpu<half> d_in(rows * cols, in), d_out(rows * cols);
    OnGpu<float> d_means(rows);
    centre_kernel<<<blocks_for(rows, mistake), 32>>>(d_in.at, d_means.at, d_out.at, rows, cols,
                                                     mistake);
    d_means.fetch(means, rows);
    d_out.fetch(out, rows * cols, mistake);
}

// Backwards, so that its order is never the lab's.
__global__ void keep_kernel(const int *in, int *out, int *count, int n, int mistake) {
    int value = RANK < n ? in[n - 1 - RANK] : 0;
    if (value <= 0)
        return;
    int at = atomicAdd(count, 1);
    out[at] = mistake == WRONG_ELEMENT && at == 5 ? -value : mistake == OTHER ? 1 : value;
}

extern "C" int keep_positive(const int *in, int *out, int n, int mistake) {
    mistake = n < 40 ? NONE : mistake;
    int count = 0;
    OnGpu<int> d_in(n, in), d_out(n), d_count(1, &count);
    keep_kernel<<<blocks_for(n, mistake), 32>>>(d_in.at, d_out.at, d_count.at, n, mistake);
    d_count.fetch(&count, 1);
    d_out.fetch(out, count, mistake);
    return count + (mistake == WRONG_RETURN);
}
