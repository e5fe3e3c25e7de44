// What goes back to the site: Moodle's comments, and the zip of reports.
#include "fixture.h"

#include "base/files.h"
#include "tools/class/comments.h"
#include "tools/class/gradebook.h"
#include "tools/class/moodle_dates.h"
#include "tools/class/store.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

static json_t *unzipped(const void *bytes, size_t length) {
    setlocale(LC_CTYPE, "C.UTF-8");
    json_t *files = json_object();
    struct archive *zip = archive_read_new();
    archive_read_support_format_zip(zip);
    cr_assert_eq(archive_read_open_memory(zip, bytes, length), ARCHIVE_OK);
    for (struct archive_entry *entry; archive_read_next_header(zip, &entry) == ARCHIVE_OK;) {
        char *contents = xmalloc(1 << 20);
        la_ssize_t size = archive_read_data(zip, contents, 1 << 20);
        json_object_set_new(files, archive_entry_pathname(entry),
                            json_stringn_nocheck(contents, (size_t)size));
    }
    return files;
}

static json_t *feedback(const char *name) {
    Text bytes = {0};
    cr_assert(file_read(scratch_path(xformat("out/%s", name)), SIZE_MAX, &bytes));
    return unzipped(bytes.data, bytes.length);
}

Test(feedback, for_moodle_holds_this_assignment_only) {
    make_course(NULL);
    write_zip("first.zip", ZIP(ANY("Ann Lee_1_assignsubmission_file_/hello_threads.cu")));
    RUN_CLASS("first.zip");
    EXPECT_CONTAINS(
        field(feedback("feedback-" HELLO ".zip"), "Ann Lee_1_assignsubmission_file_/report.html"),
        HELLO);
    write_zip("second.zip",
              ZIP(MEMBER("Ann Lee_1_assignsubmission_file/vector_add.cu", unguarded()),
                  ANY("Zoë Wu_2_assignsubmission_file/vector_add.cu"),
                  ANY("Cy Ng_3_assignsubmission_file/notes.pdf")));
    RUN_CLASS("second.zip");
    json_t *files = feedback("feedback-" ADD ".zip");
    cr_expect_eq(json_object_size(files), 2);
    const char *page = field(files, "Ann Lee_1_assignsubmission_file/report.html");
    EXPECT_CONTAINS(page, "out-of-bounds");
    EXPECT_LACKS(page, HELLO);
    EXPECT_LACKS(page, "Wu");
    EXPECT_CONTAINS(field(files, "Zoë Wu_2_assignsubmission_file/report.html"), "compile-error");

    scratch_write("book.csv", "Identifier,Full name,Grade,Feedback comments\n"
                              "Participant 1,Ann Lee,,Neat.\nParticipant 3,Cy Ng,,Where is it?\n");
    RUN_CLASS("second.zip", "--lab", "2", "--gradebook", "book.csv", "--column", "Grade");
    const char *book = result("gradebook-" ADD ".csv");
    EXPECT_CONTAINS(book, "Ann Lee,7,\"Neat. [cudalab] " ADD ": 7 of 10. vector_add.cu, line ");
    EXPECT_CONTAINS(book, "]\"\nParticipant 3,Cy Ng,,Where is it?\n");
}

Test(feedback, for_canvas_answers_an_upload) {
    make_course("{\"version\": 1, \"labs\": [2]}");
    write_zip("class.zip", ZIP(ANY("team_101_LATE_4711_90210_vector_add.cu"),
                               inner_zip("wubo_7_90211_work.zip", ZIP(ANY("vector_add.cu"))),
                               ANY("ngcy_8_90212_my_linked.cu"), ANY("12_9_90213_vector_add.cu")));
    scratch_write("other.cu", not_a_program("other"));
    RUN_CLASS("class.zip");
    RUN_CLASS("class.zip", "--student", "8", "--file", "other.cu");
    json_t *files = feedback("feedback-" ADD ".zip");
    cr_expect_eq(json_object_size(files), 4);
    EXPECT_CONTAINS(field(files, "team101_4711_90210_vector_add.cu"), ADD ": 0 of 10.");
    EXPECT_CONTAINS(field(files, "ngcy_8_90212_report"), "(compile-error)");
    EXPECT_CONTAINS(field(files, "group12_9_90213_vector_add.cu"), "Feedback for 12_9");
    json_t *inner = json_object_get(files, "wubo_7_90211_work.zip");
    EXPECT_CONTAINS(
        field(unzipped(json_string_value(inner), json_string_length(inner)), "report.html"),
        "<h1>wubo_7</h1>");
}

Test(comments, ours_is_replaced_until_a_person_changes_it) {
    const char *first = comments_merge("Good & clear", "i <= n; =1 é");
    EXPECT_CONTAINS(first, "Good & clear [cudalab] i &#60;&#61; n;&#32;&#61;1 &#233; [");
    const char *second = comments_merge("Good & clear", "new");
    cr_expect_str_eq(comments_merge(first, "new"), second);
    cr_expect_str_eq(
        comments_merge(replaced(replaced(first, "&#60;", "&lt;"), "&#233;", "é"), "new"), second);
    EXPECT_CONTAINS(comments_merge(xformat("%s See me.", first), "new"), "See me. [cudalab] new [");
    const char *edited = replaced(first, "i &", "Mind j &");
    cr_expect(starts_with(comments_merge(edited, "new"), edited));
}

static const char *commented(const char *sheet, const char *column) {
    Gradebook book;
    Text out = {0};
    cr_assert(gradebook_open(&book, scratch_write("book.csv", sheet), column, &out));
    gradebook_enter(
        &book,
        json_pack("{s:s,s:s,s:s,s:s}", "student", "s", "site", "moodle", "name", "A", "id", "1"),
        &(double){5}, &(Text){0});
    gradebook_comment(&book, "s", "ok");
    gradebook_write(&book, &out);
    return out.data;
}

Test(comments, find_their_column_in_any_language) {
    const char *ours = comments_merge("", "ok"),
               *head = "T;Nimi;Arvosana;Palautettu;Teksti;Arvioitu";
    cr_expect_str_eq(
        commented(xformat("%s;Palaute\nP1;A;;-;;-;\"\xe4 \"\"x\"\"\r\ny\"\n", head), "Arvosana"),
        xformat("%s;Palaute\nP1;A;5;-;;-;\"\xe4 \"\"x\"\"\r\ny %s\"\n", head, ours));
    cr_expect_str_eq(commented(xformat("%s\nP1;A;;-;;-\n", head), "Arvosana"),
                     xformat("%s\nP1;A;5;-;;-\n", head));
    cr_expect_str_eq(commented("ID,N,Note,Max,Commentaires\nP1,A\n", "Note"),
                     xformat("ID,N,Note,Max,Commentaires\nP1,A,5,,\"%s\"\n", ours));
}

Test(worksheet, dates_and_delays) {
    static const char *const dates[][2] = {
        {"Thursday, 1 October 2026, 12:05 AM", "2026-10-01 00:05:00"},
        {"Friday, December 25, 2026, 9:53 PM", "2026-12-25 21:53:00"},
        {"Dienstag, 3. März 2026, 21:53", "2026-03-03 21:53:00"},
        {"martes, 2 de junio de 2026, 1:00 p. m.", "2026-06-02 13:00:00"},
        {"torstai, 1. lokakuuta 2026, 12:05", ""},
        {"01/10/2026 12:05", ""},
    };
    for (size_t i = 0; i < COUNT_OF(dates); i++)
        cr_expect_str_eq(xstrdup(moodle_read_date(dates[i][0]).text), dates[i][1]);
    static const struct {
        const char *status;
        TimingKind kind;
        int64_t seconds;
    } statuses[] = {
        {"Submitted for grading - 2 days 3 hours late - Graded", TIMING_LATE, 183600},
        {"Zur Bewertung abgegeben - 1 Minute 5 Sekunden später", TIMING_LATE, 65},
        {"Palautettu - 2 päivää myöhässä", TIMING_LATE_BY_UNKNOWN, 0},
        {"Submitted for grading - Graded", TIMING_ON_TIME, 0},
        {"Draft - Assignment is overdue by: 2 days", TIMING_ON_TIME, 0},
        {"", TIMING_NOT_KNOWN, 0},
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        Timing timing = moodle_read_status(statuses[i].status);
        cr_expect(timing.kind == statuses[i].kind && timing.seconds_late == statuses[i].seconds,
                  "%s", statuses[i].status);
    }
}
