// Thrust and CUB, whose kernels lean on look-back between blocks, warp votes and inline PTX.
#include "report.h"

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

enum { COUNT = 30011, BLOCK = 128, ITEMS = 3, BINS = 50 };

struct Scatter {
    __device__ int operator()(int index) const {
        return (int)(mix(index) % 20001) - 10000;
    }
};

struct IsOdd {
    __device__ bool operator()(int value) const {
        return value & 1;
    }
};

struct ByLastDigits {
    __device__ bool operator()(int a, int b) const {
        return a % 100 < b % 100;
    }
};

static void test_thrust(const DeviceArray<int> &input) {
    DeviceArray<int> output(COUNT);
    int *first = input.data, *last = first + COUNT;
    int sum = thrust::reduce(thrust::device, first, last);
    report("thrust::reduce", &sum, 1);
    thrust::inclusive_scan(thrust::device, first, last, output.data);
    output.report("thrust::inclusive_scan");
    thrust::copy_if(thrust::device, first, last, output.data, IsOdd());
    output.report("thrust::copy_if");
    thrust::stable_sort(thrust::device, first, last, ByLastDigits());
    input.report("thrust::stable_sort, by merging");
    thrust::sort(thrust::device, first, last);
    input.report("thrust::sort, by radix");
}

static void test_histogram(const DeviceArray<int> &input) {
    DeviceArray<int> bins(BINS);
    size_t bytes = 0;
    auto histogram = [&](void *scratch) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, input.data, bins.data, BINS + 1,
                                                   -10000, 10000, (int)COUNT);
    };
    CHECK(histogram(nullptr));
    DeviceArray<char> scratch(bytes);
    CHECK(histogram(scratch.data));
    bins.report("cub::DeviceHistogram");
}

__global__ void cub_block_primitives(uint64_t *all) {
    using Sort = cub::BlockRadixSort<float, BLOCK, ITEMS>;
    using Scan = cub::BlockScan<int, BLOCK>;
    using Reduce = cub::BlockReduce<long long, BLOCK>;
    using WarpReduce = cub::WarpReduce<int>;
    __shared__ union {
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Reduce::TempStorage reduce;
    } storage;
    __shared__ WarpReduce::TempStorage warp_storage[BLOCK / 32];

    Results out(all);
    int value = Scatter()(blockIdx.x * BLOCK + threadIdx.x), prefix;
    float keys[ITEMS] = {value * 0.5f, value * -3.0f, 1.0f / (value | 1)};
    Sort(storage.sort).Sort(keys);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(value, prefix);
    __syncthreads();
    long long sum = Reduce(storage.reduce).Sum((long long)value * value);
    int warp_sum = WarpReduce(warp_storage[threadIdx.x / 32]).Sum(value);
    out << keys[0] << keys[1] << keys[2] << prefix << (threadIdx.x == 0 ? sum : 0)
        << (threadIdx.x % 32 == 0 ? warp_sum : 0);
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    DeviceArray<int> input(COUNT);
    thrust::tabulate(thrust::device, input.data, input.data + COUNT, Scatter());
    test_histogram(input);
    test_thrust(input);
    RUN(cub_block_primitives, 2, BLOCK);
}
