// Follows the missing inputs, and tries the accounts of them from the most telling to the least.
#include "judge/why/fate.h"

static const LineageNode *find_nearest_read(const Inquest *inquest, InputElement missing) {
    const uint8_t *flags = inquest->flags[missing.argument];
    InputElement near = missing;
    while (near.index > 0 && !(flags[near.index] & INPUT_USED))
        near.index--;
    size_t count = argument_elements(inquest_argument(inquest, missing.argument));
    while (near.index < count && !(flags[near.index] & INPUT_USED))
        near.index++;
    return near.index < count ? inquest_read_of(inquest, near) : NULL;
}

static const LineageNode *find_drop(const Lineage *lineage, const Fate *fate) {
    Map lanes = {0};
    LIST_FOR_EACH (drop, &fate->drops)
        *map_slot(&lanes, drop->step) |= UINT64_C(1) << drop->by.thread % 32;
    const LineageNode *found = NULL;
    LIST_FOR_EACH (node, &lineage->nodes) {
        const uint64_t *own = node->is_data && node->place ? map_find(&lanes, node->step) : NULL;
        found = own && *own >> node->by.thread % 32 & 1 ? node : found;
    }
    map_free(&lanes);
    return found;
}

static Missing follow(const Inquest *inquest, InputElement input, Following following) {
    Missing missing = {.input = input, .neighbour = find_nearest_read(inquest, input)};
    missing.line =
        missing.neighbour && missing.neighbour->place ? missing.neighbour->place->line : 0;
    missing.fate = inquest_fate(inquest, input, following, missing.line);
    missing.drop = find_drop(&inquest->lineage, &missing.fate);
    Indices others = {0};
    int argument = inquest_results_of(inquest, &missing.fate, &others);
    missing.is_in_others =
        missing.fate.returned.count && (argument < 0 || argument == inquest->answer->argument);
    LIST_FREE(&others);
    return missing;
}

bool account_blame(Account *account, const SourcePlace *place) {
    account->blamed = place ? *place : (SourcePlace){0};
    return true;
}

void account_name_input(Account *account, const char *before, const Missing *missing) {
    text_append(account->text, before);
    inquest_name(account->text, account->inquest, missing->input);
}

void account_name_stay(Account *account, const Missing *missing, const Stay *stay) {
    account_name_input(account, " ", missing);
    if (stay->place)
        text_printf(account->text, " got as far as line %d, which stored it in ",
                    stay->place->line);
    else
        text_append(account->text, " was copied to ");
    name_part(account->text, stay->part);
    text_append(account->text, ".");
}

static bool tell_any(Account *account, bool (*tell)(Account *account, const Missing *missing)) {
    for (size_t i = 0; i < account->count; i++)
        if (tell(account, &account->missing[i]))
            return true;
    return false;
}

static Account open_account(Inquest *inquest, const InputElement *inputs, size_t count,
                            Text *text) {
    Account account = {.inquest = inquest,
                       .lineage = &inquest->lineage,
                       .record = inquest->recorded.attempt.record,
                       .text = text,
                       .count = count,
                       .cause = CAUSE_MISSING_INPUTS};
    for (size_t i = 0; i < count; i++)
        account.missing[i] =
            follow(inquest, inputs[i], inquest->explanation->is_copy ? FOLLOW_COPIES : FOLLOW_DATA);
    return account;
}

static void close_account(Account *account) {
    for (size_t i = 0; i < account->count; i++)
        fate_free(&account->missing[i].fate);
}

bool conclude_fate(Inquest *inquest, const InputElement *inputs, size_t count, Text *text) {
    Account account = open_account(inquest, inputs, count, text);
    bool is_told = tell_any(&account, tell_unsent) || tell_refusal(&account) ||
                   tell_kept_back(&account, account.missing) ||
                   tell_any(&account, tell_overwritten) || tell_any(&account, tell_unread) ||
                   tell_any(&account, tell_computed_zero) || tell_any(&account, tell_left_lying) ||
                   tell_any(&account, tell_dropped) || tell_any(&account, tell_dead_end) ||
                   tell_any(&account, tell_elsewhere);
    if (!is_told && account.missing->neighbour)
        account_blame(&account, account.missing->neighbour->place);
    close_account(&account);
    return inquest_conclude(inquest, account.cause, &account.blamed, text);
}

bool conclude_lost_input(Inquest *inquest) {
    InputElement firsts[CHECK_MAX_ARGUMENTS];
    size_t count = 0;
    for (int i = 0; i < (int)inquest->problem->argument_count; i++)
        if (argument_is_input(inquest_argument(inquest, i)))
            firsts[count++] = (InputElement){i, 0};
    if (!lineage_author(&inquest->lineage) || inquest->lineage.is_truncated ||
        lineage_has_input(&inquest->lineage, inquest->lineage.nodes.items))
        return false;
    Text text = {0};
    text_append(&text, "It is computed from no input.");
    Account account = open_account(inquest, firsts, count, &text);
    bool is_told = tell_any(&account, tell_overwritten) || tell_any(&account, tell_dropped);
    close_account(&account);
    if (is_told)
        return inquest_conclude(inquest, account.cause, &account.blamed, &text);
    text_free(&text);
    return false;
}
