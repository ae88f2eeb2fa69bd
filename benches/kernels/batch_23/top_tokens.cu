// The k likeliest tokens of each row of a language model's logits, by radix selection. A block takes a row.

constexpr int THREADS = 256;

// Integers in the same order as eight bfloat16 logits.
__device__ __forceinline__ void load_keys(const uint4 *__restrict__ at, unsigned (&keys)[8]) {
    const uint4 v = *at;
    const unsigned words[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
    for (int j = 0; j < 8; j++) {
        const unsigned bits = j & 1 ? words[j / 2] >> 16 : words[j / 2] & 0xffff;
        keys[j] = bits ^ (bits & 0x8000 ? 0xffff : 0x8000);
    }
}

__device__ __forceinline__ unsigned exclusive_sum(unsigned value) {
    __shared__ unsigned totals[THREADS / 32];
    const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
    unsigned sum = value;
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        const unsigned other = __shfl_up_sync(~0u, sum, d);
        if (lane >= d) sum += other;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
#pragma unroll
    for (int w = 0; w < THREADS / 32 - 1; w++)
        if (w < warp) sum += totals[w];
    __syncthreads();
    return sum - value;
}

// The rank-th greatest high byte, or low byte under `high`, and its rank among its equals.
template <bool LOW>
__device__ __forceinline__ uint2 select(const uint4 *__restrict__ row, int width, unsigned rank, unsigned high,
                                        unsigned *counts, uint2 *choice) {
    const int t = threadIdx.x;
    counts[t] = 0;
    __syncthreads();
    for (int i = t; i < width; i += THREADS) {
        unsigned keys[8];
        load_keys(row + i, keys);
#pragma unroll
        for (int j = 0; j < 8; j++) {
            if (!LOW) atomicAdd(&counts[keys[j] >> 8], 1);
            else if (keys[j] >> 8 == high) atomicAdd(&counts[keys[j] & 255], 1);
        }
    }
    __syncthreads();
    const int bin = THREADS - 1 - t;
    const unsigned count = counts[bin], greater = exclusive_sum(count);
    if (greater < rank && rank <= greater + count) *choice = make_uint2(bin, rank - greater);
    __syncthreads();
    return *choice;
}

extern "C" __global__ void __launch_bounds__(THREADS)
top_tokens(const uint4 *__restrict__ logits, unsigned *__restrict__ tokens, int vocabulary, int k) {
    __shared__ unsigned counts[THREADS];
    __shared__ uint2 choice;
    const int width = vocabulary / 8;
    const uint4 *row = logits + blockIdx.x * width;
    const uint2 high = select<false>(row, width, k, 0, counts, &choice);
    const uint2 low = select<true>(row, width, high.y, high.x, counts, &choice);
    const unsigned threshold = high.x << 8 | low.x;

    // The tokens above the threshold come first, then the earliest of those at it.
    const int share = (width + THREADS - 1) / THREADS;
    const int first = threadIdx.x * share, last = min(first + share, width);
    unsigned above = 0, equal = 0, keys[8];
    for (int i = first; i < last; i++) {
        load_keys(row + i, keys);
#pragma unroll
        for (int j = 0; j < 8; j++) {
            above += keys[j] > threshold;
            equal += keys[j] == threshold;
        }
    }
    int next_winner = exclusive_sum(above);
    int next_tied = k - low.y + exclusive_sum(equal);
    if (above + equal == 0) return;
    unsigned *out = tokens + blockIdx.x * k;
    for (int i = first; i < last; i++) {
        load_keys(row + i, keys);
#pragma unroll
        for (int j = 0; j < 8; j++) {
            if (keys[j] > threshold) out[next_winner++] = 8 * i + j;
            else if (keys[j] == threshold && next_tied < k) out[next_tied++] = 8 * i + j;
        }
    }
}
