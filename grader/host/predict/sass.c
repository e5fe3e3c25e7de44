#include "host/predict/sass.h"

// The low nine bits. The next three say which kinds of operand follow.
enum {
    MOV = 0x002,
    VOTE = 0x006,
    IMAD = 0x024,
    IMAD_WIDE = 0x025,
    IMAD_HIGH = 0x027,
    VOTEU = 0x086,
    DEPBAR = 0x11a,
    CALL = 0x144,
    BRA = 0x147,
    EXIT = 0x14d,
    RET = 0x150,
    LD = 0x180,
    STL = 0x187,
    STS = 0x188,
    ATOMS = 0x18c,
};

enum { ALWAYS = 7, ZERO_REGISTER = 0xff, ADD_POPULATION = 11 };

// The first range that holds an opcode counts.
static const struct {
    uint16_t first, last;
    SassUnit unit;
} units[] = {
    {0x020, 0x023, UNIT_FP32},             // FMUL, FADD, FFMA
    {0x024, 0x027, UNIT_INTEGER_MULTIPLY}, // IMAD, IDP
    {0x028, 0x02b, UNIT_FP64},             // DMUL, DADD, DSETP, DFMA
    {0x030, 0x035, UNIT_FP32},             // HADD2, HFMA2, HSET2
    {0x036, 0x036, UNIT_INTEGER_MULTIPLY}, // VIADD
    {0x037, 0x037, UNIT_TENSOR},           // IMMA
    {0x03a, 0x03a, UNIT_SHUFFLE},          // MOVM
    {0x03b, 0x03b, UNIT_MEMORY},           // LDSM
    {0x03c, 0x03d, UNIT_TENSOR},           // HMMA
    {0x03f, 0x03f, UNIT_TENSOR},           // DMMA
    {0x000, 0x07f, UNIT_INTEGER},          // IADD3, LOP3, SHF, ISETP, FSETP, SEL, MOV, ...
    {0x100, 0x109, UNIT_SPECIAL},          // FLO, BREV, FCHK, F2F, F2I, I2F, FRND, MUFU, POPC
    {0x110, 0x113, UNIT_WIDE_CONVERSION},  // F2F, F2I, I2F, FRND
    {0x11d, 0x11d, UNIT_BARRIER},          // BAR
    {0x160, 0x16f, UNIT_TEXTURE},          // TEX, TLD
    {0x182, 0x182, UNIT_CONSTANT},         // LDC
    {0x183, 0x183, UNIT_LOCAL},            // LDL
    {0x187, 0x187, UNIT_LOCAL},            // STL
    {0x189, 0x189, UNIT_SHUFFLE},          // SHFL
    {0x180, 0x18e, UNIT_MEMORY},           // LD, LDG, LDS, ST, STG, STS, ATOM, ATOMS, RED
    {0x192, 0x192, UNIT_FENCE},            // MEMBAR
    {0x1a1, 0x1a1, UNIT_SHUFFLE},          // MATCH
    {0x1a3, 0x1a9, UNIT_MEMORY},           // ATOMG, REDG
    {0x1ae, 0x1ae, UNIT_ASYNC_COPY},       // LDGSTS
    {0x1c4, 0x1c4, UNIT_SHUFFLE},          // REDUX
};

static uint32_t field(uint64_t word, int first, int bits) {
    return (uint32_t)(word >> first & ((1ull << bits) - 1));
}

static SassUnit unit_of(uint32_t opcode) {
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (opcode >= units[i].first && opcode <= units[i].last)
            return units[i].unit;
    return UNIT_OTHER;
}

// In instructions, from the next one.
static int32_t branch_distance(uint64_t low, int architecture) {
    int32_t upper = (int32_t)(low >> 32);
    return architecture < 90 ? upper >> 4
                             : (int32_t)((uint32_t)(upper >> 2) << 6 | field(low, 18, 6));
}

static uint8_t passes_of(uint32_t opcode, uint64_t high) {
    enum { BITS_64 = 5, BITS_128 = 6 };
    uint32_t width = opcode >= LD && opcode <= STS ? field(high, 9, 3) : 0;
    return width == BITS_128                                                ? 4
           : width == BITS_64 || opcode == IMAD_WIDE || opcode == IMAD_HIGH ? 2
                                                                            : 1;
}

SassInstruction sass_decode(const CubinKernel *kernel, uint32_t index) {
    RawInstruction raw = kernel->instructions.items[index];
    uint32_t opcode = field(raw.low, 0, 9);
    SassFlow flow = opcode == BRA    ? FLOW_BRANCH
                    : opcode == CALL ? FLOW_CALL
                    : opcode == RET  ? FLOW_RETURN
                    : opcode == EXIT ? FLOW_EXIT
                                     : FLOW_ON;
    // A branch may have a second predicate, or be taken only by a warp that has diverged.
    bool has_condition =
        opcode == BRA && (field(raw.high, 23, 4) != ALWAYS || field(raw.low, 32, 2));
    return (SassInstruction){
        .ptx_line = raw.ptx_line,
        .opcode = opcode,
        .unit = unit_of(opcode),
        .flow = flow,
        .target = index + 1 + (uint32_t)branch_distance(raw.low, kernel->architecture),
        .is_guarded = field(raw.low, 12, 4) != ALWAYS || has_condition,
        .is_move = opcode == MOV || (opcode == IMAD && field(raw.low, 24, 8) == ZERO_REGISTER),
        .is_vote = opcode == VOTE || opcode == VOTEU,
        .is_local_store = opcode == STL,
        .counts_lanes = opcode == ATOMS && field(raw.high, 23, 4) == ADD_POPULATION,
        .awaits_copies = opcode == DEPBAR && !field(raw.low, 38, 6),
        .passes = passes_of(opcode, raw.high),
        .stall = field(raw.high, 41, 4),
        .result_scoreboard = field(raw.high, 46, 3),
        .operand_scoreboard = field(raw.high, 49, 3),
        .awaited = field(raw.high, 52, SCOREBOARDS)};
}
