#include "device/tweak/offering.h"

#include <string.h>

enum { MOST_TWEAKS = 1 << 14 };

const char *tweaks_say(Tweaks *tweaks, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&tweaks->memory, format, arguments);
    va_end(arguments);
    return text;
}

SourcePlace tweaks_keep_place(Tweaks *tweaks, SourcePlace place) {
    place.file = tweaks_say(tweaks, "%s", place.file ?: "");
    return place;
}

// Copies of a line from a template can differ in their constants.
static const char *key_of(Offering *offering, const char *words) {
    char *key = (char *)tweaks_say(offering->tweaks, "%s:%d:%d %u %u %s", offering->place.file,
                                   offering->place.line, offering->place.column, offering->position,
                                   offering->offers++, words);
    char *end = key + strlen(key) - strlen(words);
    for (; *words; words++)
        if (!isdigit((unsigned char)*words))
            *end++ = *words;
    *end = '\0';
    return key;
}

// The first stays first, so that a copy of the tweak has them all.
static void add_edit(Offering *offering, Tweak *tweak, Edit edit) {
    Edit **link = tweak->edits ? &tweak->edits->next : &tweak->edits;
    edit.function = offering->function;
    edit.next = *link;
    *link = arena_copy(&offering->tweaks->memory, &edit, sizeof edit);
}

void offer_edits(Offering *offering, int odds, const char *words, const Edit *edits, size_t count) {
    Tweaks *tweaks = offering->tweaks;
    if (!*words || tweaks->list.count >= MOST_TWEAKS || tweaks->offers++ >= MOST_OFFERS)
        return;
    uint64_t *known = map_slot_name(&tweaks->seen, key_of(offering, words));
    if (!*known && !tweaks->is_closed) {
        Tweak tweak = offering->common;
        const DebugVariable *read =
            edits->kind == EDIT_VARIABLE
                ? offering->listing.debug->assignments[edits->assignment].variable
                : NULL;
        tweak.odds = read && map_find(&offering->unread, (uintptr_t)read) ? odds - 1 : odds;
        tweak.place = offering->place;
        tweak.words = tweaks_say(tweaks, "%s", words);
        if (offering->unused && read != offering->unused)
            tweak.unused = tweaks_say(tweaks, "%s, from line %u", offering->unused->name,
                                      offering->unused->declared_at.line);
        LIST_PUSH(&tweaks->list, tweak);
        *known = tweaks->list.count;
    }
    for (size_t i = 0; i < count && *known; i++)
        add_edit(offering, &tweaks->list.items[*known - 1], edits[i]);
}

// Counts the lines that have it.
static void note_phrase(Offering *offering, const char *phrase) {
    Tweaks *tweaks = offering->tweaks;
    if (!(*map_slot_name(&tweaks->seen,
                         tweaks_say(tweaks, "%d %s", offering->place.line, phrase)))++)
        ++*map_slot_name(&tweaks->phrases, phrase);
}

void offer(Offering *offering, int odds, Edit edit) {
    Tweaks *tweaks = offering->tweaks;
    edit.instruction = offering->index;
    Respelling near = spell_change(&offering->listing, &edit, false);
    Respelling wide = spell_change(&offering->listing, &edit, true);
    if (near.old.length) {
        offering->common.old_phrase = tweaks_say(tweaks, "%s", near.old.data);
        offering->common.new_phrase = tweaks_say(tweaks, "%s", text_string(&near.new));
        note_phrase(offering, offering->common.old_phrase);
        offer_edits(offering, odds,
                    tweaks_say(tweaks, "%s in place of %s", text_string(&wide.new), wide.old.data),
                    &edit, 1);
    }
    offering->common.old_phrase = offering->common.new_phrase = NULL;
    respelling_free(&near);
    respelling_free(&wide);
}

const char *offering_opcode(Offering *offering, const char *name, const char *type) {
    static const char *const modifiers[] = {"", ".lo", ".rn"};
    AluOp alu;
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        const char *opcode = tweaks_say(offering->tweaks, "%s%s.%c%s", name, modifiers[i],
                                        equal(name, "shl") ? 'b' : type[0], type + 1);
        if (alu_select(opcode, &alu))
            return opcode;
    }
    return NULL;
}

static uint64_t pair_of(int setting_line, int using_line) {
    return (uint64_t)setting_line << 32 | (uint32_t)using_line;
}

void offering_note_use(Offering *offering, const DebugVariable *variable) {
    map_slot(&offering->tweaks->uses,
             pair_of((int)variable->declared_at.line, offering->place.line));
}

bool tweak_feeds(const Tweaks *tweaks, const Tweak *tweak, int line) {
    return map_find(&tweaks->uses, pair_of(tweak->place.line, line));
}

static uint64_t lines_with(const Tweaks *tweaks, const char *phrase) {
    const uint64_t *lines = phrase ? map_find_name(&tweaks->phrases, phrase) : NULL;
    return lines ? *lines : 0;
}

// What a program says twice is likely to be meant.
int tweak_odds(const Tweaks *tweaks, const Tweak *tweak) {
    return tweak->odds + (lines_with(tweaks, tweak->old_phrase) > 1) -
           (lines_with(tweaks, tweak->new_phrase) > 0 && strpbrk(tweak->new_phrase, " ["));
}

void tweaks_free(Tweaks *tweaks) {
    LIST_FREE(&tweaks->list);
    map_free(&tweaks->seen);
    map_free(&tweaks->phrases);
    map_free(&tweaks->uses);
    arena_free(&tweaks->memory);
}
