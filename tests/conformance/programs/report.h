// What the conformance programs share: how they print results, and where their inputs come from.
// Each prints one line for each result. With --dump, or --dump=NAME for the lines that start with
// NAME, it prints every value in place of a hash.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>

#define COUNT_OF(array) (int)(sizeof(array) / sizeof((array)[0]))
#define CHECK(call) check_status((call), #call)

inline void check_status(cudaError_t status, const char *call) {
    if (status != cudaSuccess) {
        printf("%s: %s\n", call, cudaGetErrorName(status));
        exit(1);
    }
}

inline void finish_kernels() {
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

// SplitMix64's mixing step: the hash, and the source of inputs.
__host__ __device__ inline uint64_t mix(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

template <typename To, typename From> __host__ __device__ To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From), "sizes differ");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

static const char *dumped_prefix;

inline void parse_arguments(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--dump") == 0) {
        dumped_prefix = "";
    } else if (argc == 2 && strncmp(argv[1], "--dump=", 7) == 0) {
        dumped_prefix = argv[1] + 7;
    } else if (argc > 1) {
        fprintf(stderr, "usage: %s [--dump[=NAME]]\n", argv[0]);
        exit(2);
    }
}

inline bool is_dumped(const char *name) {
    return dumped_prefix && strncmp(name, dumped_prefix, strlen(dumped_prefix)) == 0;
}

// Values that must match bit for bit: all of them if they are few, else their hash.
template <typename T> void report(const char *name, const T *values, int count) {
    bool in_full = count <= 8 || is_dumped(name);
    uint64_t hash = 0;
    printf("%s:", name);
    for (int i = 0; i < count; i++) {
        unsigned long long bits = 0;
        static_assert(sizeof(T) <= sizeof bits, "values are scalars");
        memcpy(&bits, &values[i], sizeof(T));
        hash = mix(hash ^ bits);
        if (in_full)
            printf(" %llx", bits);
    }
    if (!in_full)
        printf(" #%08x", (unsigned)hash);
    printf("\n");
}

// Values that may differ from the record by `relative` times its value, plus `absolute`.
inline void report_near(const char *name, double relative, double absolute, const double *values,
                        int count, int digits = 9) {
    printf("%s: ~ %.3g %.3g", name, relative, absolute);
    for (int i = 0; i < count; i++)
        printf(" %.*g", digits, values[i]);
    printf("\n");
}

// Device memory, zeroed or copied from the host, that is freed at the end of its scope.
template <typename T> struct DeviceArray {
    T *data;
    int count;

    explicit DeviceArray(int count, const T *initial = nullptr) : count(count) {
        CHECK(cudaMalloc(&data, count * sizeof(T)));
        if (initial)
            CHECK(cudaMemcpy(data, initial, count * sizeof(T), cudaMemcpyHostToDevice));
        else
            CHECK(cudaMemset(data, 0, count * sizeof(T)));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() {
        CHECK(cudaFree(data));
    }

    // Waits for the kernels. The caller frees the copy.
    T *download() const {
        finish_kernels();
        T *copy = (T *)malloc(count * sizeof(T));
        CHECK(cudaMemcpy(copy, data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return copy;
    }

    void report(const char *name) const {
        T *copy = download();
        ::report(name, copy, count);
        free(copy);
    }
};

// Where one thread of a test kernel puts its results, one after another.
struct Results {
    enum { PER_THREAD = 64 };
    uint64_t *next;

    __device__ explicit Results(uint64_t *all) {
        int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        next = all + (block * blockDim.x * blockDim.y * blockDim.z + rank) * PER_THREAD;
    }

    template <typename T> __device__ Results &operator<<(T value) {
        *next++ = (uint64_t)value;
        return *this;
    }
    __device__ Results &operator<<(float value) {
        return *this << __float_as_uint(value);
    }
    __device__ Results &operator<<(double value) {
        return *this << __double_as_longlong(value);
    }
};

// Runs a kernel that fills Results, and reports them under its name.
#define RUN(kernel, ...) run_kernel(#kernel, kernel, __VA_ARGS__)

inline void run_kernel(const char *name, void (*kernel)(uint64_t *), dim3 grid, dim3 block,
                       int shared_bytes = 0) {
    int threads = grid.x * grid.y * grid.z * block.x * block.y * block.z;
    DeviceArray<uint64_t> results(threads * Results::PER_THREAD);
    kernel<<<grid, block, shared_bytes>>>(results.data);
    results.report(name);
}
