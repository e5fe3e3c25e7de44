#include "types_lab.h"

#include <stdlib.h>

json_t *types_grade(const char *device, const char *file, const char *const *environment) {
    Ran ran =
        run_program(&(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, "grade", TYPES_LAB, "--file",
                                                     file, "--device", device, "--format", "json"),
                                  .environment = environment});
    return json_at(parse_json(ran.out), "labs.0");
}

json_t *types_expect_finding(const char *device, const char *function, TypesMistake mistake,
                             const char *id, const char *words) {
    json_t *lab =
        types_grade(device, TYPES_FILE,
                    WORDS(xformat("ONLY=%s", function),
                          xformat("%sMISTAKE=%d", equal(device, "gpu") ? "GPU_" : "", mistake)));
    json_t *finding = json_at(lab, "findings.0");
    cr_expect(equal(json_text_at(lab, "status"), "fail") &&
                  equal(json_text_at(finding, "id"), id) &&
                  strstr(json_text_at(finding, "message"), words),
              "%s, mistake %d: expected %s \"%s\" in %s", function, mistake, id, words,
              json_dumps(lab, 0));
    return finding;
}

// The mistake adds 1, which the two values in the message must show.
static void expect_one_more(json_t *finding, double rounding) {
    const char *message = json_text_at(finding, "message");
    const char *wanted = strstr(message, "should be "), *given = strstr(message, "but is ");
    cr_assert(wanted && given, "%s", message);
    long double difference =
        strtold(given + strlen("but is "), NULL) - strtold(wanted + strlen("should be "), NULL);
    cr_expect(difference >= 1 - rounding && difference <= 1 + rounding, "%s", message);
}

void types_expect_each_noticed(const char *device) {
    static const struct {
        const char *function;
        double rounding;
    } types[] = {{"add_int8", 0},        {"add_uint8", 0},    {"add_int16", 0},
                 {"add_uint16", 0},      {"add_int32", 0},    {"add_uint32", 0},
                 {"add_int64", 0},       {"add_uint64", 0},   {"add_half", 0.01},
                 {"add_bfloat16", 0.07}, {"add_float", 1e-4}, {"add_double", 1e-12}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        expect_one_more(types_expect_finding(device, types[i].function, WRONG_ELEMENT,
                                             "wrong-result", "out[35] should be"),
                        types[i].rounding);
        expect_one_more(types_expect_finding(device, types[i].function, WRONG_RETURN,
                                             "wrong-result", "The returned value should be"),
                        types[i].rounding);
    }
    types_expect_finding(device, "move", WRONG_ELEMENT, "wrong-result", "bodies[35].position[1] ");
    types_expect_finding(device, "move", WRONG_RETURN, "wrong-result",
                         "The returned value's field count should be 8, but is 9.");
    types_expect_finding(device, "centre", WRONG_ELEMENT, "wrong-result", "means[35] should be");
    types_expect_finding(device, "centre", OTHER, "wrong-result", "The mean is added.");
    types_expect_finding(device, "keep_positive", WRONG_ELEMENT, "wrong-result",
                         "out[5] is no positive element of in.");
    types_expect_finding(device, "keep_positive", OTHER, "wrong-result", "out holds 1 too often.");
    types_expect_finding(device, "keep_positive", WRONG_RETURN, "wrong-result",
                         "The returned value should be");
}
