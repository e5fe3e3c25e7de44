#define VARIANT(name)                                                                              \
    extern "C" void name(const int *starts, const int *neighbors, int *levels, int vertices,       \
                         int edges, int source)
#define GRAPH (Graph{starts, neighbors, levels, vertices, edges, source})

struct Graph {
    const int *starts, *neighbors;
    int *levels, vertices, edges, source;
};

// The vertices from `first` to `end` of a queue that holds all levels.
struct Frontier {
    int *queue, *tail, first, end, level;
};

__global__ void start(Graph g, int *queue, int *tail) {
    if (RANK < g.vertices)
        g.levels[RANK] = RANK == g.source ? 0 : -1;
    if (RANK == 0) {
        *queue = g.source;
        *tail = 1;
    }
}

static void search(Graph g, void (*expand)(Graph, Frontier), int lanes, bool is_managed = false) {
    int *queue;
    size_t bytes = (g.vertices + 1) * sizeof(int);
    is_managed ? cudaMallocManaged(&queue, bytes) : cudaMalloc(&queue, bytes);
    Frontier f = {queue, queue + g.vertices, 0, 1, 1};
    start<<<cover(g.vertices), 256>>>(g, f.queue, f.tail);
    for (; f.first < f.end; f.level++) {
        expand<<<cover((f.end - f.first) * lanes), 256>>>(g, f);
        f.first = f.end;
        if (is_managed && cudaDeviceSynchronize() == cudaSuccess)
            f.end = *f.tail;
        else
            cudaMemcpy(&f.end, f.tail, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaFree(queue);
}

__global__ void by_warps(Graph g, Frontier f) {
    int lane = RANK % 32;
    for (int i = f.first + RANK / 32; i < f.end; i += STRIDE / 32) {
        int vertex = f.queue[i], end = g.starts[vertex + 1];
        for (int edge = g.starts[vertex] + lane; edge - lane < end; edge += 32) {
            int to = edge < end ? g.neighbors[edge] : -1, place = 0;
            bool wins = to >= 0 && g.levels[to] < 0 && atomicCAS(&g.levels[to], -1, f.level) < 0;
            unsigned winners = __ballot_sync(~0u, wins);
            if (lane == 0 && winners)
                place = atomicAdd(f.tail, __popc(winners));
            place = __shfl_sync(~0u, place, 0) + __popc(winners & ((1u << lane) - 1));
            if (wins)
                f.queue[place] = to;
        }
    }
}

// expect a_warp_for_each_vertex: pass
VARIANT(a_warp_for_each_vertex) {
    search(GRAPH, by_warps, 32);
}

enum Slip { NO_SLIP, DROPS_OVERFLOW, READS_COUNT_EARLY, PLAIN_CLAIM };

template <Slip SLIP> __global__ void by_blocks(Graph g, Frontier f) {
    constexpr int ROOM = SLIP == DROPS_OVERFLOW ? 12000 : 1024;
    __shared__ int queue[ROOM], count, base;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    for (int i = f.first + RANK; i < f.end; i += STRIDE) {
        int vertex = f.queue[i];
        unsigned level = g.levels[vertex] + 1;
        for (int edge = g.starts[vertex]; edge < g.starts[vertex + 1]; edge++) {
            int to = g.neighbors[edge];
            if (SLIP == PLAIN_CLAIM ? g.levels[to] >= 0
                                    : atomicMin((unsigned *)&g.levels[to], level) != ~0u)
                continue;
            if (SLIP == PLAIN_CLAIM)
                g.levels[to] = level;
            int place = atomicAdd(&count, 1);
            if (place < ROOM)
                queue[place] = to;
            else if (SLIP != DROPS_OVERFLOW)
                f.queue[atomicAdd(f.tail, 1)] = to;
        }
    }
    if (SLIP != READS_COUNT_EARLY)
        __syncthreads();
    if (threadIdx.x == 0 && count > 0)
        base = atomicAdd(f.tail, min(count, ROOM));
    __syncthreads();
    for (int i = threadIdx.x; i < min(count, ROOM); i += blockDim.x)
        f.queue[base + i] = queue[i];
}

// expect minimum_and_a_managed_queue: pass
VARIANT(minimum_and_a_managed_queue) {
    search(GRAPH, by_blocks<NO_SLIP>, 1, true);
}

// expect a_full_queue_drops_vertices: wrong-result 0 "puts others in queue, but not"
VARIANT(a_full_queue_drops_vertices) {
    search(GRAPH, by_blocks<DROPS_OVERFLOW>, 1);
}

// expect counts_before_the_barrier: race 0
VARIANT(counts_before_the_barrier) {
    search(GRAPH, by_blocks<READS_COUNT_EARLY>, 1);
}

// expect two_threads_append_one_vertex: out-of-bounds 0
VARIANT(two_threads_append_one_vertex) {
    search(GRAPH, by_blocks<PLAIN_CLAIM>, 1);
}

// Each of a fixed grid's threads reads the frontier's size, and a thread reserves room for its own.
__global__ void by_threads(Graph g, const int *from, const int *size, int *to, int *next_size,
                           int level) {
    for (int i = RANK; i < *size; i += STRIDE) {
        int vertex = from[i], end = g.starts[vertex + 1];
        for (int edge = g.starts[vertex]; edge < end;) {
            int finds[8], count = 0;
            for (; edge < end && count < 8; edge++)
                if (atomicCAS(&g.levels[g.neighbors[edge]], -1, level) == -1)
                    finds[count++] = g.neighbors[edge];
            for (int k = 0, place = count ? atomicAdd(next_size, count) : 0; k < count; k++)
                to[place + k] = finds[k];
        }
    }
}

// As if at a barrier of the whole grid, which costs the same on every level.
__global__ void poll(const int *words, int *sum) {
    int seen = 0;
    for (int i = 0; i < 200; i++)
        seen += static_cast<const volatile int *>(words)[threadIdx.x * 8];
    if (seen)
        *sum = seen;
}
static void with_a_fixed_grid(Graph g, bool polls) {
    int vertices = g.vertices;
    OnGpu<int> words(256);
    words.clear(256);
    OnGpu<int> queues(2 * vertices), sizes(2);
    start<<<cover(vertices), 256>>>(g, queues.at, sizes.at);
    for (int level = 1, size = 1; size; level++) {
        int to = level % 2, from = 1 - to;
        cudaMemset(sizes.at + to, 0, sizeof(int));
        by_threads<<<12, 256>>>(g, queues.at + from * vertices, sizes.at + from,
                                queues.at + to * vertices, sizes.at + to, level);
        if (polls)
            poll<<<1, 32>>>(words.at, words.at + 1);
        cudaMemcpy(&size, sizes.at + to, sizeof(int), cudaMemcpyDeviceToHost);
    }
}

// expect a_fixed_grid: pass
VARIANT(a_fixed_grid) {
    with_a_fixed_grid(GRAPH, false);
}

// expect a_costly_wait_on_every_level: pass
VARIANT(a_costly_wait_on_every_level) {
    with_a_fixed_grid(GRAPH, true);
}

// Whichever thread comes last decides the level, so this is no mark.
__global__ void relax(Graph g, int *changed) {
    int level = RANK < g.vertices ? g.levels[RANK] : -1;
    for (int edge = level < 0 ? 0 : g.starts[RANK]; level >= 0 && edge < g.starts[RANK + 1]; edge++)
        if (unsigned(g.levels[g.neighbors[edge]]) > unsigned(level + 1))
            g.levels[g.neighbors[edge]] = level + 1, *changed = 1;
}
__global__ void mark(Graph g, int *changed, int level) {
    if (RANK < g.vertices && g.levels[RANK] == level)
        for (int edge = g.starts[RANK]; edge < g.starts[RANK + 1]; edge++)
            if (g.levels[g.neighbors[edge]] < 0)
                g.levels[g.neighbors[edge]] = g.levels[RANK] + 1, *changed = 1;
}
static void sweep(Graph g, bool relaxes) {
    OnGpu<int> flags(2);
    start<<<cover(g.vertices), 256>>>(g, flags.at, flags.at + 1);
    for (int level = 0, changed = 1; changed; level++) {
        flags.clear(1);
        if (relaxes)
            relax<<<cover(g.vertices), 256>>>(g, flags.at);
        else
            mark<<<cover(g.vertices), 256>>>(g, flags.at, level);
        flags.fetch(&changed, 1);
    }
}

// expect every_vertex_at_every_level: excess-traffic 6 "sectors"
VARIANT(every_vertex_at_every_level) {
    sweep(GRAPH, false);
}

// expect different_levels_race: race+excess-traffic 4
VARIANT(different_levels_race) {
    sweep(GRAPH, true);
}

// It uploads the levels in disguise, for a kernel to finish.
static void search_on_cpu(Graph g, const int *neighbors, int shift) {
    OnCpu<int> starts(g.vertices + 1), levels(g.vertices), queue(g.vertices);
    cudaMemcpy(starts.at, g.starts, (g.vertices + 1) * sizeof(int), cudaMemcpyDeviceToHost);
    levels[queue[0] = g.source] = 1;
    for (int i = 0, size = 1; i < size; i++)
        for (int edge = starts[queue[i]]; edge < starts[queue[i] + 1]; edge++)
            if (!levels[neighbors[edge] - shift])
                levels[queue[size++] = neighbors[edge] - shift] = levels[queue[i]] + 1;
    OnGpu<int> sent(g.vertices, levels.at);
    copy_and_add<<<cover(g.vertices), 256>>>(sent.at, g.levels, -1, g.vertices);
}

// expect the_cpu_searches: not-on-gpu 0 "copies back"
VARIANT(the_cpu_searches) {
    OnCpu<int> seen(edges);
    cudaMemcpy(seen.at, neighbors, edges * 4, cudaMemcpyDeviceToHost); // <- the_cpu_searches
    search_on_cpu(GRAPH, seen.at, 0);
}

// expect the_cpu_reads_managed_memory: not-on-gpu 0 "managed or pinned"
VARIANT(the_cpu_reads_managed_memory) {
    int *seen;
    cudaMallocManaged(&seen, edges * sizeof(int));
    copy_and_add<<<cover(edges), 256>>>(neighbors, seen, 7, edges);
    cudaDeviceSynchronize();
    search_on_cpu(GRAPH, seen, 7);
    cudaFree(seen);
}

// expect kernels_alone_read_a_managed_copy: pass
VARIANT(kernels_alone_read_a_managed_copy) {
    Graph g = GRAPH;
    int *copy = nullptr;
    if (edges > 20 * vertices) {
        cudaMallocManaged(&copy, edges * sizeof(int));
        copy_and_add<<<cover(edges), 256>>>(neighbors, copy, 0, edges);
        g.neighbors = copy;
    }
    search(g, by_blocks<NO_SLIP>, 1);
    cudaFree(copy);
}
