// printf in a kernel. With the argument "assert", a failed assertion instead.
#include "report.h"

#include <cassert>
#include <cmath>
#include <unistd.h>

__constant__ char constant_text[] = "constant";

__global__ void integers() {
    printf("%d %i %u %o %x %X %c %%\n", -42, 42, -42, 42, 0xbeef, 0xbeef, 'q');
    printf("[%6d] [%-6d] [%06d] [%+d] [% d] [%.4d] [%8.4d] [%.0d]\n", 42, 42, -42, 42, 42, 42, -42,
           0);
    printf("[%#x] [%#o] [%#010X] [%3c] [%-3c]\n", 255, 8, 255, 'a', 'b');
    printf("%hd %hu %hx\n", (short)-2, (unsigned short)65535, 0x12345);
    printf("%ld %lu %lx %lld %llu %llx\n", -(1l << 40), -1ul, 1ul << 63, INT64_MIN + 1ll, -1ull,
           1ull << 33);
    printf("%d %lld %c %f %d\n", 1, 2ll, '3', 4.0, 5);
    printf("%p %p\n", (void *)0x1234, (void *)nullptr);
}

__global__ void reals() {
    printf("%f %e %E %g %G %a %A\n", 1.5f, 12345.678, 1e-10, 1e-5, 1e20, 0.75, -10.0);
    printf("[%10.3f] [%-10.1e] [%+.0f] [%#.0f] [%010.2f] [% g] [%#g]\n", M_PI, M_PI, 2.5, 3.0,
           -M_PI, 1.0, 1.0);
    printf("%f %f %f %e %g %lf\n", INFINITY, -INFINITY, NAN, -0.0, 1e-320, 0.1);
    printf("%.20f %.17g %f\n", 0.1f, 0.1, 1e100);
}

__global__ void strings(const char *global_text) {
    __shared__ char shared_text[4];
    char local_text[4];
    for (int i = 0; i < 4; i++)
        shared_text[i] = local_text[i] = i < 3 ? 'x' + i + threadIdx.x : 0;
    printf("%s %s %s %s %s\n", "literal", global_text, constant_text, shared_text, local_text);
    printf("[%8s] [%-8s] [%.2s] [%s]\n", "ab", "ab", "abcdef", "");
    printf("[%s]\n", global_text[0] ? nullptr : "");
    printf("no newline, ");
    printf("a tab\t, quotes \" and a backslash \\, café\n");
}

// Learners use these, although CUDA does not document them.
__global__ void undocumented() {
    printf("star width [%*d]\n", 5, 42);
    printf("star precision [%.*f]\n", 2, M_PI);
    printf("size_t [%zu]\n", sizeof(double));
    printf("capital [%F]\n", 1.5);
}

__global__ void return_values(int *results) {
    results[0] = printf("none\n");
    results[1] = printf("%d %s %f\n", 1, "two", 3.0);
}

__global__ void one_warp() {
    printf("first from %d\n", threadIdx.x);
    __syncwarp();
    printf("second from %d\n", threadIdx.x);
}

__global__ void fail_assertion(int limit) {
#line 100 "printing.cu"
    assert(blockIdx.y + threadIdx.x < limit && "a reason");
}

// The message goes to standard error, which joins standard output here so that it is recorded.
static void show_assertion() {
    dup2(STDOUT_FILENO, STDERR_FILENO);
    fail_assertion<<<dim3(1, 2), 2>>>(2);
    printf("then: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("and again: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "assert") == 0) {
        show_assertion();
        return 0;
    }
    DeviceArray<char> text(7, "global");
    DeviceArray<int> results(2);
    integers<<<1, 1>>>();
    reals<<<1, 1>>>();
    strings<<<1, 1>>>(text.data);
    undocumented<<<1, 1>>>();
    one_warp<<<1, 3>>>();
    return_values<<<1, 1>>>(results.data);
    results.report("return_values");
}
