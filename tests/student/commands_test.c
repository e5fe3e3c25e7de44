// progress, hint, reset, pack and doctor.
#include "base/files.h"
#include "workspace.h"

#define RECORD ".cudalab/progress.json"

TestSuite(progress, .init = make_workspace);
TestSuite(hint, .init = make_workspace);
TestSuite(reset, .init = make_workspace);
TestSuite(pack, .init = make_workspace);
TestSuite(doctor, .init = make_workspace);

static const char *text_of(const char *name) {
    return read_text(scratch_path(name));
}

Test(progress, shows_the_tracks_apart_and_the_next_step) {
    scratch_write(HELLO, HELLO_SOLUTION);
    const char *out = in_shell("cudalab");
    EXPECT_CONTAINS(out, "Track 1 (1 of 2 done)\npass  01-hello-threads");
    EXPECT_CONTAINS(out, "\n\nTrack 2 (0 of 1 done)\ntodo  07-transpose");
    EXPECT_CONTAINS(out, "[#--] 1 of 3 labs done.\nNext: read labs/02-vector-add/README.md");
    EXPECT_CONTAINS(out, "cudalab watch 2");
}

Test(progress, leaves_out_what_the_course_has_switched_off) {
    scratch_write("course.json", "{\"version\": 1, \"device\": \"gpu\", \"labs\": "
                                 "[{\"lab\": \"2\", \"due\": \"2030-01-31 12:00\"}]}");
    const char *out = in_shell("cudalab");
    EXPECT_CONTAINS(out, "0 of 1 lab done");
    EXPECT_CONTAINS(out, "2030-01-31");
    EXPECT_LACKS(out, "Track");
    EXPECT_LACKS(out, "transpose");
}

Test(progress, a_verdict_is_remembered_until_the_file_changes) {
    scratch_write(ADD, ADD_MISTAKE("no-guard"));
    EXPECT_CONTAINS(in_shell("cudalab"), "(out-of-bounds)");
    scratch_write(RECORD, replaced(text_of(RECORD), "out-of-bounds", "race"));
    EXPECT_CONTAINS(in_shell("cudalab"), "(race)");
    scratch_write(ADD, ADD_SOLUTION);
    EXPECT_CONTAINS(in_shell("cudalab"), "pass  02-vector-add");
}

Test(progress, a_later_version_is_named_and_kept_and_a_damaged_one_replaced) {
    scratch_write(HELLO, HELLO_SOLUTION);
    scratch_write(RECORD, "{\"version\": 2}");
    EXPECT_CONTAINS(in_shell("cudalab"), "progress.json has version 2");
    cr_expect_str_eq(text_of(RECORD), "{\"version\": 2}");
    scratch_write(RECORD, "{\"version\": 1, \"labs\": {\"01-hel");
    in_shell("cudalab");
    cr_expect_str_eq(json_text_at(parse_json(text_of(RECORD)), "labs.01-hello-threads.status"),
                     "pass");
}

Test(progress, tells_of_a_newer_starter_and_of_a_missing_file) {
    scratch_write("labs/02-vector-add/.starter", "// newer\n");
    const char *out = in_shell("rm " HELLO "; cudalab | tr '\\n' ' '");
    EXPECT_CONTAINS(out, "A newer starter of 02-vector-add");
    EXPECT_CONTAINS(out, "is missing. 'cudalab reset 1'");
}

Test(hint, begins_with_the_finding_and_then_goes_step_by_step) {
    scratch_write("labs/02-vector-add/hints.md",
                  "\xef\xbb\xbf## Step 1\r\nOne.\r\n## Step 2\r\nTwo\033[2J.\r\n"
                  "## Finding: out-of-bounds\r\nGuard.\r\n## What you just learned\r\nMuch.\r\n");
    scratch_write(ADD, ADD_MISTAKE("no-guard"));
    const char *first = in_shell("cudalab hint");
    EXPECT_CONTAINS(first, "Guard.");
    EXPECT_LACKS(first, "One.");
    EXPECT_CONTAINS(in_shell("cudalab hint"), "Step 1 of 2\nOne.");
    scratch_write(ADD, ADD_MISTAKE("passes-host-pointer"));
    EXPECT_CONTAINS(in_shell("cudalab hint 2"), "explain host-pointer-on-device");
    EXPECT_CONTAINS(in_shell("cudalab hint 2"), "Step 2 of 2\nTwo\\x1b");
    EXPECT_CONTAINS(in_shell("cudalab hint 2"), "Those are all the steps");
    EXPECT_CONTAINS(in_shell("cudalab hint 2 --step 1"), "One.");
    EXPECT_CONTAINS(RUN_CUDALAB("hint", "2", "--step", "3").err, "from 1 to 2");
    EXPECT_CONTAINS(in_shell("cudalab reset 2; cudalab hint 2"), "Step 1 of 2");
    scratch_write(ADD, ADD_SOLUTION);
    EXPECT_CONTAINS(in_shell("cudalab hint 2"), "What you just learned\nMuch.");
}

Test(hint, is_for_the_lab_whose_folder_you_are_in) {
    EXPECT_CONTAINS(in_shell("cd labs/07-*; cudalab hint"), "transpose.cu");
    EXPECT_CONTAINS(in_shell("cudalab hint"), "hello_threads.cu");
}

Test(reset, keeps_every_old_file) {
    const char *starter = text_of(ADD);
    scratch_write(ADD, "first");
    EXPECT_CONTAINS(in_shell("cudalab reset 2"), ADD ".old1");
    scratch_write(ADD, "second");
    in_shell("cudalab reset 2; cudalab reset 2");
    cr_expect_str_eq(text_of(ADD), starter);
    cr_expect_str_eq(text_of(ADD ".old1"), "first");
    cr_expect_str_eq(text_of(ADD ".old2"), "second");
    cr_expect_not(file_exists(scratch_path(ADD ".old3")));
    in_shell("rm " ADD "; cudalab reset vector-add");
    cr_expect_str_eq(text_of(ADD), starter);
}

Test(reset, finds_the_starter_below_the_students_own_commits) {
    require_program("git");
    const char *starter = text_of(ADD);
    in_shell("sed -i 's/\"2\"/\"20\"/' course.json;"
             "mv labs/02-vector-add labs/20-own; sed -i s/02-vector-add/20-own/ labs/20-own/*.json;"
             "commit() { git add .; git -c user.name=Student -c user.email=one@example.org "
             "commit -qm work; }; git init -q; commit; echo mine >labs/20-own/vector_add.cu;"
             "commit; mv .git away");
    Ran lost = RUN_CUDALAB("reset", "20");
    EXPECT_STATUS(lost, 2);
    cr_expect_str_eq(text_of("labs/20-own/vector_add.cu"), "mine\n");
    in_shell("mv away .git; cudalab reset 20");
    cr_expect_str_eq(text_of("labs/20-own/vector_add.cu"), starter);
}

Test(reset, prefers_the_released_starter_and_needs_a_lab) {
    scratch_write("labs/02-vector-add/.starter", "// newer\n");
    in_shell("cudalab reset 2");
    cr_expect_str_eq(text_of(ADD), "// newer\n");
    EXPECT_CONTAINS(RUN_CUDALAB("reset").err, "name the one lab");
    EXPECT_CONTAINS(RUN_CUDALAB("reset", "vector-ad").err, "Did you mean 02-vector-add?");
}

Test(pack, writes_what_class_reads) {
    scratch_write(HELLO, HELLO_SOLUTION);
    scratch_write(ADD, ADD_MISTAKE("no-guard"));
    const char *out = in_shell("mkdir in; cudalab pack --out in/one.zip | tr '\\n' ' '");
    EXPECT_CONTAINS(out, "It holds 2 labs, of which 1 does not pass yet.");
    in_shell("cmake -E tar xf in/one.zip; cmp 02-vector-add/vector_add.cu " ADD
             "; test ! -e 07-transpose; cudalab pack --out in/one.zip");
    RUN_CUDALAB("class", "in", "--out", "graded");
    EXPECT_CONTAINS(text_of("graded/grades.csv"), "\none,10,7,");
}

Test(pack, overwrites_nothing_else_and_packs_no_starters) {
    Ran nothing = RUN_CUDALAB("pack");
    EXPECT_STATUS(nothing, 1);
    cr_expect_not(file_exists(scratch_path("submission.zip")));
    scratch_write(HELLO, HELLO_SOLUTION);
    scratch_write("submission.zip", "PK, and mine");
    EXPECT_CONTAINS(RUN_CUDALAB("pack").err, "is not from 'cudalab pack'");
    cr_expect_str_eq(text_of("submission.zip"), "PK, and mine");
    EXPECT_CONTAINS(RUN_CUDALAB("pack", "--out", HELLO).err, ".zip");
    scratch_write(ADD, "%PDF-1.7");
    EXPECT_CONTAINS(RUN_CUDALAB("pack", "--out", "a.zip").err, "is a PDF document");
}

Test(doctor, finds_nothing_wrong_with_a_working_set_up) {
    const char *out = in_shell("cudalab doctor");
    EXPECT_CONTAINS(out, "ok     compiling");
    EXPECT_CONTAINS(out, "ok     simulator");
}

static const char *diagnosis(const char *setting) {
    Ran ran = run_program(&(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, "doctor"),
                                        .environment = WORDS(setting)});
    EXPECT_STATUS(ran, 2);
    return ran.out;
}

Test(doctor, names_each_fault_and_its_remedy) {
    EXPECT_CONTAINS(diagnosis("CUDALAB_NVCC=/no/nvcc"), "run: unset CUDALAB_NVCC");
    in_shell("rm " ADD "; echo { >labs/07-transpose/lab.json");
    const char *out = diagnosis("CUDALAB_HOST_CXX=/bin/false");
    EXPECT_CONTAINS(out, "broken compiling");
    EXPECT_CONTAINS(out, "run: cudalab reset 02-vector-add");
    EXPECT_CONTAINS(out, "run: git restore 'labs/07-transpose/lab.json'");
}
