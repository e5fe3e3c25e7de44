// Every exact scalar instruction, on 2,048 sets of operands each. One thread takes one set.
#include "instruction_list.h"
#include "operands.h"

enum { BLOCK = 128 };

// The register that holds each kind of operand: its C type, then its constraint.
// clang-format off
#define REGISTER_none(X) X(uint32_t, "r")
#define REGISTER_pred(X) X(uint32_t, "r")
#define REGISTER_count(X) X(uint32_t, "r")
#define REGISTER_i8(X) X(uint32_t, "r")
#define REGISTER_i16(X) X(uint16_t, "h")
#define REGISTER_i32(X) X(uint32_t, "r")
#define REGISTER_i64(X) X(uint64_t, "l")
#define REGISTER_f16(X) X(uint16_t, "h")
#define REGISTER_bf16(X) X(uint16_t, "h")
#define REGISTER_f16x2(X) X(uint32_t, "r")
#define REGISTER_bf16x2(X) X(uint32_t, "r")
#define REGISTER_f32(X) X(uint32_t, "r")
#define REGISTER_f64(X) X(uint64_t, "l")
// clang-format on
#define C_TYPE(type, constraint) type
#define CONSTRAINT(type, constraint) constraint
#define SOURCE(kind, index)                                                                        \
    REGISTER_##kind(CONSTRAINT)((REGISTER_##kind(C_TYPE))operands.of[kind][index])

struct Operands {
    uint64_t of[KINDS][SOURCES];
};

#define INSTRUCTION(name, ptx, R, A, B, C, D)                                                      \
    {                                                                                              \
        REGISTER_##R(C_TYPE) value;                                                                \
        asm volatile(ptx                                                                           \
                     : "=" REGISTER_##R(CONSTRAINT)(value)                                         \
                     : SOURCE(A, 0), SOURCE(B, 1), SOURCE(C, 2), SOURCE(D, 3), "l"(in_global),     \
                       "r"(in_shared));                                                            \
        asm volatile("st.global.u64 [%0], %1;" ::"l"(result), "l"((uint64_t)value));               \
        result += CASES;                                                                           \
    }
#define KERNEL(family, list)                                                                       \
    __global__ void family(const Operands *all_operands, uint64_t *scratch, uint64_t *results) {   \
        __shared__ uint64_t shared[BLOCK];                                                         \
        int test = blockIdx.x * BLOCK + threadIdx.x;                                               \
        Operands operands = all_operands[test];                                                    \
        size_t in_global = __cvta_generic_to_global(scratch + test);                               \
        uint32_t in_shared = __cvta_generic_to_shared(shared + threadIdx.x);                       \
        uint64_t *result = (uint64_t *)__cvta_generic_to_global(results + test);                   \
        list                                                                                       \
    }
EACH_FAMILY(KERNEL)
#undef INSTRUCTION

struct Instruction {
    const char *name;
    Kind sources[SOURCES];
};

#define INSTRUCTION(name, ptx, R, A, B, C, D) {name, {A, B, C, D}},
#define TABLE(family, list) static const Instruction family##_table[] = {list};
EACH_FAMILY(TABLE)

static Operands operands[CASES];

static void dump(const Instruction &instruction, const uint64_t *results) {
    for (int test = 0; test < CASES; test++) {
        printf("%s:", instruction.name);
        for (int i = 0; i < SOURCES; i++)
            printf(" %llx", (unsigned long long)operands[test].of[instruction.sources[i]][i]);
        printf(" = %llx\n", (unsigned long long)results[test]);
    }
}

static void sweep(void (*kernel)(const Operands *, uint64_t *, uint64_t *),
                  const Instruction *instructions, int instruction_count) {
    DeviceArray<Operands> inputs(CASES, operands);
    DeviceArray<uint64_t> scratch(CASES), outputs(instruction_count * CASES);
    kernel<<<CASES / BLOCK, BLOCK>>>(inputs.data, scratch.data, outputs.data);
    uint64_t *results = outputs.download();
    for (int i = 0; i < instruction_count; i++) {
        if (is_dumped(instructions[i].name))
            dump(instructions[i], results + i * CASES);
        else
            report(instructions[i].name, results + i * CASES, CASES);
    }
    free(results);
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    for (int test = 0; test < CASES; test++)
        for (int kind = 0; kind < KINDS; kind++)
            for (int i = 0; i < SOURCES; i++)
                operands[test].of[kind][i] = make_operand((Kind)kind, i, test);
#define SWEEP(family, list) sweep(family, family##_table, COUNT_OF(family##_table));
    EACH_FAMILY(SWEEP)
}
