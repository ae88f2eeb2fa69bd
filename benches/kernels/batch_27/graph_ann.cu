// Approximate nearest neighbours by a beam search of a proximity graph. A warp takes one query, and keeps its
// beam sorted across its lanes.

constexpr int WARPS = 4;
constexpr int SLOT_BITS = 11;
constexpr int SLOTS = 1 << SLOT_BITS;
constexpr int MAX_STEPS = 40;
constexpr unsigned EMPTY = ~0u, FULL = ~0u;

// Adds a node to an open-addressed set, and says whether it is new.
__device__ __forceinline__ bool visit(unsigned* set, unsigned node) {
    unsigned slot = (node * 0x9e3779b1u) >> (32 - SLOT_BITS);
    while (true) {
        const unsigned found = atomicCAS(&set[slot], EMPTY, node);
        if (found == EMPTY) return true;
        if (found == node) return false;
        slot = (slot + 1) % SLOTS;
    }
}

__device__ __forceinline__ float squared_distance(float4 a, float4 b) {
    const float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, w = a.w - b.w;
    float sum = x * x + y * y + z * z + w * w;
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) sum += __shfl_xor_sync(FULL, sum, step);
    return sum;
}

extern "C" __global__ void __launch_bounds__(32 * WARPS)
    graph_ann(const float4* __restrict__ vectors, const unsigned* __restrict__ edges,
              const unsigned* __restrict__ entries, const float4* __restrict__ queries,
              unsigned* __restrict__ nearest, int query_count) {
    __shared__ unsigned sets[WARPS][SLOTS];
    const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    if (i >= 32 * query_count) return;
    const float4 query = queries[i];
    unsigned* visited = sets[threadIdx.x / 32];
    for (int slot = lane; slot < SLOTS; slot += 32) visited[slot] = EMPTY;
    __syncwarp();

    float own_distance = INFINITY;
    unsigned own_node = EMPTY;
    int expanded = 1;
    unsigned offered = entries[lane];
    for (int step = 0; step < MAX_STEPS; step++) {
        unsigned fresh = __ballot_sync(FULL, visit(visited, offered));
        while (fresh) {
            const unsigned node = __shfl_sync(FULL, offered, __ffs(fresh) - 1);
            fresh &= fresh - 1;
            const float distance = squared_distance(query, vectors[node * 32 + lane]);
            const bool precedes = own_distance < distance || (own_distance == distance && own_node < node);
            const int place = __popc(__ballot_sync(FULL, precedes));
            if (place < 32) {
                const float distance_before = __shfl_up_sync(FULL, own_distance, 1);
                const unsigned node_before = __shfl_up_sync(FULL, own_node, 1);
                const int expanded_before = __shfl_up_sync(FULL, expanded, 1);
                if (lane >= place) {
                    own_distance = lane == place ? distance : distance_before;
                    own_node = lane == place ? node : node_before;
                    expanded = lane == place ? 0 : expanded_before;
                }
            }
        }

        const unsigned open = __ballot_sync(FULL, !expanded);
        if (!open) break;
        const int best = __ffs(open) - 1;
        if (lane == best) expanded = 1;
        offered = edges[__shfl_sync(FULL, own_node, best) * 32 + lane];
    }
    nearest[i] = own_node;
}
