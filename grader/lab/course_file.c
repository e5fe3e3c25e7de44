#include "lab/course_file.h"

#include "base/files.h"
#include "base/source.h"
#include "base/suggest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { COURSE_VERSION = 1, MOST_POINTS = 1000000 };

typedef struct {
    CourseFile *file;
    Catalog *catalog;
    Text *error;
} Reader;

// Returns false, for the caller to pass on.
PRINTF_LIKE(2) static bool refuse(const Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *reason = xvformat(format, arguments);
    va_end(arguments);
    text_printf(reader->error, "%s: %s", reader->file->path, reason);
    free(reason);
    return false;
}

// A mistyped setting that was ignored would change grades without a word.
static bool has_only(const Reader *reader, json_t *object, const char *const *known) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        Suggestion suggestion = {.typed = json_object_iter_key(at)};
        bool is_known = equal(suggestion.typed, "comment") || *suggestion.typed == '$';
        for (const char *const *key = known; *key; key++) {
            is_known |= equal(*key, suggestion.typed);
            suggestion_offer(&suggestion, *key, *key);
        }
        if (!is_known && suggestion.best)
            return refuse(reader, "there is no setting \"%s\". Did you mean \"%s\"?",
                          suggestion.typed, suggestion.best);
        if (!is_known)
            return refuse(reader, "there is no setting \"%s\"", suggestion.typed);
    }
    return true;
}

// A setting that is null counts as left out.
static json_t *setting(json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool read_number(const Reader *reader, json_t *object, const char *key, double most,
                        double *number) {
    json_t *value = setting(object, key);
    if (value &&
        (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > most))
        return refuse(reader, "\"%s\" must be a number from 0 to %.0f, without quotes", key, most);
    *number = value ? json_number_value(value) : *number;
    return true;
}

// A day alone means its last second, and so does a minute.
static bool read_due(const Reader *reader, json_t *value, CourseLab *entry) {
    static const char *const forms[] = {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M",
                                        "%Y-%m-%dT%H:%M", "%Y-%m-%d"};
    for (size_t i = 0; json_is_string(value) && i < COUNT_OF(forms); i++) {
        struct tm due = {.tm_hour = 23, .tm_min = 59, .tm_sec = 59};
        const char *end = strptime(json_string_value(value), forms[i], &due);
        int day = due.tm_mday;
        if (end && !*end && due.tm_year >= 100 && timegm(&due) > 0 && due.tm_mday == day)
            return strftime(entry->due, sizeof entry->due, forms[0], &due) > 0;
    }
    return !value || refuse(reader,
                            "\"due\" of %s must be written like \"2026-10-31 23:59\", on the "
                            "course site's clock and without a time zone",
                            entry->lab->id);
}

static void scale_points(Lab *lab, double points) {
    double before = lab_max_score(lab);
    LIST_FOR_EACH (check, &lab->checks)
        check->points =
            before > 0 ? check->points * points / before : points / (double)lab->checks.count;
}

static bool read_settings(const Reader *reader, json_t *object, CourseLab *entry) {
    static const char *const keys[] = {"lab",          "points",       "due",
                                       "bench_points", "bench_target", NULL};
    double points = -1;
    if (!has_only(reader, object, keys) ||
        !read_number(reader, object, "points", MOST_POINTS, &points) ||
        !read_number(reader, object, "bench_points", MOST_POINTS, &entry->bench_points) ||
        !read_number(reader, object, "bench_target", 1, &entry->bench_target) ||
        !read_due(reader, setting(object, "due"), entry))
        return false;
    if (points >= 0)
        scale_points(entry->lab, points);
    return true;
}

// A lab's name or number, or an object with that as "lab".
static bool read_lab(const Reader *reader, json_t *item) {
    json_t *named = json_is_object(item) ? json_object_get(item, "lab") : item;
    if (!json_is_string(named) && !json_is_integer(named))
        return refuse(reader, "each of \"labs\" must be a lab's name, or {\"lab\": NAME, ...}");
    char *name = json_is_string(named) ? xstrdup(json_string_value(named))
                                       : xformat("%lld", (long long)json_integer_value(named));
    Text unknown = {0};
    CourseLab entry = {.lab = catalog_find(reader->catalog, name, &unknown)};
    bool is_read = false;
    if (!entry.lab)
        refuse(reader, "%s", text_string(&unknown));
    else if (course_file_lab(reader->file, entry.lab))
        refuse(reader, "%s is listed twice", entry.lab->id);
    else if ((is_read = !json_is_object(item) || read_settings(reader, item, &entry)))
        LIST_PUSH(&reader->file->labs, entry);
    text_free(&unknown);
    free(name);
    return is_read;
}

static bool read_seed(const Reader *reader, json_t *document) {
    double seed = GRADE_DEFAULT_SEED;
    if (!read_number(reader, document, "seed", (double)COURSE_LARGEST_SEED, &seed))
        return false;
    reader->file->has_seed = setting(document, "seed") != NULL;
    reader->file->seed = (uint64_t)seed;
    return seed == floor(seed) || refuse(reader, "\"seed\" must be a whole number");
}

static bool read_device(const Reader *reader, json_t *value) {
    static const char *const names[] = {
        [DEVICE_AUTO] = "auto", [DEVICE_SIM] = "sim", [DEVICE_GPU] = "gpu"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (equal(json_string_value(value), names[i])) {
            reader->file->device = (DeviceChoice)i;
            reader->file->has_device = true;
        }
    }
    return !value || reader->file->has_device ||
           refuse(reader, "\"device\" must be \"sim\", \"gpu\" or \"auto\"");
}

static bool turn_tracks_off(const Reader *reader, json_t *tracks) {
    bool is_list = !tracks || json_is_array(tracks);
    for (size_t i = 0; i < json_array_size(tracks); i++) {
        json_t *track = json_array_get(tracks, i);
        is_list &= json_is_integer(track);
        size_t kept = 0;
        LIST_FOR_EACH (entry, &reader->file->labs)
            if (entry->lab->track != json_integer_value(track))
                reader->file->labs.items[kept++] = *entry;
        reader->file->labs.count = kept;
    }
    if (!is_list)
        return refuse(reader, "\"tracks_off\" must be a list of numbers, such as [2]");
    return reader->file->labs.count > 0 || refuse(reader, "\"tracks_off\" leaves no lab on");
}

static bool read_document(const Reader *reader, json_t *document) {
    static const char *const keys[] = {"version", "title",      "seed", "device",
                                       "labs",    "tracks_off", NULL};
    double version = json_number_value(json_object_get(document, "version"));
    if (version > COURSE_VERSION)
        return refuse(reader, "version %g needs a newer cudalab", version);
    if (version != COURSE_VERSION)
        return refuse(reader, "it must be an object with \"version\": %d", COURSE_VERSION);
    if (!has_only(reader, document, keys) || !read_seed(reader, document) ||
        !read_device(reader, setting(document, "device")))
        return false;
    json_t *title = setting(document, "title"), *labs = json_object_get(document, "labs");
    if (title && !json_is_string(title))
        return refuse(reader, "\"title\" must be a string");
    reader->file->title = xstrdup(json_string_value(title));
    if (json_array_size(labs) == 0)
        return refuse(reader, "\"labs\" must list the labs that are on, such as [\"%s\"]",
                      reader->catalog->labs.items[0]->id);
    for (size_t i = 0; i < json_array_size(labs); i++)
        if (!read_lab(reader, json_array_get(labs, i)))
            return false;
    return turn_tracks_off(reader, setting(document, "tracks_off"));
}

static char *path_beside_labs(const Catalog *catalog) {
    char *labs = path_folder(catalog->labs.items[0]->folder), *root = path_folder(labs);
    char *path = xformat("%s/" COURSE_FILE_NAME, root);
    free(root);
    free(labs);
    if (file_exists(path))
        return path;
    free(path);
    return NULL;
}

bool course_file_open(CourseFile *file, Catalog *catalog, const char *path, Text *error) {
    *file = (CourseFile){.path = path ? xstrdup(path) : path_beside_labs(catalog),
                         .seed = GRADE_DEFAULT_SEED,
                         .device = DEVICE_SIM};
    if (!file->path) {
        LIST_FOR_EACH (lab, &catalog->labs)
            LIST_PUSH(&file->labs, (CourseLab){.lab = *lab});
        return true;
    }
    const Reader reader = {file, catalog, error};
    Text text = {0};
    json_error_t syntax;
    if (source_read(file->path, &text, error) == SOURCE_OK &&
        !(file->document = json_loads(text_string(&text), JSON_REJECT_DUPLICATES, &syntax)))
        refuse(&reader, "line %d is not valid JSON: %s", syntax.line, syntax.text);
    text_free(&text);
    return file->document && read_document(&reader, file->document);
}

void course_file_free(CourseFile *file) {
    free(file->path);
    free(file->title);
    LIST_FREE(&file->labs);
    json_decref(file->document);
    *file = (CourseFile){0};
}

const CourseLab *course_file_lab(const CourseFile *file, const Lab *lab) {
    LIST_FOR_EACH (entry, &file->labs)
        if (entry->lab == lab)
            return entry;
    return NULL;
}

static json_t *number_json(double number) {
    double whole = round(number);
    return fabs(number - whole) < 1e-9 ? json_integer((json_int_t)whole) : json_real(number);
}

static json_t *lab_json(const CourseLab *entry) {
    json_t *object = json_pack("{s:s,s:o}", "lab", entry->lab->id, "points",
                               number_json(lab_max_score(entry->lab)));
    if (*entry->due)
        json_object_set_new(object, "due", json_string(entry->due));
    if (entry->bench_points > 0)
        json_object_set_new(object, "bench_points", number_json(entry->bench_points));
    if (entry->bench_target > 0)
        json_object_set_new(object, "bench_target", number_json(entry->bench_target));
    return object;
}

static void append_json(Text *text, const char *before, json_t *value, const char *after) {
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    text_printf(text, "%s%s%s", before, dumped ? dumped : "null", after);
    free(dumped);
    json_decref(value);
}

// A line for each lab, so that turning one on or off is a change of one line.
char *course_file_text(const CourseFile *file, bool is_for_students) {
    Text text = {0};
    text_printf(&text, "{\n  \"version\": %d,\n", COURSE_VERSION);
    if (file->title)
        append_json(&text, "  \"title\": ", json_string(file->title), ",\n");
    if (file->has_seed && !is_for_students)
        text_printf(&text, "  \"seed\": %llu,\n", (unsigned long long)file->seed);
    if (file->has_device && !is_for_students)
        text_printf(&text, "  \"device\": \"%s\",\n",
                    file->device == DEVICE_SIM   ? "sim"
                    : file->device == DEVICE_GPU ? "gpu"
                                                 : "auto");
    text_append(&text, "  \"labs\": [\n");
    LIST_FOR_EACH (entry, &file->labs)
        append_json(&text, "    ", lab_json(entry), entry == LIST_LAST(&file->labs) ? "\n" : ",\n");
    text_append(&text, "  ]\n}\n");
    return text_take(&text);
}
