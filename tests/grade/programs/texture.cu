#define PARAMETERS const float *in, int in_width, int in_height, float *out, int width, int height
#define VARIANT(name) extern "C" void name(PARAMETERS)
#define ARGUMENTS in, in_width, in_height, out, width, height
#define TILES dim3(cover(width, 16), cover(height, 16)), dim3(16, 16)

struct Pitched {
    float *pixels;
    size_t pitch;
    cudaTextureObject_t texture;
    Pitched(const float *in, int width, int height, bool is_filtered) {
        cudaMallocPitch(&pixels, &pitch, 4 * width, height);
        cudaMemcpy2D(pixels, pitch, in, 4 * width, 4 * width, height, cudaMemcpyHostToDevice);
        cudaResourceDesc resource = {cudaResourceTypePitch2D};
        resource.res.pitch2D = {pixels, cudaCreateChannelDesc<float>(), size_t(width),
                                size_t(height), pitch};
        cudaTextureDesc reading = {{cudaAddressModeClamp, cudaAddressModeClamp}};
        reading.filterMode = is_filtered ? cudaFilterModeLinear : cudaFilterModePoint;
        reading.normalizedCoords = is_filtered;
        cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
    }
    ~Pitched() {
        cudaDestroyTextureObject(texture);
        cudaFree(pixels);
    }
};

// expect pitched_and_normalised: pass
__global__ void fetch(cudaTextureObject_t image, float *out, int width, int height) {
    if (COLUMN < width && ROW < height)
        out[ROW * width + COLUMN] =
            tex2D<float>(image, (COLUMN + 0.5f) / width, (ROW + 0.5f) / height);
}
VARIANT(pitched_and_normalised) {
    Pitched image(in, in_width, in_height, true);
    OnGpu<float> y(width * height);
    fetch<<<TILES>>>(image.texture, y.at, width, height);
    y.fetch(out, width * height);
}

template <bool FETCHES> __global__ void blend(cudaTextureObject_t image, int pitch, PARAMETERS) {
    float x = (COLUMN + 0.5f) * in_width / width - 0.5f,
          y = (ROW + 0.5f) * in_height / height - 0.5f;
    float sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int column = floorf(x) + corner % 2, row = floorf(y) + corner / 2;
        int at = min(max(row, 0), in_height - 1) * pitch + min(max(column, 0), in_width - 1);
        float pixel = FETCHES ? tex2D<float>(image, column, row) : in[at]; // <- texture_left_unused
        sum += (1 - fabsf(x - column)) * (1 - fabsf(y - row)) * pixel;
    }
    if (COLUMN < width && ROW < height)
        out[ROW * width + COLUMN] = sum;
}
template <bool FETCHES> void by_hand(PARAMETERS) {
    Pitched image(in, in_width, in_height, false);
    OnGpu<float> y(width * height);
    blend<FETCHES><<<TILES>>>(image.texture, image.pitch / 4, image.pixels, in_width, in_height,
                              y.at, width, height);
    y.fetch(out, width * height);
}

// expect four_fetches_blended_by_hand: pass
VARIANT(four_fetches_blended_by_hand) {
    by_hand<true>(ARGUMENTS);
}

// expect texture_left_unused: memory-space 6 "`in` is read from global memory"
VARIANT(texture_left_unused) {
    by_hand<false>(ARGUMENTS);
}

// expect width_and_height_swapped: wrong-result 0
VARIANT(width_and_height_swapped) {
    pitched_and_normalised(in, in_height, in_width, out, width, height);
}

// expect white_overflows_a_byte: wrong-result 0 "exactly 0 and 1"
VARIANT(white_overflows_a_byte) {
    OnCpu<float> levels(in_width * in_height);
    for (int i = 0; i < in_width * in_height; i++)
        levels[i] = int(in[i] * 256) % 256 / 256.0f;
    pitched_and_normalised(levels.at, in_width, in_height, out, width, height);
}

// expect at_most_256_rows: grid-too-small 0 "out_height = 300"
VARIANT(at_most_256_rows) {
    Pitched image(in, in_width, in_height, true);
    OnGpu<float> y(width * height);
    dim3 grid(cover(width, 16), min(cover(height, 16), 16));
    fetch<<<grid, dim3(16, 16)>>>(image.texture, y.at, width, height);
    y.fetch(out, width * height);
}

// expect fetches_times_zero: memory-space 6 "a texture is read 0 times"
__global__ void pretend(cudaTextureObject_t image, float *out, int width, int height) {
    if (COLUMN < width && ROW < height)
        out[ROW * width + COLUMN] += 0 * tex2D<float>(image, 0.5f, 0.5f);
}
__global__ void negate(float *values, int n) {
    if (RANK < n)
        values[RANK] = -values[RANK];
}
VARIANT(fetches_times_zero) {
    Pitched image(in, in_width, in_height, true);
    OnGpu<float> x(in_width * in_height, in), y(width * height);
    for (int twice = 0; twice < 2; twice++)
        negate<<<cover(in_width * in_height), 256>>>(x.at, in_width * in_height);
    blend<false><<<TILES>>>(0, in_width, x.at, in_width, in_height, y.at, width, height);
    pretend<<<TILES>>>(image.texture, y.at, width, height);
    y.fetch(out, width * height);
}
