#include "make_class.h"

#include "base/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

static const char *const flawed_lines[FLAW_COUNT] = {
    [FLAW_NONE] = "",
    [FLAW_CRASH] = "*(volatile int *)16 = 1;",
    [FLAW_MEMORY_FLOOD] =
        "for (;;) { char *volatile p = (char *)malloc(1 << 24); memset(p, 1, 1 << 24); }",
    [FLAW_ENDLESS_KERNEL] = "spin<<<1, 32>>>(1); cudaDeviceSynchronize();",
    [FLAW_ENDLESS_HOST_LOOP] = "for (volatile int i = 0;; i = i + 1) {}",
    [FLAW_OUTPUT_FLOOD] = "for (;;) puts(\"still here\");",
};

static const char spin[] = "__device__ volatile int spins;\n"
                           "__global__ void spin(int again) { while (again) (void)spins; }\n";

char *make_file(const Lab *lab, int number, Flaw flaw) {
    char *path = lab_path(lab, true), *head = xformat(" %s(", lab->entry_points.items[0].name);
    Text solution = {0};
    const char *entry = file_read(path, SIZE_MAX, &solution) ? strstr(solution.data, head) : NULL;
    const char *body = entry ? strchr(entry, '{') : NULL;
    if (!body)
        die("cannot find the entry point in %s", path);
    char *text =
        xformat("%s%s%.*s%s%s\nint student_%d;\n",
                flaw ? "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" : "",
                flaw == FLAW_ENDLESS_KERNEL ? spin : "", (int)(body + 1 - solution.data),
                solution.data, flawed_lines[flaw], body + 1, number);
    text_free(&solution);
    free(path), free(head);
    return text;
}

Flaw flaw_of(int number, int lab_index) {
    return number % 10 == 9 ? 1 + (number / 10 + lab_index) % (FLAW_COUNT - 1) : FLAW_NONE;
}

static void add_entry(struct archive *zip, const char *name, const char *text) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)strlen(text));
    if (archive_write_header(zip, entry) != ARCHIVE_OK ||
        archive_write_data(zip, text, strlen(text)) < 0)
        die("cannot write the download: %s", archive_error_string(zip));
    archive_entry_free(entry);
}

void make_download(const char *path, const LabList *labs, int students, int distinct) {
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    if (archive_write_open_filename(zip, path) != ARCHIVE_OK)
        die("cannot write %s", path);
    for (int student = 0; student < students; student++) {
        for (int i = 0; i < (int)labs->count; i++) {
            int number = student % distinct;
            char *text = make_file(labs->items[i], number, flaw_of(number, i));
            char *name = xformat("student_%d_%d_%s", 10000 + student, 500000 + 10 * student + i,
                                 labs->items[i]->file);
            add_entry(zip, name, text);
            free(name), free(text);
        }
    }
    if (archive_write_free(zip) != ARCHIVE_OK)
        die("cannot write %s", path);
}
