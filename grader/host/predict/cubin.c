#include "host/predict/cubin.h"

#include "base/text.h"

#include <gelf.h>
#include <string.h>

enum { INSTRUCTION_BYTES = 16 };

typedef struct {
    const uint8_t *start, *at, *end;
} Reader;

// With a NULL `start` if there is none.
static Reader open_section(Elf *elf, const char *name, size_t *index) {
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        const char *own =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        Elf_Data *data = own && equal(own, name) ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            if (index)
                *index = elf_ndxscn(section);
            return (Reader){data->d_buf, data->d_buf, (uint8_t *)data->d_buf + data->d_size};
        }
    }
    return (Reader){0};
}

static void skip(Reader *reader, uint64_t bytes) {
    reader->at = bytes < (uint64_t)(reader->end - reader->at) ? reader->at + bytes : reader->end;
}

// Past the end it reads zeros.
static uint64_t take(Reader *reader, int bytes) {
    uint64_t value = 0;
    for (int i = 0; i < bytes && reader->at < reader->end; i++)
        value |= (uint64_t)*reader->at++ << 8 * i;
    return value;
}

static uint64_t take_leb128(Reader *reader, bool is_signed) {
    uint64_t value = 0, byte = 0x80;
    int shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take(reader, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | ~0ull << shift : value;
}

static Elf64_Sym symbol_at(Reader symbols, uint64_t index) {
    Elf64_Sym symbol = {0};
    if (index < (uint64_t)(symbols.end - symbols.start) / sizeof symbol)
        memcpy(&symbol, symbols.start + index * sizeof symbol, sizeof symbol);
    return symbol;
}

// ---- Lines: a DWARF 2 line program, whose "source" is the PTX ----

// Where the sequence of a section's code says where it starts; 0 if nowhere.
static uint64_t find_sequence(Elf *elf, Reader symbols, size_t code_section) {
    for (int has_addend = 0; has_addend < 2; has_addend++) {
        Reader fixes = open_section(
            elf, has_addend ? ".rela.nv_debug_line_sass" : ".rel.nv_debug_line_sass", NULL);
        while (fixes.at < fixes.end) {
            uint64_t offset = take(&fixes, 8);
            Elf64_Sym symbol = symbol_at(symbols, ELF64_R_SYM(take(&fixes, 8)));
            if (!take(&fixes, has_addend ? 8 : 0) && symbol.st_shndx == code_section &&
                !symbol.st_value)
                return offset;
        }
    }
    return 0;
}

// A row stands for the code up to the next one, so only its first instruction is marked here.
static void read_lines(Reader program, uint64_t sequence, CubinKernel *kernel) {
    enum { EXTENDED, COPY, ADVANCE_ADDRESS, ADVANCE_LINE, SET_FILE, SET_COLUMN, ADD_CONSTANT = 8 };
    enum { LENGTHS_BYTES = 10, END_SEQUENCE = 1 };
    skip(&program, LENGTHS_BYTES);
    uint64_t step = take(&program, 2) & 0xff, address = 0, line = 1;
    int64_t line_base = (int64_t)(take(&program, 1) ^ 0x80) - 0x80;
    uint64_t line_range = take(&program, 1), first_special = take(&program, 1);
    program.at = program.start;
    skip(&program, sequence + sizeof address);
    while (line_range && program.at < program.end) {
        uint64_t opcode = take(&program, 1);
        if (opcode >= first_special) {
            address += (opcode - first_special) / line_range * step;
            line += (uint64_t)line_base + (opcode - first_special) % line_range;
        } else if (opcode == EXTENDED) {
            uint64_t length = take_leb128(&program, false);
            if (take(&program, 1) == END_SEQUENCE)
                return;
            skip(&program, length - 1);
        } else if (opcode == ADVANCE_ADDRESS) {
            address += take_leb128(&program, false) * step;
        } else if (opcode == ADD_CONSTANT) {
            address += (255 - first_special) / line_range * step;
        } else if (opcode >= ADVANCE_LINE && opcode <= SET_COLUMN) {
            uint64_t operand = take_leb128(&program, opcode == ADVANCE_LINE);
            line += opcode == ADVANCE_LINE ? operand : 0;
        }
        if ((opcode >= first_special || opcode == COPY) &&
            address / INSTRUCTION_BYTES < kernel->instructions.count)
            kernel->instructions.items[address / INSTRUCTION_BYTES].ptx_line = (uint32_t)line;
    }
}

// ---- The rest ----

// .nv.info is a row of attributes, of which the sized ones have more bytes.
static void read_attributes(Reader attributes, Reader symbols, size_t code_section,
                            CubinKernel *kernel) {
    enum { FORMAT_SIZED = 4, FRAME_SIZE = 0x11, REGISTER_COUNT = 0x2f };
    while (attributes.at < attributes.end) {
        uint64_t format = take(&attributes, 1), kind = take(&attributes, 1);
        uint64_t size = take(&attributes, 2);
        Reader value = attributes;
        skip(&attributes, format == FORMAT_SIZED ? size : 0);
        if (symbol_at(symbols, take(&value, 4)).st_shndx != code_section)
            continue;
        if (kind == REGISTER_COUNT)
            kernel->registers = (int)take(&value, 1);
        if (kind == FRAME_SIZE)
            kernel->frame_bytes += (uint32_t)take(&value, 4);
    }
}

// They have no lines of their own, and would pass for more of the line before them.
static void clear_slow_paths(Elf *elf, Reader symbols, size_t code_section, CubinKernel *kernel) {
    size_t names = 0;
    open_section(elf, ".strtab", &names);
    for (size_t i = 0; i < (size_t)(symbols.end - symbols.start) / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = symbol_at(symbols, i);
        const char *name =
            symbol.st_shndx == code_section ? elf_strptr(elf, names, symbol.st_name) : NULL;
        uint64_t at = symbol.st_value / INSTRUCTION_BYTES,
                 end = at + symbol.st_size / INSTRUCTION_BYTES;
        for (; name && strstr(name, "$__cuda_") && at < end && at < kernel->instructions.count;
             at++)
            kernel->instructions.items[at].ptx_line = 0;
    }
}

// The flags have it in one place before CUDA 13, and in another since.
static int read_architecture(Elf *elf) {
    enum { LAST_OLD_ABI = 7 };
    GElf_Ehdr header = {0};
    gelf_getehdr(elf, &header);
    return (int)(header.e_flags >> (header.e_ident[EI_ABIVERSION] > LAST_OLD_ABI ? 8 : 0) & 0xff);
}

bool cubin_read_kernel(void *cubin, size_t size, const char *mangled_name, CubinKernel *kernel) {
    *kernel = (CubinKernel){0};
    elf_version(EV_CURRENT);
    Elf *elf = cubin ? elf_memory(cubin, size) : NULL;
    if (!elf)
        return false;
    char *name = xformat(".text.%s", mangled_name);
    size_t section = 0;
    Reader code = open_section(elf, name, &section), symbols = open_section(elf, ".symtab", NULL);
    while (code.at < code.end) {
        uint64_t low = take(&code, 8);
        LIST_PUSH(&kernel->instructions, (RawInstruction){low, take(&code, 8), 0});
    }
    uint64_t sequence = find_sequence(elf, symbols, section);
    if (sequence)
        read_lines(open_section(elf, ".nv_debug_line_sass", NULL), sequence, kernel);
    for (size_t i = 1; i < kernel->instructions.count; i++)
        if (!kernel->instructions.items[i].ptx_line)
            kernel->instructions.items[i].ptx_line = kernel->instructions.items[i - 1].ptx_line;
    clear_slow_paths(elf, symbols, section, kernel);
    read_attributes(open_section(elf, ".nv.info", NULL), symbols, section, kernel);
    kernel->architecture = read_architecture(elf);
    free(name);
    elf_end(elf);
    return kernel->instructions.count > 0;
}
