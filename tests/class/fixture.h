// A course of two labs in the test's scratch folder, and downloads to grade with it.
#pragma once

#include "support/support.h"

#include <sys/types.h>

#define HELLO "01-hello-threads"
#define ADD "02-vector-add"

// Copies the two labs to course/labs. `course_file` may be NULL.
void make_course(const char *course_file);
// Of the second lab: its solution, starter, and one that loses the points for safety.
const char *solution(void);
const char *starter(void);
const char *unguarded(void);
// A file of its own for each name, which scores 0 at once, because it is no program.
const char *not_a_program(const char *name);

typedef struct {
    const char *name;
    const char *bytes; // NULL for a folder
    size_t length;     // 0 for a string
    const char *link;  // its target
} Member;
// Names are stored as they are, and marked as UTF-8 only with `marks_names`.
Text zip_of(bool marks_names, const Member *members);
#define ZIP(...) zip_of(false, (Member[]){__VA_ARGS__, {0}})
#define MEMBER(name_, text) ((Member){.name = (name_), .bytes = (text)})
#define ANY(name) MEMBER(name, not_a_program(name))
Member inner_zip(const char *name, Text zip);
void write_zip(const char *name, Text zip);

// cudalab class DOWNLOAD --out out, with that course.
#define CLASS_WORDS(...)                                                                           \
    WORDS((CUDALAB_PROGRAM), "class", "--labs", "course/labs", "--out", "out", __VA_ARGS__)
#define RUN_CLASS(...) run_program(&(Invocation){.arguments = CLASS_WORDS(__VA_ARGS__)})
// Starts a program in the scratch folder, with its output in the file `log`. It ends with the test.
pid_t start_program(const char *const *arguments, const char *log);

// A file in out/.
const char *result(const char *name);
// The name under which the second lab's graded file came.
const char *graded_file(const char *student);
#define HEADER "student," ADD ",total\n" // of the grades, where only the second lab counts
#define EXPECT_GRADES(expected)                                                                    \
    cr_expect_str_eq(result("grades.csv"), expected, "got:\n%s", result("grades.csv"))
