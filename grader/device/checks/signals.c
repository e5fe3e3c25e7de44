#include "device/checks/signals.h"

#include "device/checks/order.h"

enum { WORD_BYTES = 4, NOTE_BITS = 13 };

Word signal_word(const Warp *warp, const Access *access, uint32_t lane) {
    const Region *region = access->region;
    uint64_t start = region->buffer ? region->buffer->public.address
                     : region->kind == REGION_SHARED
                         ? shared_array_address(region - warp->block->shared)
                         : 0;
    return (start + access->base + access->shape->offsets[lane]) / WORD_BYTES;
}

static uint32_t words_of(const Access *access) {
    return (access->shape->bytes + WORD_BYTES - 1) / WORD_BYTES;
}

static uint64_t thread_of(const Warp *warp, uint32_t lane) {
    return warp->id * WARP_SIZE + lane;
}

static bool is_followed(const Warp *warp) {
    return warp->launch->checks && warp->launch->program->synchronizes;
}

// ---- Signals ----

static Signal *find_signal(const Signals *signals, Word word) {
    const uint64_t *place = map_find(&signals->index, word);
    return place ? &signals->list.items[*place - 1] : NULL;
}

void signals_clear(Signals *signals) {
    map_free(&signals->index);
    LIST_FREE(&signals->list);
    *signals = (Signals){0};
}

static bool reaches_other_blocks(const OpSite *site, const Access *access) {
    return site->scope == SCOPE_DEVICE && access->region->kind == REGION_GLOBAL;
}

static void add_to_signal(Warp *warp, uint32_t lane, Signals *signals, Word word,
                          const Knowledge *news, bool replaces) {
    Signal *signal = find_signal(signals, word);
    if (!signal && !news->fenced[SCOPE_BLOCK] && !news->fenced[SCOPE_DEVICE])
        return;
    if (!signal) {
        LIST_PUSH(&signals->list, (Signal){0});
        *map_slot(&signals->index, word) = signals->list.count;
        signal = LIST_LAST(&signals->list);
    }
    if (replaces && signal->writer != thread_of(warp, lane))
        signal->carries = (Knowledge){0};
    signal->writer = thread_of(warp, lane);
    knowledge_add(&warp->worker->order.clocks, &signal->carries, news);
}

static void send(Warp *warp, const OpSite *site, const Access *access, uint32_t lane, Word word) {
    if (!warp->launch->program->has_fence)
        return;
    Knowledge news = *order_knowledge(warp, lane);
    VectorClock past = site->releases ? order_past(warp, lane) : 0;
    news.ordered = 0;
    for (Scope within = 0; past && within <= site->scope; within++)
        news.fenced[within] = clocks_join(&warp->worker->order.clocks, news.fenced[within], past);
    // A store of a byte leaves what the word's other bytes carry.
    bool replaces = site->role == ROLE_STORE && access->shape->bytes >= WORD_BYTES;
    add_to_signal(warp, lane, &warp->block->order.signals, word, &news, replaces);
    news.fenced[SCOPE_BLOCK] = 0;
    if (reaches_other_blocks(site, access))
        add_to_signal(warp, lane, &warp->worker->order.signals, word, &news, replaces);
}

static void hear(Warp *warp, const OpSite *site, const Signals *signals, Word word,
                 Knowledge *knows) {
    Clocks *clocks = &warp->worker->order.clocks;
    const Signal *signal = signals->list.count ? find_signal(signals, word) : NULL;
    if (!signal)
        return;
    knowledge_add(clocks, knows, &signal->carries);
    for (Scope within = 0; site->acquires && within <= site->scope; within++)
        knows->ordered = clocks_join(clocks, knows->ordered, signal->carries.fenced[within]);
}

static void receive(Warp *warp, const OpSite *site, const Access *access, uint32_t lane,
                    Word word) {
    Knowledge *knows = &order_inform(warp, lane)->knows;
    hear(warp, site, &warp->block->order.signals, word, knows);
    if (reaches_other_blocks(site, access))
        hear(warp, site, &warp->worker->order.signals, word, knows);
    knows->seen_words |= signal_word_bit(word);
    knows->latest.tick = warp->worker->order.tick;
    if (site->uses & USE_TESTED && !is_volatile_data(site))
        knows->latest.word = word;
}

// ---- Notes, from which a race's cause is told ----

static SignalNote *note_place(const Worker *worker, uint64_t sender, Word word) {
    uint64_t hash = word * 0x9e3779b97f4a7c15 + (sender >> 6) * 0xc2b2ae3d27d4eb4f;
    return &worker->order.notes[((hash >> 40) + sender % 64) % (1 << NOTE_BITS)];
}

static uint64_t thread_sender(uint64_t thread) {
    return (thread / WARP_SIZE + 1) * 64 + thread % WARP_SIZE;
}

static uint64_t block_sender(uint64_t block) {
    return thread_sender(block * MAX_WARPS * WARP_SIZE) + WARP_SIZE;
}

static const SignalNote *find_note(const Worker *worker, uint64_t sender, Word word) {
    const SignalNote *note = worker->order.notes ? note_place(worker, sender, word) : NULL;
    return note && note->sender == sender && note->word == word ? note : NULL;
}

const SignalNote *signals_thread_note(const Worker *worker, uint64_t thread, Word word) {
    return find_note(worker, thread_sender(thread), word);
}

const SignalNote *signals_block_note(const Worker *worker, uint64_t block, Word word) {
    return find_note(worker, block_sender(block), word);
}

static void note_change(Warp *warp, const Op *op, uint32_t lane, Word word, bool is_for_block) {
    WorkerOrder *order = &warp->worker->order;
    if (!order->notes)
        order->notes = xcalloc(1 << NOTE_BITS, sizeof *order->notes);
    const Knowledge *knows = order_knowledge(warp, lane);
    uint64_t sender = thread_sender(thread_of(warp, lane));
    SignalNote *note = note_place(warp->worker, sender, word);
    *note = (SignalNote){.sender = sender,
                         .word = word,
                         .tick = warp->order.tick,
                         .barrier_tick = warp->block->order.barrier_tick,
                         .thread = thread_of(warp, lane),
                         .site = op->site,
                         .fenced = {knows->fenced[SCOPE_BLOCK], knows->fenced[SCOPE_DEVICE]}};
    Tenure *lock = order_held_lock(warp, lane);
    if (lock && lock->word == word) {
        note->ended = *lock;
        lock->taken = 0;
    }
    if (is_for_block) {
        SignalNote *copy = note_place(warp->worker, block_sender(warp->block->rank), word);
        *copy = *note;
        copy->sender = block_sender(warp->block->rank);
    }
}

// ---- Accesses ----

void signals_load(Warp *warp, const Op *op, const Access *access) {
    const OpSite *site = site_of(warp, op);
    warp->spins += site->observes || !site->is_in_shared;
    if (!site->observes || !is_followed(warp))
        return;
    order_limit_cost(warp);
    FOR_EACH_LANE (lane, access->shape->lanes)
        for (uint32_t i = words_of(access); i-- > 0;)
            receive(warp, site, access, lane, signal_word(warp, access, lane) + i);
    warp_pause(warp, false);
}

void signals_store(Warp *warp, const Op *op, const Access *access) {
    if (!is_followed(warp))
        return;
    order_limit_cost(warp);
    FOR_EACH_LANE (lane, access->shape->lanes) {
        Word word = signal_word(warp, access, lane);
        for (uint32_t i = 0; i < words_of(access); i++)
            send(warp, site_of(warp, op), access, lane, word + i);
        note_change(warp, op, lane, word, lane == first_lane(access->shape->lanes));
    }
    warp_pause(warp, true);
}

static void take_lock(Warp *warp, const OpSite *site, uint32_t lane, Word word) {
    Tenure *lock = &order_inform(warp, lane)->lock;
    *lock = (Tenure){.word = word, .taken = warp->order.tick};
    for (Scope within = 0; site->acquires && within <= site->scope; within++)
        lock->fenced[within] = lock->taken;
}

void signals_update(Warp *warp, const Op *op, const Access *access, uint32_t changed) {
    if (!is_followed(warp))
        return;
    const OpSite *site = site_of(warp, op);
    bool swaps = site->update == UPDATE_EXCHANGE || site->update == UPDATE_COMPARE_AND_SWAP;
    order_limit_cost(warp);
    FOR_EACH_LANE (lane, access->shape->lanes) {
        Word word = signal_word(warp, access, lane);
        bool has_changed = changed >> lane & 1;
        for (uint32_t i = words_of(access); i-- > 0;) {
            if (site->observes)
                receive(warp, site, access, lane, word + i);
            if (has_changed || site->update != UPDATE_COMPARE_AND_SWAP || site->releases)
                send(warp, site, access, lane, word + i);
        }
        if (has_changed)
            note_change(warp, op, lane, word, lane == first_lane(changed));
        if (has_changed && swaps && site->observes)
            take_lock(warp, site, lane, word);
    }
    warp_pause(warp, changed != 0);
}

void signals_mbarrier(Warp *warp, const Op *op, const Access *access, uint32_t lanes,
                      uint32_t odd_lanes) {
    const OpSite *site = site_of(warp, op);
    if (!is_followed(warp))
        return;
    order_limit_cost(warp);
    if (site->releases && lanes == warp->alive && access->shape->distinct_count == 1 &&
        (!odd_lanes || odd_lanes == lanes)) {
        Knowledge news = order_warp_past(warp);
        knowledge_release(&warp->worker->order.clocks, &news);
        add_to_signal(warp, first_lane(lanes), &warp->block->order.signals,
                      signal_word(warp, access, first_lane(lanes)) + (odd_lanes != 0), &news,
                      false);
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        Word word = signal_word(warp, access, lane) + (odd_lanes >> lane & 1);
        (site->acquires ? receive : send)(warp, site, access, lane, word);
    }
}
