#include "fixture.h"

#include "lab/course_file.h"

static Catalog catalog;
static CourseFile file;

// The error, or "".
static const char *open_with(const char *text) {
    make_course(text);
    Text error = {0};
    cr_assert(catalog_open(&catalog, scratch_path("course/labs"), &error));
    bool is_open = course_file_open(&file, &catalog, NULL, &error);
    cr_assert_eq(is_open, error.length == 0);
    return text_string(&error);
}

Test(course_file, is_optional) {
    cr_assert_str_eq(open_with(NULL), "");
    cr_expect_eq(file.labs.count, 2);
    cr_expect(file.device == DEVICE_SIM && !file.has_seed);
}

Test(course_file, sets_labs_points_seed_and_device) {
    cr_assert_str_eq(
        open_with("\xef\xbb\xbf{\"version\": 1, \"seed\": 99, \"device\": \"gpu\",\r\n"
                  "\"labs\": [{\"lab\": 2, \"points\": 25, \"due\": \"2026-10-31\"}]}"),
        "");
    cr_assert_eq(file.labs.count, 1);
    cr_expect_str_eq(file.labs.items[0].lab->id, ADD);
    cr_expect_float_eq(lab_max_score(file.labs.items[0].lab), 25, 1e-9);
    cr_expect_str_eq(file.labs.items[0].due, "2026-10-31 23:59:59");
    cr_expect(file.seed == 99 && file.device == DEVICE_GPU);

    const char *students = course_file_text(&file, true);
    EXPECT_LACKS(students, "seed");
    EXPECT_LACKS(students, HELLO);
    cr_assert_str_eq(open_with(course_file_text(&file, false)), "");
    cr_expect_eq(file.seed, 99);
    cr_expect_float_eq(lab_max_score(file.labs.items[0].lab), 25, 1e-9);
}

Test(course_file, names_each_fault) {
    static const char *const faults[][2] = {
        {"{\"version\": 2, \"labs\": [1]}", "version 2 needs a newer cudalab"},
        {"{\"labs\": [1]}", "\"version\": 1"},
        {"{\"version\": 1}", "must list the labs"},
        {"{\"version\": 1,\n\"labs\": [1,]}", "line 2"},
        {"{\"version\": 1, \"sead\": 4, \"labs\": [1]}", "Did you mean \"seed\""},
        {"{\"version\": 1, \"seed\": 1.5, \"labs\": [1]}", "whole number"},
        {"{\"version\": 1, \"device\": \"cpu\", \"labs\": [1]}", "\"device\" must be"},
        {"{\"version\": 1, \"labs\": [\"vector-ad\"]}", "Did you mean " ADD},
        {"{\"version\": 1, \"labs\": [2, \"vector-add\"]}", "listed twice"},
        {"{\"version\": 1, \"labs\": [{\"lab\": 2, \"points\": -1}]}", "\"points\" must be"},
        {"{\"version\": 1, \"labs\": [{\"lab\": 2, \"due\": \"01/02/2026\"}]}", "written like"},
        {"{\"version\": 1, \"labs\": [{\"lab\": 2, \"due\": \"2026-02-30\"}]}", "written like"},
        {"{\"version\": 1, \"labs\": [1, 2], \"tracks_off\": [1]}", "leaves no lab on"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *error = open_with(faults[i][0]);
        EXPECT_CONTAINS(error, faults[i][1]);
    }
}
