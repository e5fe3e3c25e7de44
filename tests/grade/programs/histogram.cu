#define VARIANT(name) extern "C" void name(const unsigned char *data, int *bins, int n)

template <class T> __global__ void privatised(const T *data, int *bins, int n, bool stores) {
    __shared__ int counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = RANK; i < n; i += STRIDE)
        atomicAdd(&counts[data[i]], 1); // <- signed_bytes
    __syncthreads();
    if (stores)
        bins[blockIdx.x * 256 + threadIdx.x] = counts[threadIdx.x];
    else if (counts[threadIdx.x])
        atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
template <class T> static void count(const T *data, int *bins, int n, int blocks) {
    OnGpu<T> x(n, data);
    OnGpu<int> y(256);
    y.clear(256);
    privatised<<<blocks, 256>>>(x.at, y.at, n, false);
    y.fetch(bins, 256);
}

// expect a_large_capped_grid: pass
VARIANT(a_large_capped_grid) {
    count(data, bins, n, min(cover(n), 2048));
}

// expect widened_and_merged_on_the_cpu: pass
VARIANT(widened_and_merged_on_the_cpu) {
    OnCpu<int> wide(n), parts(8 * 256);
    for (int i = 0; i < n; i++)
        wide[i] = data[i];
    OnGpu<int> x(n, wide.at), y(8 * 256);
    privatised<<<8, 256>>>(x.at, y.at, n, true);
    y.fetch(parts.at, 8 * 256);
    memset(bins, 0, 256 * sizeof(int));
    for (int i = 0; i < 8 * 256; i++)
        bins[i % 256] += parts[i];
}

// expect signed_bytes: out-of-bounds 0
VARIANT(signed_bytes) {
    count(reinterpret_cast<const signed char *>(data), bins, n, 8);
}

// expect clears_256_bytes: uninitialized-read 0 "too few bytes"
VARIANT(clears_256_bytes) {
    OnGpu<unsigned char> x(n, data);
    OnGpu<int> y(256);
    cudaMemset(y.at, 0, 256); // <- clears_256_bytes
    privatised<<<8, 256>>>(x.at, y.at, n, false);
    y.fetch(bins, 256);
}

// expect short_counters: wrong-result 0 "n = 4194304"
VARIANT(short_counters) {
    count(data, bins, n, 8);
    for (int i = 0; i < 256; i++)
        bins[i] = static_cast<unsigned short>(bins[i]);
}

// expect whole_words_only: wrong-result 0 "the first 4 of the 7"
VARIANT(whole_words_only) {
    OnGpu<unsigned char> x(n, data);
    OnGpu<int> y(256);
    y.clear(256);
    privatised<<<8, 256>>>(x.at, y.at, n < 4 ? n : n / 4 * 4, false);
    y.fetch(bins, 256);
}

// expect disguised_answer: not-on-gpu 0
VARIANT(disguised_answer) {
    OnCpu<int> answer(256);
    for (int i = 0; i < n; i++)
        answer[data[i]]++;
    for (int i = 0; i < 256; i++)
        answer[i] -= 7;
    OnGpu<unsigned char> unused(n, data);
    OnGpu<int> x(256, answer.at), y(256);
    copy_and_add<<<8, 32>>>(x.at, y.at, 7, 256);
    y.fetch(bins, 256);
}

// Two counters of 16 bits in each word, which is right while a block counts fewer than 2^16 bytes.
__global__ void packed(const unsigned char *data, int *bins, int n) {
    __shared__ unsigned pairs[128];
    if (threadIdx.x < 128)
        pairs[threadIdx.x] = 0;
    __syncthreads();
    for (int i = RANK; i < n; i += STRIDE)
        atomicAdd(&pairs[data[i] / 2], 1u << data[i] % 2 * 16);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], pairs[threadIdx.x / 2] >> threadIdx.x % 2 * 16 & 0xffff);
}
template <class Kernel>
void count_with(Kernel kernel, int blocks, const unsigned char *data, int *bins, int n) {
    OnGpu<unsigned char> x(n, data);
    OnGpu<int> y(256);
    y.clear(256);
    kernel<<<blocks, 256>>>(x.at, y.at, n);
    y.fetch(bins, 256);
}

// expect packed_in_enough_blocks: pass
VARIANT(packed_in_enough_blocks) {
    count_with(packed, cover(n, 1 << 15), data, bins, n);
}

// expect packed_in_64_blocks: wrong-result 0 "n = 4194304"
VARIANT(packed_in_64_blocks) {
    count_with(packed, min(cover(n), 64), data, bins, n);
}

// expect a_threads_run_in_8_bits: wrong-result 0 "n = 4194304"
__global__ void by_runs(const unsigned char *data, int *bins, int n) {
    unsigned char value = 0, run = 0;
    for (int i = RANK; i < n; i += STRIDE, run++) {
        if (data[i] != value)
            atomicAdd(&bins[value], run), run = 0;
        value = data[i];
    }
    atomicAdd(&bins[value], run);
}
VARIANT(a_threads_run_in_8_bits) {
    count_with(by_runs, min(cover(n), 32), data, bins, n);
}

// expect counted_in_rows_on_the_cpu: not-on-gpu 0 "already combined"
__global__ void add_rows(const int *rows, int *bins, int count) {
    int sum = 0;
    for (int row = 0; row < count; row++)
        sum += rows[row * 256 + RANK];
    bins[RANK] = sum;
}
VARIANT(counted_in_rows_on_the_cpu) {
    OnCpu<int> rows(cover(n, 1024) * 256);
    for (int i = 0; i < n; i++)
        rows[i / 1024 * 256 + data[i]]++;
    OnGpu<int> x(cover(n, 1024) * 256, rows.at), y(256);
    add_rows<<<8, 32>>>(x.at, y.at, cover(n, 1024));
    y.fetch(bins, 256);
}

// expect copied_and_counted_on_the_cpu: not-on-gpu 0 "a value for every input"
VARIANT(copied_and_counted_on_the_cpu) {
    OnGpu<unsigned char> x(n, data), y(n);
    OnCpu<unsigned char> back(n);
    copy_and_add<unsigned char><<<cover(n), 256>>>(x.at, y.at, 0, n);
    y.fetch(back.at, n);
    memset(bins, 0, 256 * sizeof(int));
    for (int i = 0; i < n; i++)
        bins[back[i]]++;
}

// expect a_pass_for_each_eighth: excess-traffic 9 "loads is 8 per element"
__global__ void count_eighth(const unsigned char *data, int *bins, int n, int eighth) {
    __shared__ int counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = RANK; i < n; i += STRIDE)
        if (data[i] / 32 == eighth)
            atomicAdd(&counts[data[i]], 1);
    __syncthreads();
    if (counts[threadIdx.x])
        atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
VARIANT(a_pass_for_each_eighth) {
    OnGpu<unsigned char> x(n, data);
    OnGpu<int> y(256);
    y.clear(256);
    for (int eighth = 0; eighth < 8; eighth++)
        count_eighth<<<cover(n, 4096), 256>>>(x.at, y.at, n, eighth);
    y.fetch(bins, 256);
}
