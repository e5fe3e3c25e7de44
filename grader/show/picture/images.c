#include "show/picture/images.h"

#include <math.h>

Images picture_images(const Picture *picture) {
    const ElementMap *map = &picture->result;
    Images images = {.darkest = INFINITY, .brightest = -INFINITY};
    if (!picture->actual || !map->is_matrix || !picture_is_kind(picture, "image"))
        return images;
    LIST_FOR_EACH (input, &picture->arguments)
        if (input->values && !images.count)
            images.items[images.count++] =
                (Image){input->name, input->rows, input->columns, input->values, NULL};
    images.items[images.count++] = (Image){"yours", map->rows, map->columns, NULL, picture->actual};
    if (map->wrong)
        images.items[images.count++] =
            (Image){"expected", map->rows, map->columns, NULL, picture->expected};
    for (int64_t i = 0; i < map->count; i++) {
        images.darkest = fmin(images.darkest, picture->expected[i]);
        images.brightest = fmax(images.brightest, picture->expected[i]);
    }
    const Image *first = images.items;
    for (size_t i = 0; first->floats && i < first->rows * first->columns; i++) {
        images.darkest = fmin(images.darkest, first->floats[i]);
        images.brightest = fmax(images.brightest, first->floats[i]);
    }
    return images;
}

double image_sample(const Images *images, const Image *image, size_t row, size_t rows,
                    size_t column, size_t columns) {
    size_t index = (2 * row + 1) * image->rows / (2 * rows) * image->columns +
                   (2 * column + 1) * image->columns / (2 * columns);
    double value = image->floats ? image->floats[index] : image->doubles[index];
    double range = images->brightest > images->darkest ? images->brightest - images->darkest : 1;
    return isfinite(value) ? fmin(fmax((value - images->darkest) / range, 0), 0.999) : NAN;
}
