// A fat binary is a header and a row of images, each with a header of its own.
#include "host/debuginfo/fatbin.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>

#define FATBIN_MAGIC 0xba55ed50u
enum { IMAGE_PTX = 1, IMAGE_CUBIN = 2 };

// The start of both kinds of header.
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
} ImageHeader;

typedef struct {
    const char *start;
    size_t size;
} Span;

// Empty unless the part lies wholly inside.
static Span part_of(Span whole, uint64_t offset, uint64_t size) {
    if (!whole.start || offset > whole.size || size > whole.size - offset)
        return (Span){0};
    return (Span){whole.start + offset, size};
}

static bool read_at(Span whole, uint64_t offset, void *value, size_t size) {
    Span part = part_of(whole, offset, size);
    if (part.start)
        memcpy(value, part.start, size);
    return part.start != NULL;
}

static Span find_image(Span fatbin, int kind) {
    FatbinHeader header;
    if (!read_at(fatbin, 0, &header, sizeof header) || header.magic != FATBIN_MAGIC)
        return (Span){0};
    Span images = part_of(fatbin, header.header_size, header.size);
    ImageHeader image;
    for (uint64_t offset = 0; read_at(images, offset, &image, sizeof image);) {
        Span contents = part_of(images, offset + image.header_size, image.size);
        if (!contents.start || image.header_size < sizeof image)
            break;
        if (image.kind == kind)
            return contents;
        offset += image.header_size + image.size;
    }
    return (Span){0};
}

const char *fatbin_ptx(const void *fatbin, size_t size, size_t *length) {
    Span ptx = find_image((Span){fatbin, size}, IMAGE_PTX);
    if (!ptx.start)
        return NULL;
    *length = strnlen(ptx.start, ptx.size);
    return memmem(ptx.start, *length, "\n.address_size", strlen("\n.address_size")) ? ptx.start
                                                                                    : NULL;
}

static bool is_code_of(Span names, uint32_t name_offset, const char *kernel) {
    static const char prefix[] = ".text.";
    size_t prefix_length = sizeof prefix - 1, kernel_size = strlen(kernel) + 1;
    Span name = part_of(names, name_offset, prefix_length + kernel_size);
    return name.start && !memcmp(name.start, prefix, prefix_length) &&
           !memcmp(name.start + prefix_length, kernel, kernel_size);
}

// In code for compute capability 8.0, the count is the top byte of the section's sh_info.
int fatbin_kernel_registers(const void *fatbin, size_t size, const char *mangled_name) {
    Span cubin = find_image((Span){fatbin, size}, IMAGE_CUBIN);
    Elf64_Ehdr elf;
    Elf64_Shdr section;
    if (!read_at(cubin, 0, &elf, sizeof elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    Span sections = part_of(cubin, elf.e_shoff, elf.e_shnum * sizeof section);
    if (!read_at(sections, elf.e_shstrndx * sizeof section, &section, sizeof section))
        return 0;
    Span names = part_of(cubin, section.sh_offset, section.sh_size);
    for (size_t i = 0; read_at(sections, i * sizeof section, &section, sizeof section); i++)
        if (is_code_of(names, section.sh_name, mangled_name))
            return (int)(section.sh_info >> 24);
    return 0;
}
