// Replays a processor's memory trace on designs of cache, a warp to each set and a lane to each way.

// Under interval prediction, the worth of a line that has just been hit.
constexpr unsigned IMMINENT = 3;

// The last is static re-reference interval prediction.
enum Policy : int { LEAST_RECENT, FIRST_IN, INTERVAL };

struct Design {
    Policy policy;
    int ways;
};

// `trace` is sorted by set. Each access is a tag, above a bit that is set for a write.
// Counts the hits, the misses and the write-backs.
extern "C" __global__ void __launch_bounds__(128)
cache_replay(const unsigned* __restrict__ trace, const int* __restrict__ starts, const Design* __restrict__ designs,
             uint3* __restrict__ tallies, int sets) {
    int set = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (set >= sets) return;
    const Design design = designs[blockIdx.y];
    int end = starts[set + 1];

    // The line with the least worth is evicted.
    unsigned held = ~0u, worth = 0, dirty = 0;
    unsigned clock = 0, hits = 0, write_backs = 0;
    for (int base = starts[set]; base < end; base += 32) {
        int length = min(end - base, 32);
        unsigned fetched = lane < length ? trace[base + lane] : 0;
        for (int turn = 0; turn < length; turn++) {
            unsigned access = __shfl_sync(~0u, fetched, turn), tag = access >> 1;
            clock++;
            if (__any_sync(~0u, held == tag)) {
                hits++;
                if (held == tag) {
                    dirty |= access & 1;
                    if (design.policy != FIRST_IN) worth = design.policy == INTERVAL ? IMMINENT : clock;
                }
                continue;
            }
            unsigned victim = __reduce_min_sync(~0u, lane < design.ways ? worth << 5 | lane : ~0u);
            // All lines age until one is worth nothing.
            if (design.policy == INTERVAL) worth -= min(worth, victim >> 5);
            if (lane == victim % 32) {
                write_backs += dirty;
                held = tag;
                dirty = access & 1;
                worth = design.policy == INTERVAL ? 1 : clock;
            }
        }
    }

    write_backs = __reduce_add_sync(~0u, write_backs);
    if (lane == 0) tallies[blockIdx.y * sets + set] = make_uint3(hits, clock - hits, write_backs);
}
