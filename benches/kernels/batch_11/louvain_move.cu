// The community that each person of a social network would best join, by Louvain's gain in modularity.

constexpr int WARPS = 8;
// More than any vertex has neighbours.
constexpr int SLOTS = 256;
constexpr unsigned EMPTY = 0xffffffff;
constexpr unsigned FULL = 0xffffffff;

struct __align__(8) Edge {
    unsigned target, weight;
};

// `volumes` holds the sum of each community's weighted degrees, and `total` is the sum of those.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
louvain_move(const int* __restrict__ offsets, const Edge* __restrict__ edges,
             const unsigned* __restrict__ communities, const unsigned* __restrict__ volumes,
             unsigned* __restrict__ moves, unsigned total, int vertices) {
    __shared__ unsigned s_keys[WARPS][SLOTS], s_weights[WARPS][SLOTS];
    const int lane = threadIdx.x, warp = threadIdx.y;
    const int vertex = blockIdx.x * WARPS + warp;
    if (vertex >= vertices) return;
    const unsigned own = communities[vertex];
    const int begin = offsets[vertex], end = offsets[vertex + 1];
    // The weight of the vertex's edges into each community. The size is a power of two.
    const int size = min(1 << (32 - __clz(max(2 * (end - begin), 32) - 1)), SLOTS);
    unsigned* keys = s_keys[warp];
    unsigned* weights = s_weights[warp];
    for (int slot = lane; slot < size; slot += 32) {
        keys[slot] = EMPTY;
        weights[slot] = 0;
    }
    __syncwarp();

    unsigned degree = 0;
    for (int e = begin + lane; e < end; e += 32) {
        const Edge edge = edges[e];
        const unsigned community = communities[edge.target];
        int slot = (community * 0x9e3779b1u >> 24) & (size - 1);
        while (true) {
            const unsigned other = atomicCAS(&keys[slot], EMPTY, community);
            if (other == EMPTY || other == community) break;
            slot = (slot + 1) & (size - 1);
        }
        atomicAdd(&weights[slot], edge.weight);
        degree += edge.weight;
    }
    degree = __reduce_add_sync(FULL, degree);
    __syncwarp();

    long long best = -(long long)degree * (volumes[own] - degree);
    unsigned choice = own;
    for (int slot = lane; slot < size; slot += 32) {
        const unsigned community = keys[slot];
        if (community == EMPTY) continue;
        const unsigned others = volumes[community] - (community == own ? degree : 0);
        const long long gain = (long long)weights[slot] * total - (long long)degree * others;
        // Ties go to the lowest number.
        if (gain > best || (gain == best && community < choice)) {
            best = gain;
            choice = community;
        }
    }
    long long most = best;
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) most = max(most, __shfl_xor_sync(FULL, most, bit));
    const unsigned winner = __reduce_min_sync(FULL, best == most ? choice : EMPTY);
    if (lane == 0) moves[vertex] = winner;
}
