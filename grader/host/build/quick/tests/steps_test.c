#include "host/build/quick/steps.h"

#include <criterion/criterion.h>
#include <string.h>

#define HOST_HALF                                                                                  \
    "#$ gcc -E a.cu -o \"a.cpp4.ii\"\n"                                                            \
    "#$ cudafe++ --gen_module_id_file --module_id_file_name \"a.id\" \"a.cpp4.ii\"\n"
#define DEVICE_HALF                                                                                \
    "#$ gcc -E a.cu -o \"a.cpp1.ii\"\n"                                                            \
    "#$ cicc --module_id_file_name \"a.id\" \"a.cpp1.ii\"\n#$ ptxas a.ptx\n"
#define LAST "#$ gcc -c a.cudafe1.cpp\n"

static Text script;

static bool plans(const char *dry_run) {
    text_free(&script);
    return steps_to_script(dry_run, &(StepOptions){.seed = "seed", .scratch = "/scratch"}, &script);
}

Test(steps, puts_the_device_half_in_the_background) {
    cr_assert(plans("#$ TOP=/it's here\n" HOST_HALF DEVICE_HALF LAST));
    const char *background = strstr(script.data, " &\n"), *wait = strstr(script.data, "wait");
    cr_expect(strstr(script.data, "ptxas") < background &&
              background < strstr(script.data, "cudafe++"));
    cr_expect(strstr(script.data, "cudafe++") < wait && wait < strstr(script.data, "gcc -c"));
    cr_expect(strstr(script.data, "export 'TOP=/it'\\''s here'"));
    cr_expect_null(strstr(script.data, "--gen_module_id_file"));
}

Test(steps, leaves_unfamiliar_steps_to_nvcc) {
    cr_expect_not(plans(HOST_HALF "#$ -- Filter Dependencies -- > a.d\n" DEVICE_HALF LAST));
    cr_expect_not(plans(HOST_HALF DEVICE_HALF DEVICE_HALF LAST));
    cr_expect_not(plans(HOST_HALF "#$ new-tool a.ii\n" DEVICE_HALF LAST));
    cr_expect_not(plans(HOST_HALF DEVICE_HALF));
    cr_expect_not(plans("something else\n" HOST_HALF DEVICE_HALF LAST));
}
