#include "judge/origin/runs.h"

#include <criterion/criterion.h>

enum { COUNT = 40 };

static Argument ints(int *values, int first) {
    for (int i = 0; i < COUNT; i++)
        values[i] = first + i;
    return with_values(of_type(vector("x", ROLE_INPUT, COUNT), TYPE_INT, 0, 0), values);
}

Test(runs, a_widened_part_is_replaced_from_end_to_end) {
    int old[COUNT], fresh[COUNT];
    Argument from = ints(old, 100), to = ints(fresh, 500);
    long long device[24] = {7};
    for (int i = 1; i < 23; i++)
        device[i] = old[i + 2];
    Runs runs;
    cr_assert(runs_init(&runs, &from, &to));
    cr_expect_eq(runs_replace(&runs, (uint8_t *)device, sizeof device), 22);
    for (int i = 1; i < 23; i++)
        cr_expect_eq(device[i], fresh[i + 2]);
    cr_expect(device[0] == 7 && device[23] == 0);
    cr_expect_eq(runs_replace(&runs, (uint8_t *)device, sizeof device), 0);
    runs_free(&runs);
}

Test(runs, an_array_that_repeats_itself_is_refused) {
    int values[COUNT];
    Argument array = ints(values, 0);
    for (int i = 0; i < COUNT; i++)
        values[i] %= RUN_WINDOW;
    Runs runs;
    cr_expect_not(runs_init(&runs, &array, &array));
    runs_free(&runs);
}
