#include "device/tweak/spelling.h"

#include <inttypes.h>
#include <string.h>

enum { ENOUGH_CONTEXT = 12, LONGEST_CONTEXT = 40, MOST_STEPS = 64, MOST_CLIMBS = 12 };

// How tightly an operator binds.
enum { LOOSEST, BITS, COMPARISON, SHIFT, SUM, PRODUCT, TIGHTEST };

const BuiltIn built_ins[] = {{"%tid.", "threadIdx"},
                             {"%ctaid.", "blockIdx"},
                             {"%ntid.", "blockDim"},
                             {"%nctaid.", "gridDim"},
                             {0}};

const BuiltIn *built_in_named(const char *name) {
    for (const BuiltIn *built_in = built_ins; built_in->ptx; built_in++)
        if (starts_with(name, built_in->ptx))
            return built_in;
    return NULL;
}

typedef struct {
    const char *opcode, *sign;
    int binding;
} Operator;

static const Operator *find_operator(const char *opcode) {
    static const Operator operators[] = {{"add.", "+", SUM},
                                         {"sub.", "-", SUM},
                                         {"mul.", "*", PRODUCT},
                                         {"div.", "/", PRODUCT},
                                         {"rem.", "%", PRODUCT},
                                         {"shl.", "<<", SHIFT},
                                         {"shr.", ">>", SHIFT},
                                         {"and.", "&", BITS},
                                         {"or.", "|", BITS},
                                         {"xor.", "^", BITS},
                                         {"setp.lt", "<", COMPARISON},
                                         {"setp.le", "<=", COMPARISON},
                                         {"setp.gt", ">", COMPARISON},
                                         {"setp.ge", ">=", COMPARISON},
                                         {"setp.eq", "==", COMPARISON},
                                         {"setp.ne", "!=", COMPARISON}};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (starts_with(opcode, operators[i].opcode))
            return &operators[i];
    return NULL;
}

typedef struct {
    Text *out;
    const Listing *listing;
    const Edit *edit; // may be NULL
    int steps;
    ConstantIndex *constants; // may be NULL; of the outermost access
    size_t constant_count;
} Speller;

static void put_result(Speller *speller, const PtxInstruction *instruction, int binding);

static const Edit *edit_of(const Speller *speller, const PtxInstruction *instruction) {
    const Edit *edit = speller->edit;
    return edit && instruction == &speller->listing->ptx->instructions[edit->instruction] ? edit
                                                                                          : NULL;
}

static void put_name(const Speller *speller, const char *name) {
    const BuiltIn *built_in = built_in_named(name);
    Arena arena = {0};
    if (built_in)
        text_printf(speller->out, "%s%s", built_in->source, strchr(name, '.'));
    else
        text_append(speller->out, ptx_source_name(&arena, name));
    arena_free(&arena);
}

static void put_operand(Speller *speller, const PtxOperand *operand, int binding) {
    const ListedRegister *held = listing_register(speller->listing, operand);
    if (held->assignment)
        text_append(speller->out, held->assignment->variable->name);
    else if (operand->kind == PTX_INTEGER)
        text_printf(speller->out, "%" PRId64, operand->value);
    else if (operand_is_constant(operand))
        text_printf(speller->out, "%g", operand_number(operand));
    else if (operand->kind == PTX_NAME)
        put_name(speller, operand->name);
    else if (held->setter && speller->steps++ < MOST_STEPS)
        put_result(speller, held->setter, binding);
    else
        text_append(speller->out, "...");
}

static void put_variable(const Speller *speller, const Edit *edit) {
    text_append(speller->out,
                speller->listing->debug->assignments[edit->assignment].variable->name);
}

static void put_bracket(const Speller *speller, bool is_needed, const char *bracket) {
    text_append(speller->out, is_needed ? bracket : "");
}

static void put_new_value(Speller *speller, const Edit *edit) {
    if (edit->kind == EDIT_CONSTANT)
        put_operand(speller, &edit->constant, TIGHTEST);
    else if (edit->kind == EDIT_BUILT_IN)
        put_name(speller, edit->name);
    else
        put_variable(speller, edit);
    if (!edit->factor)
        return;
    text_append(speller->out, " * ");
    put_name(speller, edit->factor);
}

static void put_input(Speller *speller, const PtxInstruction *instruction, uint32_t index,
                      int binding) {
    const Edit *edit = edit_of(speller, instruction);
    if (!edit || edit->kind > EDIT_VARIABLE || edit->operand != index) {
        put_operand(speller, &instruction->operands[index], binding);
    } else if (!edit->joiner) {
        put_new_value(speller, edit);
    } else {
        const Operator *operation = find_operator(edit->joiner);
        put_bracket(speller, binding > operation->binding, "(");
        put_operand(speller, &instruction->operands[index], operation->binding);
        text_printf(speller->out, " %s ", operation->sign);
        put_new_value(speller, edit);
        put_bracket(speller, binding > operation->binding, ")");
    }
}

// ---- Addresses ----

// An input of an instruction, which counts so many bytes.
typedef struct {
    const PtxInstruction *instruction;
    uint32_t input;
    int64_t stride;
} Subscript;

typedef struct {
    Subscript base, indices[MOST_INDICES]; // the last first
    int count;
    int64_t offset;
    const Edit *edit; // of its access
    bool is_outermost;
} Address;

// A `base` that is its instruction's result is taken apart even if it is a variable.
static Address take_apart(const Listing *listing, Subscript base, int64_t offset) {
    bool is_result = !base.input && !instruction_is_access(base.instruction);
    Address address = {.base = base, .offset = offset};
    for (int i = 0; i < MOST_STEPS && address.count < MOST_INDICES; i++) {
        const ListedRegister *held =
            listing_register(listing, &address.base.instruction->operands[address.base.input]);
        const PtxInstruction *sum = held->setter;
        if (!sum || (held->assignment && (i || !is_result)) || !instruction_is(sum, "add") ||
            sum->operand_count != 3)
            break;
        const PtxInstruction *product = listing_register(listing, &sum->operands[2])->setter;
        int64_t stride = product ? listing_stride(listing, product) : 0;
        if (sum->operands[2].kind == PTX_INTEGER)
            address.offset += (int32_t)sum->operands[2].value;
        else
            address.indices[address.count++] =
                stride ? (Subscript){product, 1, stride} : (Subscript){sum, 2, 1};
        address.base = (Subscript){sum, 1, 0};
    }
    return address;
}

// In the frame or at a symbol. The offset then counts from its start.
static const DebugVariable *find_resident(const Listing *listing, const PtxOperand *base,
                                          int64_t *offset) {
    const DebugVariable *found = NULL;
    for (size_t i = 0; equal(base->name ?: "", "%SP") && i < listing->debug->local_count; i++) {
        const DebugVariable *local = listing->debug->locals[i];
        if ((int64_t)local->offset <= *offset && (!found || local->offset > found->offset))
            found = local;
    }
    *offset -= found ? (int64_t)found->offset : 0;
    const DeviceDebugInfo *info = debug_info_of(listing->module);
    const char *symbol = base->kind == PTX_VARIABLE ? listing->ptx->variables[base->index].name
                         : base->kind == PTX_NAME   ? base->name
                                                    : NULL;
    for (size_t i = 0; symbol && i < info->static_count; i++)
        found = equal(info->statics[i]->symbol, symbol) ? info->statics[i] : found;
    return found;
}

static void put_subscript(Speller *speller, Address *address, uint64_t element_bytes) {
    int64_t stride = element_bytes && element_bytes <= INT32_MAX ? (int64_t)element_bytes : 1;
    int64_t steps = address->offset / stride;
    address->offset %= stride;
    text_append(speller->out, "[");
    int terms = 0;
    while (address->count && address->indices[address->count - 1].stride >= stride) {
        Subscript index = address->indices[--address->count];
        text_append(speller->out, terms++ ? " + " : "");
        put_input(speller, index.instruction, index.input, steps ? SUM : LOOSEST);
    }
    if (!terms && address->is_outermost && speller->constants &&
        speller->constant_count < MOST_INDICES)
        speller->constants[speller->constant_count++] = (ConstantIndex){steps, stride};
    if (!terms && address->edit && address->edit->kind == EDIT_SUBSCRIPT &&
        address->edit->stride == stride)
        put_variable(speller, address->edit);
    else if (steps || !terms)
        text_printf(speller->out, "%s%" PRId64,
                    !terms      ? ""
                    : steps < 0 ? " - "
                                : " + ",
                    terms ? imaxabs(steps) : steps);
    text_append(speller->out, "]");
}

static const SourceType *put_member(const Speller *speller, Address *address,
                                    const SourceType *type) {
    const SourceMember *member = type->members;
    while (member + 1 < type->members + type->member_count &&
           (int64_t)member[1].offset <= address->offset)
        member++;
    address->offset -= (int64_t)member->offset;
    text_printf(speller->out, "%s%s", member->name ? "." : "", member->name ?: "");
    return member->type;
}

// Down to a part of so many bytes. With 0, only as far as the address says.
static void put_place(Speller *speller, Address address, uint64_t bytes) {
    const PtxOperand *base =
        listing_source(speller->listing, &address.base.instruction->operands[address.base.input]);
    const DebugVariable *resident = find_resident(speller->listing, base, &address.offset);
    const DebugVariable *variable = resident ?: listing_variable(speller->listing, base);
    const SourceType *type = variable ? variable->type : NULL;
    if (resident)
        text_append(speller->out, resident->name);
    else
        put_input(speller, address.base.instruction, address.base.input, TIGHTEST);
    if (!resident) {
        const SourceType *element = type && type->kind == SOURCE_POINTER ? type->element : NULL;
        if (!element || !ends_with(type->name, "&"))
            put_subscript(speller, &address, element ? element->bytes : bytes);
        type = element;
    }
    while (type && speller->steps++ < MOST_STEPS &&
           (address.count || address.offset || (bytes && type->bytes != bytes))) {
        if (type->kind == SOURCE_ARRAY)
            put_subscript(speller, &address, type->element->bytes);
        type = type->kind == SOURCE_ARRAY ? type->element
               : type->kind == SOURCE_STRUCT && type->member_count
                   ? put_member(speller, &address, type)
                   : NULL;
    }
}

static void put_accessed(Speller *speller, const PtxInstruction *access) {
    uint32_t input = instruction_is(access, "ld");
    const Edit *edit = edit_of(speller, access);
    bool is_moved = edit && edit->kind == EDIT_OFFSET;
    Address address =
        take_apart(speller->listing, (Subscript){access, input, 0},
                   (int32_t)access->operands[input].value + (is_moved ? edit->constant.value : 0));
    address.edit = edit;
    address.is_outermost = !speller->steps;

    put_place(speller, address, instruction_bytes(access));
}

// ---- Instructions ----

// The toolkit's shuffles have a last argument that is seldom written.
static void put_call(Speller *speller, const PtxInstruction *call) {
    const PtxInstruction *arguments[MOST_ARGUMENTS];
    size_t count = call_arguments(speller->listing->ptx, call, arguments);
    count -= count == 4 && strstr(call_callee(call), "__shfl_");
    put_name(speller, call_callee(call));
    text_append(speller->out, "(");
    for (size_t i = 0; i < count; i++) {
        bool is_partial = arguments[i] + 1 != call && arguments[i][1].operands->value;
        text_append(speller->out, i ? ", " : "");
        if (is_partial || (i == 0 && strstr(call_callee(call), "_sync")))
            text_append(speller->out, "...");
        else
            put_input(speller, arguments[i], 1, LOOSEST);
    }
    text_append(speller->out, ")");
}

static void put_operation(Speller *speller, const PtxInstruction *instruction, int binding) {
    const Edit *edit = edit_of(speller, instruction);
    const Operator *operation =
        find_operator(edit && edit->kind == EDIT_OPCODE ? edit->name : instruction->opcode);
    bool is_swapped = edit && edit->kind == EDIT_SWAP;
    put_bracket(speller, binding > operation->binding, "(");
    put_input(speller, instruction, 1 + is_swapped, operation->binding);
    text_printf(speller->out, " %s ", operation->sign);
    put_input(speller, instruction, 2 - is_swapped, operation->binding + 1);
    put_bracket(speller, binding > operation->binding, ")");
}

static void put_result(Speller *speller, const PtxInstruction *instruction, int binding) {
    const Listing *listing = speller->listing;
    const Edit *edit = edit_of(speller, instruction);
    const PtxInstruction *call = call_around(listing->ptx, instruction);
    bool is_operation = instruction->operand_count == 3 && find_operator(instruction->opcode);
    if (edit && edit->kind == EDIT_KEEP) {
        put_input(speller, instruction, edit->operand, binding);
    } else if (instruction_is_copy(instruction) || listing_is_widening(listing, instruction)) {
        put_input(speller, instruction, 1, binding);
    } else if (call) {
        put_call(speller, call);
    } else if (instruction_is_access(instruction)) {
        put_accessed(speller, instruction);
    } else if (is_operation && listing_result(listing, instruction)->is_address) {
        Address address = take_apart(listing, (Subscript){instruction, 0, 0}, 0);
        text_append(speller->out, "&");
        put_place(speller, address, 0);
    } else if (is_operation) {
        put_operation(speller, instruction, binding);
    } else if (instruction_is(instruction, "neg") && instruction->operand_count == 2) {
        text_append(speller->out, "-");
        put_input(speller, instruction, 1, TIGHTEST);
    } else {
        text_append(speller->out, "...");
    }
}

static bool is_statement(const Listing *listing, const PtxInstruction *instruction) {
    return listing_result(listing, instruction)->assignment ||
           (instruction_is(instruction, "st") && instruction->operand_count == 2 &&
            !call_around(listing->ptx, instruction));
}

static void put_statement(Speller *speller, const PtxInstruction *instruction) {
    const Edit *edit = edit_of(speller, instruction);
    bool is_store = instruction_is(instruction, "st");
    if (is_store && !instruction_is_access(instruction)) {
        text_append(speller->out, "return ");
    } else {
        if (is_store)
            put_accessed(speller, instruction);
        else
            put_operand(speller, instruction->operands, LOOSEST);
        text_printf(speller->out, " %s= ",
                    edit && edit->kind == EDIT_ACCUMULATE ? find_operator(edit->name)->sign : "");
    }
    if (is_store)
        put_input(speller, instruction, 1, LOOSEST);
    else
        put_result(speller, instruction, LOOSEST);
}

// A variable's name is not enough to say where a change is, but an operation on it is.
static void put_root(Text *out, const Listing *listing, const Edit *edit,
                     const PtxInstruction *root, bool is_accumulated) {
    Speller speller = {out, listing, .edit = edit};
    bool is_operation = root->operand_count == 3 && !listing_result(listing, root)->is_address;
    if (is_statement(listing, root) && (is_accumulated || !is_operation))
        put_statement(&speller, root);
    else
        put_result(&speller, root, LOOSEST);
}

// Those that only serve another have no words of their own.
static bool has_words(const Listing *listing, const PtxInstruction *instruction) {
    return is_statement(listing, instruction) ||
           !(instruction_is_copy(instruction) || listing_is_widening(listing, instruction) ||
             listing_stride(listing, instruction) ||
             listing_result(listing, instruction)->is_address);
}

static const PtxInstruction *outer_of(const Listing *listing, const PtxInstruction *instruction) {
    const PtxInstruction *call = call_around(listing->ptx, instruction);
    if (call > instruction) {
        bool is_fetched = call + 1 < listing->ptx->instructions + listing->ptx->instruction_count &&
                          instruction_is(call + 1, "ld.param");
        return is_fetched ? call + 1 : NULL;
    }
    const ListedRegister *result = listing_result(listing, instruction);
    bool is_alternative = result->writes > 1; // of a ?:, which has no words
    return is_statement(listing, instruction) || is_alternative ? NULL : result->user;
}

// The edit must be seen at a glance.
static bool is_good_context(const Respelling *wider) {
    return wider->old.length <= LONGEST_CONTEXT && !strstr(text_string(&wider->old), "...");
}

Respelling spell_change(const Listing *listing, const Edit *edit, bool has_context) {
    const PtxInstruction *at = &listing->ptx->instructions[edit->instruction];
    Respelling best = {0};
    for (int i = 0; at && i < MOST_CLIMBS; i++, at = outer_of(listing, at)) {
        Respelling wider = {0};
        if (!has_words(listing, at) && (best.old.length || outer_of(listing, at)))
            continue;
        put_root(&wider.new, listing, edit, at, edit->kind == EDIT_ACCUMULATE);
        put_root(&wider.old, listing, NULL, at, edit->kind == EDIT_ACCUMULATE);
        bool is_better = !equal(text_string(&wider.new), text_string(&wider.old)) &&
                         (!best.old.length || is_good_context(&wider));
        respelling_free(is_better ? &best : &wider);
        best = is_better ? wider : best;
        if (!is_better || !has_context || best.old.length > ENOUGH_CONTEXT)
            break;
    }
    return best;
}

void respelling_free(Respelling *respelling) {
    text_free(&respelling->old);
    text_free(&respelling->new);
}

void spell_operand(Text *out, const Listing *listing, const PtxOperand *operand) {
    put_operand(&(Speller){.out = out, .listing = listing}, operand, LOOSEST);
}

size_t spell_constant_indices(const Listing *listing, const PtxInstruction *access,
                              ConstantIndex indices[MOST_INDICES]) {
    Text unused = {0};
    Speller speller = {&unused, listing, .constants = indices};
    put_accessed(&speller, access);
    text_free(&unused);
    return speller.constant_count;
}
