// Whose an entry is, and what the gradebook adds. The files are no programs and score 0, so that
// nothing is compiled: a filled cell shows who was matched.
#include "fixture.h"

#include "base/files.h"

#define ONLY_ADD "{\"version\": 1, \"labs\": [2]}"
#define MOODLE(folder) ANY(folder "_assignsubmission_file/vector_add.cu")
#define BOOK(column) "--lab", "2", "--gradebook", "book.csv", "--column", column
#define EXPECT_BOOK(expected)                                                                      \
    cr_expect_str_eq(result("gradebook-" ADD ".csv"), expected, "got:\n%s",                        \
                     result("gradebook-" ADD ".csv"))

// `marked` has «0» where a cell is to be filled.
static Ran expect_filled(Text zip, const char *marked, const char *column) {
    const char *before = marked, *after = marked;
    while (strstr(before, "«0»"))
        before = replaced(before, "«0»", ""), after = replaced(after, "«0»", "0");
    make_course(ONLY_ADD);
    folder_remove(scratch_path("out"));
    write_zip("class.zip", zip);
    scratch_write("book.csv", before);
    Ran ran = RUN_CLASS("class.zip", BOOK(column));
    EXPECT_BOOK(after);
    return ran;
}

Test(moodle, names_lose_characters) {
    Ran ran =
        expect_filled(ZIP(MOODLE("Sean OBrien_1"), MOODLE("Kavi sO Raj_2"), MOODLE("A B Bell_3")),
                      "Identifier,Full name,Grade\nParticipant 1,Sean O'Brien,«0»\n"
                      "Participant 2,Kavi s/o Raj,«0»\nParticipant 3,\"A_B \"\"Bell\"\"\a\",«0»\n",
                      "Grade");
    EXPECT_LACKS(ran.out, "The gradebook (");
    ran = RUN_CLASS("class.zip", "--student", "O'Brien, Sean");
    EXPECT_CONTAINS(ran.out, "\nSean OBrien_1, " ADD ": fail, 0");
}

Test(moodle, teams_in_any_language) {
    static const char *const headers[][2] = {{"Identifier,Full name,Status,Group,Grade", "Grade"},
                                             {"Tunniste,Nimi,Tila,Ryhmä,Arvosana", "Arvosana"}};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        Ran ran = expect_filled(
            ZIP(MOODLE("Team 1.1_2"), MOODLE("No group"), MOODLE("Ramp;D_9"), MOODLE("AB_10"),
                MOODLE("Gone_7")),
            xformat(
                "%s\nP 1,Ann Lee,x,Team 1.1,«0»\nP 2,Bo Wu,x,Team 11,\nP 3,Cy Ng,x,No group,«0»\n"
                "P 4,Di Po,x,R&D,«0»\nP 5,Ed Xu,x,A/B,\nP 6,Flo Ye,x,AB,\nP 7,Gil Ro,x,team 1-1,\n"
                "P 8,Hal Oh,x,Team 1.1,«0»\n",
                headers[i][0]),
            headers[i][1]);
        EXPECT_CONTAINS(ran.out, "Moodle gives the groups 'A/B' and 'AB' that one name");
        EXPECT_CONTAINS(ran.out, "but the name is neither theirs nor a group's");
    }
}

Test(moodle, columns_in_another_order) {
    expect_filled(ZIP(MOODLE("Ann Lee_1"), MOODLE("Ann Lee_2")),
                  "Bewertung,Name,ID\n,,\n(Punkte),,\n«0»,Ann Lee,Teilnehmer/in1\n«0»,Ann "
                  "Lee,Teilnehmer/in2\n",
                  "Bewertung");
}

Test(moodle, a_folder_for_each_member_of_a_team) {
    Ran ran = expect_filled(ZIP(MOODLE("Red-Ann Lee_1"), MOODLE("Red-Bo Wu_2")),
                            "Identifier,Full name,Group,Grade\nParticipant 1,Ann Lee,Red,«0»\n"
                            "Participant 2,Bo Wu,Red,«0»\nParticipant 3,Cy Ng,Blue,\n",
                            "Grade");
    EXPECT_LACKS(ran.out, "The gradebook (");
}

Test(moodle, blind_marking_in_any_language) {
    Ran ran = expect_filled(ZIP(MOODLE("Teilnehmerin_1"), MOODLE("Teilnehmerin_3")),
                            "ID,Status,Bewertung\nTeilnehmer/in1,Abgegeben,«0»\n"
                            "Teilnehmer/in2,Keine Abgabe,\nTeilnehmer/in3,Abgegeben,«0»\n",
                            "Bewertung");
    EXPECT_LACKS(ran.out, "The gradebook (");
    ran = expect_filled(ZIP(MOODLE("Rot_2")),
                        "ID,Status,Gruppe,Bewertung\nTeilnehmer/in1,Abgegeben,Rot,«0»\n"
                        "Teilnehmer/in2,Keine Abgabe,Blau,\n",
                        "Bewertung");
    EXPECT_LACKS(ran.out, "The gradebook (");
}

Test(moodle, a_member_is_overridden_alone_and_a_team_by_its_exact_name) {
    expect_filled(ZIP(MOODLE("Team 11_7")),
                  "Identifier,Full name,Group,Grade\nP 1,Ann Lee,Team 11,«0»\n"
                  "P 2,Bo Wu,Team 11,«0»\nP 7,Cy Ng,Team 1.1,\n",
                  "Grade");
    scratch_write("out/overrides.csv", "Bo Wu,2,4\nTeam 1.1,2,9\n7,2,8\nAnn Lee,2,+1\n");
    Ran ran = RUN_CLASS("class.zip", BOOK("Grade"));
    EXPECT_BOOK("Identifier,Full name,Group,Grade\nP 1,Ann Lee,Team 11,0\nP 2,Bo Wu,Team 11,4\n"
                "P 7,Cy Ng,Team 1.1,\n");
    EXPECT_CONTAINS(ran.out, ":2 was NOT used: there is no student 'Team 1.1'");
    EXPECT_CONTAINS(ran.out, ":3 was NOT used: '7' could be Team 11_7, or the gradebook's P 7");
    EXPECT_CONTAINS(ran.out, ":4 was NOT used: the work of P 1 / Ann Lee (line 2) is that of the");
    EXPECT_CONTAINS(ran.out, "Bo Wu_2: Moodle takes files only for whole teams");
}

Test(moodle, lateness_lasts_until_the_work_changes) {
    make_course("{\"version\": 1, \"labs\": [{\"lab\": 2, \"due\": \"2026-10-01 12:00\"}]}");
    write_zip("class.zip", ZIP(MOODLE("Ann Lee_1"), MOODLE("Bo Wu_2"), MOODLE("Cy Ng_3")));
    scratch_write(
        "book.csv",
        "Identifier,Full name,Status,Grade,Last modified (submission),Last modified (grade)\n"
        "P 1,Ann Lee,Submitted for grading,,\"Friday, 2 October 2026, 1:05 PM\",-\n"
        "P 2,Bo Wu,Submitted for grading,,\"Thursday, 1 October 2026, 12:00 PM\",-\n"
        "P 3,Cy Ng,\"Submitted for grading - Extension granted until: Sunday, 4 October 2026, "
        "12:00 PM\",,\"Friday, 2 October 2026, 1:05 PM\",-\n");
    const char *late = "taken off (1)\n  Ann Lee_1, " ADD ": handed in 2026-10-02 13:05:00";
    EXPECT_CONTAINS(RUN_CLASS("class.zip", BOOK("Grade")).out, late);
    EXPECT_CONTAINS(RUN_CLASS("class.zip").out, late);
    write_zip("class.zip", ZIP(MEMBER("Ann Lee_1_assignsubmission_file/vector_add.cu", "%PDF-")));
    EXPECT_LACKS(RUN_CLASS("class.zip").out, "taken off");
}

Test(canvas, numbers_beside_the_ids) {
    Ran ran = expect_filled(
        ZIP(ANY("team_101_4711_90210_vector_add.cu"), ANY("leeann_42_90211_2026_vector_add.cu"),
            ANY("team_102_LATE_4712_90212_7_vector_add.cu"), ANY("wubo_7_90213_vector_add.cu"),
            ANY("eve_8_90214_x_7_assignsubmission_file_vector_add.cu")),
        "Student,ID,Lab (1)\n\"Ray, Al\",4711,«0»\nAnn Lee,42,«0»\nOther,101,\nMore,102,\n"
        "Cy,4712,«0»\n\"Wu, Bo\",7,«0»\nEve,8,«0»\nFar,90211,\n",
        "Lab");
    EXPECT_CONTAINS(ran.out, "two ways (1)\n  team_101_4711_90210_vector_add.cu could be user "
                             "101's or user 4711's. It was taken for 4711's");
    cr_expect_str_eq(graded_file("leeann_42"), "leeann_42_90211_2026_vector_add.cu");
}

Test(canvas, a_name_that_nothing_settles_scores_nobody) {
    Ran ran = expect_filled(ZIP(ANY("team_101_4711_90210_vector_add.cu")),
                            "Student,ID,Lab (1)\nAl,4711,\nOther,101,\n", "Lab");
    EXPECT_CONTAINS(ran.out, "and the gradebook does not settle which. Nobody was scored");
    EXPECT_GRADES(HEADER "team_101_4711 (whose?),,0\n");
    cr_expect_neq(ran.status, 0);

    // The name says one user, and the other uploads' numbers say the other.
    expect_filled(ZIP(ANY("team_101_4711_90210_vector_add.cu"), ANY("bo_7_90211_vector_add.cu")),
                  "Student,ID,Lab (1)\nAl,4711,\nTeam,101,\nBo,7,«0»\n", "Lab");

    folder_remove(scratch_path("out"));
    write_zip("class.zip", ZIP(ANY("team_101_4711_90210_vector_add.cu")));
    EXPECT_CONTAINS(RUN_CLASS("class.zip").out, "Nobody was scored for it: give --gradebook");
    scratch_write("book.csv", "Student,ID,Lab (1)\nAl,4711,\n");
    RUN_CLASS("class.zip", BOOK("Lab"));
    RUN_CLASS("class.zip");
    EXPECT_GRADES(HEADER "team_101_4711,0,0\n");
}

#define ATTEMPT(head) ANY(head "_attempt_2026-10-01-12-00-00_vector_add.cu")

Test(blackboard, where_the_title_ends) {
    expect_filled(ZIP(ATTEMPT("Lab_2_s_one"), ATTEMPT("Lab_2_s_two")),
                  "Naam,Voornaam,Gebruiker,Lab |5\nA,A,s_one,«0»\nB,B,s_two,«0»\nC,C,one,\n",
                  "Lab");
    Ran ran = expect_filled(ZIP(ATTEMPT("Lab_2_s_one")),
                            "Last Name,First Name,Username,Lab |5\nA,A,s_one,\nC,C,one,\n", "Lab");
    EXPECT_CONTAINS(ran.out, "ends in the usernames of two students");
    expect_filled(ZIP(ATTEMPT("Lab_2_4711"), ATTEMPT("Lab_2_lee")),
                  "Naam,Voornaam,Gebruiker,Lab |5\nA,A,4711,«0»\nLee,B,b,\n", "Lab");
    expect_filled(ZIP(ATTEMPT("Lab_Team_lee"),
                      MEMBER("Lab_Team_lee_attempt_2026-10-01-12-00-00.txt", "Name: Team_lee\n")),
                  "Last Name,First Name,Username,Lab |5\nA,A,lee,\n", "Lab");
}

#define CANVAS_BOOK(ann, bo)                                                                       \
    "Student,ID,SIS Login ID,Lab (1)\n\"Lee, Ann\",1,al@example.edu," ann "\nBo Wu,2,bw," bo       \
    "\n\"Ng, Cy\",3,cn,0\n\"Ng, Cy\",4,cn2,\n"

Test(enrolment, work_by_mail_lasts_until_the_site_has_some) {
    expect_filled(ZIP(ANY("ngcy_3_100_vector_add.cu")),
                  replaced(CANVAS_BOOK("", ""), "cn,0", "cn,«0»"), "Lab");
    scratch_write("mail.cu", not_a_program("mail"));
    Ran ran = RUN_CLASS("class.zip", "--student", "Bo Wu");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "but not in the download. Name their file with --file.");
    RUN_CLASS("class.zip", "--student", "bw", "--file", "mail.cu");
    scratch_write("out/overrides.csv", "al@example.edu,2,7\n\"Ng, Cy\",2,9\n");
    ran = RUN_CLASS("class.zip", BOOK("Lab"));
    EXPECT_GRADES(HEADER "bowu_2,0,0\nleeann_1,7,7\nngcy_3,0,0\n");
    EXPECT_BOOK(CANVAS_BOOK("7", "0"));
    EXPECT_CONTAINS(ran.out, ":2 was NOT used: more than one student in the gradebook is 'Ng, Cy'");
    cr_expect_str_eq(graded_file("bowu_2"), "mail.cu");

    write_zip("class.zip", ZIP(ANY("ngcy_3_100_vector_add.cu"), ANY("wubo_2_101_vector_add.cu")));
    scratch_write("out/overrides.csv", "");
    RUN_CLASS("class.zip");
    EXPECT_GRADES(HEADER "ngcy_3,0,0\nwubo_2,0,0\n");
    cr_expect_str_eq(graded_file("wubo_2"), "wubo_2_101_vector_add.cu");
}

Test(enrolment, a_student_goes_by_the_gradebook_s_spelling) {
    expect_filled(ZIP(ATTEMPT("Lab_alee")),
                  "Last Name,First Name,Username,Student ID,Lab |5\nLee,Ann,alee,77,«0»\n", "Lab");
    static const char *const names[] = {"Lee, Ann", "Ann Lee", "77", "ALEE"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        EXPECT_CONTAINS(RUN_CLASS("class.zip", "--student", names[i]).out, "\nalee, " ADD ": fail");
}

Test(downloads, control_characters_are_spelled_out) {
    make_course("{\"version\": 1, \"title\": \"C\\u001b[2J\\n\", \"labs\": [2]}");
    write_zip("class.zip", ZIP(ANY("a\033]0;x\a\nb\xe2\x80\xae/vector_add.cu")));
    const char *shown = "a\\x1b]0;x\\x07\\x0ab\\u202e";
    RUN_CLASS("class.zip");
    scratch_write("out/overrides.csv", xformat("student,lab,score\n\"%s\",2,3\n", shown));
    Ran ran = RUN_CLASS("class.zip", "--student", shown);
    EXPECT_GRADES(xformat(HEADER "\"%s\",3,3\n", shown));
    EXPECT_CONTAINS(ran.out, xformat("\n%s, " ADD ": fail, 3", shown));
    EXPECT_CONTAINS(result("moved.csv"), shown);
    EXPECT_CONTAINS(result("index.html"), "C\\x1b[2J\\x0a");
    make_course("{\"version\": 1, \"labs\": [\"\\u00e9\\u001b\\u202ez\"]}");
    EXPECT_CONTAINS(RUN_CLASS("class.zip").err, "no lab 'é\\x1b\\xe2\\x80\\xaez'");
}

Test(downloads, an_archive_inside_four_others_is_read) {
    make_course(ONLY_ADD);
    Text deep = ZIP(ANY("vector_add.cu"));
    for (int i = 0; i < 4; i++)
        deep = ZIP(inner_zip("deeper.zip", deep));
    write_zip("class.zip", ZIP(inner_zip("ann.zip", deep), ANY("bo/vector_add.cu")));
    RUN_CLASS("class.zip");
    EXPECT_GRADES(HEADER "ann,0,0\nbo,0,0\n");
}
