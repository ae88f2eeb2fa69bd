// Groups the touching hits of each module of a collider's pixel detector, and numbers the clusters with enough charge.

constexpr int THREADS = 256;
constexpr int MOST_HITS = 1024;
constexpr int NOISE = -1;

struct __align__(4) Hit {
    unsigned short column;
    unsigned char row, charge;
};

__device__ __forceinline__ int block_exclusive_sum(int value) {
    __shared__ int totals[THREADS / 32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = value;
#pragma unroll
    for (int offset = 1; offset < 32; offset *= 2) {
        int other = __shfl_up_sync(0xffffffffu, sum, offset);
        if (lane >= offset) sum += other;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
#pragma unroll
    for (int w = 0; w < THREADS / 32 - 1; w++) {
        if (w < warp) sum += totals[w];
    }
    return sum - value;
}

// A module's hits are sorted by column.
extern "C" __global__ void __launch_bounds__(THREADS)
pixel_clusters(const Hit* __restrict__ all_hits, const int* __restrict__ starts, int* __restrict__ clusters,
               unsigned least_charge) {
    __shared__ Hit hits[MOST_HITS];
    __shared__ int labels[2][MOST_HITS];
    __shared__ unsigned charges[MOST_HITS];
    int t = threadIdx.x, first = starts[blockIdx.x], count = starts[blockIdx.x + 1] - first;
    int now = 0;
    for (int i = t; i < count; i += THREADS) {
        hits[i] = all_hits[first + i];
        labels[now][i] = i;
        charges[i] = 0;
    }
    __syncthreads();

    // Each hit takes the least label around it, until none changes.
    bool changed;
    do {
        changed = false;
        for (int i = t; i < count; i += THREADS) {
            Hit hit = hits[i];
            int own = labels[now][i], least = own;
            for (int j = i - 1; j >= 0 && hit.column - hits[j].column <= 1; j--) {
                if (abs(hits[j].row - hit.row) <= 1) least = min(least, labels[now][j]);
            }
            for (int j = i + 1; j < count && hits[j].column - hit.column <= 1; j++) {
                if (abs(hits[j].row - hit.row) <= 1) least = min(least, labels[now][j]);
            }
            labels[now ^ 1][i] = least;
            changed |= least != own;
        }
        now ^= 1;
    } while (__syncthreads_or(changed));

    for (int i = t; i < count; i += THREADS) atomicAdd(&charges[labels[now][i]], (unsigned)hits[i].charge);
    __syncthreads();

    // Only a cluster's first hit has any charge now.
    int share = (count + THREADS - 1) / THREADS;
    int begin = t * share, end = min(count, begin + share), kept = 0;
    for (int i = begin; i < end; i++) kept += charges[i] >= least_charge;
    int number = block_exclusive_sum(kept);
    for (int i = begin; i < end; i++) labels[now ^ 1][i] = charges[i] >= least_charge ? number++ : NOISE;
    __syncthreads();

    for (int i = t; i < count; i += THREADS) clusters[first + i] = labels[now ^ 1][labels[now][i]];
}
