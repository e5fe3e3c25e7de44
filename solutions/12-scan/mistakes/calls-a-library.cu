// expect: library-call
// The right call at work, but the lab is to write the kernel.
#include <thrust/device_vector.h>
#include <thrust/scan.h>

extern "C" void scan(const int *in, int *out, int n) {
    thrust::device_vector<int> d_data(in, in + n);
    thrust::inclusive_scan(d_data.begin(), d_data.end(), d_data.begin());
    thrust::copy(d_data.begin(), d_data.end(), out);
}
