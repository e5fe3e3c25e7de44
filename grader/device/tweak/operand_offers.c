// What can stand in the place of a constant, a variable or a built-in variable.
#include "device/tweak/offering.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool can_stand_for(const SourceType *type, const SourceType *old) {
    if (type_is_integer(old))
        return type_is_integer(type) && type->bytes >= 2;
    if (old->kind == SOURCE_POINTER)
        return type->kind == SOURCE_POINTER && type->element->kind == old->element->kind &&
               type->element->bytes == old->element->bytes;
    return old->kind == SOURCE_FLOAT && type->kind == old->kind && type->bytes == old->bytes;
}

// As `rows` and `columns` are, or `x` and `y`.
static bool are_easily_confused(const DebugVariable *a, const DebugVariable *b) {
    size_t length = strlen(a->name);
    return labs((long)a->declared_at.line - (long)b->declared_at.line) <= 1 ||
           (a->is_kernel_parameter && b->is_kernel_parameter) ||
           (length && length == strlen(b->name) &&
            (equal(a->name + 1, b->name + 1) || !strncmp(a->name, b->name, length - 1)));
}

bool offering_has_input(const Offering *offering, const DebugVariable *variable, const char *name) {
    const PtxInstruction *user = listing_user(&offering->listing, offering->at);
    for (uint32_t i = 1; i < user->operand_count; i++) {
        const PtxOperand *input = listing_source(&offering->listing, &user->operands[i]);
        if (variable ? listing_variable(&offering->listing, input) == variable
                     : input->kind == PTX_NAME && equal(input->name, name))
            return true;
    }
    return false;
}

bool offering_has_at_hand(const Offering *offering, const DebugAssignment *first,
                          const SourceType *type) {
    return first->instruction <= offering->index && offering->index < first->variable->end &&
           can_stand_for(first->variable->type, type);
}

static void offer_variables(Offering *offering, int odds, uint32_t operand,
                            const SourceType *type) {
    const DebugVariable *old =
        listing_variable(&offering->listing, &offering->at->operands[operand]);
    LIST_FOR_EACH (first, &offering->variables) {
        const DebugVariable *other = (*first)->variable;
        if (offering_has_at_hand(offering, *first, type) && other != old &&
            (offering->common.is_real || !offering_has_input(offering, other, NULL)))
            offer(offering, old && are_easily_confused(old, other) ? odds - 1 : odds,
                  (Edit){EDIT_VARIABLE, .operand = operand,
                         .assignment = offering_number_of(offering, *first)});
    }
}

static void offer_integers(Offering *offering, uint32_t operand, int64_t old) {
    const PtxInstruction *at = offering->at;
    bool is_term = instruction_is(at, "add") || instruction_is(at, "sub");
    bool is_small = imaxabs(old) <= 2;
    const int64_t others[] = {old - 1, old + 1, 2 * old, old / 2};
    offering->common.token = tweaks_say(offering->tweaks, "%" PRId64, imaxabs(old));
    for (size_t i = 0; i < (is_small ? 2 : 4); i++)
        if (others[i] || !is_term)
            offer(offering,
                  is_small || (i < 2 && others[i] % 8 == 0) ? ODDS_GOOD : ODDS_FAIR + (i < 2),
                  (Edit){EDIT_CONSTANT, .operand = operand, .constant = ptx_integer(others[i])});
    offer_variables(offering,
                    old == 1 && !is_term ? ODDS_FAIR
                    : is_small           ? ODDS_WORST
                                         : ODDS_POOR,
                    operand, source_type_of_ptx("s32"));
    if (old > 0)
        offer(offering, is_term && is_small ? ODDS_WORST : ODDS_POOR,
              (Edit){EDIT_BUILT_IN, .operand = operand, .name = "%ntid.x"});
}

static void offer_reals(Offering *offering, uint32_t operand, const PtxOperand *constant) {
    const double old = operand_number(constant), others[] = {0, 1, -old, old * INFINITY, -INFINITY};
    Edit edit = {EDIT_CONSTANT, offering->index, operand, .constant.kind = PTX_FLOAT64};
    offering->common.is_real = offering->common.is_real_constant = true;
    offering->common.number = old;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        memcpy(&edit.constant.value, &others[i], sizeof *others);
        if (others[i] != old && !isnan(others[i]) && (i < 4 || old == 0))
            offer(offering, i < 2 ? ODDS_GOOD : ODDS_FAIR, edit);
    }
    offering->common.is_open = true;
    if (isnormal(old)) // in place of a 0, some number stands in for any term that is missing
        offer_edits(offering, ODDS_FAIR, "a number", &edit, 1);
    offering->common.is_open = offering->common.is_real_constant = false;
    offer_variables(offering, ODDS_POOR, operand,
                    source_type_of_ptx(constant->kind == PTX_FLOAT32 ? "f32" : "f64"));
}

// Of a built-in variable just before in the statement; else 0.
static char latest_axis(const Offering *offering) {
    const Mention *last = offering->mentions.count ? LIST_LAST(&offering->mentions) : NULL;
    return (char)(last && !last->variable ? last->name[strlen(last->name) - 1] : 0);
}

static void offer_built_ins(Offering *offering, uint32_t operand, const char *old) {
    const BuiltIn *own = built_in_named(old);
    char axis = old[strlen(own->ptx)], neighbour = latest_axis(offering);
    for (const BuiltIn *other = built_ins; other->ptx; other++)
        for (int other_axis = 'x'; other_axis <= 'z'; other_axis++) {
            const char *name = tweaks_say(offering->tweaks, "%s%c", other->ptx, other_axis);
            bool is_seldom_meant =
                equal(other->source, "gridDim") ||
                (other_axis != axis && (neighbour ? other_axis != neighbour : other_axis > axis));
            if ((other == own) != (other_axis == axis) && !offering_has_input(offering, NULL, name))
                offer(offering,
                      ODDS_GOOD + is_seldom_meant + (other_axis == 'z' && axis != 'z') -
                          (other_axis != axis && other_axis == neighbour),
                      (Edit){EDIT_BUILT_IN, .operand = operand, .name = name});
        }
}

static Edit put_at(const Mention *mention, Edit value) {
    value.instruction = mention->as_operand.instruction;
    value.operand = mention->as_operand.operand;
    return value;
}

static void offer_swaps(Offering *offering, Mention own) {
    LIST_FOR_EACH (other, &offering->mentions) {
        if (equal(other->name, own.name) || !can_stand_for(other->type, own.type) ||
            !can_stand_for(own.type, other->type) ||
            other->as_operand.instruction == own.as_operand.instruction)
            continue;
        Edit edits[] = {put_at(other, own.as_value), put_at(&own, other->as_value)};
        bool are_close = own.variable && other->variable
                             ? are_easily_confused(own.variable, other->variable)
                             : !own.variable && !other->variable;
        offer_edits(offering, are_close ? ODDS_FAIR : ODDS_WORST,
                    tweaks_say(offering->tweaks, "swapping %s and %s", other->name, own.name),
                    edits, 2);
    }
    LIST_PUSH(&offering->mentions, own);
}

// Moving either side of a sum or a comparison comes to the same, and a constant there moves anyway.
static bool is_worth_a_step(const Offering *offering, uint32_t operand) {
    const Listing *listing = &offering->listing;
    const PtxInstruction *user = listing_user(listing, offering->at);
    if (user->operand_count != 3 || listing_result(listing, user)->is_address ||
        !(instruction_is(user, "add") || instruction_is(user, "sub") ||
          instruction_is(user, "setp")))
        return true;
    const PtxOperand *last = listing_source(listing, &user->operands[2]);
    bool is_last_plain = listing_variable(listing, last) || last->kind != PTX_REGISTER;
    return last == &offering->at->operands[operand] || !is_last_plain;
}

// ---- What may have been left out ----

static void offer_joined(Offering *offering, int odds, const char *operation, Edit edit) {
    char *type = xformat("%c%u", offering->common.is_real ? 'f' : 's',
                         8 * operand_bytes(offering->listing.ptx, offering->at, edit.operand));
    edit.joiner = offering_opcode(offering, operation, type);
    if (edit.joiner)
        offer(offering, odds, edit);
    free(type);
}

static void offer_joined_variables(Offering *offering, int odds, const char *operation,
                                   uint32_t operand, const SourceType *type) {
    bool may_repeat = equal(operation, "mul"); // x - x would only switch something off
    LIST_FOR_EACH (first, &offering->variables)
        if (offering_has_at_hand(offering, *first, type) &&
            (may_repeat || !offering_has_input(offering, (*first)->variable, NULL)))
            offer_joined(offering, odds, operation,
                         (Edit){EDIT_VARIABLE, .operand = operand,
                                .assignment = offering_number_of(offering, *first)});
}

static void offer_integer_terms(Offering *offering, uint32_t operand) {
    const PtxInstruction *user = listing_user(&offering->listing, offering->at);
    bool is_index = listing_stride(&offering->listing, user);
    static const char *const signs[] = {"sub", "add"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        offer_joined(offering, is_index ? ODDS_FAIR : ODDS_POOR, signs[i],
                     (Edit){EDIT_CONSTANT, .operand = operand, .constant = ptx_integer(1)});
        if (!instruction_is(user, "setp") && !instruction_is(user, "st"))
            offer_joined_variables(offering, ODDS_WORST, signs[i], operand,
                                   source_type_of_ptx("s32"));
    }
}

// For an index or a step that only counts within the block. NULL stands for a block's size.
static void offer_whole_grid(Offering *offering, uint32_t operand, const char *old) {
    Tweaks *tweaks = offering->tweaks;
    const char *axis = old ? strchr(old, '.') : ".x";
    Edit edit = {EDIT_BUILT_IN, .operand = operand};
    if (old && starts_with(old, "%tid.") && !offering->mentions.count) {
        edit.name = tweaks_say(tweaks, "%%ctaid%s", axis);
        edit.factor = tweaks_say(tweaks, "%%ntid%s", axis);
        offer_joined(offering, ODDS_FAIR, "add", edit);
    } else if ((!old || starts_with(old, "%ntid.")) &&
               !instruction_is(listing_user(&offering->listing, offering->at), "mul")) {
        edit.name = tweaks_say(tweaks, "%%nctaid%s", axis);
        offer_joined(offering, old ? ODDS_GOOD : ODDS_FAIR, "mul", edit);
    }
}

// A term may lack a factor, and what is scaled or passed on may lack a shift.
static void offer_real_parts(Offering *offering, uint32_t operand) {
    const PtxInstruction *at = offering->at;
    const SourceType *type = source_type_of_ptx(strrchr(at->opcode, '.') + 1);
    bool is_store = instruction_is_access(at);
    offering->common = (Tweak){.is_real = true};
    if (is_store || instruction_is(at, "add"))
        offer_joined_variables(offering, ODDS_POOR, "mul", operand, type);
    if (is_store)
        offer_joined_variables(offering, ODDS_POOR, "div", operand, type);
    if (instruction_is(at, "mul") || instruction_is(at, "st.param"))
        offer_joined_variables(offering, ODDS_POOR, "sub", operand, type);
}

// ---- Rows for columns ----

// The one that the instruction reads, after `skipped` others; or NULL.
static const Mention *mention_in(const Offering *offering, const PtxInstruction *user,
                                 int skipped) {
    const Listing *listing = &offering->listing;
    LIST_FOR_EACH (mention, &offering->mentions)
        if (listing_user(listing, &listing->ptx->instructions[mention->as_operand.instruction]) ==
                user &&
            !skipped--)
            return mention;
    return NULL;
}

static void offer_transposed(Offering *offering, const Mention *row, const Mention *width,
                             const Mention *column) {
    LIST_FOR_EACH (first, &offering->variables) {
        const DebugVariable *height = (*first)->variable;
        if (!width->variable || height == width->variable || height == row->variable ||
            height == column->variable || !offering_has_at_hand(offering, *first, width->type) ||
            !are_easily_confused(height, width->variable))
            continue;
        Edit edits[] = {put_at(row, column->as_value), put_at(column, row->as_value),
                        put_at(width, (Edit){EDIT_VARIABLE,
                                             .assignment = offering_number_of(offering, *first)})};
        offer_edits(offering, width->variable->is_kernel_parameter ? ODDS_GOOD : ODDS_FAIR,
                    tweaks_say(offering->tweaks, "%s * %s + %s in place of %s * %s + %s",
                               column->name, height->name, row->name, row->name, width->name,
                               column->name),
                    edits, COUNT_OF(edits));
    }
}

void offer_other_layouts(Offering *offering) {
    const Listing *listing = &offering->listing;
    const Mention *column = mention_in(offering, offering->at, 0);
    offering->common = (Tweak){0};
    for (uint32_t i = 1; column && type_is_integer(column->type) && i <= 2; i++) {
        const PtxInstruction *product =
            listing_register(listing, listing_source(listing, &offering->at->operands[i]))->setter;
        if (!product || !instruction_is(product, "mul") || !mention_in(offering, product, 1))
            continue;
        for (int k = 0; k < 2; k++)
            offer_transposed(offering, mention_in(offering, product, k),
                             mention_in(offering, product, !k), column);
    }
}

// ---- Any operand ----

static void offer_for_mention(Offering *offering, uint32_t operand) {
    const PtxOperand *old = &offering->at->operands[operand];
    const DebugAssignment *assignment = listing_register(&offering->listing, old)->assignment;
    Mention mention = {{.instruction = offering->index, .operand = operand},
                       .type = assignment ? assignment->variable->type : source_type_of_ptx("u32")};
    Text name = {0};
    spell_operand(&name, &offering->listing, old);
    mention.name = tweaks_say(offering->tweaks, "%s", text_string(&name));
    offering->common.token = tweaks_say(offering->tweaks, "%.*s",
                                        (int)strcspn(text_string(&name), "."), text_string(&name));
    text_free(&name);
    if (assignment) {
        mention.variable = assignment->variable;
        mention.as_value =
            (Edit){EDIT_VARIABLE, .assignment = offering_number_of(offering, assignment)};
    } else {
        mention.as_value =
            (Edit){EDIT_BUILT_IN, .name = tweaks_say(offering->tweaks, "%s", old->name)};
        offer_built_ins(offering, operand, old->name);
        offer_whole_grid(offering, operand, old->name);
    }
    offer_variables(offering, assignment ? ODDS_POOR - offering->common.is_real : ODDS_WORST,
                    operand, mention.type);
    offer_swaps(offering, mention);
    if (assignment)
        offering_note_use(offering, assignment->variable);
    if (type_is_integer(mention.type) && is_worth_a_step(offering, operand))
        offer_integer_terms(offering, operand);
}

void offer_for_operand(Offering *offering, uint32_t operand) {
    const Listing *listing = &offering->listing;
    const PtxOperand *old = &offering->at->operands[operand],
                     *source = listing_source(listing, old);
    const DebugVariable *variable = listing_variable(listing, old);
    offering->common = (Tweak){.is_real = variable && variable->type->kind == SOURCE_FLOAT};
    if (variable || (old->kind == PTX_NAME && built_in_named(old->name)))
        offer_for_mention(offering, operand);
    else if (source->kind == PTX_INTEGER && !instruction_is_real(offering->at) &&
             source->value == (int32_t)source->value && instruction_bytes(offering->at) > 2)
        offer_integers(offering, operand, source->value);
    else if (source->kind == PTX_FLOAT32 || source->kind == PTX_FLOAT64)
        offer_reals(offering, operand, source);
    if (source->kind == PTX_INTEGER && source->value >= WARP_SIZE &&
        instruction_is(offering->at, "add"))
        offer_whole_grid(offering, operand, NULL);
    if (source->kind == PTX_REGISTER && instruction_is_real(offering->at) &&
        !instruction_is(offering->at, "ld"))
        offer_real_parts(offering, operand);
}
