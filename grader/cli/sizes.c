#include "cli/sizes.h"

#include "base/suggest.h"
#include "cli/arguments.h"
#include "cli/commands.h"

#include <limits.h>
#include <string.h>

enum { MOST_INSTANCES = 100 };

typedef LIST(int) Values;

static const Option *own_option(const Command *command, const char *word) {
    for (const Option *option = command->options; option->name; option++)
        if (strlen(option->name) == strcspn(word, "=") && starts_with(word, option->name))
            return option;
    return NULL;
}

bool sized_arguments_parse(SizedArguments *sized, const Arguments *arguments) {
    *sized = (SizedArguments){.command = *arguments->command};
    sized->command.is_unparsed = false;
    LIST(char *) own = {0};
    const char **words = arguments->operands.items;
    for (size_t i = 0, count = arguments->operands.count; i < count; i++) {
        const char *word = words[i], *equals = strchr(word, '=');
        const Option *option = own_option(&sized->command, word);
        if (option || !starts_with(word, "--") || equal(word, "--") || equal(word, "--help")) {
            LIST_PUSH(&own, (char *)word);
            if (option && option->value && !equals && i + 1 < count)
                LIST_PUSH(&own, (char *)words[++i]);
            continue;
        }
        bool has_next = !equals && i + 1 < count && !starts_with(words[i + 1], "--");
        words_addf(&sized->given, "%.*s", (int)strcspn(word, "="), word);
        words_add(&sized->given, equals ? equals + 1 : has_next ? words[++i] : "");
    }
    Text error = {0};
    ArgumentsStatus status =
        arguments_parse(&sized->command, (int)own.count, own.items, &sized->own, &error);
    if (status == ARGUMENTS_WRONG)
        usage_error(&sized->command, "%s", text_string(&error));
    if (status == ARGUMENTS_ASK_FOR_HELP)
        help_print_command(&sized->command);
    LIST_FREE(&own);
    return status == ARGUMENTS_PARSED;
}

void sized_arguments_free(SizedArguments *sized) {
    arguments_free(&sized->own);
    words_free(&sized->given);
}

char *instance_as_options(const Lab *lab, Instance instance) {
    Text text = {0};
    for (size_t i = 0; i < lab->parameters.count; i++)
        text_printf(&text, "%s--%s %d", i ? " " : "", lab->parameters.items[i].name,
                    instance.values[i]);
    return text_take(&text);
}

static void refuse_option(const SizedArguments *sized, const Lab *lab, const char *name) {
    Suggestion suggestion = {.typed = name};
    for (const Option *option = sized->command.options; option->name; option++)
        suggestion_offer(&suggestion, option->name, option->name);
    if (suggestion.best && strlen(name) > strlen("--n"))
        usage_error(&sized->command, "there is no option %s. Did you mean %s?", name,
                    suggestion.best);
    if (lab)
        usage_error(&sized->command, "%s has no %s. It takes: %s", lab->id, name,
                    instance_as_options(lab, lab_instance(lab, false)));
}

Submission *sized_open(Workbench *bench, const SizedArguments *sized) {
    const Arguments *own = &sized->own;
    if (own->operands.count > 1 ||
        (!own->operands.count && !arguments_value(own, "--file", NULL))) {
        for (size_t i = 0; i < sized->given.count; i += 2)
            refuse_option(sized, NULL, sized->given.items[i]);
        usage_error(own->command, "name one lab, as in 'cudalab %s 2'.", own->command->name);
    }
    workbench_open(bench, own);
    workbench_add_chosen(bench, own);
    const Lab *lab = bench->submissions.items->lab;
    if (lab->problem)
        die("%s", lab->problem);
    for (size_t i = 0; i < sized->given.count; i += 2)
        if (lab_find_parameter(lab, sized->given.items[i] + 2) < 0)
            refuse_option(sized, lab, sized->given.items[i]);
    return bench->submissions.items;
}

bool sized_uses_gpu(const Workbench *bench) {
    Text error = {0};
    bool uses_gpu = bench->options.device == DEVICE_GPU ||
                    (bench->options.device == DEVICE_AUTO && workbench_has_gpu(bench, &error));
    text_free(&error);
    return uses_gpu;
}

// A number, or FROM..TO for FROM, twice that, and so on, and TO.
static void add_values(const SizedArguments *sized, const char *name, const char *text,
                       Values *values) {
    const char *dots = strstr(text, "..");
    char *start = xstrndup(text, dots ? (size_t)(dots - text) : strlen(text));
    uint64_t from = 0, to = 0;
    if (!number_parse(start, &from) || !number_parse(dots ? dots + 2 : start, &to) || from < 1 ||
        to < from || to > INT_MAX)
        usage_error(&sized->command,
                    "%s takes a number from 1 to 2^31 - 1, such as 1000 or 2^20, or a rising range "
                    "such as 32..1024, not '%s'.",
                    name, text);
    for (; from < to; from *= 2)
        LIST_PUSH(values, (int)from);
    LIST_PUSH(values, (int)to);
    free(start);
}

static Values values_of(const SizedArguments *sized, const LabParameter *parameter) {
    Values values = {0};
    for (size_t i = 0; i < sized->given.count; i += 2)
        if (equal(sized->given.items[i] + 2, parameter->name))
            add_values(sized, sized->given.items[i], sized->given.items[i + 1], &values);
    return values;
}

bool sized_is_given(const SizedArguments *sized, const LabParameter *parameter) {
    Values values = values_of(sized, parameter);
    free(values.items);
    return values.count > 0;
}

Instances sized_instances(const SizedArguments *sized, const Lab *lab, Instance base) {
    Instances instances = {0};
    LIST_PUSH(&instances, base);
    for (size_t i = 0; i < lab->parameters.count; i++) {
        Values values = values_of(sized, &lab->parameters.items[i]);
        if (!values.count)
            continue;
        if (instances.count * values.count > MOST_INSTANCES)
            usage_error(&sized->command, "that makes more than %d calls. Give fewer values.",
                        MOST_INSTANCES);
        Instances combined = {0};
        LIST_FOR_EACH (instance, &instances) {
            LIST_FOR_EACH (value, &values) {
                instance->values[i] = *value;
                LIST_PUSH(&combined, *instance);
            }
        }
        LIST_FREE(&instances);
        LIST_FREE(&values);
        instances = combined;
    }
    return instances;
}
