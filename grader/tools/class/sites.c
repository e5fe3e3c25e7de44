#include "tools/class/sites.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static size_t digits_at(const char *text) {
    return strspn(text, "0123456789");
}

static const char *between(Arena *arena, const char *start, const char *end) {
    return arena_string(arena, start, (size_t)(end - start));
}

// NAME_NUMBER_assignsubmission_PLUGIN[_[FILE]]
static bool parse_moodle(Arena *arena, const char *entry, SiteName *parsed) {
    static const char marker[] = "_assignsubmission_";
    const char *end = strstr(entry, marker), *id = end;
    while (id && id > entry && digits_at(id - 1))
        id--;
    if (id == end || id == entry || id[-1] != '_')
        return false;
    const char *after_plugin = strchr(end + strlen(marker), '_');
    parsed->site = SITE_MOODLE;
    parsed->name = between(arena, entry, id - 1);
    parsed->id = between(arena, id, end);
    parsed->file = after_plugin ? after_plugin + 1 : "";
    return true;
}

static bool is_time_stamp(const char *text) {
    for (const char *shape = "0000-00-00-00-00-00"; *shape; shape++, text++)
        if (*shape == '-' ? *text != '-' : !digits_at(text))
            return false;
    return true;
}

// ASSIGNMENT_USERNAME_attempt_STAMP_FILE, or ..._STAMP.txt for the receipt
static bool parse_blackboard(Arena *arena, const char *entry, SiteName *parsed) {
    static const char marker[] = "_attempt_";
    const char *end = strstr(entry, marker);
    while (end && !is_time_stamp(end + strlen(marker)))
        end = strstr(end + 1, marker);
    if (!end)
        return false;
    char *time = arena_string(arena, end + strlen(marker), strlen("0000-00-00-00-00-00"));
    const char *rest = end + strlen(marker) + strlen(time);
    time[10] = ' ';
    time[13] = time[16] = ':';
    parsed->site = SITE_BLACKBOARD;
    parsed->name = between(arena, entry, end);
    parsed->handed_in = time;
    parsed->file = *rest == '_' ? rest + 1 : "";
    return true;
}

// How many digits stand between the underscore at `text` and another; 0 if anything else does.
static size_t number_after(const char *text) {
    size_t digits = *text == '_' ? digits_at(text + 1) : 0;
    return digits && text[1 + digits] == '_' ? digits : 0;
}

// What follows the student: _FILEID_FILE, _text.html or _link.html
static bool parse_canvas_rest(const char *rest, SiteName *parsed) {
    size_t digits = number_after(rest);
    parsed->site = SITE_CANVAS;
    parsed->serial = digits ? strtoull(rest + 1, NULL, 10) : 0;
    parsed->file = digits ? rest + digits + 2 : "";
    return *parsed->file || equal(rest, "_text.html") || equal(rest, "_link.html");
}

// [LATE_]anon_ID...
static bool parse_anonymous_canvas(Arena *arena, const char *entry, SiteName *parsed) {
    bool is_late = starts_with(entry, "LATE_");
    const char *start = entry + (is_late ? strlen("LATE_") : 0);
    const char *end = starts_with(start, "anon_") ? strchr(start + strlen("anon_"), '_') : NULL;
    if (!end || !parse_canvas_rest(end, parsed))
        return false;
    parsed->name = "anon";
    parsed->id = between(arena, start + strlen("anon_"), end);
    parsed->is_late = is_late;
    return true;
}

// In group_7_4711_90210_a.cu the short number ends the name. In ann_4711_90210_02_a.cu it starts
// the file's.
static bool ends_the_name(const char *at) {
    size_t first = number_after(at), second = number_after(at + 1 + first);
    return first <= 2 && second > 2 && number_after(at + 2 + first + second) > 2;
}

// NAME[_LATE]_USERID...
static bool parse_canvas(Arena *arena, const char *entry, SiteName *parsed) {
    for (const char *at = entry; (at = strchr(at, '_')); at++) {
        size_t digits = number_after(at);
        if (!digits || ends_the_name(at) || !parse_canvas_rest(at + 1 + digits, parsed))
            continue;
        const size_t mark = strlen("_LATE");
        parsed->is_late = (size_t)(at - entry) >= mark && !strncasecmp(at - mark, "_LATE", mark);
        parsed->name = between(arena, entry, parsed->is_late ? at - mark : at);
        parsed->id = between(arena, at + 1, at + 1 + digits);
        return true;
    }
    return false;
}

bool site_parse(Arena *arena, const char *entry, bool is_folder, SiteName *parsed) {
    *parsed = (SiteName){.id = "", .handed_in = ""};
    return parse_moodle(arena, entry, parsed) || parse_blackboard(arena, entry, parsed) ||
           (!is_folder &&
            (parse_anonymous_canvas(arena, entry, parsed) || parse_canvas(arena, entry, parsed)));
}
