// The inputs that went into an element, beside those that should have.
#include "judge/why/trials.h"

#include <math.h>

static const uint8_t both = INPUT_USED | INPUT_NEEDED, all_flags = both | INPUT_UNTRIED;

static void append_flagged(Text *out, const Inquest *inquest, int argument, uint8_t mask,
                           uint8_t flags) {
    const Argument *input = inquest_argument(inquest, argument);
    Indices indices = {0};
    for (size_t i = 0; i < argument_elements(input); i++)
        if ((inquest->flags[argument][i] & mask) == flags)
            LIST_PUSH(&indices, i);
    name_elements(out, input->name, input->is_matrix ? input->columns : 0, &indices);
    if (!indices.count)
        text_printf(out, "nothing of %s", input->name);
    LIST_FREE(&indices);
}

// Of the arrays that have a bit in `arguments`.
static void append_all(Text *out, const Inquest *inquest, uint32_t arguments, uint8_t mask,
                       uint8_t flags) {
    for (int i = 0; arguments >> i; i++) {
        if (!(arguments >> i & 1))
            continue;
        append_flagged(out, inquest, i, mask, flags);
        text_append(out, arguments >> (i + 1) ? " and " : "");
    }
}

// ---- Evidence ----

typedef struct {
    uint32_t lacking, exceeding; // a bit for each argument
    uint32_t settled;            // the right value needs nothing of it that is not flagged
} Comparison;

// By fresh draws: they were picked for not mattering in the others, which may have been chance.
static bool leave_reference_alone(Inquest *inquest, const InputElements *inputs) {
    for (int draw = DRAWS; inputs->count && draw < ALL_DRAWS; draw++)
        if (trials_reference(inquest, inputs->items, inputs->count, draw) != 0)
            return false;
    return true;
}

// A condition can carry an input where the lineage has none, so the program must not notice them.
static bool are_missing(Inquest *inquest, const InputElements *inputs) {
    bool do_matter = false;
    for (int draw = 0; inputs->count && draw < DRAWS; draw++) {
        if (trials_program(inquest, inputs->items, inputs->count, draw) != 0)
            return false;
        do_matter |= fabs(trials_reference(inquest, inputs->items, inputs->count, draw)) >
                     inquest->tolerance;
    }
    return do_matter;
}

static bool are_extra(Inquest *inquest, const InputElements *inputs) {
    if (!inputs->count || !leave_reference_alone(inquest, inputs))
        return false;
    for (int draw = 0; draw < DRAWS; draw++)
        if (fabs(trials_program(inquest, inputs->items, inputs->count, draw)) > inquest->tolerance)
            return true;
    return false;
}

static void find_needed(Inquest *inquest, uint8_t used) {
    for (int i = 0; i < (int)inquest->problem->argument_count; i++) {
        InputElements inputs = trials_choose(inquest, i, INPUT_USED, used);
        trials_find_needed(inquest, inputs.items, inputs.count);
        LIST_FREE(&inputs);
    }
}

// A texel may have the weight 0, and of two numbers in one word only one may count.
static void drop_idle(Inquest *inquest, int argument) {
    enum { MOST_TRIED = 4 };
    InputElements used = trials_choose(inquest, argument, INPUT_USED, INPUT_USED);
    for (size_t i = 0; used.count > 1 && used.count <= MOST_TRIED && i < used.count; i++)
        if (trials_program(inquest, &used.items[i], 1, 0) == 0 &&
            trials_program(inquest, &used.items[i], 1, 1) == 0 && isfinite(inquest->given))
            inquest->flags[argument][used.items[i].index] &= ~(INPUT_USED | INPUT_IS_DATA);
    LIST_FREE(&used);
}

// As in a sort or a histogram. Which of those the right value depends on is a matter of chance.
static bool choose_places(const Inquest *inquest, int argument) {
    return inquest_count(inquest, argument, INPUT_USED | INPUT_IS_DATA, INPUT_USED) > 0;
}

static Comparison compare(Inquest *inquest) {
    Comparison comparison = {0};
    uint64_t second_half = inquest->reference_runs / 2;
    inquest->reference_runs -= second_half;
    find_needed(inquest, INPUT_USED);
    inquest->reference_runs += second_half;
    find_needed(inquest, 0);
    for (int i = 0; i < (int)inquest->problem->argument_count; i++) {
        bool may_share_words = argument_element_bytes(inquest_argument(inquest, i)) == 2 &&
                               inquest_count(inquest, i, both, INPUT_NEEDED);
        if (inquest->explanation->is_wrong &&
            (may_share_words || inquest_count(inquest, i, all_flags, INPUT_USED)))
            drop_idle(inquest, i);
        InputElements missing = trials_choose(inquest, i, both, INPUT_NEEDED);
        InputElements extra = trials_choose(inquest, i, all_flags, INPUT_USED);
        InputElements idle = trials_choose(inquest, i, INPUT_NEEDED, 0);
        bool is_compared = inquest->problem->is_random[i] && !choose_places(inquest, i);
        if (is_compared && inquest->explanation->is_wrong) {
            comparison.lacking |= (uint32_t)are_missing(inquest, &missing) << i;
            comparison.exceeding |= (uint32_t)are_extra(inquest, &extra) << i;
        }
        is_compared &=
            (!missing.count || comparison.lacking >> i & 1) &&
            !inquest_count(inquest, i, INPUT_UNTRIED | INPUT_USED, INPUT_UNTRIED | INPUT_USED);
        comparison.settled |= (uint32_t)(is_compared && leave_reference_alone(inquest, &idle)) << i;
        LIST_FREE(&missing);
        LIST_FREE(&extra);
        LIST_FREE(&idle);
    }
    return comparison;
}

static void list_inputs(Inquest *inquest, Comparison comparison) {
    Explanation *explanation = inquest->explanation;
    for (int i = 0; i < (int)inquest->problem->argument_count; i++) {
        if (!argument_is_input(inquest_argument(inquest, i)))
            continue;
        Text used = {0}, needed = {0};
        append_flagged(&used, inquest, i, INPUT_USED, INPUT_USED);
        append_flagged(&needed, inquest, i, INPUT_NEEDED, INPUT_NEEDED);
        InputRow row = {explanation_say(explanation, "%s", inquest_argument(inquest, i)->name),
                        explanation_take(explanation, &used),
                        explanation_take(explanation, &needed),
                        (comparison.lacking | comparison.exceeding) >> i & 1};
        // A count may well stay the same when all of its inputs change.
        bool may_be_chance = !type_traits(inquest->scalar.type)->is_real &&
                             !inquest_count(inquest, i, INPUT_NEEDED, INPUT_NEEDED);
        row.needed = comparison.settled >> i & 1 && !may_be_chance ? row.needed : NULL;
        LIST_PUSH(&explanation->inputs, row);
    }
}

// ---- Conclusions ----

static InputElement first_with(const Inquest *inquest, uint32_t arguments, uint8_t mask,
                               uint8_t flags) {
    InputElements chosen = trials_choose(inquest, __builtin_ctz(arguments), mask, flags);
    InputElement first = chosen.count ? chosen.items[0] : (InputElement){-1, 0};
    LIST_FREE(&chosen);
    return first;
}

// "the last 5 of the 21", if that holds for each of the arrays.
static void append_share(Text *out, const Inquest *inquest, uint32_t arguments) {
    size_t missing = 0, needed = 0;
    bool are_first = true, are_last = true;
    for (int i = 0; arguments >> i; i++) {
        InputElements all = trials_choose(inquest, i, INPUT_NEEDED, INPUT_NEEDED);
        size_t own = arguments >> i & 1 ? inquest_count(inquest, i, both, INPUT_NEEDED) : 0;
        for (size_t k = 0; k < own; k++) {
            are_first &= !(inquest->flags[i][all.items[k].index] & INPUT_USED);
            are_last &= !(inquest->flags[i][all.items[all.count - 1 - k].index] & INPUT_USED);
        }
        if (own && missing && (own != missing || all.count != needed))
            are_first = are_last = false;
        missing = own ? own : missing;
        needed = own ? all.count : needed;
        LIST_FREE(&all);
    }
    if (are_first == are_last)
        return;
    text_printf(out, ": the %s ", are_last ? "last" : "first");
    if (missing > 1)
        text_printf(out, "%zu ", missing);
    text_printf(out, "of the %zu that it needs", needed);
}

static bool conclude_missing(Inquest *inquest, Comparison comparison) {
    Text text = {0};
    uint32_t lacking = comparison.lacking;
    bool is_settled = (comparison.settled & lacking) == lacking;
    text_append(&text, "It lacks ");
    append_all(&text, inquest, lacking, both, INPUT_NEEDED);
    if (is_settled)
        append_share(&text, inquest, lacking);
    text_append(&text, is_settled ? "." : ", and perhaps more.");
    InputElement missing[CHECK_MAX_ARGUMENTS];
    size_t count = 0;
    for (; lacking; lacking &= lacking - 1)
        missing[count++] = first_with(inquest, lacking, both, INPUT_NEEDED);
    return conclude_fate(inquest, missing, count, &text);
}

static bool conclude_extra(Inquest *inquest, Comparison comparison) {
    Text text = {0};
    uint32_t wrong = comparison.exceeding | comparison.lacking;
    for (int i = 0; wrong >> i; i++)
        wrong &= ~((uint32_t)!inquest_count(inquest, i, INPUT_NEEDED, INPUT_NEEDED) << i);
    if (wrong && (comparison.settled & wrong) == wrong) {
        text_append(&text, "It used ");
        append_all(&text, inquest, wrong, INPUT_USED, INPUT_USED);
        text_append(&text, "; it should use ");
        append_all(&text, inquest, wrong, INPUT_NEEDED, INPUT_NEEDED);
    } else {
        text_append(&text, "It used ");
        append_all(&text, inquest, comparison.exceeding, all_flags, INPUT_USED);
        text_append(&text, ", on which the right value does not depend");
    }
    text_append(&text, ".");
    const LineageNode *read = inquest_read_of(inquest, first_with(inquest,
                                                                  wrong & comparison.exceeding
                                                                      ? wrong & comparison.exceeding
                                                                      : comparison.exceeding,
                                                                  all_flags, INPUT_USED));
    return inquest_conclude(inquest, comparison.lacking ? CAUSE_OTHER_INPUTS : CAUSE_EXTRA_INPUTS,
                            read ? read->place : NULL, &text);
}

// By halving. Together they change the right value.
static InputElement find_one_needed(Inquest *inquest, InputElements inputs) {
    while (inputs.count > 1) {
        size_t half = inputs.count / 2;
        bool is_in_first = trials_reference(inquest, inputs.items, half, 0) != 0;
        inputs.items += is_in_first ? 0 : half;
        inputs.count = is_in_first ? half : inputs.count - half;
    }
    return trials_reference(inquest, inputs.items, 1, 0) != 0 &&
                   trials_reference(inquest, inputs.items, 1, 1) != 0
               ? inputs.items[0]
               : (InputElement){-1, 0};
}

// Where the runs did not suffice to tell which, all the unused inputs are tried together.
static bool conclude_too_few(Inquest *inquest) {
    uint32_t unsure = 0;
    for (int i = 0; i < (int)inquest->problem->argument_count; i++)
        unsure |= (uint32_t)(inquest_count(inquest, i, all_flags, INPUT_UNTRIED) &&
                             inquest_count(inquest, i, INPUT_IS_DATA, INPUT_IS_DATA))
                  << i;
    InputElements unused = trials_choose(inquest, -1, INPUT_USED, 0);
    bool are_too_few = unsure && are_missing(inquest, &unused);
    InputElement needed = are_too_few ? find_one_needed(inquest, unused) : (InputElement){-1, 0};
    LIST_FREE(&unused);
    if (!are_too_few)
        return false;
    Text text = {0};
    text_append(&text, "It used ");
    append_all(&text, inquest, unsure, INPUT_USED, INPUT_USED);
    text_append(&text, ", but the right value also depends on inputs that it did not use");
    if (needed.argument >= 0) {
        text_append(&text, ", such as ");
        inquest_name(&text, inquest, needed);
    }
    text_append(&text, ".");
    if (needed.argument >= 0)
        return conclude_fate(inquest, &needed, 1, &text);
    const LineageNode *read = inquest_read_of(
        inquest, first_with(inquest, 1u << (31 - __builtin_clz(unsure)), INPUT_USED, INPUT_USED));
    return inquest_conclude(inquest, CAUSE_MISSING_INPUTS, read ? read->place : NULL, &text);
}

bool conclude_inputs(Inquest *inquest) {
    if (!inquest->knows_inputs)
        return false;
    Comparison comparison = inquest->trial ? compare(inquest) : (Comparison){0};
    list_inputs(inquest, comparison);
    const Finding *finding = &inquest->explanation->finding;
    if (finding->message && finding->cause == CAUSE_NOT_FINITE && isinf(inquest->given) &&
        comparison.lacking) {
        Text text = {0};
        text_append(&text, "It also lacks ");
        append_all(&text, inquest, comparison.lacking, both, INPUT_NEEDED);
        text_append(&text, ".");
        inquest_conclude(inquest, CAUSE_NOT_FINITE, NULL, &text);
    }
    if (finding->message)
        return false;
    if (comparison.exceeding)
        return conclude_extra(inquest, comparison);
    return comparison.lacking
               ? conclude_missing(inquest, comparison)
               : inquest->trial && inquest->explanation->is_wrong && conclude_too_few(inquest);
}
