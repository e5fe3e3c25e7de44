#include <initializer_list>

#define VARIANT(name) extern "C" void name(const int *in, int *out, int n)

// Each thread takes 8 elements, and each block is one warp.
template <class T> __global__ void scan_parts(T *data, T *totals, int n) {
    T own[8], sum = 0;
    for (int i = 0; i < 8; i++)
        own[i] = sum += 8 * RANK + i < n ? data[8 * RANK + i] : 0;
    T upto = sum;
    for (int distance = 1; distance < 32; distance *= 2) {
        T earlier = __shfl_up_sync(~0u, upto, distance);
        upto += threadIdx.x >= distance ? earlier : 0;
    }
    for (int i = 0; i < 8 && 8 * RANK + i < n; i++)
        data[8 * RANK + i] = own[i] + upto - sum;
    if (threadIdx.x == 31)
        totals[blockIdx.x] = upto;
}
template <class T> __global__ void add_offsets(T *data, const T *totals, int n) {
    if (blockIdx.x && RANK < n)
        data[RANK] += totals[blockIdx.x - 1];
}
template <class T> void scan_levels(T *data, int n, int levels) {
    OnGpu<T> totals(cover(n));
    scan_parts<<<cover(n), 32>>>(data, totals.at, n);
    if (n <= 256 || levels == 1)
        return;
    scan_levels(totals.at, cover(n), levels - 1);
    add_offsets<<<cover(n), 256>>>(data, totals.at, n);
}
static void with_levels(const int *in, int *out, int n, int levels) {
    OnGpu<int> x(n, in);
    scan_levels(x.at, n, levels);
    x.fetch(out, n);
}
static void with_the_cpu(const int *in, int *out, int n, bool adds_there) {
    OnGpu<int> x(n, in), totals(cover(n));
    OnCpu<int> sums(cover(n));
    scan_parts<<<cover(n), 32>>>(x.at, totals.at, n);
    totals.fetch(sums.at, cover(n));
    for (int i = 1; i < cover(n); i++)
        sums[i] += sums[i - 1];
    OnGpu<int> offsets(cover(n), sums.at);
    if (!adds_there)
        add_offsets<<<cover(n), 256>>>(x.at, offsets.at, n);
    x.fetch(out, n);
    for (int i = 256; adds_there && i < n; i++)
        out[i] += sums[i / 256 - 1];
}

// expect in_64_bits: pass
VARIANT(in_64_bits) {
    OnCpu<long long> wide(n);
    for (int i = 0; i < n; i++)
        wide[i] = in[i];
    OnGpu<long long> x(n, wide.at);
    scan_levels(x.at, n, 9);
    x.fetch(wide.at, n);
    for (int i = 0; i < n; i++)
        out[i] = wide[i];
}

// expect totals_scanned_on_the_cpu: pass
VARIANT(totals_scanned_on_the_cpu) {
    with_the_cpu(in, out, n, false);
}

// expect offsets_added_on_the_cpu: not-on-gpu 9 "the CPU finishes"
VARIANT(offsets_added_on_the_cpu) {
    with_the_cpu(in, out, n, true);
}

// expect one_level: wrong-result 0 "At the start of the second block"
VARIANT(one_level) {
    with_levels(in, out, n, 1);
}

// expect two_levels: wrong-result 0
VARIANT(two_levels) {
    with_levels(in, out, n, 2);
}

// expect blocks_for_threads: wrong-result 0 "swapping the numbers of blocks and of threads"
VARIANT(blocks_for_threads) {
    OnGpu<int> x(n, in), totals(cover(n));
    scan_parts<<<cover(n), 32>>>(x.at, totals.at, n);
    scan_levels(totals.at, cover(n), 9);
    add_offsets<<<256, cover(n)>>>(x.at, totals.at, n); // <- blocks_for_threads
    x.fetch(out, n);
}

// expect exclusive: wrong-result 0 "It lacks in[0]"
VARIANT(exclusive) {
    OnCpu<int> shifted(n + 1);
    memcpy(shifted.at + 1, in, sizeof(int) * n);
    with_levels(shifted.at, out, n, 9);
}

// expect quadratic: excess-traffic 7 "global reads and writes per element"
__global__ void add_all_before(const int *in, int *out, int n) {
    int sum = 0;
    for (int i = 0; i <= RANK && RANK < n; i++)
        sum += in[i]; // <- quadratic
    if (RANK < n)
        out[RANK] = sum;
}
VARIANT(quadratic) {
    OnGpu<int> x(n, in), y(n);
    add_all_before<<<cover(n), 256>>>(x.at, y.at, n);
    y.fetch(out, n);
}

// expect scanned_before_the_upload: not-on-gpu 0
VARIANT(scanned_before_the_upload) {
    for (int i = 0, sum = -1; i < n; i++)
        out[i] = sum += in[i];
    OnGpu<int> unused(n, in), x(n, out), y(n);
    copy_and_add<<<cover(n), 256>>>(x.at, y.at, 1, n);
    y.fetch(out, n);
}

// expect adds_in_floats: wrong-result 0 "only up to 2^24"
__global__ void add_as_floats(int *data, const int *totals, int n) {
    if (blockIdx.x && RANK < n)
        data[RANK] += float(totals[blockIdx.x - 1]); // <- adds_in_floats
}
VARIANT(adds_in_floats) {
    OnGpu<int> x(n, in), totals(cover(n));
    scan_parts<<<cover(n), 32>>>(x.at, totals.at, n);
    scan_levels(totals.at, cover(n), 9);
    add_as_floats<<<cover(n), 256>>>(x.at, totals.at, n);
    x.fetch(out, n);
}

// expect takes_0_for_the_end: wrong-result 0 "and then zeros"
__global__ void clear_padding(const int *in, int *out, int n) {
    if (RANK < n && in[RANK] == 0)
        out[RANK] = 0;
}
VARIANT(takes_0_for_the_end) {
    OnGpu<int> x(n, in), y(n, in);
    scan_levels(y.at, n, 9);
    clear_padding<<<cover(n), 256>>>(x.at, y.at, n);
    y.fetch(out, n);
}

// expect negated_on_the_host: pass
VARIANT(negated_on_the_host) {
    for (int i = 0; i < n; i++)
        out[i] = -in[i];
    with_levels(out, out, n, 9);
    for (int i = 0; i < n; i++)
        out[i] = -out[i];
}

// expect offsets_summed_on_the_cpu: not-on-gpu 9 "the CPU finishes"
VARIANT(offsets_summed_on_the_cpu) {
    with_levels(in, out, n, 1);
    for (int i = 256, before = 0; i < n; i++) {
        for (int k = i - 256; i % 256 == 0 && k < i; k++)
            before += in[k];
        out[i] += before;
    }
}

// expect exclusive_scan_from_the_cpu: not-on-gpu 0 "already combined"
__global__ void add_own(const int *before, int *data, int n) {
    if (RANK < n)
        data[RANK] += before[RANK];
}
VARIANT(exclusive_scan_from_the_cpu) {
    OnCpu<int> before(n);
    for (int i = 1; i < n; i++)
        before[i] = before[i - 1] + in[i - 1];
    OnGpu<int> x(n, in), y(n, before.at);
    add_own<<<cover(n), 256>>>(y.at, x.at, n);
    x.fetch(out, n);
}

// Each of a fixed 1,024 blocks takes an equal share, however small, and adds up the totals before
// it. That costs much on a small array and nothing on a large one.
// expect a_fixed_grid_of_equal_shares: pass
__global__ void scan_share(int *data, int *totals, int n, int share, bool has_totals) {
    int carry = 0, lane = threadIdx.x, end = min(n, int(blockIdx.x + 1) * share);
    for (int i = lane; has_totals && i < blockIdx.x; i += 32)
        carry += totals[i];
    carry = __reduce_add_sync(~0u, carry);
    for (int i = blockIdx.x * share + lane; i - lane < end; i += 32) {
        int upto = i < end ? data[i] : 0;
        for (int distance = 1; distance < 32; distance *= 2) {
            int earlier = __shfl_up_sync(~0u, upto, distance);
            upto += lane >= distance ? earlier : 0;
        }
        if (has_totals && i < end)
            data[i] = carry + upto;
        carry += __shfl_sync(~0u, upto, 31);
    }
    if (!has_totals && lane == 0)
        totals[blockIdx.x] = carry;
}
VARIANT(a_fixed_grid_of_equal_shares) {
    OnGpu<int> x(n, in), totals(1024);
    for (bool has_totals : {false, true})
        scan_share<<<1024, 32>>>(x.at, totals.at, n, cover(n, 1024), has_totals);
    x.fetch(out, n);
}
