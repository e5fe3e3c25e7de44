#include "judge/why/cures.h"

#include "device/tweak/tweak.h"

#include <ctype.h>
#include <string.h>

// A verdict says what is wrong. What to write there is for those who ask.
static bool append_change(Text *out, const Cure *cure, bool is_asked) {
    const char *replaced = is_asked ? NULL : strstr(cure->words, " in place of ");
    text_printf(out, ": %s%s.", replaced ? "something else" : "", replaced ?: cure->words);
    return replaced;
}

static void append_cures(Text *out, const Cures *cures, size_t later, bool is_asked) {
    const Cure *first = cures->items;
    size_t count = cures->count;
    text_printf(out, "With one change to %s, this case ",
                count == 1   ? first->subject
                : count == 2 ? "either of two lines"
                             : "any of three lines");
    if (later)
        text_printf(out, "and %zu more ", later);
    text_printf(out, "%s out right", later ? "come" : "comes");
    if (count > 1)
        text_append(out, ", so the runs cannot tell where the mistake is.");
    bool is_withheld = false;
    LIST_FOR_EACH (cure, cures) {
        if (count > 1)
            text_printf(out, " %c%s", toupper(*cure->subject), cure->subject + 1);
        is_withheld |= append_change(out, cure, is_asked);
    }
    if (is_withheld)
        text_append(out, " 'cudalab why' says what.");
}

// A change that strays far from what was written may only get round the mistake.
void cures_conclude(const Cures *cures, size_t later, bool is_asked, Explanation *explanation) {
    const Cure *first = cures->items;
    Text text = {0};
    append_cures(&text, cures, later, is_asked);
    if (first->odds >= ODDS_POOR)
        text_append(&text, " That may also just make up for a mistake elsewhere.");
    explanation->remedy = explanation_take(explanation, &text);
    explanation->remedy_place = explanation_keep_place(explanation, &first->place);
    if (cures->count > 1)
        explanation->other_remedy_place = explanation_keep_place(explanation, &first[1].place);
}
