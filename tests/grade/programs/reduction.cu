#define VARIANT(name) extern "C" void name(const float *in, float *sum, int n)
#define BUFFERS                                                                                    \
    OnGpu<float> x(n, in), total(1);                                                               \
    total.clear(1)

template <class T> __device__ T own_sum(const float *in, int n) {
    T sum = 0;
    for (int i = RANK; i < n; i += STRIDE)
        sum += in[i];
    return sum;
}
template <class T> __global__ void tree(const float *in, T *sums, int n) {
    extern __shared__ double room[];
    T *partial = reinterpret_cast<T *>(room);
    partial[threadIdx.x] = own_sum<T>(in, n);
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}
__global__ void by_warps(const float *in, float *sum, int n) {
    float value = own_sum<float>(in, n);
    for (int half = 16; half > 0; half /= 2)
        value += __shfl_xor_sync(~0u, value, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, value);
}

// expect a_large_fixed_grid_of_warps: pass
VARIANT(a_large_fixed_grid_of_warps) {
    BUFFERS;
    int blocks = n < 2000 ? 8 : 32 * 108;
    by_warps<<<blocks, 256>>>(x.at, total.at, n);
    total.fetch(sum, 1);
}

// expect warps_under_a_lock: pass
__device__ int lock;
__global__ void add_under_lock(const float *in, float *sum, int n) {
    float value = own_sum<float>(in, n);
    for (int half = 16; half > 0; half /= 2)
        value += __shfl_xor_sync(~0u, value, half);
    if (threadIdx.x % 32 == 0) {
        while (atomicCAS(&lock, 0, 1) != 0) {
        }
        __threadfence();
        *sum += value;
        __threadfence();
        atomicExch(&lock, 0);
    }
}
VARIANT(warps_under_a_lock) {
    BUFFERS;
    add_under_lock<<<cover(n, 384), 256>>>(x.at, total.at, n);
    total.fetch(sum, 1);
}

// expect doubles_finished_on_the_cpu: pass
VARIANT(doubles_finished_on_the_cpu) {
    OnGpu<float> x(n, in);
    OnGpu<double> partial(cover(n, 64));
    OnCpu<double> back(cover(n, 64));
    tree<<<cover(n, 64), 64, 64 * 8>>>(x.at, partial.at, n);
    partial.fetch(back.at, cover(n, 64));
    for (int i = 1; i < cover(n, 64); i++)
        back[0] += back[i];
    *sum = back[0];
}

// expect uploaded_as_doubles: pass
__global__ void add_doubles(const double *in, double *sum, int n) {
    double value = 0;
    for (int i = RANK; i < n; i += STRIDE)
        value += in[i];
    atomicAdd(sum, value);
}
VARIANT(uploaded_as_doubles) {
    OnCpu<double> wide(n);
    for (int i = 0; i < n; i++)
        wide[i] = in[i];
    OnGpu<double> x(n, wide.at), total(1);
    total.clear(1);
    add_doubles<<<32, 128>>>(x.at, total.at, n);
    total.fetch(wide.at, 1);
    *sum = wide[0];
}

// expect launches_until_few_are_left: pass
VARIANT(launches_until_few_are_left) {
    OnGpu<float> x(n, in), y(cover(n));
    float *from = x.at, *to = y.at, few[256];
    for (; n > 256; n = cover(n)) {
        tree<<<cover(n), 256, 256 * 4>>>(from, to, n);
        float *done = to;
        to = from, from = done;
    }
    cudaMemcpy(few, from, 4 * n, cudaMemcpyDeviceToHost);
    *sum = 0;
    for (int i = 0; i < n; i++)
        *sum += few[i];
}

// expect one_thread: launch-shape 9
VARIANT(one_thread) {
    BUFFERS;
    tree<<<1, 1, 4>>>(x.at, total.at, n); // <- one_thread
    total.fetch(sum, 1);
}

// expect pairs_then_the_cpu: excess-traffic 9 "copies back 0.5 values"
__global__ void add_pairs(const float *in, float *out, int n) {
    if (RANK < (n + 1) / 2)
        out[RANK] = in[2 * RANK] + (2 * RANK + 1 < n ? in[2 * RANK + 1] : 0);
}
VARIANT(pairs_then_the_cpu) {
    OnGpu<float> x(n, in), y(n);
    OnCpu<float> back(n);
    add_pairs<<<cover(n, 512), 256>>>(x.at, y.at, n);
    y.fetch(back.at, (n + 1) / 2);
    *sum = 0;
    for (int i = 0; i < n; i++)
        *sum += back[i];
}

// expect keeps_the_first_block_only: wrong-result 0 "the first 256 of the 257"
VARIANT(keeps_the_first_block_only) {
    OnGpu<float> x(n, in), y(cover(n));
    tree<<<cover(n), 256, 256 * 4>>>(x.at, y.at, n);
    y.fetch(sum, 1);
}

// expect last_warp_in_lock_step: race 8
__global__ void unrolled(const float *in, float *sum, int n) {
    __shared__ float partial[64];
    partial[threadIdx.x] = own_sum<float>(in, n);
    __syncthreads();
    volatile float *shared = partial;
    for (int half = 32; half > 0 && threadIdx.x < 32; half /= 2)
        shared[threadIdx.x] += shared[threadIdx.x + half]; // <- last_warp_in_lock_step
    if (threadIdx.x == 0)
        atomicAdd(sum, partial[0]);
}
VARIANT(last_warp_in_lock_step) {
    BUFFERS;
    unrolled<<<cover(n, 1024), 64>>>(x.at, total.at, n);
    total.fetch(sum, 1);
}

// expect adds_to_the_callers_sum: wrong-result 0 "held before the call"
VARIANT(adds_to_the_callers_sum) {
    OnGpu<float> x(n, in), total(1, sum);
    by_warps<<<cover(n), 256>>>(x.at, total.at, n);
    total.fetch(sum, 1);
}

// expect summed_before_the_upload: not-on-gpu 0
VARIANT(summed_before_the_upload) {
    OnCpu<float> spread(n);
    for (int i = 0; i < n; i++)
        spread[0] += in[i];
    OnGpu<float> unused(n, in);
    a_large_fixed_grid_of_warps(spread.at, sum, n);
}

// expect second_level_of_one_block: wrong-result 0 "n = 2097152"
VARIANT(second_level_of_one_block) {
    int blocks = cover(n, 1024);
    OnGpu<float> x(n, in), y(blocks), total(1);
    tree<<<blocks, 128, 128 * 4>>>(x.at, y.at, n);
    tree<<<1, 1024, 1024 * 4>>>(y.at, total.at, min(blocks, 1024));
    total.fetch(sum, 1);
}

// expect keeps_earlier_partial_sums: wrong-result 0 "an earlier call"
__device__ float partial_sums[64];
VARIANT(keeps_earlier_partial_sums) {
    OnGpu<float> x(n, in), total(1);
    float *partial;
    cudaGetSymbolAddress(reinterpret_cast<void **>(&partial), partial_sums);
    tree<<<min(cover(n), 64), 256, 256 * 4>>>(x.at, partial, n);
    tree<<<1, 64, 64 * 4>>>(partial, total.at, 64);
    total.fetch(sum, 1);
}

// expect sixteenths_in_16_bits: wrong-result 0 "Is every partial sum a float"
__global__ void in_shorts(const float *in, float *sum, int n) {
    short value = own_sum<float>(in, n) * 16;
    for (int half = 16; half > 0; half /= 2)
        value += __shfl_xor_sync(~0u, value, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, value / 16.0f);
}
VARIANT(sixteenths_in_16_bits) {
    BUFFERS;
    in_shorts<<<min(cover(n), 1024), 256>>>(x.at, total.at, n);
    total.fetch(sum, 1);
}

__global__ void atomic_for_each(const float *in, float *sum, int n) {
    if (RANK < n)
        atomicAdd(sum, in[RANK]); // <- a_block_for_each_element
}

// expect a_block_for_each_element: excess-atomics 7 "1 atomic on global memory per element"
VARIANT(a_block_for_each_element) {
    BUFFERS;
    atomic_for_each<<<n, 32>>>(x.at, total.at, n);
    total.fetch(sum, 1);
}

// expect one_thread_after_a_wide_copy: launch-shape 9 "100% of the data"
VARIANT(one_thread_after_a_wide_copy) {
    BUFFERS;
    OnGpu<float> copy(n);
    copy_and_add<<<cover(n), 256>>>(x.at, copy.at, 0.0f, n);
    tree<<<1, 1, 8>>>(copy.at, total.at, n);
    total.fetch(sum, 1);
}

__global__ void set_to(float *sum, float value) {
    *sum = value;
}

// expect sum_passed_as_a_parameter: not-on-gpu 0
VARIANT(sum_passed_as_a_parameter) {
    BUFFERS;
    float on_cpu = 0;
    for (int i = 0; i < n; i++)
        on_cpu += in[i];
    by_warps<<<cover(n), 256>>>(x.at, total.at, n);
    set_to<<<1, 1>>>(total.at, on_cpu);
    total.fetch(sum, 1);
}

// expect only_one_block_on_the_gpu: not-on-gpu 0 "less than half of the input"
VARIANT(only_one_block_on_the_gpu) {
    BUFFERS;
    by_warps<<<1, 256>>>(x.at, total.at, min(n, 256));
    total.fetch(sum, 1);
    for (int i = 256; i < n; i++)
        *sum += in[i];
}

__global__ void fold_onto(float *values, int n, int half) {
    if (RANK + half < n)
        values[RANK] += values[RANK + half];
}

// The host gets a value for every input, but takes only the one that is the sum.
// expect fetches_the_whole_workspace: excess-traffic 9 "copies back"
VARIANT(fetches_the_whole_workspace) {
    OnGpu<float> x(n, in), work(n);
    OnCpu<float> back(n);
    copy_and_add<<<cover(n), 256>>>(x.at, work.at, 0.0f, n);
    for (int left = n; left > 1; left = (left + 1) / 2)
        fold_onto<<<cover(left / 2), 256>>>(work.at, left, (left + 1) / 2);
    work.fetch(back.at, n);
    *sum = back[0];
}

// expect adds_the_whole_workspace: not-on-gpu 0 "a value for every input"
VARIANT(adds_the_whole_workspace) {
    OnGpu<float> x(n, in), work(n);
    OnCpu<float> back(n);
    copy_and_add<<<cover(n), 256>>>(x.at, work.at, 0.0f, n);
    work.fetch(back.at, n);
    double total = 0;
    for (int i = 0; i < n; i++)
        total += back[i];
    *sum = total;
}
