// The product of a selected configuration-interaction Hamiltonian and a vector. A warp takes one determinant, and works
// out its element with each other one by the Slater-Condon rules.

typedef unsigned long long u64;

struct __align__(16) Determinant {
    u64 alpha, beta;
};

// One electron's move.
struct Hop {
    int hole, particle;
    float sign;
};

// The lowest of the moves that lead from one string to another.
__device__ __forceinline__ Hop hop(u64 from, u64 to) {
    const int hole = __ffsll(from & ~to) - 1, particle = __ffsll(to & ~from) - 1;
    const u64 between = (1ull << max(hole, particle)) - (2ull << min(hole, particle));
    return {hole, particle, __popcll(from & between) & 1 ? -1.0f : 1.0f};
}

__device__ __forceinline__ int pair(int i, int j) {
    const int high = max(i, j);
    return (high * (high + 1) >> 1) + min(i, j);
}

__device__ __forceinline__ float repulsion(const float* __restrict__ two, int i, int j, int k, int l) {
    return two[pair(pair(i, j), pair(k, l))];
}

__device__ __forceinline__ float single_hop(const float* __restrict__ one, const float* __restrict__ two, u64 from,
                                            u64 to, u64 opposite) {
    const Hop h = hop(from, to);
    float like = 0.0f, unlike = 0.0f;
    for (; from; from &= from - 1) {
        const int k = __ffsll(from) - 1;
        like += repulsion(two, h.hole, h.particle, k, k) - repulsion(two, h.hole, k, k, h.particle);
    }
    for (; opposite; opposite &= opposite - 1) {
        const int k = __ffsll(opposite) - 1;
        unlike += repulsion(two, h.hole, h.particle, k, k);
    }
    return h.sign * (one[pair(h.hole, h.particle)] + like + unlike);
}

__device__ __forceinline__ float double_hop(const float* __restrict__ two, u64 from, u64 to) {
    const Hop a = hop(from, to), b = hop(from ^ (1ull << a.hole) ^ (1ull << a.particle), to);
    const float direct = repulsion(two, a.hole, a.particle, b.hole, b.particle);
    return a.sign * b.sign * (direct - repulsion(two, a.hole, b.particle, b.hole, a.particle));
}

// Both kinds of integral are packed by their symmetries.
extern "C" __global__ void slater_condon(const Determinant* __restrict__ determinants, int count,
                                         const float* __restrict__ vector, const float* __restrict__ diagonal,
                                         const float* __restrict__ one, const float* __restrict__ two,
                                         float* __restrict__ product) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= count) return;
    const Determinant bra = determinants[row];
    float sum = 0.0f;
    for (int column = lane; column < count; column += 32) {
        const Determinant ket = determinants[column];
        const int alpha = __popcll(bra.alpha ^ ket.alpha) >> 1, beta = __popcll(bra.beta ^ ket.beta) >> 1;
        if (alpha + beta > 2 || alpha + beta == 0) continue;
        float element;
        if (alpha == 2) {
            element = double_hop(two, bra.alpha, ket.alpha);
        } else if (beta == 2) {
            element = double_hop(two, bra.beta, ket.beta);
        } else if (beta == 0) {
            element = single_hop(one, two, bra.alpha, ket.alpha, bra.beta);
        } else if (alpha == 0) {
            element = single_hop(one, two, bra.beta, ket.beta, bra.alpha);
        } else {
            const Hop a = hop(bra.alpha, ket.alpha), b = hop(bra.beta, ket.beta);
            element = a.sign * b.sign * repulsion(two, a.hole, a.particle, b.hole, b.particle);
        }
        sum += element * vector[column];
    }
#pragma unroll
    for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, d);
    if (lane == 0) product[row] = sum + diagonal[row] * vector[row];
}
