// The tweaks that each instruction allows.
#include "device/decode/decode.h"
#include "device/tweak/offering.h"

#include <math.h>
#include <string.h>

enum { LONGEST_FUNCTION = 1 << 13 };

// ---- Operators ----

static const struct {
    const char *old, *new;
    Odds odds;
} operators[] = {{"add", "sub", ODDS_FAIR},         {"add", "mul", ODDS_FAIR},
                 {"sub", "add", ODDS_GOOD},         {"mul", "add", ODDS_WORST},
                 {"mul", "div", ODDS_FAIR},         {"div", "mul", ODDS_FAIR},
                 {"div", "rem", ODDS_GOOD},         {"rem", "div", ODDS_GOOD},
                 {"shl", "shr", ODDS_FAIR},         {"shr", "shl", ODDS_FAIR},
                 {"and", "or", ODDS_FAIR},          {"or", "and", ODDS_FAIR},
                 {"setp.lt", "setp.le", ODDS_GOOD}, {"setp.le", "setp.lt", ODDS_BEST},
                 {"setp.gt", "setp.ge", ODDS_BEST}, {"setp.ge", "setp.gt", ODDS_GOOD},
                 {"setp.lt", "setp.gt", ODDS_POOR}, {"setp.gt", "setp.lt", ODDS_FAIR},
                 {"setp.lt", "setp.ge", ODDS_POOR}, {"setp.ge", "setp.lt", ODDS_POOR},
                 {"setp.le", "setp.ge", ODDS_POOR}, {"setp.eq", "setp.ne", ODDS_GOOD},
                 {"setp.ne", "setp.eq", ODDS_GOOD}, {"setp.neu", "setp.eq", ODDS_GOOD}};

// The instruction that the value comes from, past its copy to a variable; or NULL.
static const PtxInstruction *maker_of(const Listing *listing, const PtxOperand *value) {
    const PtxInstruction *setter = listing_register(listing, value)->setter;
    return setter && instruction_is_copy(setter)
               ? listing_register(listing, listing_source(listing, &setter->operands[1]))->setter
               : setter;
}

static bool is_from_other_thread(const Listing *listing, const PtxOperand *value) {
    const PtxInstruction *maker = maker_of(listing, value);
    const PtxInstruction *call = maker ? call_around(listing->ptx, maker) : NULL;
    return call && strstr(call_callee(call), "_sync");
}

static void offer_omissions(Offering *offering, bool has_order) {
    const PtxInstruction *at = offering->at;
    for (uint32_t kept = 1; kept <= (has_order ? 1 : 2); kept++) {
        const PtxOperand *left_out = listing_source(&offering->listing, &at->operands[3 - kept]);
        bool is_one = operand_is_constant(left_out) && fabs(operand_number(left_out)) == 1;
        // Threads that no longer work together can be right too, but that mends nothing.
        if (!operand_is_constant(listing_source(&offering->listing, &at->operands[kept])) &&
            !is_from_other_thread(&offering->listing, left_out))
            offer(offering,
                  is_one ? ODDS_BEST
                         : ODDS_POOR - (offering->common.is_real || operand_is_constant(left_out)),
                  (Edit){EDIT_KEEP, .operand = kept});
    }
}

// For a test that lets only one block past. Letting all threads of a block past would also make up
// for a sum that they fail to share.
static void offer_no_test(Offering *offering) {
    const PtxOperand *tested = listing_source(&offering->listing, &offering->at->operands[1]);
    if (tested->kind != PTX_NAME || !starts_with(tested->name, "%ctaid."))
        return;
    Text test = {0};
    spell_operand(&test, &offering->listing, offering->at->operands);
    const Edit edits[] = {{EDIT_CONSTANT, offering->index, 1, .constant = ptx_integer(0)},
                          {EDIT_CONSTANT, offering->index, 2, .constant = ptx_integer(0)}};
    offer_edits(offering, ODDS_BEST,
                tweaks_say(offering->tweaks, "leaving out the test %s", text_string(&test)), edits,
                COUNT_OF(edits));
    text_free(&test);
}

static void offer_operators(Offering *offering) {
    const PtxInstruction *at = offering->at;
    if (instruction_is(at, "neg"))
        offer(offering, ODDS_GOOD, (Edit){EDIT_KEEP, .operand = 1});
    if (at->operand_count != 3)
        return;
    if (instruction_is(at, "setp.eq"))
        offer_no_test(offering);
    bool has_order = instruction_is(at, "sub") || instruction_is(at, "div");
    if (has_order || instruction_is(at, "add") || instruction_is(at, "mul"))
        offer_omissions(offering, has_order);
    if (has_order)
        offer(offering, ODDS_FAIR, (Edit){.kind = EDIT_SWAP});
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        const char *name =
            instruction_is(at, operators[i].old)
                ? offering_opcode(offering, operators[i].new, strrchr(at->opcode, '.') + 1)
                : NULL;
        if (name)
            offer(offering, (int)operators[i].odds - offering->common.is_real,
                  (Edit){EDIT_OPCODE, .name = name});
    }
}

static void offer_callees(Offering *offering, const PtxInstruction *call) {
    static const struct {
        const char *old, *new, *opcode;
        size_t arguments;
    } callees[] = {{"min", "max", "max", 2},
                   {"max", "min", "min", 2},
                   {"fminf", "fmaxf", "max", 2},
                   {"fmaxf", "fminf", "min", 2},
                   {"sqrtf", "rsqrtf", "rsqrt.approx.f32", 1},
                   {"rsqrtf", "sqrtf", "sqrt.rn.f32", 1},
                   {"__shfl_down_sync", "__shfl_xor_sync", "shfl.sync.bfly.b32", 4},
                   {"__shfl_down_sync", "__shfl_up_sync", "shfl.sync.up.b32", 4},
                   {"__shfl_up_sync", "__shfl_down_sync", "shfl.sync.down.b32", 4}};
    Tweaks *tweaks = offering->tweaks;
    const PtxInstruction *stores[MOST_ARGUMENTS];
    const char *old = ptx_source_name(&tweaks->memory, call_callee(call));
    size_t count = call_arguments(offering->listing.ptx, call, stores);
    for (size_t i = 0; i < COUNT_OF(callees) && instruction_bytes(offering->at) == 4; i++) {
        if (!equal(old, callees[i].old) || count != callees[i].arguments)
            continue;
        Edit edit = {EDIT_CALL, offering->index, .name = callees[i].opcode};
        if (count == 2)
            edit.name =
                offering_opcode(offering, edit.name, offering->common.is_real ? "f32" : "s32");
        offering->common.token = old;
        offer_edits(offering, ODDS_GOOD,
                    tweaks_say(tweaks, "%s in place of %s", callees[i].new, old), &edit, 1);
    }
}

// The left side decides with a branch, which takes the result along.
static void offer_other_junction(Offering *offering) {
    const PtxInstruction *first = offering->listing.ptx->instructions, *copy = offering->at;
    while (copy > first && instruction_is_copy(copy - 1) && !instruction_is(--copy, "mov.pred")) {
    }
    if (!instruction_is(copy, "mov.pred"))
        return;
    const PtxOperand *result = listing_source(&offering->listing, &copy->operands[1]);
    Edit edits[] = {
        {EDIT_CONSTANT, (uint32_t)(copy - first), 1, .constant = ptx_integer(!result->value)},
        {.kind = EDIT_INVERT, .instruction = offering->index}};
    if (result->kind == PTX_INTEGER)
        offer_edits(offering, ODDS_GOOD, result->value ? "&& in place of ||" : "|| in place of &&",
                    edits, 2);
}

// ---- Statements ----

static void offer_accumulations(Offering *offering, Odds odds, const char *type,
                                uint32_t assignment) {
    static const char *const names[] = {"add", "mul"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Edit edit = {EDIT_ACCUMULATE, .name = offering_opcode(offering, names[i], type),
                     .assignment = assignment};
        if (edit.name)
            offer(offering, i ? ODDS_POOR : odds, edit);
    }
}

static void offer_for_assignment(Offering *offering, const DebugAssignment *assignment) {
    const SourceType *type = assignment->variable->type;
    bool is_first = false;
    LIST_FOR_EACH (first, &offering->variables)
        is_first |= *first == assignment;
    offering->common = (Tweak){.is_real = type->kind == SOURCE_FLOAT};
    if (!is_first && !offering_has_input(offering, assignment->variable, NULL) &&
        (offering->common.is_real || type_is_integer(type)) && type->bytes >= 4)
        offer_accumulations(offering, ODDS_BEST,
                            tweaks_say(offering->tweaks, "%c%d", type_is_integer(type) ? 's' : 'f',
                                       8 * (int)type->bytes),
                            offering_number_of(offering, assignment));
}

// The sum that adds an index to an address, with the product that scales it.
static const PtxInstruction *scaling_of(const Listing *listing, const PtxInstruction *sum) {
    const PtxInstruction *product = sum && instruction_is(sum, "add") && sum->operand_count == 3
                                        ? listing_register(listing, &sum->operands[2])->setter
                                        : NULL;
    return product && listing_stride(listing, product) ? product : NULL;
}

static void offer_indices(Offering *offering, uint32_t address, ConstantIndex old) {
    for (int step = -1; step <= 1; step += 2)
        offer(offering, ODDS_FAIR,
              (Edit){EDIT_OFFSET, .operand = address, .constant = ptx_integer(step * old.stride)});
    LIST_FOR_EACH (first, &offering->variables)
        if (offering_has_at_hand(offering, *first, source_type_of_ptx("s32")))
            offer(offering, ODDS_FAIR,
                  (Edit){EDIT_SUBSCRIPT, .operand = address, .constant = ptx_integer(old.value),
                         .assignment = offering_number_of(offering, *first), .stride = old.stride});
}

static void offer_for_access(Offering *offering) {
    const Listing *listing = &offering->listing;
    const PtxInstruction *at = offering->at, *code = listing->ptx->instructions;
    uint32_t address = instruction_is(at, "ld"), bytes = instruction_bytes(at);
    const PtxInstruction *sum = listing_register(listing, &at->operands[address])->setter;
    const PtxInstruction *inner = scaling_of(listing, sum);
    const PtxInstruction *outer =
        inner ? scaling_of(listing, listing_register(listing, &sum->operands[1])->setter) : NULL;
    if (!address && bytes >= 4 && at->operands[1].kind == PTX_REGISTER)
        offer_accumulations(offering, ODDS_GOOD, strrchr(at->opcode, '.') + 1, 0);
    offering->common.is_real = false;
    ConstantIndex indices[MOST_INDICES];
    size_t count = spell_constant_indices(listing, at, indices);
    for (size_t i = 0; i < count; i++)
        offer_indices(offering, address, indices[i]);
    for (int step = -1; !inner && !count && step <= 1; step += 2) // to another member
        offer(offering, ODDS_FAIR,
              (Edit){EDIT_OFFSET, .operand = address,
                     .constant = ptx_integer(step * (int64_t)bytes)});
    if (!outer)
        return;
    Edit edits[] = {{EDIT_STRIDE, (uint32_t)(inner - code),
                     .constant = ptx_integer(listing_stride(listing, outer))},
                    {EDIT_STRIDE, (uint32_t)(outer - code),
                     .constant = ptx_integer(listing_stride(listing, inner))}};
    Text words = {0};
    text_append(&words, "swapping the indices of ");
    spell_operand(&words, listing, &at->operands[address]);
    char *sign = strchr(words.data, '&');
    if (sign)
        memmove(sign, sign + 1, strlen(sign));
    offer_edits(offering, ODDS_GOOD, words.data, edits, 2);
    text_free(&words);
}

// Where ways join, the compiler copies variables to and fro.
static bool is_compilers_copy(const Listing *listing, const PtxInstruction *at) {
    if (!instruction_is_copy(at))
        return false;
    const ListedRegister *to = listing_result(listing, at);
    const ListedRegister *from = listing_register(listing, &at->operands[1]);
    if (from->assignment && to->assignment &&
        from->assignment->variable == to->assignment->variable)
        return true;
    if (operand_is_constant(listing_source(listing, &at->operands[1])))
        return to->setter && !to->assignment; // its user has the offers
    return from->writes > 1 || to->writes > 1;
}

// A mask, or a shuffle's width.
static bool is_formality(const Listing *listing, const PtxInstruction *store) {
    const PtxInstruction *call = call_around(listing->ptx, store), *stores[MOST_ARGUMENTS];
    size_t count = call ? call_arguments(listing->ptx, call, stores) : 0;
    return count && strstr(call_callee(call), "_sync") &&
           (store == stores[0] || (count == 4 && store == stores[3]));
}

static void offer_for_instruction(Offering *offering) {
    const Listing *listing = &offering->listing;
    const PtxInstruction *at = offering->at, *call = call_around(listing->ptx, at);
    const ListedRegister *result = listing_result(listing, at);
    offering->common = (Tweak){.is_real = instruction_is_real(at)};
    if (at->guard && instruction_is(at, "bra"))
        offer_other_junction(offering);
    if (at->operand_count < 2 || ends_with(at->opcode, ".pred") || !instruction_bytes(at) ||
        is_compilers_copy(listing, at) || listing_is_widening(listing, at) ||
        is_formality(listing, at))
        return;
    bool is_plumbing = result->is_address || listing_stride(listing, at);
    if (call && call < at)
        offer_callees(offering, call);
    else if (instruction_is_access(at))
        offer_for_access(offering);
    else if (!is_plumbing)
        offer_operators(offering);
    for (uint32_t i = 1; i < at->operand_count; i++)
        if (!is_plumbing || !operand_is_constant(&at->operands[i]))
            offer_for_operand(offering, i);
    if (instruction_is(at, "add") && at->operand_count == 3 && !is_plumbing)
        offer_other_layouts(offering);
    if (result->assignment)
        offer_for_assignment(offering, result->assignment);
}

// ---- Functions ----

// Unlike an index that is left over from an earlier version, such a value was surely meant for
// something.
static bool is_fetched(const Listing *listing, const PtxOperand *value) {
    const PtxInstruction *maker = maker_of(listing, value);
    return maker && (instruction_is_access(maker) || call_around(listing->ptx, maker));
}

static void list_variables(Offering *offering) {
    const DebugFunction *debug = offering->listing.debug;
    Map seen = {0};
    for (const DebugAssignment *first = debug->assignments;
         first < debug->assignments + debug->assignment_count; first++) {
        if ((*map_slot(&seen, (uintptr_t)first->variable))++)
            continue;
        LIST_PUSH(&offering->variables, first);
        if (listing_is_read(&offering->listing, first->variable))
            continue;
        map_slot(&offering->unread, (uintptr_t)first->variable);
        if (is_fetched(&offering->listing, &first->value))
            offering->unused = first->variable;
    }
    map_free(&seen);
}

static void offer_for_function(Tweaks *tweaks, SimModule *module, const PtxFunction *function,
                               const char *key) {
    const Decoder placing = {.device = module->device, .module = module};
    if (!function->location || site_at(&placing, function->location).is_library ||
        function->instruction_count > LONGEST_FUNCTION ||
        function->register_count > 4 * LONGEST_FUNCTION ||
        debug_info_function(module, function)->assignment_count > LONGEST_FUNCTION / 2)
        return;
    Offering offering = {tweaks, listing_of(module, function), .function = key};
    list_variables(&offering);
    for (; offering.index < function->instruction_count; offering.index++, offering.position++) {
        offering.at = &function->instructions[offering.index];
        OpSite site = site_at(&placing, offering.at->location);
        if (site.is_in_library || !site.place.column) // its parameters arrive there
            continue;
        if (site.place.line != offering.place.line || site.place.column != offering.place.column) {
            offering.place = tweaks_keep_place(tweaks, site.place);
            offering.position = offering.mentions.count = 0;
        }
        offering.offers = 0;
        if (tweaks->offers < MOST_OFFERS)
            offer_for_instruction(&offering);
    }
    LIST_FREE(&offering.variables);
    map_free(&offering.unread);
    LIST_FREE(&offering.mentions);
    listing_free(&offering.listing);
}

void tweaks_add(Tweaks *tweaks, SimKernel *kernel) {
    SimModule *module = kernel->module;
    LIST_FOR_EACH (function, &kernel->program->functions) {
        char *key = function_key(function->module, function->ptx);
        if (function->module == module && module->ptx->section_count &&
            !map_find_name(&tweaks->seen, key)) {
            const char *kept = tweaks_say(tweaks, "%s", key);
            map_slot_name(&tweaks->seen, kept);
            offer_for_function(tweaks, module, function->ptx, kept);
        }
        free(key);
    }
}
