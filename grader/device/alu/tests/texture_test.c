#include "base/random.h"
#include "device/alu/formats.h"
#include "device/alu/texture.h"

#include <criterion/criterion.h>
#include <sys/mman.h>
#include <unistd.h>

static const float TEXELS[] = {10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120};

static TextureFormat floats(uint32_t width, uint32_t height, uint32_t depth) {
    return (TextureFormat){.kind = TEXEL_FLOAT,
                           .channels = 1,
                           .channel_bytes = 4,
                           .width = width,
                           .height = height,
                           .depth = depth,
                           .row_bytes = width * sizeof(float)};
}

static float fetch(const TextureFormat *format, TextureGeometry geometry, float x, float y,
                   float z) {
    TextureRequest request = {geometry, false, {f32_bits(x), f32_bits(y), f32_bits(z)}, -1};
    uint32_t result[4];
    texture_fetch(format, (const uint8_t *)TEXELS, &request, result);
    return f32_from_bits(result[0]);
}

Test(texture, address_modes) {
    static const float expected[] = {
        [TEXTURE_WRAP] = 20, [TEXTURE_CLAMP] = 40, [TEXTURE_MIRROR] = 30, [TEXTURE_BORDER] = -1};
    TextureFormat format = floats(4, 1, 1);
    format.border_color[0] = -1;
    format.normalized_coordinates = true;
    for (int mode = TEXTURE_WRAP; mode <= TEXTURE_BORDER; mode++) {
        format.address_mode[0] = mode;
        cr_expect_eq(fetch(&format, TEXTURE_1D, 1.3f, 0, 0), expected[mode], "mode %d", mode);
    }
}

Test(texture, wrapping_needs_normalized_coordinates) {
    TextureFormat format = floats(4, 1, 1);
    cr_expect_eq(fetch(&format, TEXTURE_1D, 5.5f, 0, 0), 40);
}

Test(texture, weights_are_whole_256ths) {
    TextureFormat format = floats(2, 2, 1);
    format.linear_filter = true;
    cr_expect_eq(fetch(&format, TEXTURE_2D, 1, 1, 0), 25);
    cr_expect_eq(fetch(&format, TEXTURE_2D, 0.6f, 0.5f, 0), 10 + 10 * 26 / 256.0f);
}

Test(texture, a_cube_face_follows_the_largest_component) {
    TextureFormat format = floats(1, 1, 6);
    cr_expect_eq(fetch(&format, TEXTURE_CUBE, 3, 1, -2), 10);
    cr_expect_eq(fetch(&format, TEXTURE_CUBE, 1, -3, 2), 40);
}

Test(texture, gather_gives_four_neighbours) {
    TextureFormat format = floats(2, 2, 1);
    uint32_t result[4];
    texture_fetch(&format, (const uint8_t *)TEXELS,
                  &(TextureRequest){TEXTURE_2D, false, {f32_bits(1), f32_bits(1)}, 0}, result);
    cr_expect_arr_eq(result, ((float[]){30, 40, 20, 10}), sizeof result);
}

Test(texture, linear_memory_is_zero_outside) {
    TextureFormat format = {.kind = TEXEL_SIGNED,
                            .channels = 1,
                            .channel_bytes = 1,
                            .width = 2,
                            .height = 1,
                            .depth = 1,
                            .row_bytes = 2,
                            .is_linear_memory = true};
    const uint8_t texels[] = {1, 0xfe};
    uint32_t result[4];
    texture_fetch(&format, texels, &(TextureRequest){TEXTURE_1D, true, {1}, -1}, result);
    cr_expect_eq((int32_t)result[0], -2);
    texture_fetch(&format, texels, &(TextureRequest){TEXTURE_1D, true, {2}, -1}, result);
    cr_expect_eq(result[0], 0);
}

// PTX may use any geometry on any texture. The texels fill a page between two that fault.
Test(texture, no_request_reads_outside_the_texels) {
    size_t page = sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_READ) == 0);
    uint64_t random = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t shape = random_next(&random);
        TextureFormat format = floats(page / 32, 1 << shape % 4, 8 >> shape % 4);
        format.linear_filter = shape & 4, format.normalized_coordinates = shape & 8;
        for (int axis = 0; axis < 3; axis++)
            format.address_mode[axis] = shape >> (8 + 2 * axis) & 3;
        TextureRequest request = {(shape >> 16) % 7, shape & 16, {0}, (int)((shape >> 32) % 5) - 1};
        for (int k = 0; k < 4; k++)
            request.coordinates[k] =
                (uint32_t)random_next(&random) & (shape & 32 ? UINT32_MAX : 0xff800000);
        uint32_t result[4];
        texture_fetch(&format, pages + page, &request, result);
        if (result[0] != 0)
            cr_assert_fail("request %d gave %x", i, result[0]);
    }
}
