// Written against the first release, with every structure filled in by position.
#include "grade/check.h"

// A lab may index a table by any of these.
_Static_assert(TYPE_INT == 0 && TYPE_SIZE == 1 && TYPE_FLOAT == 2 && TYPE_BYTE == 3, "");
_Static_assert(ROLE_NUMBER == 0 && ROLE_INPUT == 1 && ROLE_RESULT == 2 &&
                   ROLE_INPUT_AND_RESULT == 3,
               "");
_Static_assert(GRID_ANY == 0 && GRID_FITS_VECTOR == 1 && GRID_FITS_MATRIX == 2, "");
_Static_assert(FIND_INPUTS_BY_VALUE == 0 && FIND_INPUTS_BY_RUNS == 1, "");
_Static_assert(LINE_USING == 0 && LINE_STORING == 1 && LINE_TESTING == 2 &&
                   LINE_OF_FIRST_RETURN == 3 && LINE_OF_LAST_RETURN == 4,
               "");
_Static_assert(MEASURE_SECTORS == 0 && MEASURE_BANK_PASSES == 1 && MEASURE_BUSIEST_BLOCK == 2 &&
                   MEASURE_OCCUPANCY == 3 && MEASURE_FINISHED_ON_CPU == 4 && MEASURE_LOADS == 5 &&
                   MEASURE_LOADS_OF == 6 && MEASURE_GLOBAL_ACCESSES == 7 &&
                   MEASURE_SHARED_ACCESSES == 8 && MEASURE_GLOBAL_ATOMICS == 9 &&
                   MEASURE_DIVERGENT_BRANCHES == 10 && MEASURE_TEXTURE_FETCHES == 11 &&
                   MEASURE_DOWNLOADS == 12,
               "");
_Static_assert(CHECK_MAX_ARGUMENTS >= 16 && CHECK_MAX_TARGETS >= 4, "");

static void twice(const Argument *arguments, Expected *expected) {
    for (size_t i = 0; i < expected->count; i++)
        expected->values[i] = 2 * arguments[0].floats[i];
}

static void thrice(const Argument *arguments, Expected *expected) {
    for (size_t i = 0; i < expected->count; i++) {
        expected->values[i] = 3.0 * arguments[0].floats[i];
        expected->tolerances[i] = 1e-4f;
    }
}

static Call call_of(int n) {
    static const LookAlike look_alikes[] = {{thrice, "Each is tripled.", "Double it."}, {0}};
    const ArgumentType type = TYPE_FLOAT;
    const ArgumentRole role = ROLE_INPUT;
    const GridRule grid = GRID_FITS_VECTOR;
    const InputSearch search = FIND_INPUTS_BY_VALUE;
    const Measure measure = MEASURE_LOADS;
    const Argument in = {"in", type, role, 0, 1, n, false, {NULL}, 1.25, 10, true, 0.125, false};
    const LaunchRules rules = {grid, 0, 1, true, (n + 63) / 64, 64, true, true, false};
    const Target loads = {"loads", measure, 1.5, n, "element", NULL, false, false, "Read it once."};
    return (Call){"twice",
                  {in, vector("out", ROLE_RESULT, n), number("n", TYPE_INT, n)},
                  twice,
                  look_alikes,
                  "Multiply by two.",
                  false,
                  false,
                  false,
                  search,
                  rules,
                  {loads},
                  NULL,
                  2 * (uint64_t)n};
}

// Each flag alone, so that two which changed places would show.
static bool fields_keep_their_order(void) {
    const Argument a = {"a", TYPE_INT, ROLE_RESULT, 1, 2, 3, true, {"v"}, 4, 5, false, 6, true};
    const LaunchRules r = {GRID_FITS_MATRIX, 3, 4, true, 5, 6, false, true, false};
    const LaunchRules s = {GRID_ANY, 0, 0, false, 0, 0, false, false, true};
    const Target t = {"c", MEASURE_DOWNLOADS, 1, 2, "u", "a", true, false, "h"};
    const Call c = {"f", {a}, twice, NULL, "h", true, false, false, FIND_INPUTS_BY_RUNS,
                    r,   {t}, "d",   7};
    const Call d = {"f", {a}, twice, NULL, "h", false, true, false, FIND_INPUTS_BY_RUNS,
                    r,   {t}, "d",   7};
    const KernelPrint p = {"t", 1, 2, 3};
    const CallOutcome o = {1, "o", &p, 2, true, false, 3, 4};
    const Argument m = with_values(of_type(matrix("m", ROLE_INPUT, 2, 3), TYPE_BYTE, 4, 5), "v");
    return *a.name == 'a' && a.type == TYPE_INT && a.role == ROLE_RESULT && a.number == 1 &&
           a.rows == 2 && a.columns == 3 && a.is_matrix && *a.bytes == 'v' &&
           (const void *)a.ints == a.values && a.least == 4 && a.most == 5 && !a.any_sign &&
           a.step == 6 && a.is_image && r.grid == GRID_FITS_MATRIX &&
           r.spare_blocks_per_multiprocessor == 3 && r.most_elements_per_thread == 4 &&
           r.one_thread_per_element && r.blocks == 5 && r.threads_per_block == 6 && !r.one_launch &&
           r.own_kernels && s.strides_by_grid && *t.check == 'c' &&
           t.measure == MEASURE_DOWNLOADS && t.target == 1 && t.per == 2 && *t.unit == 'u' &&
           *t.argument == 'a' && t.counts_spare_threads && !t.is_first_try && *t.help == 'h' &&
           *c.function == 'f' && c.arguments[0].rows == 2 && c.reference == twice &&
           !c.look_alikes && *c.help == 'h' && c.is_summary && d.is_for_cpu && !c.may_use_cpu &&
           c.search == FIND_INPUTS_BY_RUNS && c.rules.blocks == 5 && c.targets[0].per == 2 &&
           *c.device == 'd' && c.steps == 7 && *p.text == 't' && p.block == 1 && p.thread == 2 &&
           p.line == 3 && o.returned == 1 && *o.output == 'o' && o.prints == &p &&
           o.print_count == 2 && o.breaks_rule && !o.deserves_second_try && o.launches == 3 &&
           o.launch_line == 4 && m.is_matrix && m.rows == 2 && m.columns == 3 && m.most == 5 &&
           !m.any_sign && *m.bytes == 'v';
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    if (!fields_keep_their_order() && !check_is_on_gpu(checker))
        check_fail(checker, "wrong-result", check_line(checker, "twice", LINE_STORING, 1), NULL,
                   "A field of check.h has moved.");
    for (const int *n = check_awkward_sizes(checker); *n && *n < 2000; n++) {
        Call call = call_of(*n + check_random(checker, 100, 200));
        check_call(checker, &call);
    }
}

void check_instance(Checker *checker) {
    Call call = call_of(check_parameter(checker, "n", 1, 1 << 20));
    check_call(checker, &call);
}
