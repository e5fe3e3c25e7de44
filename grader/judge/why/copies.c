// An element that is an input as it stands, where values are only moved, as in a sort.
#include "judge/why/inquest.h"

// If its kernel was launched again and again, but it did not pass through each of those.
static void append_passes(Text *out, const Inquest *inquest) {
    size_t count, own = 0;
    const RecordedLaunch *launches = record_launches(inquest->recorded.attempt.record, &count);
    const char *kernel = launches[inquest->explanation->launch].kernel;
    Map passed = {0};
    for (size_t i = 0; i < count; i++)
        own += launches[i].kernel == kernel;
    LIST_FOR_EACH (node, &inquest->lineage.nodes)
        if (node->is_data && node->kind == NODE_STORE && launches[node->by.launch].kernel == kernel)
            map_slot(&passed, node->by.launch);
    if (passed.count < own && !inquest->lineage.is_truncated)
        text_printf(out, " It passed through %zu of the %zu launches of %s.", passed.count, own,
                    kernel);
    map_free(&passed);
}

// The one element of the input that has the right value; else an argument of -1.
static InputElement find_right_input(const Inquest *inquest, int argument) {
    const Argument *input = inquest_argument(inquest, argument);
    InputElement right = {argument, 0};
    size_t matches = 0;
    for (size_t i = 0; inquest->answer->values && i < argument_elements(input); i++) {
        if (argument_value(input, input->values, i) != inquest->wanted)
            continue;
        right.index = i;
        matches++;
    }
    return matches == 1 && !inquest->answer->array->judge ? right : (InputElement){-1, 0};
}

// Goes on from the right input's name, if that is in the result elsewhere.
static bool append_misplaced(Text *out, const Inquest *inquest, InputElement right) {
    Fate fate = inquest_fate(inquest, right, FOLLOW_COPIES, 0);
    Indices results = {0};
    bool is_there = inquest_results_of(inquest, &fate, &results) == inquest->answer->argument;
    if (is_there) {
        text_append(out, ", which went to ");
        inquest_name_all(out, inquest, inquest->answer->argument, &results);
    }
    LIST_FREE(&results);
    fate_free(&fate);
    return is_there;
}

bool conclude_copy(Inquest *inquest) {
    if (!inquest->explanation->author)
        return false;
    const LineageNode *origin = lineage_last_step(&inquest->lineage);
    InputElement copied = origin ? inquest_input_of(inquest, origin) : (InputElement){-1, 0};
    const Argument *input = inquest_argument(inquest, copied.argument < 0 ? 0 : copied.argument);
    if (copied.argument < 0 || argument_value(input, input->values, copied.index) != inquest->given)
        return false;
    Text text = {0};
    text_append(&text, "It is a copy of ");
    inquest_name(&text, inquest, copied);
    InputElement right = find_right_input(inquest, copied.argument);

    if (right.argument >= 0) {
        text_append(&text, ", and the right value is that of ");
        inquest_name(&text, inquest, right);
    }
    bool is_there = right.argument >= 0 && append_misplaced(&text, inquest, right);
    text_append(&text, ".");
    append_passes(&text, inquest);
    inquest->explanation->is_copy = true;
    if (right.argument >= 0 && !is_there)
        return conclude_fate(inquest, &right, 1, &text);
    return inquest_conclude(inquest, is_there ? CAUSE_OTHER_INPUTS : CAUSE_OTHER, NULL, &text);
}
