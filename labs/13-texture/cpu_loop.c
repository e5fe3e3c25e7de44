#include "speed/cpu_loop.h"

// The two input pixels around an output pixel's centre, along one axis.
typedef struct {
    int before, after;
    float share; // of the one after
} Neighbours;

static Neighbours neighbours(int out, float scale, int in_size) {
    float at = ((float)out + 0.5f) * scale - 0.5f;
    at = at < 0 ? 0 : at;
    int before = (int)at;
    return (Neighbours){before, before + (before + 1 < in_size), at - (float)before};
}

static float blend(const float *row, Neighbours x) {
    return (1 - x.share) * row[x.before] + x.share * row[x.after];
}

void cpu_loop(const Argument *arguments, void *result) {
    const float *in = arguments[0].floats;
    int in_width = (int)arguments[0].columns, in_height = (int)arguments[0].rows;
    int out_width = (int)arguments[3].columns, out_height = (int)arguments[3].rows;
    float x_scale = (float)in_width / (float)out_width;
    float y_scale = (float)in_height / (float)out_height;
    float *out = result;
    for (int row = 0; row < out_height; row++) {
        Neighbours y = neighbours(row, y_scale, in_height);
        for (int col = 0; col < out_width; col++) {
            Neighbours x = neighbours(col, x_scale, in_width);
            out[row * out_width + col] = (1 - y.share) * blend(in + y.before * in_width, x) +
                                         y.share * blend(in + y.after * in_width, x);
        }
    }
}
