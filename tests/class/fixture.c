#include "fixture.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static void copy_to_course(const char *path) {
    scratch_write(xformat("course/%s", path), read_text(xformat(CUDALAB_SOURCE_DIR "/%s", path)));
}

void make_course(const char *course_file) {
    copy_to_course("labs/" HELLO "/lab.json");
    copy_to_course("labs/" HELLO "/check.c");
    copy_to_course("labs/" ADD "/lab.json");
    copy_to_course("labs/" ADD "/check.c");
    if (course_file)
        scratch_write("course/course.json", course_file);
}

const char *solution(void) {
    return read_text(CUDALAB_SOURCE_DIR "/solutions/" ADD "/vector_add.cu");
}

const char *starter(void) {
    return read_text(CUDALAB_SOURCE_DIR "/labs/" ADD "/vector_add.cu");
}

const char *unguarded(void) {
    return read_text(CUDALAB_SOURCE_DIR "/solutions/" ADD "/mistakes/no-guard.cu");
}

const char *not_a_program(const char *name) {
    return xformat("%%PDF- %s", name);
}

static la_ssize_t collect(struct archive *zip, void *text, const void *bytes, size_t length) {
    (void)zip;
    text_append_bytes(text, bytes, length);
    return (la_ssize_t)length;
}

static void add_member(struct archive *zip, const Member *member) {
    size_t length = member->length ? member->length : member->bytes ? strlen(member->bytes) : 0;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, member->name);
    archive_entry_set_mode(entry, (member->link    ? AE_IFLNK
                                   : member->bytes ? AE_IFREG
                                                   : AE_IFDIR) |
                                      0755);
    archive_entry_set_symlink(entry, member->link);
    archive_entry_set_size(entry, (la_int64_t)length);
    cr_assert_geq(archive_write_header(zip, entry), ARCHIVE_WARN, "%s", archive_error_string(zip));
    cr_assert(length == 0 || archive_write_data(zip, member->bytes, length) >= 0);
    archive_entry_free(entry);
}

Text zip_of(bool marks_names, const Member *members) {
    setlocale(LC_CTYPE, marks_names ? "C.UTF-8" : "C");
    Text bytes = {0};
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_bytes_in_last_block(zip, 1);
    cr_assert_eq(archive_write_open(zip, &bytes, NULL, collect, NULL), ARCHIVE_OK);
    for (; members->name; members++)
        add_member(zip, members);
    cr_assert_eq(archive_write_free(zip), ARCHIVE_OK);
    return bytes;
}

Member inner_zip(const char *name, Text zip) {
    return (Member){.name = name, .bytes = zip.data, .length = zip.length};
}

void write_zip(const char *name, Text zip) {
    scratch_write_bytes(name, zip.data, zip.length);
}

pid_t start_program(const char *const *arguments, const char *log) {
    const char *folder = scratch_folder();
    int output = open(scratch_path(log), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    pid_t child = fork();
    cr_assert(output >= 0 && child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        if (chdir(folder) == 0)
            execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    close(output);
    return child;
}

const char *result(const char *name) {
    return read_text(scratch_path(xformat("out/%s", name)));
}

const char *graded_file(const char *student) {
    json_t *labs = json_at(parse_json(result(xformat("reports/%s/report.json", student))), "labs");
    return json_text_at(json_array_get(labs, json_array_size(labs) - 1), "handed_in_as");
}
