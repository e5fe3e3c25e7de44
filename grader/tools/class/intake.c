#include "tools/class/intake.h"

#include "base/files.h"
#include "tools/class/choice.h"
#include "tools/class/download.h"
#include "tools/class/names.h"
#include "tools/class/sites.h"

#include <string.h>

// Whose an entry is depends on the others, so all are listed here first.
#define ENTRIES ".state/run/entries.jsonl"

enum { MOST_WRAPPERS = 4 };

typedef struct {
    const Classroom *room;
    bool has_sited;    // an entry with a site's name on its path
    bool has_unsited;  // a file in a folder, with no site's name on its path
    char *wrapper;     // "submissions/": folders that hold the whole class
    Words assignments; // Blackboard's titles, each with its "_", as its receipts show them
    char *common_head; // what all of Blackboard's names start with
} Intake;

// The path's first step, which may be a site's name. Archives count as files, as sites see them.
static bool parse_step(Arena *arena, const char *path, bool ends_in_folder, SiteName *parsed) {
    size_t length = strcspn(path, "/");
    const char *step = arena_string(arena, path, length);
    bool is_folder = (path[length] || ends_in_folder) && !download_is_archive(step);
    return site_parse(arena, step, is_folder, parsed);
}

static const char *next_step(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

// The rest of the path from its first step that a site has named, or NULL.
static const char *find_site(Arena *arena, const char *path, bool ends_in_folder,
                             SiteName *parsed) {
    while (path && !parse_step(arena, path, ends_in_folder, parsed))
        path = next_step(path);
    return path;
}

// A receipt starts "Name: Ann Lee (a_lee)".
static void learn_assignment(Intake *intake, const SiteName *parsed, const Text *receipt) {
    char *line = xstrndup(text_string(receipt), strcspn(text_string(receipt), "\r\n"));
    char *open = strrchr(line, '('), *close = strrchr(line, ')');
    if (open && close > open + 1) {
        *open = '_', *close = '\0';
        char *title = ends_with(parsed->name, open)
                          ? xstrndup(parsed->name, strlen(parsed->name) - strlen(open) + 1)
                          : NULL;
        if (title && !words_have(&intake->assignments, title))
            words_add(&intake->assignments, title);
        free(title);
    }
    free(line);
}

static void learn_blackboard(Intake *intake, const SiteName *parsed, const Entry *entry) {
    if (!intake->common_head)
        intake->common_head = xstrdup(parsed->name);
    size_t common = 0;
    while (parsed->name[common] && parsed->name[common] == intake->common_head[common])
        common++;
    intake->common_head[common] = '\0';
    if (entry->kind == ENTRY_SOURCE && !*parsed->file)
        learn_assignment(intake, parsed, entry->bytes);
}

static void list_entry(void *context, const Entry *entry) {
    Intake *intake = context;
    Arena arena = {0};
    SiteName parsed;
    bool is_sited = find_site(&arena, entry->path, entry->kind == ENTRY_FOLDER, &parsed) != NULL;
    intake->has_sited |= is_sited;
    intake->has_unsited |= !is_sited && entry->kind != ENTRY_FOLDER && next_step(entry->path);
    if (is_sited && equal(parsed.site, SITE_BLACKBOARD))
        learn_blackboard(intake, &parsed, entry);
    arena_free(&arena);

    json_t *line = entry->kind == ENTRY_SOURCE
                       ? choice_describe(&intake->room->catalog, entry->path, entry->bytes)
                       : json_object();
    bool may_be_graded = json_object_size(json_object_get(line, "defines")) ||
                         name_has_ending(entry->path, (const char *[]){".cu", NULL});
    if (entry->kind == ENTRY_SOURCE && may_be_graded)
        store_write(entry->bytes, ".state/files/%s", field(line, "digest"));
    else
        json_object_clear(line);
    set_field(line, "path", entry->path);
    if (entry->kind == ENTRY_FOLDER)
        json_object_set_new(line, "is_folder", json_true());
    if (entry->kind == ENTRY_REFUSED)
        set_field(line, "refused", entry->why_refused);
    store_append(line, ENTRIES);
}

static bool is_folder(json_t *entry) {
    return json_is_true(json_object_get(entry, "is_folder"));
}

// What lies directly in one folder of the download.
typedef struct {
    char *first_folder; // or archive
    bool has_more_folders, has_sited, has_work, has_program, has_a_lab_twice;
} Survey;

static void survey_child(const Intake *intake, Survey *survey, json_t *entry, const char *rest,
                         json_t *labs_seen) {
    Arena arena = {0};
    SiteName parsed;
    const char *name = arena_string(&arena, rest, strcspn(rest, "/"));
    survey->has_sited |= parse_step(&arena, rest, is_folder(entry), &parsed);
    survey->has_work |= choice_is_named_like_work(&intake->room->catalog, name);
    if (next_step(rest) || is_folder(entry)) {
        survey->first_folder = survey->first_folder ? survey->first_folder : xstrdup(name);
        survey->has_more_folders |= !equal(survey->first_folder, name);
    } else if (*field(entry, "digest")) {
        json_t *defines = json_object_get(entry, "defines");
        size_t expected = json_object_size(labs_seen) + json_object_size(defines);
        json_object_update(labs_seen, defines);
        survey->has_program = true;
        survey->has_a_lab_twice |= json_object_size(labs_seen) < expected;
    }
    arena_free(&arena);
}

static bool leads_out(const char *path) {
    return *path == '/' || equal(path, "..") || starts_with(path, "../");
}

static Survey survey_folder(const Intake *intake, const char *prefix) {
    Survey survey = {0};
    json_t *labs_seen = json_object();
    for (StoreLines lines = store_lines(ENTRIES); store_next(&lines);) {
        const char *path = field(lines.value, "path");
        if (starts_with(path, prefix) && !leads_out(path + strlen(prefix)))
            survey_child(intake, &survey, lines.value, path + strlen(prefix), labs_seen);
    }
    json_decref(labs_seen);
    return survey;
}

static bool has_one_folder_only(const Survey *survey) {
    return survey->first_folder && !survey->has_more_folders && !survey->has_sited &&
           !survey->has_program;
}

// A folder that is alone in the download holds the class, unless it looks like the work of a class
// of one. Returns the prefix of the students' entries.
static char *find_wrapper(const Intake *intake) {
    char *prefix = xstrdup(""), *wrapper = xstrdup("");
    Survey survey = survey_folder(intake, prefix);
    for (int depth = 0; depth < MOST_WRAPPERS && has_one_folder_only(&survey); depth++) {
        char *inner = xformat("%s%s/", prefix, survey.first_folder);
        bool is_named_so = strcasestr(survey.first_folder, "submissions") != NULL;
        free(survey.first_folder), free(prefix);
        survey = survey_folder(intake, prefix = inner);
        bool holds_many = survey.has_more_folders || survey.has_a_lab_twice;
        if (survey.has_sited || (!survey.has_work && (holds_many || is_named_so))) {
            free(wrapper);
            wrapper = xstrdup(prefix);
        }
        if (survey.has_work)
            break;
    }
    free(survey.first_folder), free(prefix);
    return wrapper;
}

static const char *blackboard_username(const Intake *intake, const char *head) {
    size_t title = 0;
    LIST_FOR_EACH (assignment, &intake->assignments)
        if (starts_with(head, *assignment) && strlen(*assignment) > title)
            title = strlen(*assignment);
    if (title)
        return head + title;
    const char *last = strrchr(intake->common_head, '_');
    if (last)
        return head + (last - intake->common_head) + 1;
    return strrchr(head, '_') ? strrchr(head, '_') + 1 : head;
}

static void sign_by_site(const Intake *intake, json_t *entry, const SiteName *parsed,
                         const char *below) {
    bool is_blackboard = equal(parsed->site, SITE_BLACKBOARD);
    const char *name = is_blackboard ? blackboard_username(intake, parsed->name) : parsed->name;
    char *student = is_blackboard ? xstrdup(name) : xformat("%s_%s", name, parsed->id);
    char *inner =
        xformat("%s%s%s", parsed->file, *parsed->file && below ? "/" : "", below ? below : "");
    set_field(entry, "student", student);
    set_field(entry, "site", parsed->site);
    set_field(entry, "name", name);
    set_field(entry, "id", is_blackboard ? name : parsed->id);
    set_field(entry, "inner", inner);
    set_field(entry, "handed_in", parsed->handed_in);
    json_object_set_new(entry, "serial",
                        json_integer((json_int_t)(parsed->serial & INT64_MAX >> 1)));
    json_object_set_new(entry, "is_late", json_boolean(parsed->is_late));
    free(inner), free(student);
}

// "ann" for ann.zip, ann.tar.gz, ann.cu, and ann_vector_add.cu.
static char *owner_of_file(const Catalog *catalog, const char *name) {
    char *owner = xstrdup(name);
    LIST_FOR_EACH (lab, &catalog->labs) {
        size_t length = strlen(owner), file = strlen((*lab)->file);
        if (length > file + 1 && strchr("_- .", owner[length - file - 1]) &&
            !strcasecmp(owner + length - file, (*lab)->file)) {
            owner[length - file - 1] = '\0';
            return owner;
        }
    }
    do {
        char *dot = strrchr(owner, '.');
        if (!dot || dot == owner)
            break;
        *dot = '\0';
    } while (name_has_ending(owner, (const char *[]){".tar", ".cu", NULL}));
    return owner;
}

// False for a loose file that is no program, such as a gradebook.
static bool sign_by_folder(const Intake *intake, json_t *entry, const char *rest) {
    char *step = xstrndup(rest, strcspn(rest, "/"));
    const char *below = next_step(rest);
    bool is_file = download_is_archive(step) || (!below && !is_folder(entry));
    bool is_work = below || is_folder(entry) || *field(entry, "digest") || *field(entry, "refused");
    if (is_work) {
        char *student = is_file ? owner_of_file(&intake->room->catalog, step) : xstrdup(step);
        set_field(entry, "student", student);
        set_field(entry, "site", SITE_FOLDER);
        set_field(entry, "name", student);
        set_field(entry, "inner", below ? below : is_folder(entry) ? "" : step);
        free(student);
    }
    free(step);
    return is_work;
}

// Only the first step that can be a student's counts: the names below it are the student's own, and
// could imitate a site's.
static bool sign(const Intake *intake, json_t *entry) {
    Arena arena = {0};
    SiteName parsed;
    const char *path = field(entry, "path"), *sited = NULL;
    const char *rest = starts_with(path, intake->wrapper) ? path + strlen(intake->wrapper) : NULL;
    bool is_all_sited = intake->has_sited && !intake->has_unsited;
    if (leads_out(path) || (rest && leads_out(rest)))
        rest = NULL;
    else if (is_all_sited)
        sited = find_site(&arena, path, is_folder(entry), &parsed);
    else if (rest && parse_step(&arena, rest, is_folder(entry), &parsed))
        sited = rest;
    // Folders around sites' names are no students: one for each section, say.
    bool is_around = is_all_sited && is_folder(entry);
    if (sited)
        sign_by_site(intake, entry, &parsed, next_step(sited));
    bool is_signed = sited || (rest && !is_around && sign_by_folder(intake, entry, rest));
    arena_free(&arena);
    return is_signed;
}

static void remark(json_t *entry) {
    const char *refused = field(entry, "refused");
    char *text = *refused ? xformat("%s %s.", field(entry, "path"), refused)
                          : xformat("%s is no student's work, as far as its name shows.",
                                    field(entry, "path"));
    store_append(json_pack("{s:s}", "text", text), ".state/run/remarks.jsonl");
    free(text);
}

void intake_read(const Classroom *room) {
    Intake intake = {.room = room};
    Text error = {0};
    store_write(&error, ENTRIES);
    char *temporary = store_path(".state/run/archive");
    Download download = {.path = room->request.download,
                         .left_out = store_folder(),
                         .temporary = temporary,
                         .visit = list_entry,
                         .context = &intake};
    if (!download_walk(&download, &error))
        die("%s", text_string(&error));
    intake.wrapper = find_wrapper(&intake);
    for (StoreLines lines = store_lines(ENTRIES); store_next(&lines);) {
        if (sign(&intake, lines.value)) {
            char *key = name_for_folder(field(lines.value, "student"));
            store_append(json_incref(lines.value), ".state/run/intake/%s.jsonl", key);
            free(key);
        } else if (!is_folder(lines.value)) {
            remark(lines.value);
        }
    }
    store_remove(ENTRIES);
    words_free(&intake.assignments);
    free(intake.common_head), free(intake.wrapper), free(temporary);
}
