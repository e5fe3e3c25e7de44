#include "judge/why/remedy.h"

#include "judge/why/cures.h"
#include "judge/why/named_constants.h"
#include "judge/why/reruns.h"
#include "lab/slips.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_LATER_CALLS = 32,
    MOST_LATER_STEPS = 1 << 20, // in all
    SEARCH_WORK = 14 << 20,     // as SimOutcome counts it; keeps `why` within twice nvcc's time
    WORK_FOR_GRIDS = 1 << 20,   // which come last, and have that much in any case
    WORK_FOR_RIVALS = 2 << 20,  // after the first change that works
    MOST_CURES = 3,
    MOST_BUILDS = 2,
    MOST_HOST_SECONDS = 10, // the work does not count what host code does

    CALLS_AHEAD = 50, // it gives up once that would not last for so many more
    HALVINGS = 22,    // leave 4 digits of a float
};

// Only the first has been held against the entry point's prototype.
static bool are_alike(const Call *first, const Call *other) {
    char *slip = call_find_slip(other);
    bool are_same = !slip && other->function && equal(first->function, other->function) &&
                    !other->device && first->is_for_cpu == other->is_for_cpu;
    for (size_t i = 0; are_same && i < CHECK_MAX_ARGUMENTS; i++)
        are_same = !first->arguments[i].name == !other->arguments[i].name &&
                   first->arguments[i].type == other->arguments[i].type &&
                   first->arguments[i].role == other->arguments[i].role;
    free(slip);
    return are_same;
}

void remedy_keep_later_call(Checker *checker, const Call *call) {
    Suspect *suspect = checker->suspects.count ? LIST_LAST(&checker->suspects) : NULL;
    bool is_own = suspect && suspect->check == checker->current;
    if (!suspect || (!is_own && checker->runs_hidden) || checker->is_stopped ||
        suspect->later.count == MOST_LATER_CALLS || !are_alike(&suspect->problem->call, call))
        return;
    uint64_t steps = call->steps + argument_elements(call_largest_array(call));
    LIST_FOR_EACH (problem, &suspect->later)
        steps += (*problem)->steps;
    if (steps > MOST_LATER_STEPS)
        return;
    LIST_PUSH(&suspect->later, problem_new(call, &(uint64_t){steps}));
    suspect->own_later = is_own ? suspect->later.count : suspect->own_later;
}

typedef LIST(const Problem *) Problems;

typedef struct {
    Change change;
    SourcePlace place;
    int odds, turn; // the lowest turn is next; it is the odds, in the light of what runs have shown
    bool is_tried, is_promising;
} Candidate;

typedef struct {
    const Suspect *suspect;
    Explanation *explanation;
    Reruns reruns;
    Problems problems; // the failing call, that with other inputs, and the later ones
    size_t objector;   // the latest among the later ones
    uint64_t most_work;
    bool is_asked; // by `cudalab why`
    LIST(Candidate) candidates;
    Cures cures;
} Search;

static bool is_host_too_slow(const Reruns *reruns) {
    double calls = (double)reruns->debugging.checker.so_far.calls;
    return reruns->host_seconds * (calls + CALLS_AHEAD) > MOST_HOST_SECONDS * calls;
}

static bool goes_on(const Search *search) {
    return search->reruns.work < search->most_work &&
           !search->reruns.debugging.checker.is_stopped && search->cures.count < MOST_CURES &&
           !is_host_too_slow(&search->reruns);
}

// Other checks may fail for reasons of their own. But a constant that suits ordinary numbers may be
// no good for their extreme ones.
static size_t count_later(const Search *search, const Tweak *tweak) {
    return tweak && tweak->is_real_constant ? search->suspect->later.count
                                            : search->suspect->own_later;
}

static bool objects(Search *search, size_t problem, Change change) {
    return !rerun(&search->reruns, search->problems.items[problem], change).is_right;
}

// A call that is still wrong with the change, or NULL. A small one is right with many changes, and
// the call that has shown up one of those is likely to show up the next.
static const Problem *find_objection(Search *search, Change change) {
    size_t count = 2 + count_later(search, change.tweak);
    size_t likely = search->objector < count ? search->objector : 0;
    if (objects(search, 0, change))
        return search->problems.items[0];
    if (likely && objects(search, likely, change))
        return search->problems.items[likely];
    for (size_t i = 1; i < count; i++)
        if (i != likely && objects(search, i, change))
            return search->problems.items[search->objector = i];
    return NULL;
}

// ---- A constant's right value ----

// Floats in their order, so that halving a range of them finds the exponent first.
static int64_t rank_of(float number) {
    int32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits < 0 ? -(int64_t)(bits & INT32_MAX) : bits;
}

static float number_at(int64_t rank) {
    float number;
    memcpy(&number, &(int32_t){(int32_t)llabs(rank)}, sizeof number);
    return rank < 0 ? -number : number;
}

static Rerun run_with(Search *search, const Problem *problem, Tweak tweak, double number) {
    tweak.number = number;
    return rerun(&search->reruns, problem, (Change){.tweak = &tweak});
}

// Where the error of the problem's worst element changes its sign; NaN if that is not found.
static double solve(Search *search, const Problem *problem, Tweak tweak) {
    const double far = 1000 * fmax(fabs(tweak.number), 1),
                 ends[] = {copysign(1e-30, tweak.number), far, -far};
    search->reruns.watched = run_with(search, problem, tweak, tweak.number).worst;
    double own = run_with(search, problem, tweak, tweak.number).error;
    size_t end = 0;
    for (; end < COUNT_OF(ends); end++) {
        Rerun there = run_with(search, problem, tweak, ends[end]);
        if (there.is_right || own * there.error <= 0)
            break;
    }
    if (end == COUNT_OF(ends))
        return NAN;
    int64_t near = rank_of((float)tweak.number), beyond = rank_of((float)ends[end]);
    for (int i = 0; i < HALVINGS && goes_on(search); i++) {
        int64_t middle = (near + beyond) / 2;
        double error = run_with(search, problem, tweak, number_at(middle)).error;
        *(own * error > 0 ? &near : &beyond) = middle;
    }
    return number_at(beyond);
}

// A call that hardly depends on the constant leaves it open, so the one that objects has a turn.
static bool find_number(Search *search, Tweak *tweak) {
    const Problem *problem = search->problems.items[0], *tried = NULL;
    for (int turn = 0; turn < 2 && problem != tried; turn++) {
        double exact = solve(search, tried = problem, *tweak);
        for (int digits = 1; digits <= 4 && isfinite(exact); digits++) {
            char rounded[32];
            snprintf(rounded, sizeof rounded, "%.*g", digits, exact);
            tweak->number = strtod(rounded, NULL);
            if (!(problem = find_objection(search, (Change){.tweak = tweak})))
                return true;
        }
        if (problem == search->problems.items[0] || problem == search->problems.items[1])
            break;
    }
    return false;
}

// ---- The source ----

// The compiler gives a statement the line where it starts, and a named constant its number.
static void look_up(const Search *search, const char *token, Cure *cure) {
    const char *source = verdict_text_of(&search->reruns.debugging.spare, cure->place.file);
    if (!source || !token)
        return;
    Tokens tokens = tokens_of(source);
    NamedConstants constants = named_constants_of(&tokens);
    for (size_t i = 1; i < tokens.count; i++) {
        const Token *at = &tokens.items[i];
        const NamedConstant *constant = named_constant_at(&constants, at);
        bool is_named = constant && isdigit((unsigned char)*token) &&
                        labs(constant->value) == strtol(token, NULL, 10);
        if (at->line > cure->place.line && at[-1].line >= cure->place.line &&
            strchr(";{}", *at[-1].start))
            break;
        if (at->line < cure->place.line || !(is_named || token_is(&tokens, i, token)))
            continue;
        if (is_named)
            cure->words =
                explanation_say(search->explanation, "%s (line %d makes %.*s %ld)", cure->words,
                                constant->name.line, at->length, at->start, constant->value);
        cure->place.line = at->line;
        break;
    }
    LIST_FREE(&constants);
    LIST_FREE(&tokens);
}

// Each try takes a build, so there is only one for a number that just misses a usual one.
static long usual_number_beside(long value) {
    if (value == -2)
        return -1;
    return value < 7 || value > INT32_MAX ? value
           : value % 8 == 1               ? value - 1
           : value % 8 == 7               ? value + 1
                                          : value;
}

static bool is_right_with(const Search *search, const NamedConstant *constant, long value) {
    Search variant = {.suspect = search->suspect, .problems = search->problems};
    char *source = named_constant_changed(search->reruns.debugging.spare.source, constant, value);
    bool is_right = reruns_begin_variant(&variant.reruns, &search->reruns, source) &&
                    !find_objection(&variant, (Change){0});
    reruns_end(&variant.reruns);
    free(source);
    return is_right;
}

// The compiler has worked such a constant into the host's code and the arrays' sizes too.
static void try_named_constants(Search *search) {
    const Verdict *verdict = &search->reruns.debugging.spare;
    Tokens tokens = tokens_of(verdict->source);
    NamedConstants constants = named_constants_of(&tokens);
    int builds = 0;
    LIST_FOR_EACH (constant, &constants) {
        long value = usual_number_beside(constant->value);
        const Token *name = &constant->name;
        if (value != constant->value && !search->cures.count && goes_on(search) &&
            builds++ < MOST_BUILDS && is_right_with(search, constant, value))
            LIST_PUSH(&search->cures,
                      (Cure){ODDS_BEST,
                             {verdict_main_name(verdict), name->line, 0},
                             explanation_say(search->explanation, "line %d", name->line),
                             explanation_say(search->explanation, "%ld in place of %ld for %.*s",
                                             value, constant->value, name->length, name->start),
                             false});
    }
    LIST_FREE(&constants);
    LIST_FREE(&tokens);
}

// ---- The search ----

static bool is_cured(const Search *search, SourcePlace place) {
    LIST_FOR_EACH (cure, &search->cures)
        if (on_same_line(cure->place, place))
            return true;
    return false;
}

// By what following the wrong element has shown.
static int suspicion_of(const Search *search, const Tweak *tweak) {
    const Finding *seen = &search->explanation->finding;
    bool suspects_reals = search->explanation->suspects_formula || seen->cause == CAUSE_ARITHMETIC;
    if (suspects_reals && !tweak->is_real)
        return -2;
    if (!seen->message || on_same_line(tweak->place, seen->place))
        return seen->message ? 2 : 0;
    return on_same_line(tweak->place, seen->other_place) ||
           tweak_feeds(&search->reruns.tweaks, tweak, seen->place.line);
}

static void add_candidate(Search *search, Change change, SourcePlace place, int odds) {
    int turn = odds - (change.tweak ? suspicion_of(search, change.tweak) : 1);
    LIST_PUSH(&search->candidates, (Candidate){change, place, odds, .turn = turn});
}

static void list_candidates(Search *search) {
    static const Odds odds[] = {[LAUNCH_NAMESAKES] = ODDS_BEST,
                                [LAUNCH_SWAP] = ODDS_GOOD,
                                [LAUNCH_NUMBER] = ODDS_GOOD,
                                [LAUNCH_STEP] = ODDS_GOOD,
                                [LAUNCH_GRID_FOR_BLOCK] = ODDS_FAIR};
    const Tweaks *tweaks = &search->reruns.tweaks;
    LIST_FOR_EACH (launch, &search->reruns.launches)
        if (launch->kind < COUNT_OF(odds))
            add_candidate(search, (Change){.launch = launch}, launch->place, odds[launch->kind]);
    LIST_FOR_EACH (tweak, &tweaks->list)
        add_candidate(search, (Change){.tweak = tweak}, tweak->place, tweak_odds(tweaks, tweak));
}

// Once a change has worked, only those on other lines that were about as likely to.
static Candidate *next_candidate(const Search *search) {
    int worst = search->cures.count ? search->cures.items->odds : 0;
    worst += worst < ODDS_FAIR;
    Candidate *next = NULL;
    LIST_FOR_EACH (candidate, &search->candidates)
        if (!candidate->is_tried && (!next || candidate->turn < next->turn) &&
            (!search->cures.count ||
             (candidate->odds <= worst && !is_cured(search, candidate->place))))
            next = candidate;
    return next;
}

// A line with a change that mends the failing call alone may well have one that mends all.
static void promote_line(Search *search, SourcePlace place) {
    LIST_FOR_EACH (candidate, &search->candidates)
        if (!candidate->is_promising && on_same_line(candidate->place, place)) {
            candidate->is_promising = true;
            candidate->turn -= 2;
        }
}

static Cure describe_cure(const Search *search, const Candidate *candidate, double number) {
    Explanation *explanation = search->explanation;
    const Tweak *tweak = candidate->change.tweak;
    Cure cure = {.odds = candidate->odds, .place = candidate->place};
    if (!tweak) {
        cure.subject = explanation_say(explanation, "the launch on line %d", cure.place.line);
        cure.words = candidate->change.launch->words;
        return cure;
    }
    cure.leaves_value_unused = tweak->unused;
    cure.words = tweak->is_open
                     ? explanation_say(explanation, "%g in place of %g", number, tweak->number)
                     : tweak->words;
    look_up(search, tweak->token, &cure);
    cure.subject = explanation_say(explanation, "line %d as compiled", cure.place.line);
    return cure;
}

static bool is_likelier(const Search *search, const Cure *a, const Cure *b) {
    int seen_at = search->explanation->finding.place.line;
    return a->odds != b->odds ? a->odds < b->odds
                              : abs(a->place.line - seen_at) < abs(b->place.line - seen_at);
}

// The likeliest stays first.
static void add_cure(Search *search, Cure cure) {
    if (is_cured(search, cure.place))
        return;
    if (!search->cures.count)
        search->most_work = search->reruns.work + WORK_FOR_RIVALS;
    LIST_PUSH(&search->cures, cure);
    if (!is_likelier(search, &cure, search->cures.items))
        return;
    *LIST_LAST(&search->cures) = search->cures.items[0];
    search->cures.items[0] = cure;
}

static void try_candidate(Search *search, Candidate *candidate) {
    Tweak open = candidate->change.tweak ? *candidate->change.tweak : (Tweak){0};
    const Problem *failing = search->problems.items[0];
    reruns_watch_lines(&search->reruns);
    const Problem *objection = !open.is_open ? find_objection(search, candidate->change)
                               : find_number(search, &open) ? NULL
                                                            : failing;
    candidate->is_tried = true;
    if (!objection && !reruns_have_idle_line(&search->reruns))
        add_cure(search, describe_cure(search, candidate, open.number));
    else if (objection && objection != failing)
        promote_line(search, candidate->place);
}

// A change that makes the result right need not be at the mistake, so it goes on after the first.
// A wrong index can look like a wrong grid, so those changes count only if no plainer one works.
static void try_all(Search *search) {
    list_candidates(search);
    for (Candidate *next; goes_on(search) && (next = next_candidate(search));)
        try_candidate(search, next);
    search->most_work = search->reruns.work + WORK_FOR_GRIDS;
    LIST_FOR_EACH (launch, &search->reruns.launches)
        if (launch->kind >= LAUNCH_TURNED_GRID && goes_on(search) &&
            !is_cured(search, launch->place) &&
            (!search->cures.count || search->cures.items->odds >= ODDS_FAIR))
            try_candidate(search,
                          &(Candidate){{.launch = launch}, launch->place, .odds = ODDS_FAIR});
}

// A condition can do just what it should, with a value that went wrong before it.
static bool is_condition_cleared(const Search *search) {
    size_t tried = 0;
    LIST_FOR_EACH (candidate, &search->candidates) {
        if (candidate->place.line != search->explanation->condition_line)
            continue;
        if (candidate->is_promising || (!candidate->is_tried && candidate->odds <= ODDS_GOOD))
            return false;
        tried += candidate->is_tried;
    }
    return tried;
}

static void run_search(Search *search) {
    Explanation *explanation = search->explanation;
    if (search->reruns.fault) {
        explanation->remedy = explanation_say(explanation, "%s", search->reruns.fault);
        explanation->remedy_place = explanation_keep_place(explanation, &search->reruns.fault_at);
        return;
    }
    try_named_constants(search);
    if (!search->cures.count)
        try_all(search);
    // With a value that goes nowhere, a statement or a condition is likely to be missing, and a
    // change only to get round that.
    if (search->cures.count && !search->cures.items->leaves_value_unused)
        cures_conclude(&search->cures, search->suspect->own_later, search->is_asked, explanation);
    LIST_FOR_EACH (tweak, &search->reruns.tweaks.list)
        if (tweak->unused && !explanation->remedy)
            explanation->remedy = explanation_say(explanation, "Nothing uses %s.", tweak->unused);
    if (!explanation->remedy && is_condition_cleared(search))
        explanation->remedy = explanation_say(
            explanation,
            "No small change to line %d mends that, so the mistake may well be elsewhere.",
            explanation->condition_line);
}

bool remedy_find(Checker *checker, const Suspect *suspect, Explanation *explanation) {
    Search search = {suspect, explanation, .most_work = SEARCH_WORK,
                     .is_asked = checker->showing.observer && checker->showing.observer->asks_why};
    Problem *redrawn = experiment_redraw(suspect->problem, NULL, NULL);
    LIST_PUSH(&search.problems, suspect->problem);
    LIST_PUSH(&search.problems, redrawn);
    LIST_FOR_EACH (problem, &suspect->later)
        LIST_PUSH(&search.problems, *problem);
    if (reruns_begin(&search.reruns, checker, suspect->problem))
        run_search(&search);
    reruns_end(&search.reruns);
    problem_free(redrawn);
    LIST_FREE(&search.problems);
    LIST_FREE(&search.candidates);
    LIST_FREE(&search.cures);
    return explanation->remedy;
}
