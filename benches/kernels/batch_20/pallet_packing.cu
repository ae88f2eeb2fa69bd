// Loads each order's cartons on pallets by best fit. A warp has an order, and a lane a pallet.

constexpr unsigned ALL = 0xffffffffu;
constexpr unsigned NO_FIT = 0xffffffffu;
constexpr int LEFT_BEHIND = -1;

constexpr unsigned FOOD = 1, CHEMICAL = 2, FRAGILE = 4, HEAVY = 8;

// A carton is its grams, then its litres below its kinds. An order's come largest first. Gives the pallet of each.
extern "C" __global__ void __launch_bounds__(128)
pallet_packing(const int* __restrict__ starts, const uint2* __restrict__ cartons, int* __restrict__ places,
               unsigned most_grams, unsigned most_litres, int orders) {
    int order = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (order >= orders) return;
    int last = starts[order + 1];
    unsigned spare_grams = most_grams, spare_litres = most_litres, barred = 0;

    for (int first = starts[order]; first < last; first += 32) {
        int length = min(32, last - first);
        uint2 own = lane < length ? cartons[first + lane] : make_uint2(0, 0);
        int place = LEFT_BEHIND;
        for (int turn = 0; turn < length; turn++) {
            unsigned grams = __shfl_sync(ALL, own.x, turn), rest = __shfl_sync(ALL, own.y, turn);
            unsigned litres = rest & 0xffff, kinds = rest >> 16;
            bool fits = grams <= spare_grams && litres <= spare_litres && !(kinds & barred);
            unsigned best = __reduce_min_sync(ALL, fits ? (spare_litres - litres) << 5 | lane : NO_FIT);
            if (best == NO_FIT) continue;
            if (lane == best % 32) {
                spare_grams -= grams;
                spare_litres -= litres;
                // The kinds of goods that may not share a pallet.
                if (kinds & FOOD) barred |= CHEMICAL;
                if (kinds & CHEMICAL) barred |= FOOD;
                if (kinds & FRAGILE) barred |= HEAVY;
                if (kinds & HEAVY) barred |= FRAGILE;
            }
            if (lane == turn) place = best % 32;
        }
        if (lane < length) places[first + lane] = place;
    }
}
