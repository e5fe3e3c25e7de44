// What the commands that grade have in common: their options, and finding the labs and files.
#pragma once

#include "base/words.h"
#include "cli/command.h"
#include "judge/grade.h"

// clang-format off
#define OPTION_FILE \
    {.name = "--file", .value = "FILE", .help = "use this file instead of the lab's own"}
#define OPTION_SOLUTIONS {.name = "--solutions", .help = "use the solutions instead of your files"}
#define OPTION_LABS \
    {.name = "--labs", .value = "FOLDER", .help = "a course's own labs, with solutions/ beside them"}
#define OPTION_COURSE \
    {.name = "--course", .value = "FILE", .help = "the course file (default: " COURSE_FILE_NAME \
        " beside the labs)"}
#define GRADING_OPTIONS \
    {.name = "--device", .value = "auto|sim|gpu", .help = "the simulator always runs; auto (the " \
        "default) adds the GPU if there is one, and gpu insists on it"}, \
    {.name = "--seed", .value = "N", .help = "decides the random inputs and sizes (default 1)"}, \
    {.name = "--jobs", .short_name = "-j", .value = "N", .help = "how many files to grade at once " \
        "(default: one for each core)"}, \
    OPTION_LABS, \
    OPTION_COURSE
// clang-format on

typedef struct {
    Toolchain toolchain;
    Catalog catalog;
    CourseFile course_file;
    LabList labs; // the chosen ones, which the catalog owns
    GradeOptions options;
    Submissions submissions;
    Words paths; // of the submissions
} Workbench;

// For a command with GRADING_OPTIONS: reads them, and chooses the labs that the operands name, or
// all that the course turns on. Wrong usage, a broken set-up, and `--device gpu` without a GPU end
// the program.
void workbench_open(Workbench *bench, const Arguments *arguments);
// The same with the default options and no lab chosen. On failure says why in `error`.
bool workbench_open_plain(Workbench *bench, const char *labs_folder, Text *error);
void workbench_close(Workbench *bench);

// Queues a file, and frees `path`.
Submission *workbench_add(Workbench *bench, const Lab *lab, char *path);
// Queues each chosen lab's file, or what OPTION_FILE or OPTION_SOLUTIONS says.
void workbench_add_chosen(Workbench *bench, const Arguments *arguments);
// Grades the queue. On a terminal, standard error shows how far it is.
Verdicts workbench_grade(Workbench *bench);

// Whether there is a GPU to use; if not, says why in `error`.
bool workbench_has_gpu(const Workbench *bench, Text *error);
int verdicts_exit_status(const Verdicts *verdicts);
// Writes the text to standard output, and frees it.
void print_and_free(Text *text);
