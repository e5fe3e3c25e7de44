// Put before each of the programs here, which hold many submissions each: see variants_test.c.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define RANK int(blockIdx.x * blockDim.x + threadIdx.x)
#define STRIDE int(gridDim.x * blockDim.x)
#define COLUMN RANK
#define ROW int(blockIdx.y * blockDim.y + threadIdx.y)

inline int cover(int count, int size = 256) {
    return (count + size - 1) / size;
}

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
    void clear(size_t count) {
        cudaMemset(at, 0, count * sizeof(T));
    }
    void fetch(T *to, size_t count) {
        cudaMemcpy(to, at, count * sizeof(T), cudaMemcpyDeviceToHost);
    }
};

// Lighter to compile than <vector>.
template <class T> struct OnCpu {
    T *at;
    explicit OnCpu(size_t count) : at(static_cast<T *>(calloc(count, sizeof(T)))) {}
    ~OnCpu() {
        free(at);
    }
    T &operator[](size_t i) {
        return at[i];
    }
};

template <class T> __global__ void copy_and_add(const T *from, T *to, T more, int n) {
    if (RANK < n)
        to[RANK] = from[RANK] + more;
}
