#include "host/predict/queues.h"

#include <math.h>
#include <string.h>

typedef struct Queue {
    size_t block, blocks; // the last to use it, from 1, and how many times that changed
    AtomicWait wait;
} Queue;

// The sectors that a block's atomics lie between. Both are 0 if it has none.
typedef struct Reach {
    double first, last;
} Reach;

static void lengthen(AtomicWait *wait, AtomicWait more) {
    *wait = (AtomicWait){wait->ns + more.ns, wait->combined_ns + more.combined_ns, more.op};
}

static AtomicWait longer(AtomicWait best, AtomicWait wait, double share) {
    return wait.ns * share > best.ns
               ? (AtomicWait){wait.ns * share, wait.combined_ns * share, wait.op}
               : best;
}

static void join(AtomicQueues *queues, uint64_t key, size_t block, AtomicWait *total,
                 AtomicWait wait) {
    uint64_t *index = map_slot(&queues->queue_at, key);
    if (!*index) {
        LIST_PUSH(&queues->queues, (Queue){0});
        *index = queues->queues.count;
    }
    Queue *queue = &queues->queues.items[*index - 1];
    lengthen(&queue->wait, wait);
    lengthen(total, wait);
    queue->blocks += queue->block != block + 1;
    queue->block = block + 1;
}

// Each sector takes a turn for each lane of its busiest address. A sum of floats must also be
// complete before the next to its sector, which so has a queue of its own.
void queues_join(AtomicQueues *queues, size_t block, const SampledAccess *access,
                 const PatternLine *part, double weight) {
    const Card *card = queues->card;
    const SampledOp *op = &queues->sample->ops[access->op];
    uint64_t address = (access->address / CACHE_LINE + (uint64_t)part->line) * CACHE_LINE;
    if (!queues->reaches)
        queues->reaches = xcalloc(queues->sample->block_count, sizeof(Reach));
    Reach *reach = &queues->reaches[block];
    AtomicWait wait = {.combined_ns = weight * card->atomic_turn_ns, .op = op->first_op};
    for (uint64_t i = 0; i < LINE_SECTORS; i++) {
        double turns = weight * part->rivals[i], sector = (double)(address + i * SECTOR);
        if (!part->rivals[i])
            continue;
        wait.ns += turns * card->atomic_turn_ns;
        *reach =
            (Reach){reach->first ? fmin(reach->first, sector) : sector, fmax(reach->last, sector)};
        if (strstr(op->opcode, ".f"))
            join(queues, ~(address / SECTOR + i), block, &queues->floats,
                 (AtomicWait){turns * card->atomic_float_turn_ns, wait.combined_ns, wait.op});
    }
    join(queues, address / (uint64_t)fmax(card->atomic_span_bytes, CACHE_LINE), block, &queues->all,
         wait);
}

// A queue that only one sampled block uses is that block's own, and stands for other queues. One
// that several use is shared by the grid, though the longest of many is partly so by luck.
static double share_of_grid(const Sample *sample, const Queue *queue) {
    return queue->blocks >= sample->block_count ? 1
           : queue->blocks > 1                  ? 1 - 1 / sqrt((double)queue->blocks)
                                                : 1 / sample->scale;
}

// Where each block or row has its own sum, the busy addresses move along with the blocks. Then only
// the queues that the running blocks reach are at work.
static double bytes_in_reach(const AtomicQueues *queues, double blocks_at_once) {
    const Sample *sample = queues->sample;
    double widest = 0, travelled = 0, last = 0, count = 0;
    for (const Reach *reach = queues->reaches; reach < queues->reaches + sample->block_count;
         reach++) {
        if (!reach->first)
            continue;
        widest = fmax(widest, reach->last - reach->first);
        travelled += count++ ? fabs(reach->first - last) : 0;
        last = reach->first;
    }
    double running = fmin(1, blocks_at_once / (double)sample->grid_blocks);
    return widest + travelled * count / fmax(count - 1, 1) * running;
}

AtomicWait queues_finish(AtomicQueues *queues, double blocks_at_once) {
    AtomicWait longest = {0};
    LIST_FOR_EACH (queue, &queues->queues)
        longest = longer(longest, queue->wait, share_of_grid(queues->sample, queue));
    if (queues->sample->block_count > 1 && queues->reaches) {
        double reach = bytes_in_reach(queues, blocks_at_once);
        longest = longer(longest, queues->all, 1 / (1 + reach / queues->card->atomic_span_bytes));
        longest = longer(longest, queues->floats, 1 / (1 + reach / SECTOR));
    }
    map_free(&queues->queue_at);
    LIST_FREE(&queues->queues);
    free(queues->reaches);
    return longest;
}
