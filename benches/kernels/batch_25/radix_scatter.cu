// The scatter pass of a radix sort: ranks a tile of pairs stably by eight bits of the key, and writes them in runs.

constexpr int BITS = 8, DIGITS = 1 << BITS, THREADS = DIGITS, WARPS = THREADS / 32, EACH = 8, TILE = THREADS * EACH;
constexpr unsigned ALL = 0xffffffffu;

struct __align__(8) Pair {
    unsigned key, value;
};

// The lanes that have the same digit as this one.
__device__ __forceinline__ unsigned peers(int digit) {
    unsigned same = ALL;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) {
        bool is_set = digit >> bit & 1;
        unsigned votes = __ballot_sync(ALL, is_set);
        same &= is_set ? votes : ~votes;
    }
    return same;
}

__device__ __forceinline__ int block_exclusive_sum(int value, int warp, int lane) {
    __shared__ int totals[WARPS];
    int sum = value;
#pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
        int below = __shfl_up_sync(ALL, sum, delta);
        if (lane >= delta) sum += below;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
#pragma unroll
    for (int w = 0; w < WARPS - 1; w++)
        if (w < warp) sum += totals[w];
    return sum - value;
}

// `offsets` says where in the output each tile's run of each digit starts.
extern "C" __global__ void __launch_bounds__(THREADS)
radix_scatter(const Pair *__restrict__ input, const int *__restrict__ offsets, Pair *__restrict__ output,
              unsigned shift, int total) {
    __shared__ int counts[WARPS][DIGITS], moves[DIGITS];
    __shared__ Pair sorted[TILE];
    int t = threadIdx.x, block = blockIdx.x, warp = t / 32, lane = t % 32;
    int length = min(total - block * TILE, TILE);
    auto digit_of = [&](Pair pair) { return (int)(pair.key >> shift & (DIGITS - 1)); };

    Pair pairs[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        int i = (warp * EACH + k) * 32 + lane;
        // The padding of the last tile sorts after all else.
        pairs[k] = Pair{0xffffffffu, 0};
        if (i < length) pairs[k] = input[block * TILE + i];
    }
#pragma unroll
    for (int w = 0; w < WARPS; w++) counts[w][t] = 0;
    __syncthreads();

    int ranks[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        int digit = digit_of(pairs[k]);
        unsigned same = peers(digit);
        int earlier = counts[warp][digit], below = __popc(same & ((1u << lane) - 1));
        __syncwarp();
        if (below == 0) counts[warp][digit] = earlier + __popc(same);
        __syncwarp();
        ranks[k] = earlier + below;
    }
    __syncthreads();

    // Each thread turns one digit's counts into places in the tile.
    int own[WARPS], sum = 0;
#pragma unroll
    for (int w = 0; w < WARPS; w++) sum += own[w] = counts[w][t];
    int place = block_exclusive_sum(sum, warp, lane);
    moves[t] = offsets[block * DIGITS + t] - place;
#pragma unroll
    for (int w = 0; w < WARPS; w++) {
        counts[w][t] = place;
        place += own[w];
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < EACH; k++) sorted[counts[warp][digit_of(pairs[k])] + ranks[k]] = pairs[k];
    __syncthreads();

#pragma unroll
    for (int k = 0; k < EACH; k++) {
        int i = k * THREADS + t;
        if (i < length) {
            Pair pair = sorted[i];
            output[moves[digit_of(pair)] + i] = pair;
        }
    }
}
