// Mistakes whose cause only the source, the allocation or the call tells, beside correct code that
// comes close. With an argument, it makes one of those that end the program.
#include <cuda_fp16.h>

#include <cstdio>
#include <cstring>
#include <new>

#pragma nv_diag_suppress 181, 224, 225

#define T ((int)threadIdx.x)

// ---- Local arrays ----

__global__ void past_a_local_array(int *out, int n) {
    int first[4], second[8];
    for (int k = 0; k < 8; k++)
        second[(k + n) % 8] = k;
    for (int k = 0; k < n; k++)
        first[k] = out[k]; // <- out-of-bounds: byte 16 of a local array, which has at most 16
    out[0] = first[n % 4] + second[n];
}

__device__ __noinline__ int element(const int *values, int index) {
    return values[index]; // <- out-of-bounds: byte -4 of a local array, before its start
}

__global__ void before_a_local_array(int *out, int n) {
    int a[4] = {n, 1, 2, 3}, b[4] = {4, 5, 6, n}, c[4] = {n, n, n, n};
    out[0] = element(a, n) + element(b, n - 1) + element(c, n);
}

__device__ __noinline__ int sum_backwards(const int *first, const int *end) {
    int sum = 0;
    while (end != first)
        sum += *--end;
    return sum;
}

__global__ void within_local_arrays(int *out, int n) {
    struct {
        int a[3], b[5];
    } both = {{1, 2, n}, {3, 4, 5, 6, n}};
    int other[2][2] = {{n, 1}, {2, 3}};
    const int *either = T % 2 ? both.b : other[0];
    out[T] = sum_backwards(either, either + 4) + sum_backwards(both.a, both.a + 3) +
             sum_backwards((int *)&both, (int *)(&both + 1));
}

// ---- Elements ----

struct Point {
    float x, y, z;
};

__device__ Point corners[5];

__global__ void word_of_halves(__half *values) {
    atomicCAS((unsigned *)values + T, 0, 1); // <- out-of-bounds: halves[6] to halves[7], but
}

__global__ void member_past_the_end(Point *points) {
    points[T].z = 1;  // <- out-of-bounds: scene.points[10], but scene.points has only 10
    corners[T].y = 1; // <- out-of-bounds: only 5 elements of 12 bytes
}

__global__ void vector_past_the_end(const float4 *in, int *out) {
    float4 four = in[T]; // <- out-of-bounds: floats[8] to floats[11]
    out[T] = four.x + four.y + four.z + four.w;
}

__global__ void untyped_on_the_host(Point *points) {
    points[T].y = 1; // <- out-of-bounds: untyped[3]
}

constexpr int SIDE = 4;

__global__ void shared_elements(int *out) {
    __shared__ Point grid[SIDE][SIDE];
    __shared__ __align__(16) short shorts[32];
    grid[0][T].x = T;       // <- out-of-bounds: only 16 elements of 12 bytes
    ((int *)shorts)[T] = T; // <- out-of-bounds: elements 32 to 33 of the shared array
    __syncthreads();
    out[T] = grid[0][15 - T % 16].x + shorts[T];
}

// ---- Parts of a word ----

struct Padded {
    char tag;
    int value;
    unsigned low : 3, high : 9;
    short last;
};

__global__ void partly_set(int *counter, const int *words, int *out) {
    out[T] = 3 * words[T]; // <- advice uninitialized-read: of which only 2 have been set
    atomicAdd(counter, 1); // <- advice uninitialized-read: of which only 1 has been set
}

__global__ void set_members(Padded *all) {
    all[T].tag = 1, all[T].value = T, all[T].low = 2, all[T].last = 3;
}

__global__ void use_members(const Padded *all, Padded *copies, int *out) {
    Padded one = copies[T] = all[T];
    out[T] = one.tag * one.value + one.low + one.last;
}

// ---- Pitch ----

__global__ void width_for_pitch(const float *image, int step, int *out) {
    out[T] = image[T * step] > 0; // <- uninitialized-read: padding after row 0
}

__global__ void pitch_after_a_flat_copy(const char *image, size_t pitch, int *out) {
    out[T] = *(const int *)(image + T * pitch) > 0; // <- uninitialized-read: as cudaMemcpy2D does
}

__global__ void pitch_in_elements(float *image, size_t pitch) {
    image[T * pitch] = 0; // <- out-of-bounds: The pitch counts bytes
}

__global__ void clear_by_steps(float *image, int step) {
    image[blockIdx.x * step + T] = 0; // <- advice out-of-bounds: No thread comes to the last row
}

__global__ void clear_with_the_padding(float *image) {
    image[blockIdx.x * blockDim.x + T] = 0;
}

// ---- __restrict__ ----

__global__ void in_place(const int *__restrict__ in, int *__restrict__ out) {
    out[T] = in[T] + 1; // <- advice aliased-arguments: has read it through `in`
}

template <typename Number>
static __global__ void running_sum(const Number *__restrict__ in, Number *out, int n) {
#pragma unroll 1
    for (int k = 0; k < n; k++)
        out[k] = in[k] + 1; // <- aliased-arguments: has written it through `out`
}

__global__ void add(const int *__restrict__ a, const int *__restrict__ b, int *__restrict__ sum,
                    size_t stride) {
    sum[T * stride] = a[T * stride] + b[T * stride];
}

__global__ void unrestricted(const int *in, int *out, int *__restrict__ other) {
    other[T] = out[T] = in[T] + 1;
}

// ---- printf ----

__global__ void formats(int i, long long wide, float real, size_t size) {
    printf("%d %d\n", wide, wide); // <- bad-format: a 32-bit integer, but the call passes a 64-bit
    printf("%d\n", real);          // <- bad-format: passes a float or a double
    printf("%d %f\n", real, real); // <- bad-format: value 1 with %d
    printf("%d %f\n", i, i);       // <- bad-format: value 2 with %f
    printf("%f %d\n", i, i);       // <- bad-format: passes a 32-bit integer
    printf("%lld\n", i);           // <- bad-format: takes a 64-bit integer
    printf("%d %d\n", i, real);    // <- bad-format: value 2 with %d
    printf("100%d\n");             // <- bad-format: no such value
    printf("%d\n", size);          // <- advice bad-format: a 64-bit value
    printf("%f\n", wide);          // <- advice bad-format: looks like a 64-bit integer
    printf("%zu\n", size);         // <- advice bad-format: %zu, which
}

__global__ void too_few(int i) {
    printf("%d %d\n", i); // <- uninitialized-read: passes no such value
}

__global__ void right_formats(int i, long long wide, float real, const int *pair) {
    printf("%d %d %d %u\n", 1, 2, 3, 4u);
    printf("%f %f %d %g %d\n", 0.0, 0.0, 0, 0.0, 0);
    printf("%c %hd %*d%% %lld %p %s\n", 'a', (short)i, 4, i, wide, nullptr, "text");
    printf("%d %d %e\n", pair[0], pair[1], *(const double *)pair);
    printf("%llx %x\n", __double_as_longlong(real), __float_as_int(real));
    printf(i ? "%d\n" : "%d %d\n", i, i);
    if (pair[0])
        printf("%d %f\n", i, real);
    else
        printf("%d %f\n", i + 1, real);
}

// ---- Recursion and calls ----

template <int WORDS> __device__ __noinline__ int walk(int depth) {
    volatile int pad[WORDS];
    for (int k = 0; k < WORDS; k++)
        pad[k] = depth;
    return (depth ? walk<WORDS>(depth - 1) : 0) + pad[depth % WORDS]; // <- crash?
}

template <int WORDS> __global__ void recurse(int depth, int *out) {
    *out = walk<WORDS>(depth);
}

__device__ __noinline__ int roomy(int index) {
    volatile int pad[2000];
    pad[index] = index;
    return pad[index];
}

__global__ void needs_a_large_stack(int *out) {
    *out = roomy(*out % 8);
}

struct Shape {
    __host__ __device__ virtual int sides() const {
        return 4;
    }
};

__global__ void build(Shape *at) {
    new (at) Shape;
}

__global__ void ask(const Shape *shape, int *out) {
    *out = shape->sides(); // <- host-pointer-on-device?
}

__host__ __device__ int one() {
    return 1;
}

__global__ void call(int (*function)(), int *out) {
    *out = function(); // <- host-pointer-on-device?
}

__global__ void poke(char *bytes) {
    *(int *)bytes = 7; // <- misaligned?
}

static void end_with(const char *name, int *out) {
    Shape on_host, *shape;
    cudaMalloc(&shape, sizeof *shape);
    cudaMemcpy(shape, &on_host, sizeof on_host, cudaMemcpyHostToDevice);
    if (!strcmp(name, "deep"))
        recurse<16><<<1, 1>>>(16, out);
    if (!strcmp(name, "large_frames"))
        recurse<150><<<1, 1>>>(1, out);
    if (!strcmp(name, "object_from_the_host"))
        ask<<<1, 1>>>(shape, out);
    if (!strcmp(name, "object_on_the_host"))
        ask<<<1, 1>>>(&on_host, out);
    if (!strcmp(name, "function_from_the_host"))
        call<<<1, 1>>>(one, out);
    if (!strcmp(name, "misaligned_past_the_end"))
        poke<<<1, 1>>>((char *)shape + 5);
}

static void calls(int *out) {
    recurse<16><<<1, 1>>>(4, out);
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    recurse<16><<<1, 1>>>(20, out);
    needs_a_large_stack<<<1, 1>>>(out); // which raises the limit for good
    recurse<16><<<1, 1>>>(50, out);
    build<<<1, 1>>>((Shape *)out);
    ask<<<1, 1>>>((Shape *)out, out + 2);
}

static void elements(int *out) {
    struct {
        Point *points;
    } scene;
    __half *halves;
    float *floats;
    void *untyped;
    cudaMalloc(&scene.points, 10 * sizeof(Point));
    cudaMalloc((void **)&halves, 7 * sizeof(__half));
    cudaMalloc(&floats, 10 * sizeof(float));
    cudaMalloc(&untyped, 3 * sizeof(Point));
    cudaMemset(halves, 0, 7 * sizeof(__half));
    cudaMemset(floats, 0, 10 * sizeof(float));
    word_of_halves<<<1, 4>>>(halves);
    member_past_the_end<<<1, 11>>>(scene.points);
    vector_past_the_end<<<1, 3>>>((float4 *)floats, out);
    untyped_on_the_host<<<1, 4>>>((Point *)untyped);
    shared_elements<<<1, 17>>>(out);
}

static void parts(int *out) {
    int *counter, *words;
    Padded *padded;
    cudaMalloc(&counter, sizeof(int));
    cudaMalloc(&words, 4 * sizeof(int));
    cudaMalloc(&padded, 8 * sizeof(Padded));
    cudaMemset(counter, 0, 1);
    cudaMemset(words, 0, 4 * sizeof(int) - 2);
    partly_set<<<1, 4>>>(counter, words, out);
    set_members<<<1, 4>>>(padded);
    use_members<<<1, 4>>>(padded, padded + 4, out);
}

static void pitches(int *out) {
    static float rows[6][50];
    int results[6];
    float *image, *flat;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, sizeof rows[0], 6);
    cudaMallocPitch(&flat, &pitch, sizeof rows[0], 6);
    cudaMemcpy2D(image, pitch, rows, sizeof rows[0], sizeof rows[0], 6, cudaMemcpyHostToDevice);
    cudaMemcpy(flat, rows, sizeof rows, cudaMemcpyHostToDevice);
    width_for_pitch<<<1, 6>>>(image, 50, out);
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    pitch_after_a_flat_copy<<<1, 6>>>((char *)flat, pitch, out);
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    pitch_in_elements<<<1, 6>>>(image, pitch);
    clear_by_steps<<<6, 50>>>(image, 50);
    clear_with_the_padding<<<6, pitch / sizeof(float)>>>(image);
}

static void aliases(int *out) {
    in_place<<<1, 32>>>(out, out);
    running_sum<<<1, 1>>>(out, out + 1, 8);
    add<<<1, 32>>>(out, out, out + 32, 1);
    add<<<1, 32>>>(out, out, out + 1, 2);
    unrestricted<<<1, 32>>>(out, out, out + 32);
}

int main(int argc, char **argv) {
    int *out;
    cudaMalloc(&out, 64 * sizeof(int));
    cudaMemset(out, 0, 64 * sizeof(int));
    if (argc > 1) {
        end_with(argv[1], out);
    } else {
        formats<<<1, 1>>>(1, 2, 3, 4);
        too_few<<<1, 1>>>(1);
        right_formats<<<1, 1>>>(1, 2, 3, out);
        past_a_local_array<<<1, 1>>>(out, 5);
        before_a_local_array<<<1, 1>>>(out, 0);
        within_local_arrays<<<1, 2>>>(out, 7);
        aliases(out);
        calls(out);
        elements(out);
        parts(out);
        pitches(out);
    }
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
