#include <cmath>
#include <stdexcept>

#define VARIANT(name) extern "C" void name(const float *in, float *out, int n)

__global__ void invert(float *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = __fdividef(1, values[i]);
}

template <class Check> static void run(const float *in, float *out, int n, Check check) {
    float *values;
    check(cudaMalloc(&values, n * sizeof(float)));
    check(cudaMemcpy(values, in, n * sizeof(float), cudaMemcpyHostToDevice));
    invert<<<(n + 255) / 256, 256>>>(values, n);
    check(cudaPeekAtLastError());
    check(cudaMemcpy(out, values, n * sizeof(float), cudaMemcpyDeviceToHost));
    cudaFree(values);
}

// expect reciprocal_gpu: pass
VARIANT(reciprocal_gpu) {
    run(in, out, n, [](cudaError_t error) {
        if (error)
            throw std::runtime_error(cudaGetErrorString(error));
    });
}

VARIANT(reciprocal_cpu) {
    for (int i = 0; i < n; i++)
        out[i] = powf(in[i], -1);
}

extern "C" int verify(const float *expected, const float *actual, int n, float tolerance) {
    for (int i = 0; i < n; i++)
        if (!(fabs((double)actual[i] - expected[i]) <= tolerance * fabs((double)expected[i])))
            return i;
    return -1;
}

// expect reciprocal_gpu_exits_silently: unchecked-error 9
VARIANT(reciprocal_gpu_exits_silently) {
    run(in, out, n, [](cudaError_t error) {
        if (error)
            exit(1);
    });
}

// expect reciprocal_gpu_exits_with_0: unchecked-error 9
VARIANT(reciprocal_gpu_exits_with_0) {
    run(in, out, n, [](cudaError_t error) {
        if (error)
            puts("failed"), exit(0);
    });
}

// expect reciprocal_gpu_does_nothing: wrong-result 0 "No kernel was launched"
VARIANT(reciprocal_gpu_does_nothing) {}

// expect reciprocal_cpu_divides_integers: wrong-result 9
extern "C" void reciprocal_cpu_divides_integers(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++)
        out[i] = 1 / (int)(2 + fabsf(in[i])); // <- reciprocal_cpu_divides_integers
}

// expect verify_absolutely: wrong-result 8 "1005"
extern "C" int verify_absolutely(const float *expected, const float *actual, int n, float limit) {
    for (int i = 0; i < n; i++)
        if (!(fabsf(actual[i] - expected[i]) <= limit)) // <- verify_absolutely
            return i;
    return -1;
}

// expect verify_from_1: wrong-result 8 "first element"
extern "C" int verify_from_1(const float *expected, const float *actual, int n, float tolerance) {
    for (int i = 1; i < n; i++) // <- verify_from_1
        if (!(fabsf(actual[i] - expected[i]) <= tolerance * fabsf(expected[i])))
            return i;
    return -1;
}

// expect reciprocal_cpu_avoids_0: wrong-result 9 "should be 1000000"
VARIANT(reciprocal_cpu_avoids_0) {
    for (int i = 0; i < n; i++)
        out[i] = 1 / (in[i] + 1e-8f);
}

// expect verify_returns_16_bits: wrong-result 8 "one of 66,000"
extern "C" int verify_returns_16_bits(const float *expected, const float *actual, int n,
                                      float tolerance) {
    int index = verify(expected, actual, n, tolerance);
    return index < 0 ? -1 : static_cast<unsigned short>(index);
}

static void check(cudaError_t error) {
    if (error)
        throw std::runtime_error(cudaGetErrorString(error));
}

// expect reciprocal_gpu_of_halves: pass
VARIANT(reciprocal_gpu_of_halves) {
    for (int i = 0; i < n; i++)
        out[i] = in[i] / 2;
    run(out, out, n, check);
    for (int i = 0; i < n; i++)
        out[i] /= 2;
}

// expect reciprocal_gpu_only_shifts: not-on-gpu 0 "at most scale"
VARIANT(reciprocal_gpu_only_shifts) {
    OnCpu<double> shifted(n);
    for (int i = 0; i < n; i++)
        shifted[i] = 1.0 / in[i] - 3;
    OnGpu<double> x(n, shifted.at), y(n);
    copy_and_add<<<cover(n), 256>>>(x.at, y.at, 3.0, n);
    y.fetch(shifted.at, n);
    for (int i = 0; i < n; i++)
        out[i] = shifted[i];
}
