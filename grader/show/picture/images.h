// The images of a lab that works on them.
#pragma once

#include "show/picture/picture.h"

typedef struct {
    const char *title;
    size_t rows, columns;
    const float *floats; // or else
    const double *doubles;
} Image;

// The input, the result and, if that is wrong, what it should be. They belong to the picture.
typedef struct {
    Image items[3];
    int count;                 // 0 in a lab without images
    double darkest, brightest; // in the input and the right result
} Images;

Images picture_images(const Picture *picture);
// The brightness, from 0 to just under 1, or NAN, in the middle of one of rows x columns patches.
double image_sample(const Images *images, const Image *image, size_t row, size_t rows,
                    size_t column, size_t columns);
