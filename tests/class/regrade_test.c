#include "fixture.h"

#include "base/files.h"

static void make_class(void) {
    make_course("{\"version\": 1, \"seed\": 77, \"labs\": [{\"lab\": 2, \"points\": 20}]}");
    scratch_write("class/ann/vector_add.cu", solution());
    scratch_write("class/bo's/vector_add.cu", unguarded());
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,20,20\nbo's,14,14\n");
}

Test(regrade, a_report_reproduces_its_verdict) {
    make_class();
    json_t *lab = json_at(parse_json(result("reports/bo's/report.json")), "labs.0");
    cr_expect_str_eq(result("reports/bo's/" ADD "/vector_add.cu"), unguarded());
    const char *page = result("reports/bo's/report.html");
    cr_expect_eq(strlen(json_text_at(lab, "revision")), 12);
    EXPECT_CONTAINS(page, json_text_at(lab, "revision"));
    EXPECT_CONTAINS(page, "--seed 77");
    EXPECT_CONTAINS(page, xformat("Sandbox layers: %s.", json_text_at(lab, "sandbox")));
    const char *command =
        xformat("'" CUDALAB_BUILD_DIR "/bin/'%s --format json", json_text_at(lab, "reproduce"));
    Ran ran = run_program(&(Invocation){.arguments = WORDS("sh", "-c", command), .folder = "/"});
    json_t *again = json_at(parse_json(ran.out), "labs.0");
    cr_expect_eq(json_number_at(again, "score"), 14);
    cr_expect(json_equal(json_at(again, "findings"), json_at(lab, "findings")));
}

Test(regrade, overrides_last_and_moves_are_listed) {
    make_class();
    scratch_write("out/gradebook-" ADD ".csv", "filled earlier");
    scratch_write("mine.csv",
                  "student,lab,score,reason\nBo's,2,17.5,Guard was <explained>\nan,2,1,\n");
    Ran ran = RUN_CLASS("class", "--overrides", "mine.csv");
    EXPECT_CONTAINS(ran.out, "bo's, " ADD ": 14 -> 17.5 (an override)");
    EXPECT_CONTAINS(ran.out, "gradebook-" ADD ".csv is out of date");
    EXPECT_CONTAINS(ran.out,
                    "mine.csv:3 was NOT used: there is no student 'an'. Did you mean ann?");
    EXPECT_CONTAINS(result("reports/bo's/report.html"), "Guard was &lt;explained&gt;");

    scratch_write("class/ann/vector_add.cu", not_a_program("oops"));
    ran = RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,0,0\nbo's,17.5,17.5\n");
    EXPECT_CONTAINS(ran.err, "Grading 1 distinct file\n");
    EXPECT_CONTAINS(ran.out, "moved (1)\n  ann, " ADD ": 20 -> 0 (another file)");
    EXPECT_CONTAINS(result("moved.csv"), "bo's," ADD ",14,17.5,an override,");
}

Test(regrade, after_a_changed_check) {
    make_class();
    const char *manifest = read_text(scratch_path("course/labs/" ADD "/lab.json"));
    scratch_write("course/labs/" ADD "/lab.json",
                  replaced(manifest, "\"points\": 3", "\"points\": 13"));
    Ran ran = RUN_CLASS("class", "--student", "ann");
    EXPECT_STATUS(ran, 0);
    EXPECT_GRADES(HEADER "ann,20,20\nbo's,14,14\n");
    ran = RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,20,20\nbo's,7,7\n");
    EXPECT_CONTAINS(ran.err, "Grading 1 distinct file\n");
    EXPECT_CONTAINS(ran.out, "moved (1)\n  bo's, " ADD ": 14 -> 7 (the lab's check changed)");
}

Test(regrade, one_student_with_another_file) {
    make_class();
    scratch_write("mailed.cu", solution());
    Ran ran = RUN_CLASS("class", "--student", "bos", "--lab", "2", "--file", "mailed.cu");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.err, "Grading 1 distinct file\n");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,20,20\nbo's,20,20\n");
    scratch_write("class/bo's/vector_add.cu", not_a_program("newer"));
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,20,20\nbo's,0,0\n");
    ran = RUN_CLASS("class", "--student", "nobody");
    EXPECT_STATUS(ran, 2);
}

Test(regrade, a_download_for_each_lab_adds_a_column) {
    make_course(NULL);
    write_zip("submissions.zip", ZIP(MEMBER("one_11_100_mine.cu", not_a_program("1"))));
    RUN_CLASS("submissions.zip", "--lab", "1");
    write_zip("submissions.zip", ZIP(MEMBER("two_12_200_vector_add.cu", not_a_program("2"))));
    RUN_CLASS("submissions.zip");
    EXPECT_GRADES("student," HELLO "," ADD ",total\none_11,0,,0\ntwo_12,,0,0\n");
}

Test(regrade, a_broken_check_leaves_blanks_and_is_tried_again) {
    make_course("{\"version\": 1, \"labs\": [2]}");
    scratch_write("class/ann/vector_add.cu", solution());
    scratch_write("course/labs/" ADD "/check.c", "not C");
    scratch_write("book.csv", "Student,ID,Lab\nann,1,\n");
    for (int run = 0; run < 2; run++) {
        Ran ran = RUN_CLASS("class", "--gradebook", "book.csv", "--column", "Lab");
        EXPECT_STATUS(ran, 2);
        EXPECT_CONTAINS(ran.err, "Grading 1 distinct file\n");
        EXPECT_CONTAINS(ran.out, "left blank (1)\n  ann, " ADD ": cannot compile");
    }
    EXPECT_GRADES(HEADER "ann,,0\n");
    cr_expect_str_eq(result("gradebook-" ADD ".csv"), "Student,ID,Lab\nann,1,\n");
}

Test(regrade, a_result_of_unknown_origin_passes_and_is_put_before_the_instructor) {
    make_course("{\"version\": 1, \"labs\": [2]}");
    scratch_write("class/ann/vector_add.cu",
                  xformat("#define vector_add on_gpu\n%s\n#undef vector_add\n"
                          "extern \"C\"\n"
                          "void vector_add(const float *a, const float *b, float *c, int n) {\n"
                          "    on_gpu(a, b, c, n);\n"
                          "    for (int i = 0; i < n; i++)\n"
                          "        if (c[i] != a[i] + b[i])\n"
                          "            printf(\"mending\\n\"), c[i] = a[i] + b[i];\n"
                          "}\n",
                          solution()));
    scratch_write("class/bo/vector_add.cu", solution());
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,10,10\nbo,10,10\n");
    EXPECT_CONTAINS(result("attention.txt"), "the CPU may have done the work (1)");
    EXPECT_CONTAINS(result("attention.txt"), "ann, " ADD ": c is right, but the grader could not");
}
