#include "class/fixture.h"

#define MARKS "out/marks-" ADD ".csv"
#define LATE "\"late\": {\"percent_per_day\": 10, \"most_percent\": 50, \"grace_minutes\": 15}"

static void set_lab(const char *settings) {
    make_course(xformat("{\"version\": 1, \"labs\": [{\"lab\": 2, \"points\": 20, "
                        "\"due\": \"2026-10-09 23:59\"%s%s}]}",
                        *settings ? ", " : "", settings));
}

static void set_overrides(const char *rows) {
    scratch_write("out/overrides.csv", xformat("student,lab,score,reason\n%s", rows));
}

static json_t *report_of(const char *student) {
    return json_at(parse_json(result(xformat("reports/%s/report.json", student))), "labs.0");
}

Test(late, work_loses_by_the_day_unless_it_has_an_extension) {
    static const char *const times[][2] = {{"ann", "10-00-10"},
                                           {"bo", "11-00-10"},
                                           {"cy", "11-00-10"},
                                           {"di", "12-09-00"},
                                           {"ed", "30-09-00"}};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        scratch_write(
            xformat("class/Lab 2_%s_attempt_2026-10-%s-00_vector_add.cu", times[i][0], times[i][1]),
            solution());
    set_lab("");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,20,20\nbo,20,20\ncy,20,20\ndi,20,20\ned,20,20\n");
    set_lab(LATE ", \"extensions\": {\"cy\": \"2026-10-11\", \"di\": 2, \"eve\": 1}");
    Ran ran = RUN_CLASS("class");
    EXPECT_CONTAINS(ran.err, "Nothing new to grade");
    EXPECT_GRADES(HEADER "ann,20,20\nbo,16,16\ncy,20,20\ndi,18,18\ned,10,10\n");
    EXPECT_CONTAINS(result("attention.txt"), "taken off (3)\n  bo, " ADD ": 2 days late: 4 points");
    EXPECT_CONTAINS(result("attention.txt"), "NOT used: there is no student 'eve'");
    EXPECT_CONTAINS(result("moved.csv"), "bo," ADD ",20,16,the rule for late work,");
    EXPECT_CONTAINS(result("reports/di/report.html"), "An extension of 2 days.");
    cr_expect_eq(json_number_at(report_of("bo"), "score"), 20);
    cr_expect_eq(json_number_at(report_of("bo"), "adjustments.0.points"), -4);
    cr_expect(json_is_false(json_at(report_of("cy"), "late")));
}

Test(late, by_an_unknown_time_is_blank_until_that_is_stated) {
    set_lab(LATE);
    scratch_write("class/ann_11_100_vector_add.cu", solution());
    scratch_write("class/bo_LATE_12_200_vector_add.cu", solution());
    cr_expect_eq(RUN_CLASS("class").status, 1);
    EXPECT_GRADES(HEADER "ann_11,20,20\nbo_12,,0\n");
    EXPECT_CONTAINS(result("attention.txt"), "bo_12, " ADD ": late, but the site does not say");
    scratch_write(MARKS,
                  replaced(read_text(scratch_path(MARKS)), "bo_12,,,", "12.0,,2026-10-10 08:00,"));
    Ran ran = RUN_CLASS("class");
    EXPECT_STATUS(ran, 0);
    EXPECT_GRADES(HEADER "ann_11,20,20\nbo_12,18,18\n");
}

Test(marks, are_waited_for_and_count_before_lateness) {
    set_lab(LATE ", \"manual_points\": 5");
    scratch_write("class/ann/vector_add.cu", solution());
    scratch_write("class/bo/vector_add.cu", solution());
    scratch_write("class/cy/notes.pdf", "%PDF-");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,,0\nbo,,0\ncy,,0\n");
    EXPECT_CONTAINS(result("attention.txt"), "Waiting for you, so left blank (2)");
    EXPECT_CONTAINS(result("attention.txt"), "not known for 2 of the students");
    cr_expect_str_eq(json_text_at(report_of("ann"), "awaits.0"), "marks");

    scratch_write(MARKS, "student,points,days_late,comment\nann,4,1,<Clear>\nbo,0\ncy,3\n");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,21.5,21.5\nbo,20,20\ncy,3,3\n");
    EXPECT_CONTAINS(result("reports/ann/report.html"), "a person: 4 of 5. &lt;Clear&gt;");
    EXPECT_CONTAINS(result("moved.csv"), "bo," ADD ",,20,marked by a person,");
    EXPECT_CONTAINS(result("attention.txt"), "cy, " ADD ": no program was handed in");
    cr_expect_eq(json_number_at(report_of("ann"), "max_grade"), 25);
}

Test(overrides, that_are_relative_follow_the_score_and_survive_a_spreadsheet) {
    set_lab("");
    scratch_write("class/ann/vector_add.cu", solution());
    scratch_write("class/bo/vector_add.cu", not_a_program("bo"));
    RUN_CLASS("class");
    set_overrides("ann,2,+2,bonus\nann,2,-25%,style\nbo,2,-3,\n");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,17,17\nbo,0,0\n");
    EXPECT_CONTAINS(result("moved.csv"), "ann," ADD ",20,17,a relative override,");
    EXPECT_CONTAINS(result("reports/ann/report.html"), "-5 (25% of 20). style");

    set_overrides("ann,2,2,bonus\nann,2,-25%,style\n");
    for (int run = 0; run < 2; run++) {
        RUN_CLASS("class");
        EXPECT_GRADES(HEADER "ann,17,17\nbo,0,0\n");
        EXPECT_CONTAINS(result("attention.txt"), "line 2 said +2 and now says 2");
    }
    set_overrides("ann,2,exactly 2,\n");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann,2,2\nbo,0,0\n");
}

Test(overrides, that_hide_a_resubmission_are_listed_until_their_row_changes) {
    set_lab("");
    scratch_write("class/ann/vector_add.cu", not_a_program("ann"));
    set_overrides("ann,2,8,by eye\n");
    RUN_CLASS("class");
    EXPECT_LACKS(result("attention.txt"), "earlier file");
    scratch_write("class/ann/vector_add.cu", solution());
    for (int run = 0; run < 2; run++) {
        RUN_CLASS("class");
        EXPECT_GRADES(HEADER "ann,8,8\n");
        EXPECT_CONTAINS(result("attention.txt"), "earlier file, and still in force (1)");
        EXPECT_CONTAINS(result("attention.txt"), "the present file gives 20");
    }
    set_overrides("ann,2,8,came after the solutions\n");
    RUN_CLASS("class");
    EXPECT_LACKS(result("attention.txt"), "earlier file");
}

Test(seeds, a_report_has_only_its_labs) {
    make_course("{\"version\": 1, \"seed\": 581937, \"labs\": [{\"lab\": 2, \"seed\": 77}]}");
    scratch_write("class/ann/vector_add.cu", not_a_program("ann"));
    RUN_CLASS("class");
    cr_expect_eq(json_number_at(report_of("ann"), "seed"), 77);
    EXPECT_LACKS(result("reports/ann/report.html"), "581937");
    Ran ran = RUN_CUDALAB("grade", "--labs", "course/labs", "--format", "json", "--file",
                          "class/ann/vector_add.cu");
    cr_expect_eq(json_number_at(parse_json(ran.out), "labs.0.seed"), 77);
}
