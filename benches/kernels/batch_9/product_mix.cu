// Solves many small linear programs by the simplex method, a block for each: the most profitable mix of products
// that the resources allow.

#include <math.h>

constexpr int THREADS = 128;
constexpr int RESOURCES = 32, PRODUCTS = 64;
// A condensed tableau ends in a column of stocks, and in a row of negated profits.
constexpr int WIDTH = PRODUCTS + 1, HEIGHT = RESOURCES + 1;
constexpr float TOLERANCE = 1e-6f;

struct Candidate {
    float value;
    int index;
};

__device__ __forceinline__ Candidate least(Candidate a, Candidate b) {
    return b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

__device__ __forceinline__ Candidate warp_least(Candidate own) {
#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) {
        own = least(own, {__shfl_xor_sync(0xffffffff, own.value, bit), __shfl_xor_sync(0xffffffff, own.index, bit)});
    }
    return own;
}

extern "C" __global__ void __launch_bounds__(THREADS)
product_mix(const float* __restrict__ problems, float* __restrict__ profits, int most_pivots) {
    __shared__ float tableau[HEIGHT * WIDTH], pivot_row[WIDTH], pivot_column[HEIGHT];
    const int t = threadIdx.x, lane = t & 31;
    const float* given = problems + (size_t)blockIdx.x * (HEIGHT * WIDTH);
    for (int k = t; k < HEIGHT * WIDTH; k += THREADS) tableau[k] = given[k];
    __syncthreads();

    const float* costs = tableau + RESOURCES * WIDTH;
    bool is_bounded = true;
    for (int step = 0; step < most_pivots; ++step) {
        // Dantzig's rule and the ratio test. Every warp comes to the same choice.
        const Candidate entering = warp_least(least({costs[lane], lane}, {costs[lane + 32], lane + 32}));
        if (entering.value > -TOLERANCE) break;
        const int column = entering.index;
        const float usage = tableau[lane * WIDTH + column];
        const float ratio = usage > TOLERANCE ? tableau[lane * WIDTH + PRODUCTS] / usage : INFINITY;
        const Candidate leaving = warp_least({ratio, lane});
        if (leaving.value == INFINITY) {
            is_bounded = false;
            break;
        }
        const int row = leaving.index;

        const float scale = 1.0f / tableau[row * WIDTH + column];
        if (t < WIDTH) pivot_row[t] = t == column ? scale : tableau[row * WIDTH + t] * scale;
        if (t < HEIGHT) pivot_column[t] = tableau[t * WIDTH + column];
        __syncthreads();
        for (int k = t; k < HEIGHT * WIDTH; k += THREADS) {
            const int y = k / WIDTH, x = k % WIDTH;
            const float old = x == column ? 0.0f : tableau[k];
            const float along = pivot_row[x];
            tableau[k] = y == row ? along : old - pivot_column[y] * along;
        }
        __syncthreads();
    }
    if (t == 0) profits[blockIdx.x] = is_bounded ? costs[PRODUCTS] : INFINITY;
}
