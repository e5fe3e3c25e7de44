// One program for many tests: its first argument chooses what it does.
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void fill(int *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = i; // overruns
}

__global__ void transpose(const int *in, int *out, int side) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    out[col * side + row] = in[row * side + col]; // strided
}

__global__ void increment(int *values) {
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

__global__ void increment_atomically(int *values) {
    atomicAdd(&values[blockIdx.x * blockDim.x + threadIdx.x], 1);
}

__global__ void use_one_bank(int *out) {
    __shared__ int tile[32][32];
    tile[threadIdx.x][0] = 1; // one bank
    __syncthreads();
    out[threadIdx.x] = tile[0][0];
}

__global__ void take_turns(int *out, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < rounds; round++)
        if ((i + round) % 2) // splits
            atomicAdd(&out[i], round);
}

__global__ void count(int *total) {
    *total += threadIdx.x;
}

__global__ void spin(volatile int *flag) {
    while (*flag == 0) {
    }
}

static int sum_below(int n, int allocated) {
    int *d_values, values[100], sum = 0;
    cudaMalloc((void **)&d_values, allocated * sizeof(int));
    fill<<<1, 128>>>(d_values, n);
    cudaMemcpy(values, d_values, allocated * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(d_values);
    for (int i = 0; i < allocated; i++)
        sum += values[i];
    return sum;
}

static void transpose_badly() {
    const int side = 256;
    int *in, *out;
    cudaMalloc(&in, side * side * sizeof(int));
    cudaMalloc(&out, side * side * sizeof(int));
    fill<<<side, side>>>(in, side * side);
    transpose<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(in, out, side);
    cudaFree(in);
    cudaFree(out);
}

// Each step follows a run of equal launches, and changes what the next ones give.
static void repeat_launches() {
    const int side = 512, n = side * side;
    int *in, *out, *managed, corner;
    cudaMalloc(&in, n * sizeof(int));
    cudaMalloc(&out, n * sizeof(int));
    cudaMallocManaged(&managed, n * sizeof(int));
    memset(managed, 0, n * sizeof(int));
    auto repeat = [&](const int *from) {
        for (int i = 0; i < 4; i++)
            transpose<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(from, out, side);
        cudaMemcpy(&corner, out + 1, sizeof corner, cudaMemcpyDeviceToHost);
        printf("%d ", corner);
    };
    cudaMemset(in, 0, n * sizeof(int));
    repeat(in);
    fill<<<side, side>>>(in, n);
    repeat(in);
    cudaMemcpy(in + side, &n, sizeof n, cudaMemcpyHostToDevice);
    repeat(in);
    cudaMemset(out, 0, n * sizeof(int));
    repeat(in);
    repeat(managed);
    managed[side] = 7;
    repeat(managed);
    for (int i = 0; i < 5; i++)
        increment<<<side, side>>>(out);
    for (int i = 0; i < 5; i++)
        increment_atomically<<<side, side>>>(out);
    cudaMemcpy(&corner, out + 1, sizeof corner, cudaMemcpyDeviceToHost);
    printf("%d\n", corner);
}

// Some 80 billion threads, if each launch were simulated.
static void time_many_launches() {
    int *values;
    cudaMalloc(&values, 4 << 22);
    for (int i = 0; i < 20000; i++)
        fill<<<1 << 14, 256>>>(values, 1 << 22);
    cudaFree(values);
}

static void waste_the_device() {
    const int n = 1 << 17;
    int *out;
    cudaMalloc(&out, n * sizeof(int));
    fill<<<n / 8, 8>>>(out, n);
    use_one_bank<<<1, 32>>>(out);
    take_turns<<<32, 256>>>(out, 8);
    cudaFree(out);
}

static void allocate_too_much() {
    int *first, *second;
    size_t available, total;
    cudaMemGetInfo(&available, &total);
    printf("%s ", cudaGetErrorName(cudaMalloc(&first, total / 4 * 3)));
    printf("%s ", cudaGetErrorName(cudaMalloc(&second, total / 2)));
    cudaFree(first);
    printf("%s\n", cudaGetErrorName(cudaMalloc(&second, total / 2)));
    cudaFree(second);
}

static void race() {
    int *out;
    cudaMalloc(&out, sizeof(int));
    cudaMemset(out, 0, sizeof(int));
    count<<<2, 32>>>(out);
    cudaFree(out);
}

static void never_end() {
    int *flag;
    cudaMalloc(&flag, sizeof(int));
    cudaMemset(flag, 0, sizeof(int));
    spin<<<1, 1>>>(flag);
    cudaDeviceSynchronize();
}

int main(int argc, char **argv) {
    int n = 0;
    if (!strcmp(argv[1], "sum") && scanf("%d", &n) == 1)
        printf("%d %s\n", sum_below(n, n), argv[2]);
    else if (!strcmp(argv[1], "overrun"))
        printf("%d\n", sum_below(11, 10));
    else if (!strcmp(argv[1], "transpose"))
        transpose_badly();
    else if (!strcmp(argv[1], "repeat"))
        repeat_launches();
    else if (!strcmp(argv[1], "time"))
        time_many_launches();
    else if (!strcmp(argv[1], "waste"))
        waste_the_device();
    else if (!strcmp(argv[1], "huge"))
        allocate_too_much();
    else if (!strcmp(argv[1], "race"))
        race();
    else if (!strcmp(argv[1], "spin"))
        never_end();
    else if (!strcmp(argv[1], "abort"))
        abort();
    return argc > 3 ? atoi(argv[3]) : 0;
}
