// Allocates buffers in many ways, then overruns the one whose number is the argument.
#include <cstdlib>

#define CHECK(call)                                                                                \
    if ((call) != cudaSuccess)                                                                     \
    abort()

__global__ void overrun(int *values) {
    values[4] = 1;
}

static int *make(size_t bytes) {
    void *memory;
    CHECK(cudaMalloc(&memory, bytes));
    return (int *)memory;
}

template <typename T> void reserve(size_t bytes, T **where) {
    cudaMallocManaged(where, bytes);
}

struct Array {
    int *data;
    explicit Array(size_t bytes) {
        cudaMalloc(&data, bytes);
    }
};

int main(int, char **argv) {
    int *cast, *spread, *filled, *slots[2];
    struct {
        int *member;
    } holder;
    CHECK(cudaMalloc(reinterpret_cast<void **>(&cast), 16));
    cudaMalloc( // over two lines
        (void **)&(spread), 16);
    cudaMalloc(&holder.member, 16);
    cudaMalloc(&slots[1], 16);
    int *returned = make(16);
    reserve<int>(16, &filled);
    Array object(16);

    int *all[] = {cast, spread, holder.member, slots[1], returned, filled, object.data};
    overrun<<<1, 1>>>(all[atoi(argv[1])]);
    cudaDeviceSynchronize();
}
