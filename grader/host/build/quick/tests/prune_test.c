#include "host/build/quick/prune.h"

#include <criterion/criterion.h>
#include <string.h>

static Text pruned;

static bool prune(const char *prelude, const char *program) {
    Text whole = {0};
    text_printf(&whole,
                "# 1 \"/cuda/cuda_runtime.h\" 1\n%s\n# 0 \"<command-line>\" 2\n# 1 \"a.cu\"\n%s\n",
                prelude, program);
    text_free(&pruned);
    bool is_pruned = prune_prelude(whole.data, whole.length, &pruned);
    text_free(&whole);
    return is_pruned;
}

// Whether the declaration stays for a program that says `word`, and goes for one that does not.
static void expect_reached_by(const char *declaration, const char *word) {
    char *prelude = xformat("struct Other;\nnamespace ns { extern \"C\" {\n%s\n} }", declaration);
    prune(prelude, word);
    cr_expect(strstr(pruned.data, declaration), "%s lost: %s", word, declaration);
    prune(prelude, "Other ns int void unrelated");
    cr_expect_not(strstr(pruned.data, declaration), "kept: %s", declaration);
    free(prelude);
}

Test(prune, each_kind_of_declaration_is_reached_by_its_name) {
    static const char *const rows[][2] = {
        {"extern Other *make(int size) noexcept(true) __attribute__((cold));", "make"},
        {"static inline Other __attribute__((host)) make() { return {}; }", "make"},
        {"struct Other *make() { return 0; }", "make"},
        {"typedef int (*Callback)(void *data);", "Callback"},
        {"extern double (root)(double);", "root"},
        {"typedef struct { int x; } Pair, *PairPointer;", "PairPointer"},
        {"struct __attribute__((aligned(8))) Pair final : Other { int x; };", "Pair"},
        {"enum class Kind : int { FIRST = 1 << 2, SECOND };", "SECOND"},
        {"extern int table[4], count __asm__(\"n\");", "count"},
        {"constexpr int one = 1, two = 2;", "two"},
        {"using ::absolute;", "absolute"},
        {"template <class T> using Alias = Other;", "Alias"},
        {"template <class T, bool = (1 > 0)> struct Trait<T *, true> : Other {};", "Trait"},
        {"template <class T> typename Other<T>::type root(T x) { return x; }", "root"},
        {"template <class T> void Box<T>::open() {}", "Box"},
        {"inline Box::Box() : a{1}, b{2} {}", "Box"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_reached_by(rows[i][0], rows[i][1]);
}

Test(prune, all_overloads_stay_and_what_they_use) {
    prune("typedef int Wide;\nint f(float);\nint g();\nint f(Wide);", "f(1)");
    cr_expect(strstr(pruned.data, "typedef int Wide;\nint f(float);"));
    cr_expect(strstr(pruned.data, "f(Wide)"));
    cr_expect_not(strstr(pruned.data, "g()"));
}

Test(prune, an_operator_goes_with_its_class_or_else_stays) {
    static const char prelude[] = "struct A {};\nbool operator<(A, A);\n"
                                  "template <class T> bool operator!=(T, T);";
    prune(prelude, "A");
    cr_expect(strstr(pruned.data, "operator<"));
    prune(prelude, "B");
    cr_expect_not(strstr(pruned.data, "operator<"));
    cr_expect(strstr(pruned.data, "operator!="));
}

Test(prune, what_is_not_understood_stays) {
    prune("template <int N, bool = N < 4> struct Small {};\nusing namespace std;\n"
          "#pragma nv_exec_check_disable\nvoid bound();\nvoid last();",
          "");
    cr_expect(strstr(pruned.data, "struct Small"));
    cr_expect(strstr(pruned.data, "void bound();"));
    cr_expect_not(strstr(pruned.data, "last"));
}

Test(prune, what_stays_keeps_its_file_and_line) {
    prune("# 40 \"/usr/include/a.h\" 1 3 4\nint gone();\n\n  int kept();", "kept");
    cr_expect(strstr(pruned.data, "# 42 \"/usr/include/a.h\" 3 4\n  int kept();\n"), "%s",
              pruned.data);
}

Test(prune, a_program_that_defines_what_nvcc_generates_is_refused) {
    cr_expect_not(prune("", "namespace a { namespace b {} }\nint min(int a, int b) { return a; }"));
    cr_expect_not(prune("", "extern \"C\" { inline float rsqrtf(float x) { return x; } }"));
    cr_expect(
        prune("", "namespace a { namespace b {} int min(); }\nint f() { return min(1, 2); }"));
}

Test(prune, the_program_itself_is_never_touched) {
    static const char program[] = "# 1 \"/cuda/cuda_runtime.h\" 1\nint unused();\n\n\n"
                                  "# 0 \"<command-line>\" 2\n";
    prune("int gone();", program);
    cr_expect(strstr(pruned.data, program));
    cr_expect_not(strstr(pruned.data, "gone"));
}
