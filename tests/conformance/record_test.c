#include "record.h"
#include "support/support.h"

static const char RECORD[] = "exact: #12\nnear: ~ 0.01 0.5 100 0 inf nan\n";

static const char *with_change(const char *old, const char *replacement) {
    return record_differences(RECORD, replaced(RECORD, old, replacement));
}

Test(record, allows_the_tolerance) {
    cr_expect_str_empty(with_change("100 0 inf nan", "101.4 -0.5 inf -nan"));
}

Test(record, refuses_anything_else) {
    EXPECT_CONTAINS(with_change("#12", "#13"), "printed: exact: #13");
    EXPECT_CONTAINS(with_change("100", "101.6"), "near: value 0");
    EXPECT_CONTAINS(with_change("0.5 100", "50 110"), "near: value 0");
    EXPECT_CONTAINS(with_change("100", "nan"), "near: value 0");
    EXPECT_CONTAINS(with_change("inf", "1e308"), "near: value 2");
    EXPECT_CONTAINS(with_change("nan", "0"), "near: value 3");
    EXPECT_CONTAINS(with_change(" nan", ""), "too few values");
    EXPECT_CONTAINS(with_change("nan", "nan 1"), "goes on");
    EXPECT_CONTAINS(with_change("near", "dear"), "printed: dear");
    EXPECT_CONTAINS(with_change("nan\n", "nan\nmore\n"), "longer");
    EXPECT_CONTAINS(record_differences(RECORD, ""), "shorter");
}
