#include "tools/class/roster.h"

#include "base/suggest.h"
#include "tools/class/names.h"
#include "tools/class/sheet.h"
#include "tools/class/store.h"

#include <string.h>

static const char *keep(Roster *roster, const char *text) {
    return arena_string(&roster->strings, text, strlen(text));
}

static const char *keep_and_free(Roster *roster, char *text) {
    const char *kept = keep(roster, text);
    free(text);
    return kept;
}

static RosterEntry entry_of(Roster *roster, const char *student, const char *name, const char *id) {
    return (RosterEntry){.student = keep(roster, student),
                         .id = keep(roster, id),
                         .squeezed_student = keep_and_free(roster, name_squeeze(student)),
                         .squeezed_name = keep_and_free(roster, name_squeeze(name)),
                         .sorted_name = keep_and_free(roster, name_sorted_words(name))};
}

void roster_add(Roster *roster, const char *key, const json_t *identity) {
    RosterEntry entry = entry_of(roster, field(identity, "student"), field(identity, "name"),
                                 field(identity, "id"));
    entry.key = keep(roster, key);
    LIST_PUSH(&roster->entries, entry);
}

static bool same(const char *a, const char *b) {
    return *a && equal(a, b);
}

// 0 for no match.
static int closeness(const RosterEntry *entry, const RosterEntry *typed) {
    // grades.csv puts an apostrophe before what could be a formula.
    bool is_guarded = *typed->student == '\'' && sheet_is_formula(typed->student + 1);
    if (same(entry->student, typed->student + is_guarded))
        return 3;
    if (same(entry->id, typed->id))
        return 2;
    return same(entry->squeezed_student, typed->squeezed_student) ||
           same(entry->squeezed_name, typed->squeezed_name) ||
           same(entry->sorted_name, typed->sorted_name);
}

const char *roster_find(const Roster *roster, const char *typed, Text *error) {
    Roster scratch = {0};
    const char *text = keep_and_free(&scratch, name_decode(typed));
    RosterEntry wanted = entry_of(&scratch, text, text, text);
    const RosterEntry *best = NULL, *also = NULL;
    int closest = 0;
    LIST_FOR_EACH (entry, &roster->entries) {
        int match = closeness(entry, &wanted);
        if (match > closest)
            best = entry, also = NULL, closest = match;
        else if (match && match == closest)
            also = entry;
    }
    if (also)
        text_printf(error, "'%s' could be %s or %s.", text, best->student, also->student);
    if (!best) {
        Suggestion suggestion = {.typed = wanted.squeezed_name};
        LIST_FOR_EACH (entry, &roster->entries)
            suggestion_offer(&suggestion, entry->squeezed_name, entry->student);
        text_printf(error, "there is no student '%s'.", text);
        if (suggestion.best)
            text_printf(error, " Did you mean %s?", suggestion.best);
    }
    roster_free(&scratch);
    return best && !also ? best->key : NULL;
}

void roster_free(Roster *roster) {
    LIST_FREE(&roster->entries);
    arena_free(&roster->strings);
}
