#include "report/verdicts.h"

VerdictWriter report_writer(const char *format) {
    static const struct {
        const char *name;
        VerdictWriter writer;
    } formats[] = {{"text", report_text}, {"json", report_json}, {"junit", report_junit}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (equal(formats[i].name, format))
            return formats[i].writer;
    return NULL;
}
