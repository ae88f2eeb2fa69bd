// Boolean text search over bit-packed posting lists. A block finds one query's best documents in one shard.

constexpr int THREADS = 256, WARPS = THREADS / 32;
constexpr int DOCUMENT_BITS = 12, DOCUMENTS = 1 << DOCUMENT_BITS, IMPACT_BITS = 6, BEST = 8;
// A tally is a score, under a count of required terms, under a count of forbidden ones.
constexpr unsigned REQUIRED = 1 << 20, FORBIDDEN = 1 << 26;
constexpr unsigned ALL = 0xffffffff;

enum Occurrence { SHOULD, MUST, MUST_NOT };

struct Clause {
    int term;
    unsigned weight;
    Occurrence occurrence;
};

// 32 postings of `width` bits: the gap from the last document, then the impact. Padding has no impact.
struct Frame {
    int start;
    unsigned short base, width;
};

__device__ __forceinline__ unsigned inclusive_sum(unsigned value, int lane) {
#pragma unroll
    for (int offset = 1; offset < 32; offset *= 2) {
        unsigned below = __shfl_up_sync(ALL, value, offset);
        if (lane >= offset) value += below;
    }
    return value;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    ranked_search(const int *__restrict__ queries, const Clause *__restrict__ clauses,
                  const int *__restrict__ lists, const Frame *__restrict__ frames,
                  const unsigned *__restrict__ packed, unsigned *__restrict__ hits, int shards) {
    __shared__ unsigned tallies[DOCUMENTS], partials[WARPS];
    int shard = blockIdx.x, query = blockIdx.y, t = threadIdx.x, warp = t / 32, lane = t % 32;
#pragma unroll
    for (int k = 0; k < DOCUMENTS; k += THREADS) tallies[t + k] = 0;
    __syncthreads();

    unsigned required = 0;
    for (int c = queries[query], last = queries[query + 1]; c < last; c++) {
        const Clause clause = clauses[c];
        required += clause.occurrence == MUST;
        unsigned mark = clause.occurrence == MUST ? REQUIRED : clause.occurrence == MUST_NOT ? FORBIDDEN : 0;
        int list = clause.term * shards + shard;
        for (int f = lists[list] + warp, end = lists[list + 1]; f < end; f += WARPS) {
            const Frame frame = frames[f];
            unsigned bit = lane * frame.width;
            const unsigned *words = packed + frame.start + bit / 32;
            unsigned posting = __funnelshift_r(words[0], words[1], bit) & ((1u << frame.width) - 1);
            unsigned document = frame.base + inclusive_sum(posting >> IMPACT_BITS, lane);
            unsigned impact = posting % (1 << IMPACT_BITS);
            if (impact > 0) atomicAdd(&tallies[document], mark + impact * clause.weight);
        }
    }
    __syncthreads();

    // A key is a score above a document, so no two matches tie.
    unsigned keys[DOCUMENTS / THREADS];
#pragma unroll
    for (int k = 0; k < DOCUMENTS / THREADS; k++) {
        unsigned document = t + k * THREADS, tally = tallies[document];
        bool is_match = tally != 0 && tally / REQUIRED == required;
        keys[k] = is_match ? ((tally % REQUIRED) << DOCUMENT_BITS) | document : 0;
    }
    unsigned last = 0xffffffff;
    for (int rank = 0; rank < BEST; rank++) {
        unsigned best = 0;
#pragma unroll
        for (int k = 0; k < DOCUMENTS / THREADS; k++)
            if (keys[k] < last) best = max(best, keys[k]);
        best = __reduce_max_sync(ALL, best);
        if (lane == 0) partials[warp] = best;
        __syncthreads();
        last = __reduce_max_sync(ALL, partials[lane % WARPS]);
        __syncthreads();
        if (t == 0) hits[(query * shards + shard) * BEST + rank] = last;
    }
}
