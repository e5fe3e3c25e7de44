// Leans on the prelude in ways that do not name what they use: overloads, conversions, operators,
// and the calls that the compiler writes itself.
#include <cassert>
#include <cstdio>

using namespace std;

struct Large {
    float values[40];
};

__managed__ int total;
__constant__ float weights[4];

template <typename T> __device__ T twice(T value) {
    return value + value;
}

__global__ void kernel(float *data, Large *large, cudaTextureObject_t texture) {
    int unused;
    data[0] = abs(data[1]) + abs(int(data[2])) + pow(data[3], 2) + min(data[4], 1.0) + exp(data[5]);
    data[1] = twice(tex2D<float>(texture, 1, 2)) + isnan(data[6]) + weights[threadIdx.x];
    data[2] = __shfl_down_sync(~0u, data[7], 1) + make_float2(1, 2).y + rsqrtf(data[8]);
    large[1] = large[0];
    int *numbers = new int[blockIdx.x + 1]();
    atomicAdd(&total, [=] { return numbers[0]; }());
    delete[] numbers;
    __syncthreads();
    assert(data[9] > 0);
    printf("%d\n", warpSize);
}

int main(int count, char **) {
    kernel<<<min(count, 2), dim3(max(count, 1), 2)>>>(nullptr, nullptr, 0);
    return std::max(count, 2) + numeric_limits<char>::digits + sqrt(count);
}
