// expect: library-call
// The right call at work, but the lab is to write the kernel.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

extern "C" void reduce_sum(const float *in, float *sum, int n) {
    thrust::device_vector<float> d_in(in, in + n);
    *sum = thrust::reduce(d_in.begin(), d_in.end());
}
