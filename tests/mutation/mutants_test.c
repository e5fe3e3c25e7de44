// What the mutation benchmark makes and reads. Grading its mutants takes minutes, and is its own
// job.
#include "equivalents.h"
#include "lab/catalog.h"
#include "mutants.h"
#include "support/support.h"

static const char sample[] =
    "#include <stdio.h>\n"
    "#define SIDE 16\n"
    "constexpr int SHOWN = 3;\n"
    "namespace {\n"
    "__global__ void __launch_bounds__(SIDE) k(float *c, int rows, int n) {\n"
    "    int i = threadIdx.x; // 1 + 1\n"
    "    __syncthreads();\n"
    "    if (i<n && i >= 0) c[i] = i * rows;\n"
    "    __syncthreads();\n"
    "}\n"
    "}\n"
    "void show(int n) { printf(\"%d\", n + SHOWN); }\n"
    "extern \"C\" void vector_add(float *c, int n) {\n"
    "    k<<<1, SIDE>>>(c, 2, n);\n"
    "}\n"
    "int main() { show(1 + 1); }\n";

static Mutants mutate(const char *source) {
    return mutants_of(source, lab_load(CUDALAB_SOURCE_DIR "/labs/02-vector-add"));
}

static void expect_change(const char *name, const char *old, const char *replacement) {
    Mutants mutants = mutate(sample);
    const Mutant *mutant = mutants_find(&mutants, name);
    cr_assert(mutant, "there is no %s", name);
    cr_expect_str_eq(mutant->source, replaced(sample, old, replacement));
}

Test(mutants, are_what_their_names_say) {
    expect_change("SIDE: #define SIDE [-16-]{+17+}", "16", "17");
    expect_change("k: [-int-]{+short+} i = threadIdx.x;", "int i", "short i");
    expect_change("k: int i = threadIdx.[-x-]{+y+};", "Idx.x", "Idx.y");
    expect_change("k: if (i[-<-]{+<=+}n && i >= 0) c[i] = i * rows;", "i<n", "i<=n");
    expect_change("k: if (i<n [-&& i >= 0-]) c[i] = i * rows;", "&& i >= 0", "");
    expect_change("k: if ([-i<n && i >= 0-]{+true+}) c[i] = i * rows;", "i<n && i >= 0", "true");
    expect_change("k: if (i<n && i >= 0) c[i] = i [-*-]{+++} rows;", "i * rows", "i + rows");
    expect_change("k: if (i<n && i >= 0) c[i] = i * [-rows-]{+n+};", "* rows", "* n");
    expect_change("k: [-__syncthreads()-]; #2", "__syncthreads();\n}", ";\n}");
    expect_change("vector_add: k<<<1, SIDE>>>(c, 2, [-n-]{+n - 1+});", "2, n)", "2, n - 1)");
}

Test(mutants, leave_alone_what_is_not_graded) {
    Mutants mutants = mutate(sample);
    LIST_FOR_EACH (mutant, &mutants) {
        EXPECT_CONTAINS(mutant->source, "constexpr int SHOWN = 3;\n");
        EXPECT_CONTAINS(mutant->source, "// 1 + 1\n");
        EXPECT_CONTAINS(mutant->source, "void show(int n) { printf(\"%d\", n + SHOWN); }\n"
                                        "extern \"C\" void vector_add(float *c, int n) {\n");
        EXPECT_CONTAINS(mutant->source, "int main() { show(1 + 1); }\n");
    }
}

Test(mutants, keep_their_names_and_order_through_unrelated_edits) {
    Mutants before = mutate(sample);
    Mutants after = mutate(replaced(replaced(sample, "    int i = ", "\n// new\n\tint  i = "),
                                    "show(1 + 1);", "return 0;"));
    cr_assert_eq(after.count, before.count);
    for (size_t i = 0; i < before.count; i++)
        cr_expect_str_eq(after.items[i].name, before.items[i].name);
}

Test(equivalents, need_a_reason) {
    scratch_write("good/" EQUIVALENTS_FILE, "a\r\nb \r\n    Why.\r\n\r\nc\r\n\tWhy not.");
    scratch_write("bad/" EQUIVALENTS_FILE, "a\n\nb\n    Why.\n");
    Words names = {0};
    Text error = {0};
    cr_assert(equivalents_read(&(Lab){.solutions = scratch_path("good")}, &names, &error));
    cr_assert_eq(names.count, 3);
    cr_expect_str_eq(names.items[1], "b");
    cr_assert_not(equivalents_read(&(Lab){.solutions = scratch_path("bad")}, &names, &error));
    EXPECT_CONTAINS(error.data, "no indented reason follows a");
}

Test(equivalents, name_mutants_of_todays_solutions) {
    Catalog catalog;
    Text error = {0};
    cr_assert(catalog_open(&catalog, CUDALAB_SOURCE_DIR "/labs", &error), "%s", error.data);
    LIST_FOR_EACH (lab, &catalog.labs) {
        Mutants mutants = mutants_of(read_text(lab_path(*lab, true)), *lab);
        cr_expect_geq(mutants.count, 30, "%s has %zu mutants", (*lab)->id, mutants.count);
        Words names = {0};
        cr_assert(equivalents_read(*lab, &names, &error), "%s", error.data);
        LIST_FOR_EACH (name, &names)
            cr_expect(mutants_find(&mutants, *name), "%s has no %s", (*lab)->id, *name);
    }
}
