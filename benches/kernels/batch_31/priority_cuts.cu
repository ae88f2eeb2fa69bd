// One level of cut enumeration, for mapping a logic network to an FPGA's lookup tables. Each gate unites the cuts of its
// two inputs, pair by pair, and keeps the best few that contain no better one.

constexpr int LEAVES = 6, KEPT = 8;

// A cut without leaves ends a set.
struct __align__(16) Cut {
    unsigned leaves[LEAVES];  // In rising order.
    unsigned signature;       // A bit for each leaf, modulo 32.
    unsigned short size;
    unsigned short delay;  // When its last leaf arrives.
};

__device__ __forceinline__ unsigned cost(const Cut& cut) { return (unsigned)cut.delay << 16 | cut.size; }

__device__ __forceinline__ bool is_within(const Cut& cut, const Cut& other) {
    if (cut.signature & ~other.signature) return false;
    for (int i = 0; i < cut.size; i++) {
        int j = 0;
        while (j < other.size && other.leaves[j] != cut.leaves[i]) j++;
        if (j == other.size) return false;
    }
    return true;
}

// Makes the cut with the leaves of both, if a lookup table has that many inputs.
__device__ __forceinline__ bool unite(const Cut& a, const Cut& b, Cut& cut) {
    const unsigned signature = a.signature | b.signature;
    if (__popc(signature) > LEAVES) return false;
    cut = {};
    cut.signature = signature;
    cut.delay = max(a.delay, b.delay);
    const int a_size = a.size, b_size = b.size;
    int i = 0, j = 0, size = 0;
    while (i < a_size || j < b_size) {
        if (size == LEAVES) return false;
        const unsigned left = i < a_size ? a.leaves[i] : ~0u, right = j < b_size ? b.leaves[j] : ~0u;
        cut.leaves[size++] = min(left, right);
        i += left <= right;
        j += right <= left;
    }
    cut.size = size;
    return true;
}

extern "C" __global__ void priority_cuts(const int2* __restrict__ fanins, int count, const Cut* __restrict__ sets,
                                         Cut* __restrict__ best) {
    const int gate = blockIdx.x * blockDim.x + threadIdx.x;
    if (gate >= count) return;
    const int2 inputs = fanins[gate];
    const Cut* left = sets + inputs.x * KEPT;
    const Cut* right = sets + inputs.y * KEPT;

    // The best cuts so far, cheapest first.
    Cut cuts[KEPT] = {};
    int len = 0;
    for (int a = 0; a < KEPT && left[a].size > 0; a++) {
        for (int b = 0; b < KEPT && right[b].size > 0; b++) {
            Cut cut;
            if (!unite(left[a], right[b], cut)) continue;
            int place = 0;
            while (place < len && cost(cuts[place]) <= cost(cut)) place++;
            bool useless = place == KEPT;
            for (int k = 0; k < place && !useless; k++) useless = is_within(cuts[k], cut);
            if (useless) continue;
            len = min(len + 1, KEPT);
            for (int k = len - 1; k > place; k--) cuts[k] = cuts[k - 1];
            cuts[place] = cut;
        }
    }
#pragma unroll
    for (int k = 0; k < KEPT; k++) best[gate * KEPT + k] = cuts[k];
}
