// A kernel with one small change to one source line, for finding out what that line is to blame
// for. It takes code from nvcc -G, which has an instruction for each operator of the source and
// says which registers are variables. So a change can be put in the source's own words.
#pragma once

#include "device/follow/debug_info.h"

// How likely one tweak is to mend a mistake, before any is tried. A mistake can often be made up
// for elsewhere, but seldom by as plain a change as the one that mends it.
typedef enum { ODDS_BEST, ODDS_GOOD, ODDS_FAIR, ODDS_POOR, ODDS_WORST } Odds;

typedef struct Edit Edit;

typedef struct {
    int odds;          // an Odds, give or take a little
    SourcePlace place; // where its statement starts
    const char *words; // "y < ny in place of y + 1 < ny"
    const char *token; // the name or integer that it replaces, or NULL
    const char
        *unused;  // "x, from line 9": a value in its function that nothing reads even then, or NULL
    bool is_real; // it changes real numbers, and no integers
    bool is_real_constant; // and one of those is written out

    bool is_open; // the caller puts a `number` of its choice for it, and makes the words
    double number;
    const char *old_phrase, *new_phrase; // the operation that it changes, or NULL
    Edit *edits; // up to three for each copy that the compiler made of the line
} Tweak;

// A zeroed one is empty.
typedef struct {
    LIST(Tweak) list;
    bool is_closed; // the caller sets it, and the list then stays as it is
    size_t offers;  // of each copy of a line
    Map seen, phrases, uses;
    Arena memory;
} Tweaks;

// Adds those of the kernel that it does not have yet, up to several thousand. Those that it has
// come to cover this kernel's copies of their lines, as in another instance of a template.
void tweaks_add(Tweaks *tweaks, SimKernel *kernel);
// Its own, corrected by what the program's other lines say. Lower is likelier.
int tweak_odds(const Tweaks *tweaks, const Tweak *tweak);
// Whether its line declares a variable that the other line reads.
bool tweak_feeds(const Tweaks *tweaks, const Tweak *tweak, int line);
// The text, and the name of the file, last as long as they do.
const char *tweaks_say(Tweaks *tweaks, const char *format, ...) PRINTF_LIKE(2);
SourcePlace tweaks_keep_place(Tweaks *tweaks, SourcePlace place);
void tweaks_free(Tweaks *tweaks);

// A copy to run in the kernel's place, or NULL if the tweak does not touch it. The kernel may be of
// a later run of the program than the one that the tweak is from.
SimKernel *tweak_apply(const Tweak *tweak, SimKernel *kernel);
void tweak_free_kernel(SimKernel *copy);
