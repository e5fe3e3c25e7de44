// Thrust and CUB across streams and managed memory, which must give no finding; and what the
// simulator lacks, which the first argument chooses.
#include <cstdio>
#include <cstring>
#include <cub/device/device_reduce.cuh>
#include <mma.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>

enum { N = 20000 };

__global__ void tensor_cores(float *out) {
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> tile;
    nvcuda::wmma::fill_fragment(tile, 1.0f);
    nvcuda::wmma::store_matrix_sync(out, tile, 16, nvcuda::wmma::mem_row_major);
}
__global__ void child() {}
__global__ void parent() {
    child<<<1, 1>>>();
}

static void use_libraries(int *managed) {
    thrust::device_vector<int> ones(N, 1), ranks(N);
    cudaStream_t streams[2];
    void *scratch;
    size_t bytes = 0;
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    thrust::inclusive_scan(thrust::cuda::par_nosync.on(streams[0]), ones.begin(), ones.end(),
                           ranks.begin());
    cub::DeviceReduce::Sum(nullptr, bytes, ones.begin(), managed, (int)N, streams[1]);
    cudaMallocAsync(&scratch, bytes, streams[1]);
    cub::DeviceReduce::Sum(scratch, bytes, ones.begin(), managed, (int)N, streams[1]);
    cudaFreeAsync(scratch, streams[1]);
    thrust::host_vector<int> copy = ranks;
    printf("%d %d\n", copy[N - 1], *managed);
}

int main(int, char **argv) {
    int *managed;
    cudaMipmappedArray_t levels;
    cudaMallocManaged(&managed, 1024);
    if (!strcmp(argv[1], "wmma"))
        tensor_cores<<<1, 32>>>((float *)managed);
    else if (!strcmp(argv[1], "nested"))
        parent<<<1, 1>>>();
    else if (!strcmp(argv[1], "mipmap"))
        cudaMallocMipmappedArray(&levels, nullptr, {}, 1);
    else
        use_libraries(managed);
    cudaFree(managed);
}
