// Grades made-up classes with the first track's labs.
//
//     bench_class throughput [FILES]   distinct files of each lab, against plain nvcc (default 6)
//     bench_class scale [FILES]        300 students twice, then 3,000; a tenth of the files are
//                                      broken, and each lab has FILES distinct ones (default 300)
#include "make_class.h"

#include "base/clock.h"
#include "base/cores.h"
#include "base/files.h"
#include "base/words.h"
#include "host/build/paths.h"
#include "host/build/scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STUDENTS = 300, FIRST_ID = 10000 };

typedef struct {
    Toolchain toolchain;
    Catalog catalog;
    LabList labs;
    Scratch *scratch; // the working folder
} Bench;

typedef struct {
    double seconds;
    long main_kib, largest_kib; // peak resident memory, of the first process and of any worker
} Run;

static pid_t start(const Words *argv) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execv(argv->items[0], (char *const *)argv->items);
    }
    if (child <= 0)
        die("cannot run %s", argv->items[0]);
    return child;
}

// Frees `path`. Empty if the process has gone.
static Text read_proc(char *path) {
    Text text = {0};
    file_read(path, SIZE_MAX, &text);
    free(path);
    return text;
}

static void raise_to_peak_of(long *kib, long pid) {
    Text status = read_proc(xformat("/proc/%ld/status", pid));
    const char *line = strstr(text_string(&status), "VmHWM:");
    long peak = line ? strtol(line + strlen("VmHWM:"), NULL, 10) : 0;
    *kib = peak > *kib ? peak : *kib;
    text_free(&status);
}

// The grader's workers are its children. nvcc and the students' programs are further down.
static void sample_memory(Run *run, pid_t grader) {
    raise_to_peak_of(&run->main_kib, grader);
    Text children = read_proc(xformat("/proc/%d/task/%d/children", grader, grader));
    char *next = (char *)text_string(&children);
    for (long child; (child = strtol(next, &next, 10)) > 0;)
        raise_to_peak_of(&run->largest_kib, child);
    text_free(&children);
}

static Run grade(const Bench *bench, const char *download, const char *out) {
    Words argv = {0};
    WORDS_ADD(&argv, bench->toolchain.self, "class", download, "--out", out, "--labs",
              bench->toolchain.labs, "--device", "sim");
    LIST_FOR_EACH (lab, &bench->labs)
        WORDS_ADD(&argv, "--lab", (*lab)->id);
    Run run = {.seconds = -clock_seconds()};
    pid_t grader = start(&argv);
    int status = 0;
    for (; waitpid(grader, &status, WNOHANG) == 0; usleep(10000))
        sample_memory(&run, grader);
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
        die("not everyone was graded: see %s/%s", bench->scratch->path, out);
    run.seconds += clock_seconds();
    words_free(&argv);
    return run;
}

static Text read_grades(const char *out) {
    Text grades = read_proc(xformat("%s/grades.csv", out));
    if (!grades.length)
        die("there are no grades in %s", out);
    return grades;
}

static void wait_for_nvcc(void) {
    int status = 0;
    if (wait(&status) < 0 || status != 0)
        die("nvcc failed");
}

// In the student's own folder. The caller frees the path.
static char *hand_in(const Bench *bench, const char *download, const Lab *lab, int number,
                     Flaw flaw) {
    char *path = xformat("%s/student%d/%s", download, number, lab->file),
         *text = make_file(lab, number, flaw);
    if (!scratch_put(bench->scratch, path, text, strlen(text)))
        die("cannot write %s", path);
    free(text);
    return path;
}

static double build_with_nvcc(const Bench *bench, const Words *paths) {
    double started = clock_seconds();
    int running = 0;
    LIST_FOR_EACH (path, paths) {
        Words argv = {0};
        WORDS_ADD(&argv, bench->toolchain.nvcc, *path, "-o");
        words_addf(&argv, "%zu.program", (size_t)(path - paths->items));
        // This makes "../../common/..." resolve.
        words_addf(&argv, "-I%s", bench->labs.items[0]->folder);
        if (bench->toolchain.names_host_compiler)
            WORDS_ADD(&argv, "-ccbin", bench->toolchain.host_compiler);
        start(&argv);
        words_free(&argv);
        if (++running == cores_available())
            wait_for_nvcc(), running--;
    }
    while (running--)
        wait_for_nvcc();
    return clock_seconds() - started;
}

static void measure_throughput(const Bench *bench, int files) {
    Words paths = {0};
    for (int number = 0; number < files; number++) {
        LIST_FOR_EACH (lab, &bench->labs) {
            char *path = hand_in(bench, "sound", *lab, number, FLAW_NONE);
            words_add(&paths, path);
            free(path);
        }
    }
    build_with_nvcc(bench, &(Words){paths.items, 1, 1}); // brings the compiler into memory
    double nvcc = build_with_nvcc(bench, &paths),
           class = grade(bench, "sound", "sound-out").seconds;
    printf("%zu distinct files on %d cores\n", paths.count, cores_available());
    printf("plain nvcc     %6.1f s  %5.1f files a minute\n", nvcc, 60 * (double)paths.count / nvcc);
    printf("cudalab class  %6.1f s  %5.1f files a minute\n", class,
           60 * (double)paths.count / class);
    printf("throughput     %6.2f x plain nvcc's\n", nvcc / class);
    words_free(&paths);

    static const char *const names[] = {"endless-kernel", "endless-host-loop", "output-flood"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        free(hand_in(bench, names[i], bench->labs.items[1], 0, FLAW_ENDLESS_KERNEL + i));
        printf("one %-18s %5.1f s on one core\n", names[i],
               grade(bench, names[i], "endless-out").seconds);
    }
}

// Full marks for each sound file, and a lower score for each broken one.
static void check_grades(const Bench *bench, const char *out, int students, int distinct) {
    Text grades = read_grades(out);
    char *rest = grades.data;
    strsep(&rest, "\n");
    for (int student = 0; student < students; student++) {
        char *row = strsep(&rest, "\n"), *name = xformat("student_%d", FIRST_ID + student);
        if (!row || !equal(strsep(&row, ","), name))
            die("%s has no row in %s", name, out);
        for (int i = 0; i < (int)bench->labs.count; i++) {
            const char *cell = strsep(&row, ",");
            bool is_sound = flaw_of(student % distinct, i) == FLAW_NONE;
            if (!cell || !*cell ||
                (strtod(cell, NULL) == lab_max_score(bench->labs.items[i])) != is_sound)
                die("%s has the wrong score for %s in %s", name, bench->labs.items[i]->id, out);
        }
        free(name);
    }
    text_free(&grades);
}

static void grade_at_scale(const Bench *bench, const char *out, int students, int distinct) {
    make_download("class.zip", &bench->labs, students, distinct);
    Run first = grade(bench, "class.zip", out), again = grade(bench, "class.zip", out);
    check_grades(bench, out, students, distinct);
    printf("%8d %8.0f %10.1f %12.1f %10.1f %12.1f\n", students, first.seconds,
           (double)first.main_kib / 1024, (double)first.largest_kib / 1024, again.seconds,
           (double)again.largest_kib / 1024);
}

// The later runs grade anew, but find the programs in the cache.
static void measure_scale(const Bench *bench, int distinct) {
    printf("%d distinct files in each of %zu labs, on %d cores\n", distinct, bench->labs.count,
           cores_available());
    printf("%8s %8s %10s %12s %10s %12s\n", "students", "seconds", "main, MiB", "worker, MiB",
           "rerun, s", "rerun, MiB");
    grade_at_scale(bench, "first", STUDENTS, distinct);
    grade_at_scale(bench, "second", STUDENTS, distinct);
    grade_at_scale(bench, "large", 10 * STUDENTS, distinct);
    Text first = read_grades("first"), second = read_grades("second");
    if (!equal(first.data, second.data))
        die("the two runs' grades differ: see %s", bench->scratch->path);
    puts("Everyone was graded, and the grades were the same twice.");
    text_free(&first), text_free(&second);
}

int main(int argc, char **argv) {
    bool is_scale = argc > 1 && equal(argv[1], "scale");
    int files = argc > 2 ? (int)strtol(argv[2], NULL, 10) : is_scale ? STUDENTS : 6;
    if (argc < 2 || (!is_scale && !equal(argv[1], "throughput")) || files < 1 || files > STUDENTS)
        die("usage: bench_class throughput|scale [FILES], from 1 to %d", STUDENTS);
    Bench bench = {0};
    Text error = {0};
    if (!toolchain_find(&bench.toolchain, &error) ||
        !catalog_open(&bench.catalog, bench.toolchain.labs, &error))
        die("%s", error.data);
    LIST_FOR_EACH (lab, &bench.catalog.labs)
        if ((*lab)->track == 1)
            LIST_PUSH(&bench.labs, *lab);
    if (!(bench.scratch = scratch_new()) || chdir(bench.scratch->path) != 0)
        die("cannot make a temporary folder");
    setenv("CUDALAB_CACHE", "cache", 1);
    (is_scale ? measure_scale : measure_throughput)(&bench, files);
    scratch_free(bench.scratch);
    LIST_FREE(&bench.labs);
    catalog_free(&bench.catalog);
    toolchain_free(&bench.toolchain);
    return 0;
}
