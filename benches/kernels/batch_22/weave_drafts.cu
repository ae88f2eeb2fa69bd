// Whether weaving drafts for eight shafts make sound cloth, a warp to each repeat of 32 ends and 32 picks.

constexpr int REPEAT = 32;
constexpr int SHAFTS = 8;

struct Draft {
    // The shaft of each end.
    unsigned char threading[REPEAT];
    // The treadle of each pick.
    unsigned char treadling[REPEAT];
    // A bit for each shaft that each treadle lifts.
    unsigned char tie_up[SHAFTS];
};

struct Report {
    unsigned longest_end_float, longest_pick_float, interlacings, hangs_together;
};

__device__ __forceinline__ unsigned rotate(unsigned bits) { return __funnelshift_l(bits, bits, 1); }

// The most threads in a row that a thread passes on one side, as the pattern repeats.
__device__ __forceinline__ unsigned longest_float(unsigned thread) {
    unsigned unchanged = ~(thread ^ rotate(thread)), length = 1;
    for (; unchanged != 0 && length < REPEAT; length++) unchanged &= rotate(unchanged);
    return length;
}

// Whether lifting the first pick lifts every thread, given the threads that this lane's end and pick lie on.
__device__ __forceinline__ bool lifts_all(unsigned under_end, unsigned under_pick) {
    unsigned picks = 1;
    while (true) {
        unsigned ends = __ballot_sync(~0u, under_end & picks);
        unsigned lifted = picks | __ballot_sync(~0u, under_pick & ends);
        if (lifted == picks) return (picks & ends) == ~0u;
        picks = lifted;
    }
}

extern "C" __global__ void __launch_bounds__(256)
weave_drafts(const Draft* __restrict__ drafts, Report* __restrict__ reports, int count) {
    int index = blockIdx.x * 8 + threadIdx.x / REPEAT, lane = threadIdx.x % REPEAT;
    if (index >= count) return;
    const Draft& draft = drafts[index];
    int own_shaft = draft.threading[lane], shed = draft.tie_up[draft.treadling[lane]];

    // This lane's row and column of the drawdown, with a bit wherever the end is on top.
    unsigned pick = 0, end = 0;
#pragma unroll
    for (int shaft = 0; shaft < SHAFTS; shaft++) {
        bool is_threaded = own_shaft == shaft, is_lifted = shed >> shaft & 1;
        unsigned ends = __ballot_sync(~0u, is_threaded), picks = __ballot_sync(~0u, is_lifted);
        if (is_lifted) pick |= ends;
        if (is_threaded) end = picks;
    }

    Report report;
    report.longest_end_float = __reduce_max_sync(~0u, longest_float(end));
    report.longest_pick_float = __reduce_max_sync(~0u, longest_float(pick));
    report.interlacings = __reduce_add_sync(~0u, __popc(end ^ rotate(end)) + __popc(pick ^ rotate(pick)));
    report.hangs_together = lifts_all(end, ~pick) && lifts_all(~end, pick);
    if (lane == 0) reports[index] = report;
}
