// Liveness analysis of a program's functions. A warp has a function, and a lane 32 of its variables.

constexpr int WARPS = 4;
constexpr int MOST_BLOCKS = 48;
constexpr unsigned ALL = 0xffffffffu;

enum Kind : int { RETURN, JUMP, BRANCH };

// How a basic block ends. Targets count from the start of the function.
struct Exit {
    Kind kind;
    int taken, otherwise;
};

struct Effects {
    unsigned reads[32];  // The variables that a block reads before it writes them.
    unsigned writes[32];
};

// Gives the number of variables that are live at the end of each block, and how many of them just pass through.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
live_variables(const int* __restrict__ starts, const Exit* __restrict__ exits, const Effects* __restrict__ effects,
               uint2* __restrict__ pressures, int functions) {
    __shared__ unsigned sets[WARPS][MOST_BLOCKS][32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int function = blockIdx.x * WARPS + warp;
    if (function >= functions) return;
    int first = starts[function], blocks = starts[function + 1] - first;
    exits += first, effects += first, pressures += first;

    unsigned (*live_in)[32] = sets[warp];
    auto live_out = [&](const Exit exit) {
        unsigned live = 0;
        if (exit.kind != RETURN) live = live_in[exit.taken][lane];
        if (exit.kind == BRANCH) live |= live_in[exit.otherwise][lane];
        return live;
    };
    for (int b = 0; b < blocks; b++) live_in[b][lane] = 0;

    bool changed;
    do {
        changed = false;
        for (int b = blocks - 1; b >= 0; b--) {
            unsigned live = effects[b].reads[lane] | (live_out(exits[b]) & ~effects[b].writes[lane]);
            changed |= live != live_in[b][lane];
            live_in[b][lane] = live;
        }
    } while (__any_sync(ALL, changed));

    for (int b = 0; b < blocks; b++) {
        unsigned live = live_out(exits[b]);
        unsigned untouched = live & ~(effects[b].reads[lane] | effects[b].writes[lane]);
        unsigned total = __reduce_add_sync(ALL, __popc(live)), passing = __reduce_add_sync(ALL, __popc(untouched));
        if (lane == 0) pressures[b] = make_uint2(total, passing);
    }
}
