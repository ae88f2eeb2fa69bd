// One round of Boruvka's minimum spanning forest: finds the lightest edge out of each component, with a warp for each vertex.

typedef unsigned long long u64;

constexpr int LANES = 32;

struct __align__(8) Edge {
    int target;
    unsigned weight;
};

__device__ __forceinline__ int root(const int *__restrict__ parents, int vertex) {
    for (int parent; (parent = parents[vertex]) != vertex;) vertex = parent;
    return vertex;
}

// Greater for a lighter edge, and among equals for the lower component. Zero stands for no edge.
__device__ __forceinline__ u64 merit(unsigned weight, int component) {
    return ~((u64)weight << 32 | (unsigned)component);
}

extern "C" __global__ void __launch_bounds__(256)
boruvka_edges(const int *__restrict__ offsets, const Edge *__restrict__ edges, const int *__restrict__ parents,
              u64 *__restrict__ lightest, int vertices) {
    const int vertex = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    if (vertex >= vertices) return;
    const int own = root(parents, vertex);
    const int end = offsets[vertex + 1];

    u64 best = 0;
    for (int e = offsets[vertex] + lane; e < end; e += LANES) {
        const Edge edge = edges[e];
        const int other = root(parents, edge.target);
        if (other != own) best = max(best, merit(edge.weight, other));
    }
#pragma unroll
    for (int step = LANES / 2; step > 0; step >>= 1) best = max(best, __shfl_xor_sync(0xffffffffu, best, step));

    if (lane == 0 && best != 0) atomicMax(lightest + own, best);
}
