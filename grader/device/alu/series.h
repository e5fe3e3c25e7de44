// Power series for the approximate instructions, without branches so that they vectorise.
#pragma once

#include "base/alloc.h"
#include "device/alu/formats.h"

// The coefficients start with the constant term.
static inline double polynomial(double x, const double *coefficients, size_t count) {
    // Two chains, of the even and the odd powers, which the processor overlaps.
    double square = x * x, sums[2] = {0, 0};
#pragma GCC unroll 10
    for (size_t i = count; i-- > 0;)
        sums[i % 2] = i + 2 >= count ? coefficients[i] : sums[i % 2] * square + coefficients[i];
    return sums[0] + x * sums[1];
}

// For x between -200 and 200.
static inline double two_to_the_small(double x) {
    static const double exp_series[] = {1,           1,           1.0 / 2,   1.0 / 6,
                                        1.0 / 24,    1.0 / 120,   1.0 / 720, 1.0 / 5040,
                                        1.0 / 40320, 1.0 / 362880};
    int whole = (int)(x + 200.5) - 200;
    return polynomial((x - whole) * M_LN2, exp_series, COUNT_OF(exp_series)) * power_of_two(whole);
}
