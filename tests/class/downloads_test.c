// Who is found in a download, and which of their files. Most files here are not programs, so that
// nothing has to be compiled.
#include "fixture.h"

#include "base/files.h"

#include <sys/stat.h>
#include <unistd.h>

#define ONLY_ADD "{\"version\": 1, \"labs\": [{\"lab\": 2, \"due\": \"2026-10-01 12:00\"}]}"
#define UUID "0f8fad5b-d9cb-469f-a165-70867728950e"

Test(downloads, canvas) {
    make_course(NULL);
    write_zip(
        "submissions.zip",
        zip_of(true, (Member[]){MEMBER("müllerzoë_LATE_4711_90210_vector_add-1.cu", solution()),
                                MEMBER("李明_4712_90211_Vector-Add.CU", unguarded()),
                                MEMBER("renamed_4713_90212_02_homework.cu", solution()),
                                ANY("group_7_4714_90213_vector_add-" UUID ".cu"),
                                inner_zip("packed_4715_90214_submission.zip",
                                          ZIP(MEMBER(ADD "/vector_add.cu", solution()),
                                              ANY(HELLO "/hello_threads.cu"),
                                              ANY("__MACOSX/" ADD "/._vector_add.cu"),
                                              ANY("victim_4711_99999_vector_add.cu.pdf"))),
                                MEMBER("typed_4716_text.html", "Sorry"),
                                MEMBER("idle_4717_90215_vector_add.cu", starter()),
                                ANY("LATE_anon_x7Fq2_90216_vector_add.cu"),
                                {0}}));
    Ran ran = RUN_CLASS("submissions.zip");
    EXPECT_STATUS(ran, 1);
    EXPECT_GRADES("student," HELLO "," ADD
                  ",total\nanon_x7Fq2,,0,0\ngroup_7_4714,,0,0\nidle_4717,,0,0\n"
                  "müllerzoë_4711,,10,10\npacked_4715,0,10,10\nrenamed_4713,,10,10\ntyped_4716,,,"
                  "0\n李明_4712,,7,7\n");
    EXPECT_CONTAINS(ran.err, "Grading 6 distinct files");
    EXPECT_CONTAINS(ran.out,
                    "nothing taken off (2)\n  anon_x7Fq2, " ADD "\n  müllerzoë_4711, " ADD);
    EXPECT_LACKS(ran.out, "Unsure");
    cr_expect_str_eq(graded_file("renamed_4713"), "renamed_4713_90212_02_homework.cu");
    EXPECT_CONTAINS(ran.out, "scored 0 (1)\n  idle_4717");
    EXPECT_CONTAINS(result("index.html"), "out-of-bounds</td><td class=\"number\">1<");
    EXPECT_CONTAINS(result("index.html"), "reports/m%C3%BCllerzo%C3%AB_4711/report.html");

    scratch_write(
        "book.csv",
        "Student,ID,Lab 2 (1)\nPoints Possible,,20\nA,4711,\nB,4716,\nC,4799,\nD,4712,1\n");
    ran =
        RUN_CLASS("submissions.zip", "--lab", "2", "--gradebook", "book.csv", "--column", "Lab 2");
    cr_expect_str_eq(
        result("gradebook-" ADD ".csv"),
        "Student,ID,Lab 2 (1)\nPoints Possible,,20\nA,4711,10\nB,4716,\nC,4799,\nD,4712,7\n");
    EXPECT_CONTAINS(ran.err, "Nothing new to grade");
    EXPECT_CONTAINS(ran.out, "C / 4799 (line 5) is in the gradebook, but not in the download");
    EXPECT_CONTAINS(ran.out,
                    "renamed_4713 (score: 10) is in the download, but not in the gradebook");
    EXPECT_CONTAINS(ran.out, "The column is out of 20");
    EXPECT_CONTAINS(ran.out, "had 1, and now has 7");
    EXPECT_CONTAINS(result("grades.csv"), "packed_4715,0,10,10");
}

Test(downloads, moodle_with_names_in_any_encoding) {
    make_course(ONLY_ADD);
    write_zip("moodle.zip",
              ZIP(ANY("Zo\x89 M\x81ller_12_assignsubmission_file/vector_add.cu"), // code page 437
                  ANY("Rene\u0301 One_13_assignsubmission_file_/lab/vector_add.cu"), // decomposed
                  ANY("Ren\u00e9 One_13_assignsubmission_onlinetext/onlinetext.html"),
                  ANY("Иван Один_14_assignsubmission_file_vector_add.cu"),
                  ANY("Student Two_15_assignsubmission_file\\vector_add.cu"),
                  MEMBER("Student Empty_16_assignsubmission_file/", NULL)));
    RUN_CLASS("moodle.zip");
    EXPECT_GRADES(HEADER "Ren\u00e9 One_13,0,0\nStudent Empty_16,,0\nStudent Two_15,0,0\nZoë "
                         "Müller_12,0,0\nИван Один_14,0,0\n");
}

Test(downloads, blackboard_takes_the_last_attempt) {
    make_course(ONLY_ADD);
    write_zip("gradebook.zip", ZIP(ANY("Lab_2_s_one_attempt_2026-10-01-12-01-00_vector_add.cu"),
                                   ANY("Lab_2_s_one_attempt_2026-09-30-09-00-00_vector_add.cu"),
                                   MEMBER("Lab_2_s_one_attempt_2026-09-30-09-00-00.txt",
                                          "Name: Student One (s_one)\r\n"),
                                   ANY("Lab_2_s_two_attempt_2026-10-01-12-00-30_vector_add(1).cu"),
                                   MEMBER("Lab_2_s_three_attempt_2026-09-30-09-00-00.txt",
                                          "Name: Student Three (s_three)\n")));
    Ran ran = RUN_CLASS("gradebook.zip");
    EXPECT_GRADES(HEADER "s_one,0,0\ns_three,,0\ns_two,0,0\n");
    EXPECT_CONTAINS(graded_file("s_one"), "2026-10-01-12-01-00");
    EXPECT_CONTAINS(ran.out, "taken off (1)\n  s_one, " ADD ": handed in 2026-10-01 12:01:00");
    EXPECT_LACKS(ran.out, "Unsure");
}

Test(downloads, folders_and_the_choice_of_file) {
    make_course(ONLY_ADD);
    static const char *const files[] = {"copies/vector_add.cu",
                                        "copies/vector_add (2).cu",
                                        "copies/.ipynb_checkpoints/vector_add.cu",
                                        "backup/labs/" ADD "/vector_add.cu",
                                        "backup/.old/vector_add.cu",
                                        "fork/solutions/" ADD "/vector_add.cu",
                                        "fork/labs/" HELLO "/hello_threads.cu",
                                        "loose_vector_add.cu",
                                        "notes.pdf",
                                        "=1+1/x.cu",
                                        "<b>\033[2J/x.cu",
                                        "mimic/other_4711_1_vector_add.cu"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(xformat("class/all/%s", files[i]), not_a_program(files[i]));
    folder_create(scratch_path("class/all/empty"));
    write_zip("class/all/zipped.zip", ZIP(inner_zip("again.zip", ZIP(ANY("Lab 2/main.cu")))));
    Ran ran = RUN_CLASS("class");
    EXPECT_GRADES(HEADER "'=1+1,0,0\n<b>\\x1b[2J,0,0\nbackup,0,0\ncopies,0,0\nempty,,0\nfork,,"
                         "0\nloose,0,0\nmimic,0,0\nzipped,0,0\n");
    EXPECT_CONTAINS(ran.out, "copies, " ADD
                             ": vector_add (2).cu was graded, but vector_add.cu could be meant.");
    EXPECT_CONTAINS(ran.out, "fork, " ADD ": solutions/" ADD "/vector_add.cu was not graded");
    EXPECT_CONTAINS(ran.out, "all/notes.pdf is no student's work");
    EXPECT_LACKS(ran.out, "backup,");
    EXPECT_LACKS(ran.out, "\033");
    EXPECT_LACKS(result("index.html"), "<b>\\x1b");
    cr_expect_str_eq(graded_file("backup"), "all/backup/labs/" ADD "/vector_add.cu");
}

Test(downloads, a_clone_of_the_handout_has_one_file_for_a_lab) {
    make_course(ONLY_ADD);
    scratch_write("class/idle/labs/" ADD "/vector_add.cu", starter());
    scratch_write("class/idle/grader/timing.cu", "int main() {}");
    scratch_write("class/idle/grader/glue.c", "void vector_add(void);");
    scratch_write("class/idle/labs/" ADD "/check.c",
                  "// Calls vector_add(), a __global__.\nvoid check_lab();");
    scratch_write("class/idle/experiment.cu", "int main() {}");
    Ran ran = RUN_CLASS("class");
    EXPECT_CONTAINS(ran.out, "scored 0 (1)\n  idle");
    EXPECT_CONTAINS(ran.out, "left out (1)\n  idle: idle/experiment.cu fits no lab");
    EXPECT_LACKS(ran.out, "Unsure");

    scratch_write("class/notepad/vector_add.cu.txt", solution());
    ran = RUN_CLASS("class");
    EXPECT_GRADES(HEADER "idle,0,0\nnotepad,10,10\n");
    EXPECT_CONTAINS(ran.out, "vector_add.cu.txt was graded in place of vector_add.cu");
}

Test(downloads, a_class_of_one_and_downloads_side_by_side) {
    make_course(ONLY_ADD);
    scratch_write("one/ann/" ADD "/vector_add.cu", not_a_program("a"));
    RUN_CLASS("one");
    EXPECT_GRADES(HEADER "ann,0,0\n");
    write_zip("two/early.zip",
              ZIP(ANY("one_11_100_vector_add.cu"), ANY("two_12_101_vector_add.cu")));
    write_zip("two/later.zip", ZIP(ANY("two_LATE_12_200_vector_add-1.cu")));
    Ran ran = RUN_CLASS("two");
    EXPECT_GRADES(HEADER "one_11,0,0\ntwo_12,0,0\n");
    cr_expect_str_eq(graded_file("two_12"), "later.zip/two_LATE_12_200_vector_add-1.cu");
    EXPECT_CONTAINS(ran.out, "ann is no longer in the download");
}

Test(downloads, bad_entries_are_refused_one_by_one) {
    make_course(ONLY_ADD);
    Text deep = ZIP(ANY("vector_add.cu"));
    for (int i = 0; i < 5; i++)
        deep = ZIP(inner_zip("deeper.zip", deep));
    write_zip("class.zip",
              ZIP(ANY("../escaped.cu"), ANY("/rooted/vector_add.cu"),
                  ANY("dots/../sound/vector_add.cu"),
                  (Member){.name = "link/vector_add.cu", .link = "../sound/vector_add.cu"},
                  MEMBER("huge/vector_add.cu", xformat("%*s", 2 << 20, "")), ANY("broken.zip"),
                  inner_zip("deep.zip", deep), ANY("sound/vector_add.cu")));
    Ran ran = RUN_CLASS("class.zip");
    EXPECT_GRADES(HEADER "broken,,0\ndeep,,0\ndots,,0\nhuge,,0\nlink,,0\nsound,0,0\n");
    EXPECT_CONTAINS(ran.out, "Refused or left out (7)");
    EXPECT_CONTAINS(ran.out, "../escaped.cu has a path that leads out");
    EXPECT_CONTAINS(ran.out, "link/vector_add.cu is a link");
    EXPECT_CONTAINS(ran.out, "larger than the limit of 1 MiB");
    EXPECT_CONTAINS(ran.out, "inside more than 4 archives");
    cr_expect_str_eq(graded_file("sound"), "sound/vector_add.cu");
}

Test(downloads, links_and_pipes_in_folders_are_not_followed) {
    make_course(ONLY_ADD);
    scratch_write("private/vector_add.cu", solution());
    folder_create(scratch_path("class/pipe"));
    cr_assert(symlink("../private", scratch_path("class/link")) == 0);
    cr_assert(mkfifo(scratch_path("class/pipe/vector_add.cu"), 0600) == 0);
    Ran ran = RUN_CLASS("class");
    EXPECT_GRADES(HEADER "link,,0\npipe,,0\n");
    EXPECT_CONTAINS(ran.out, "is not an ordinary file");
}

Test(downloads, one_that_was_cut_short_is_not_a_smaller_class) {
    make_course(ONLY_ADD);
    Text zip = ZIP(ANY("one/vector_add.cu"), ANY("two/vector_add.cu"));
    scratch_write_bytes("class.zip", zip.data, zip.length / 2);
    Ran ran = RUN_CLASS("class.zip");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "not a complete zip");
    cr_expect(!file_exists(scratch_path("out/grades.csv")));
}
