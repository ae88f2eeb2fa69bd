// Matches vehicles' satellite fixes to the roads that they most likely drove on, by Newson and Krumm's hidden Markov model.
// A warp takes a trip, and a lane one candidate road of each fix. Lengths are in decimetres.

constexpr int CANDIDATES = 32;
constexpr int MAX_FIXES = 64;
constexpr int WARPS = 4;
// The squared distance from a road that costs as much as a decimetre of detour.
constexpr unsigned NOISE = 50;
constexpr unsigned FULL = 0xffffffffu;

struct __align__(16) Fix {
    int x, y;
    unsigned travelled;
    int tile;
};

struct __align__(8) Road {
    int x, y, dx, dy, length;
    unsigned short from, to;
};

// `routes` has the shortest distance from each junction to each.
extern "C" __global__ void __launch_bounds__(128)
    map_matching(const Fix* __restrict__ fixes, const int* __restrict__ starts, int trips, const int* __restrict__ tiles,
                 const Road* __restrict__ roads, const unsigned* __restrict__ routes, int* __restrict__ matched,
                 int junctions) {
    __shared__ unsigned char parents[WARPS][MAX_FIXES][CANDIDATES];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, trip = blockIdx.x * WARPS + warp;
    if (trip >= trips) return;
    const int first = starts[trip], count = starts[trip + 1] - first;

    unsigned last_cost = 0, last_remaining = 0;
    int last_road = 0, last_exit = 0;
    for (int i = 0; i < count; i++) {
        const Fix fix = fixes[first + i];
        const int id = tiles[fix.tile * CANDIDATES + lane];
        const Road road = roads[id];
        const int x = fix.x - road.x, y = fix.y - road.y;
        const int ahead = (x * road.dx + y * road.dy) / road.length, aside = (x * road.dy - y * road.dx) / road.length;
        const int along = min(max(ahead, 0), road.length);
        unsigned cost = (unsigned)((ahead - along) * (ahead - along) + aside * aside) / NOISE;
        const unsigned remaining = road.length - along;
        if (i > 0) {
            unsigned best = ~0u;
            int parent = 0;
#pragma unroll 8
            for (int p = 0; p < CANDIDATES; p++) {
                const unsigned before_cost = __shfl_sync(FULL, last_cost, p);
                const int before_road = __shfl_sync(FULL, last_road, p), before_exit = __shfl_sync(FULL, last_exit, p);
                const unsigned before_remaining = __shfl_sync(FULL, last_remaining, p);
                const unsigned driven = before_road == id && before_remaining >= remaining
                                            ? before_remaining - remaining
                                            : before_remaining + routes[before_exit * junctions + road.from] + along;
                const unsigned arrival = __usad(driven, fix.travelled, before_cost);
                if (arrival < best) {
                    best = arrival;
                    parent = p;
                }
            }
            parents[warp][i][lane] = parent;
            cost += best;
        }
        last_cost = cost;
        last_road = id;
        last_exit = road.to;
        last_remaining = remaining;
    }

    int choice = __ffs(__ballot_sync(FULL, last_cost == __reduce_min_sync(FULL, last_cost))) - 1;
    __syncwarp();
    if (lane == 0) {
        for (int i = count - 1; i >= 0; i--) {
            matched[first + i] = tiles[fixes[first + i].tile * CANDIDATES + choice];
            if (i > 0) choice = parents[warp][i][choice];
        }
    }
}
