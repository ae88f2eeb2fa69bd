// Second-order random walks over a social graph, drawn by rejection as node2vec biases them.

// The chances in 256 of accepting a step back, a step to a common neighbour, and a step away.
constexpr unsigned BACK = 64, NEAR = 256, AWAY = 128;

struct Pcg32 {
    unsigned long long state, increment;

    __device__ __forceinline__ Pcg32(unsigned long long seed, unsigned long long stream) {
        increment = stream << 1 | 1;
        state = seed + increment;
        draw();
    }

    __device__ __forceinline__ unsigned draw() {
        unsigned long long old = state;
        state = old * 6364136223846793005ull + increment;
        unsigned bits = (old >> 18 ^ old) >> 27;
        return __funnelshift_r(bits, bits, old >> 59);
    }
};

__device__ __forceinline__ bool contains(const int* __restrict__ edges, int first, int count, int node) {
    while (count > 1) {
        int half = count >> 1;
        if (edges[first + half] <= node) first += half;
        count -= half;
    }
    return edges[first] == node;
}

// Each node's neighbours are sorted, and it has at least one. `walks` has a row for each step.
extern "C" __global__ void node2vec_walks(const int* __restrict__ starts, const int* __restrict__ edges,
                                          const int* __restrict__ origins, int* __restrict__ walks, int steps,
                                          unsigned seed, int walkers) {
    int walker = blockIdx.x * blockDim.x + threadIdx.x;
    if (walker >= walkers) return;
    Pcg32 rng(seed, walker);

    int here = origins[walker];
    int previous = -1, previous_first = 0, previous_count = 0;
    for (int step = 0; step < steps; step++) {
        int first = starts[here], count = starts[here + 1] - first;
        int next;
        while (true) {
            next = edges[first + __umulhi(rng.draw(), count)];
            if (previous < 0) break;
            unsigned chance = next == previous ? BACK : contains(edges, previous_first, previous_count, next) ? NEAR : AWAY;
            if (rng.draw() >> 24 < chance) break;
        }
        walks[step * walkers + walker] = next;
        previous = here, previous_first = first, previous_count = count;
        here = next;
    }
}
