#include "device/ptx/ptx.h"

#include <criterion/criterion.h>
#include <string.h>

static Arena arena;
static Text error;

static const PtxModule *parse(const char *text) {
    return ptx_parse(&arena, text, strlen(text), &error);
}

static const char kernel[] =
    ".version 9.0 .target sm_80, debug .address_size 64\n"
    ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);\n"
    ".visible .entry k(.param .u64 .ptr .global .align 4 p, .param .align 8 .b8 s[24])\n"
    ".maxntid 16, 8, 1 .minnctapersm 2 {\n"
    "  .reg .pred %p<2>; .reg .b32 %r<12>; .reg .b64 %rd<3>;\n"
    "  .loc 1 7 3\n"
    "  .loc 2 90 5, function_name $L__info_string0+4, inlined_at 1 7 3\n"
    "again: @!%p1 ld.global.L1::evict_last.v2.u32 {%r1, _}, [%rd2+-8];\n"
    "  { .reg.pred %p1; again: shfl.sync.down.b32 %r11|%p1,%r1,0x1f,0f3F800000; bra again; }\n"
    "  bra again; /* done */ }\n"
    ".file 1 \"caf\\303\\251 1.cu\" .section .debug_str { $L__info_string0: .b8 95,0 }\n";

Test(ptx, reads_a_signature) {
    const PtxModule *module = parse(kernel);
    cr_assert_not_null(module, "%s", text_string(&error));
    cr_assert_eq(module->function_count, 1);
    const PtxFunction *function = &module->functions[0];
    cr_assert_eq(function->max_threads, 128);
    cr_assert_eq(function->variables[0].align, 8);
    cr_assert_eq(function->variables[1].size, 24);
    cr_assert_str_eq(module->files[0].path, "café 1.cu");
}

Test(ptx, reads_operands_and_inlined_locations) {
    const PtxInstruction *load = &parse(kernel)->functions[0].instructions[0];
    cr_assert_str_eq(load->opcode, "ld.global.L1::evict_last.v2.u32");
    cr_assert(load->guard->negated);
    cr_assert_eq(load->operands[0].items[1].kind, PTX_SINK);
    cr_assert_eq(load->operands[1].index, 2 + 12 + 2);
    cr_assert_eq(load->operands[1].value, -8);
    cr_assert_eq(load->location->line, 90);
    cr_assert_eq(load->location->inlined_at->line, 7);
}

Test(ptx, inner_scopes_hide_registers_and_labels) {
    const PtxInstruction *code = parse(kernel)->functions[0].instructions;
    cr_assert_eq(code[0].guard->index, 1);
    cr_assert_eq(code[1].operands[0].items[1].index, 17);
    cr_assert_eq(code[2].operands[0].index, 1);
    cr_assert_eq(code[3].operands[0].index, 0);
}

Test(ptx, reads_initial_values) {
    const PtxModule *module = parse(".global .attribute(.managed) .f32 m = -1.5;"
                                    ".global .u64 t[3] = {1, generic(m)+4};"
                                    ".const .u8 packed[] = {7, 0xFF00(t)};");
    cr_assert(module->variables[0].is_managed);
    cr_assert_arr_eq(module->variables[0].initial, "\0\0\xc0\xbf", 4);
    cr_assert_eq(module->variables[1].relocations[0].offset, 8);
    cr_assert_eq(module->variables[1].relocations[0].addend, 4);
    cr_assert_eq(module->variables[2].size, 2);
    cr_assert_eq(module->variables[2].relocations[0].shift, 8);
}

Test(ptx, names_the_line_of_an_error) {
    cr_assert_null(parse(".entry k() {\n.reg .b32 %r<99999999>;\n}"));
    cr_assert_str_eq(error.data, "line 2: expected a smaller number before '99999999'");
}

Test(ptx, refuses_a_function_cut_short) {
    for (const char *end = strstr(kernel, ".visible") + 1; end < strstr(kernel, "}\n.file"); end++)
        cr_assert_null(ptx_parse(&arena, kernel, end - kernel, &error));
}

Test(ptx, finds_source_names) {
    static const char *const names[][2] = {
        {"_Z3addPKfS0_Pfi", "add"}, {"_ZZ5tiledILi32EEvPKfE2As", "As"},
        {"_ZZ1kvE4tile_0", "tile"}, {"_ZN2ns6detail4scanIiEEvPT_", "scan"},
        {"_ZL7counter", "counter"}, {"plain", "plain"},
        {"_Z99short", "_Z99short"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_assert_str_eq(ptx_source_name(&arena, names[i][0]), names[i][1]);
}
