// What can be known of a program before it runs. Most of it spares work: there can be no race on
// memory that nothing writes, so reads of it need no record.
#include "device/decode/decode.h"

// ---- Where stores may go ----

// What a 64-bit register may point into. Low bits: the buffer in that 8-byte parameter.
typedef uint64_t Origins;
enum { PARAMETER_ORIGINS = 60, MAX_ROUNDS = 32 };
#define ORIGIN_LOCAL (1ull << 60)
#define ORIGIN_SHARED (1ull << 61)
#define ORIGIN_VARIABLE (1ull << 62)
#define ORIGIN_UNKNOWN (1ull << 63)

static Origins preset_origins(const Preset *preset) {
    if (preset->kind == VALUE_FRAME)
        return ORIGIN_LOCAL;
    if (preset->kind == VALUE_PARAMETER && preset->bytes == 8)
        return preset->bits % 8 || preset->bits / 8 >= PARAMETER_ORIGINS ? ORIGIN_UNKNOWN
                                                                         : 1ull << preset->bits / 8;
    if (preset->kind != VALUE_CONSTANT)
        return 0;
    if (preset->bits >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT)
        return ORIGIN_SHARED;
    return preset->bits >= SIM_ADDRESS_START && preset->bits < SIM_ADDRESS_END ? ORIGIN_VARIABLE
                                                                               : 0;
}

static bool spread_origins(const Program *program, Origins *origins) {
    bool changed = false;
    LIST_FOR_EACH (op, &program->ops) {
        OpRole role = program->sites.items[op->site].role;
        Origins result = role == ROLE_INTEGER_MATH ? 0 : ORIGIN_UNKNOWN;
        if (role == ROLE_COPY || role == ROLE_POINTER_MATH)
            result = origins[op->in[0]] | origins[op->in[1]] | origins[op->in[2]];
        for (int i = 0; i < OP_OUTPUTS && op->out[i]; i++) {
            if (program->slot_kinds.items[op->out[i]] == SLOT_WIDE) {
                changed |= (result & ~origins[op->out[i]]) != 0;
                origins[op->out[i]] |= result;
            }
        }
    }
    return changed;
}

static Origins *find_origins(const Program *program) {
    Origins *origins = xcalloc(program->slot_kinds.count, sizeof *origins);
    LIST_FOR_EACH (preset, &program->presets)
        origins[preset->slot] = preset_origins(preset);
    for (int round = 0; spread_origins(program, origins); round++)
        for (size_t i = 1; round == MAX_ROUNDS && i < program->slot_kinds.count; i++)
            origins[i] = ~(Origins)0;
    return origins;
}

static Origins address_origins(const Op *op, const Origins *origins) {
    return op->is_shared ? ORIGIN_SHARED : origins[op->in[0]] ? origins[op->in[0]] : ORIGIN_UNKNOWN;
}

static bool writes(const OpSite *site) {
    return site->role == ROLE_STORE || site->role == ROLE_ATOMIC;
}

static void find_written_memory(Program *program, const Origins *origins) {
    Origins written = 0;
    LIST_FOR_EACH (op, &program->ops) {
        const OpSite *site = &program->sites.items[op->site];
        Origins targets = address_origins(op, origins);
        written |= writes(site) ? targets : 0;
        bool is_global = targets & ~(ORIGIN_SHARED | ORIGIN_LOCAL);
        bool communicates = site->style == ACCESS_ATOMIC || site->style == ACCESS_FLAG;
        program->needs_order |= (communicates && is_global) || site->role == ROLE_FENCE;
        program->has_loop |= op->control == CONTROL_BRANCH && op->target <= op->site;
    }
    program->written_parameters = written & ((1ull << PARAMETER_ORIGINS) - 1);
    program->writes_variables = written & ORIGIN_VARIABLE;
    program->writes_anywhere |= (written & ORIGIN_UNKNOWN) != 0;
}

// ---- Barriers after which shared memory is only read ----

enum { MAX_BARRIER_SEARCH = 1 << 24 }; // steps, for all barriers together

typedef struct {
    const Program *program;
    const Origins *origins;
    uint32_t *visited_from; // by operation: 1 + the barrier whose search last came there
    LIST(uint32_t) pending;
    uint64_t steps;
} Search;

static bool may_write_shared(const Search *search, const Op *op) {
    if (op->control == CONTROL_CALL)
        return !((const FunctionCall *)op->detail)->builtin;
    if (op->control == CONTROL_BARRIER) // one that not every thread waits at ends no interval
        return op->guard || op->in[1] || op->mode == BARRIER_ARRIVE;
    return op->control == CONTROL_RETURN || op->control == CONTROL_SWITCH ||
           (writes(&search->program->sites.items[op->site]) &&
            address_origins(op, search->origins) & (ORIGIN_SHARED | ORIGIN_UNKNOWN));
}

static bool is_quiet_after(Search *search, uint32_t barrier) {
    search->pending.count = 0;
    LIST_PUSH(&search->pending, barrier + 1);
    while (search->pending.count) {
        uint32_t at = search->pending.items[--search->pending.count];
        if (at >= search->program->ops.count || search->visited_from[at] == barrier + 1)
            continue;
        search->visited_from[at] = barrier + 1;
        const Op *op = &search->program->ops.items[at];
        if (may_write_shared(search, op) || search->steps++ > MAX_BARRIER_SEARCH)
            return false;
        if (op->control == CONTROL_BRANCH)
            LIST_PUSH(&search->pending, op->target);
        bool leaves = op->control == CONTROL_BRANCH || op->control == CONTROL_EXIT ||
                      op->control == CONTROL_BARRIER;
        if (!leaves || op->guard)
            LIST_PUSH(&search->pending, at + 1);
    }
    return true;
}

static void find_quiet_barriers(Program *program, const Origins *origins) {
    Search search = {.program = program,
                     .origins = origins,
                     .visited_from = xcalloc(program->ops.count, sizeof(uint32_t))};
    LIST_FOR_EACH (op, &program->ops)
        if (op->control == CONTROL_BARRIER)
            program->sites.items[op->site].is_quiet_after = is_quiet_after(&search, op->site);
    free(search.visited_from);
    LIST_FREE(&search.pending);
}

// ---- Accesses that communicate on purpose ----

// Whether the program tests the value in each register, perhaps after masking or converting it.
static bool *find_tested(const Program *program) {
    bool *is_tested = xcalloc(program->slot_kinds.count, sizeof *is_tested);
    for (int round = 0; round < 2; round++) {
        for (size_t i = program->ops.count; i-- > 0;) {
            const Op *op = &program->ops.items[i];
            OpRole role = program->sites.items[i].role;
            bool passes_on =
                role != ROLE_LOAD && role != ROLE_ATOMIC &&
                ((op->out[0] && is_tested[op->out[0]]) || (op->out[1] && is_tested[op->out[1]]));
            for (int k = 0; (role == ROLE_COMPARE || passes_on) && k < OP_INPUTS; k++)
                is_tested[op->in[k]] = true;
        }
    }
    return is_tested;
}

static bool *find_read(const Program *program) {
    bool *is_read = xcalloc(program->slot_kinds.count, sizeof *is_read);
    LIST_FOR_EACH (op, &program->ops) {
        is_read[op->guard] = true;
        for (int i = 0; i < OP_INPUTS; i++)
            is_read[op->in[i]] = true;
    }
    return is_read;
}

// Whether the innermost loop around a load, if it is short, reads the same address every round.
static bool is_repeated(const Program *program, const Op *load) {
    enum { LONGEST_POLLING_LOOP = 256 };
    const Op *ops = program->ops.items, *latch = load;
    while (latch->control != CONTROL_BRANCH || latch->target > load->site)
        if (++latch == ops + program->ops.count || latch - load > LONGEST_POLLING_LOOP)
            return false;
    for (const Op *op = latch; op >= ops + latch->target && latch - op < 2 * LONGEST_POLLING_LOOP;
         op--)
        if (op->out[0] == load->in[0])
            return false;
    return true;
}

// A maximum by comparison tests its data too. In shared memory, it shows by having no fence.
static bool may_be_flag(const Program *program, const Op *load, bool has_fence) {
    return !load->is_shared || has_fence || is_repeated(program, load);
}

// A volatile load that is tested polls a flag. One that feeds arithmetic is data, and reading data
// that another lane is writing is the lock-step assumption that we must report.
static void find_flags(Program *program) {
    bool *is_tested = find_tested(program), *is_read = find_read(program);
    bool follows_fence = false, has_fence = false;
    LIST_FOR_EACH (site, &program->sites)
        has_fence |= site->role == ROLE_FENCE;
    LIST_FOR_EACH (op, &program->ops) {
        OpSite *site = &program->sites.items[op->site];
        bool polls =
            site->role == ROLE_LOAD && site->is_volatile &&
            ((is_tested[op->out[0]] && may_be_flag(program, op, has_fence)) || site->is_library);
        // "__threadfence(); *lock = 0;" opens a lock as well as a volatile store does.
        bool signals = site->role == ROLE_STORE && (site->is_volatile || follows_fence);
        if (site->style == ACCESS_PLAIN && (polls || signals)) {
            site->style = ACCESS_FLAG;
            op->is_strong = true;
        }
        follows_fence =
            site->role == ROLE_FENCE || (follows_fence && !op->control && !writes(site));
        if (site->role == ROLE_ATOMIC && !is_read[op->out[0]])
            op->out[0] = 0;
        program->synchronizes |= site->style != ACCESS_PLAIN && op->out[0];
    }
    free(is_tested);
    free(is_read);
}

static void find_peeks(Program *program) {
    bool is_retried_later = false, is_retried_in_function = false;
    for (size_t i = program->sites.count; i-- > 0;) {
        OpSite *site = &program->sites.items[i];
        is_retried_later |= site->is_retried;
        is_retried_in_function |= site->is_retried && site->function;
        if (site->role == ROLE_LOAD && site->style == ACCESS_PLAIN && is_retried_later)
            site->style = ACCESS_PEEK;
    }
    // In a debug build the atomic is a function of its own, laid out anywhere.
    LIST_FOR_EACH (site, &program->sites)
        if (site->role == ROLE_LOAD && site->style == ACCESS_PLAIN && is_retried_in_function)
            site->style = ACCESS_PEEK;
}

// ---- Copies of structs ----

// Neighbouring loads for one expression, whose values are stored as they are.
static void find_struct_copies(Program *program) {
    bool *is_stored = xcalloc(program->slot_kinds.count, sizeof *is_stored);
    LIST_FOR_EACH (op, &program->ops) {
        OpRole role = program->sites.items[op->site].role;
        for (int i = 0; (role == ROLE_STORE || role == ROLE_LOCAL_STORE) && i < op->elements; i++)
            is_stored[op->in[1 + i]] = true;
    }
    OpSite *previous = NULL;
    LIST_FOR_EACH (op, &program->ops) {
        OpSite *site = &program->sites.items[op->site];
        if (site->role != ROLE_LOAD || !is_stored[op->out[0]])
            continue;
        if (previous && previous->place.line == site->place.line &&
            previous->place.column == site->place.column)
            previous->copies_struct = site->copies_struct = true;
        previous = site;
    }
    free(is_stored);
}

void analyze_program(Program *program) {
    find_struct_copies(program);
    find_flags(program);
    find_peeks(program);
    Origins *origins = find_origins(program);
    find_written_memory(program, origins);
    find_quiet_barriers(program, origins);
    free(origins);
}
