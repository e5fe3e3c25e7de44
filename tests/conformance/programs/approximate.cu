// The approximate instructions, and the math library that is built on them. Each may differ from
// the record by twice its documented error, since either side may be off by that much.
#include "report.h"

#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum { AWKWARD = 16, CASES = 32 };

const double F32_ULP = 0x1p-23, F32_TINY = 0x1p-149, F64_ULP = 0x1p-52;

static double awkward(int index) {
    const double values[AWKWARD] = {0,       -0.0,     1,         -1,    0.5,    4,
                                    1e-40,   -1e-40,   2e-38,     1e-10, -140.5, 100.25,
                                    0x1p127, INFINITY, -INFINITY, NAN};
    return values[index % AWKWARD];
}

struct Sweep {
    const char *name;
    double lowest, highest; // of the ordinary inputs, which follow the awkward ones
    double relative, absolute;
    double largest = INFINITY; // finite inputs past this have no documented error
};

template <typename T, typename Function>
__global__ void apply(Function function, const double *a, const double *b, double *results) {
    results[threadIdx.x] = (double)function((T)a[threadIdx.x], (T)b[threadIdx.x]);
}

template <typename T, typename Function> void sweep(Sweep sweep, Function function) {
    double a[CASES], b[CASES];
    auto ordinary = [&](int seed) {
        return sweep.lowest + (sweep.highest - sweep.lowest) * (mix(seed) >> 11) * 0x1p-53;
    };
    for (int i = 0; i < CASES; i++) {
        bool has_bound = !std::isfinite(awkward(i)) || fabs(awkward(i)) <= sweep.largest;
        a[i] = i < AWKWARD && has_bound ? awkward(i) : ordinary(i);
        b[i] = i < AWKWARD + AWKWARD / 2 ? awkward(5 * i + i / AWKWARD) : ordinary(CASES + i);
    }
    DeviceArray<double> d_a(CASES, a), d_b(CASES, b), d_results(CASES);
    apply<T><<<1, CASES>>>(function, d_a.data, d_b.data, d_results.data);
    double *results = d_results.download();
    report_near(sweep.name, 2 * sweep.relative, 2 * sweep.absolute, results, CASES,
                sizeof(T) == 8 ? 17 : 9);
    free(results);
}

// Local types cannot be a kernel's template arguments, so each function is declared first.
// clang-format off
#define PTX(X, id, op, ...) \
    X(id, float, op, asm(op " %0, %1;" : "=f"(a) : "f"(a)); return a, __VA_ARGS__)
#define PTX_2(X, id, op, ...) \
    X(id, float, op, asm(op " %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b)); return a, __VA_ARGS__)
#define PTX_FTZ(X, SHAPE, id, op, ...) \
    SHAPE(X, id, op ".f32", __VA_ARGS__) SHAPE(X, id##_ftz, op ".ftz.f32", __VA_ARGS__)
#define PTX_F64(X, id, op, ...) \
    X(id, double, op, asm(op " %0, %1;" : "=d"(a) : "d"(a)); return a, __VA_ARGS__)
#define PTX_F16(X, id, op, ...) \
    X(id, float, op, asm("{ .reg .b16 h; cvt.rn.f16.f32 h, %1; " op " h, h; cvt.f32.f16 %0, h; }" \
                         : "=f"(a) : "f"(a)); return a, __VA_ARGS__)
#define PTX_F16X2(X, id, op, ...) \
    X(id, float, op, asm("{ .reg .b32 p; .reg .b16 l, h; cvt.rn.f16x2.f32 p, %1, %2; " op " p, p; " \
                         "mov.b32 {l, h}, p; cvt.f32.f16 %0, h; }" : "=f"(a) : "f"(a), "f"(b)); \
      return a, __VA_ARGS__)
#define F32(X, call, id, low, high, ulps) \
    X(id##_f32, float, #call, return call, low, high, ulps * F32_ULP, ulps * F32_TINY)
#define F64(X, call, id, low, high, ulps) \
    X(id##_f64, double, #call, return call, low, high, ulps * F64_ULP, 0)

#define FUNCTIONS(X) \
    PTX_FTZ(X, PTX, rcp, "rcp.approx", -100, 100, F32_ULP, F32_TINY) \
    PTX_FTZ(X, PTX, sqrt, "sqrt.approx", 0, 1e6, F32_ULP, 0) \
    PTX_FTZ(X, PTX, rsqrt, "rsqrt.approx", 0, 1e6, exp2(-22.9), 0) \
    PTX_FTZ(X, PTX, sin, "sin.approx", -6.28, 6.28, 0, exp2(-20.5), 6.28) \
    PTX_FTZ(X, PTX, cos, "cos.approx", -6.28, 6.28, 0, exp2(-20.5), 6.28) \
    PTX_FTZ(X, PTX, lg2, "lg2.approx", 0, 8, 0x1p-22, 0x1p-22) \
    PTX_FTZ(X, PTX, ex2, "ex2.approx", -30, 30, 2 * F32_ULP, F32_TINY) \
    PTX_FTZ(X, PTX_2, div, "div.approx", -100, 100, 2 * F32_ULP, 2 * F32_TINY) \
    PTX_FTZ(X, PTX_2, div_full, "div.full", -100, 100, 2 * F32_ULP, 2 * F32_TINY) \
    PTX(X, tanh, "tanh.approx.f32", -4, 4, 0x1p-11, 0) \
    PTX_F64(X, rcp_coarse, "rcp.approx.ftz.f64", -100, 100, 0x1p-20, 0) \
    PTX_F64(X, rsqrt_coarse, "rsqrt.approx.ftz.f64", 0, 100, 0x1p-20, 0) \
    PTX_F64(X, rsqrt_fine, "rsqrt.approx.f64", 0, 100, F64_ULP, 0) \
    PTX_F16(X, ex2_half, "ex2.approx.f16", -20, 15, exp2(-9.9), 0x1p-25) \
    PTX_F16(X, tanh_half, "tanh.approx.f16", -4, 4, 0, exp2(-10.987)) \
    PTX_F16X2(X, ex2_pair, "ex2.approx.f16x2", -20, 15, exp2(-9.9), 0x1p-25) \
    PTX_F16X2(X, tanh_pair, "tanh.approx.f16x2", -4, 4, 0, exp2(-10.987)) \
    F32(X, expf(a), exp, -80, 80, 2) F32(X, expm1f(a), expm1, -2, 2, 1) \
    F32(X, logf(a), log, 0, 100, 1) F32(X, log10f(a), log10, 0, 100, 2) \
    F32(X, sinf(a), sin, -1e6, 1e6, 2) F32(X, cosf(a), cos, -10, 10, 2) \
    F32(X, tanf(a), tan, -10, 10, 4) F32(X, asinf(a), asin, -1, 1, 2) \
    F32(X, atan2f(a, b), atan2, -5, 5, 3) F32(X, tanhf(a), tanh, -5, 5, 2) \
    F32(X, powf(a, b), pow, 0, 9, 4) F32(X, cbrtf(a), cbrt, -99, 99, 1) \
    F32(X, hypotf(a, b), hypot, -99, 99, 3) F32(X, erff(a), erf, -3, 3, 2) \
    F32(X, tgammaf(a), tgamma, 0, 20, 5) F32(X, fmodf(a, b), fmod, -99, 99, 0) \
    F32(X, roundf(a), round, -9, 9, 0) F32(X, remainderf(a, b), remainder, -99, 99, 0) \
    F64(X, exp(a), exp, -600, 600, 1) F64(X, log(a), log, 0, 100, 1) \
    F64(X, sin(a), sin, -1e12, 1e12, 2) F64(X, tan(a), tan, -10, 10, 2) \
    F64(X, acos(a), acos, -1, 1, 2) F64(X, atan2(a, b), atan2, -5, 5, 2) \
    F64(X, tanh(a), tanh, -5, 5, 1) F64(X, pow(a, b), pow, 0, 9, 2) \
    F64(X, cbrt(a), cbrt, -99, 99, 1) F64(X, rsqrt(a), rsqrt, 0, 99, 1) \
    F64(X, erfc(a), erfc, -3, 9, 5) F64(X, fmod(a, b), fmod, -99, 99, 0) \
    X(half_exp, float, "hexp", return hexp(__half(a)), -9, 9, 0x1p-10, 0x1p-25) \
    X(half_log, float, "hlog", return hlog(__half(a)), 0, 99, 0x1p-10, 0x1p-25) \
    X(half_div, float, "__hdiv", return __half(a) / __half(b), -99, 99, 0x1p-10, 0x1p-25) \
    X(bfloat_sum, float, "bfloat16 a * b + a", \
      return __nv_bfloat16(a) * __nv_bfloat16(b) + __nv_bfloat16(a), -9, 9, 0, 0) \
    X(bfloat_sqrt, float, "bfloat16 hsqrt", return hsqrt(__nv_bfloat16(a)), 0, 99, 0x1p-7, 0)

#define DECLARE(id, T, name, body, ...) \
    struct Function_##id { __device__ T operator()(T a, T b) const { body; } };
#define SWEEP(id, T, name, body, ...) sweep<T>({name, __VA_ARGS__}, Function_##id());
// clang-format on

FUNCTIONS(DECLARE)

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    FUNCTIONS(SWEEP)
}
