#define VARIANT(name) extern "C" void name(const float *gaps, int *steps, int n)

__global__ void advance(const float *gaps, int *steps, int from) {
    if (steps[from] >= 0 && gaps[from] < 1)
        steps[from + 1] = steps[from] + 1;
}

// expect start_values_from_the_host: pass not-on-gpu
VARIANT(start_values_from_the_host) {
    for (int i = 0; i < n; i++)
        steps[i] = i == 0 ? 0 : -1;
    OnGpu<float> x(n, gaps);
    OnGpu<int> y(n, steps);
    for (int from = 0; from + 1 < n; from++)
        advance<<<1, 1>>>(x.at, y.at, from);
    y.fetch(steps, n);
}
