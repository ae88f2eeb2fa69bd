// One round of a graph's k-core decomposition: each vertex takes the h-index of its neighbours' estimates.

constexpr int WARPS = 8;
// The bits of the answer that one pass over the neighbours settles.
constexpr int DIGIT = 5;
constexpr unsigned ALL = 0xffffffffu;

__device__ __forceinline__ int inclusive_sum(int value, int lane) {
#pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
        int below = __shfl_up_sync(ALL, value, delta);
        if (lane >= delta) value += below;
    }
    return value;
}

// A warp finds the largest `h`, up to its vertex's estimate, such that `h` neighbours have at least `h`.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
core_numbers(const int *__restrict__ starts, const int *__restrict__ targets, const int *__restrict__ estimates,
             int *__restrict__ refined, int vertices) {
    __shared__ int all_bins[WARPS][32];
    int vertex = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (vertex >= vertices) return;
    int limit = estimates[vertex], first = starts[vertex], end = starts[vertex + 1];
    int *bins = all_bins[threadIdx.x / 32];

    int known = 0, open_bits = 32 - __clz(limit);
    while (open_bits > 0) {
        open_bits = max(open_bits - DIGIT, 0);
        bins[lane] = 0;
        __syncwarp();
        for (int edge = first + lane; edge < end; edge += 32) {
            int excess = estimates[targets[edge]] - known;
            // The bins run downwards, so that a prefix sum counts all that reach a threshold.
            if (excess >= 0) atomicAdd(&bins[31 - min(excess >> open_bits, 31)], 1);
        }
        __syncwarp();

        int threshold = known + ((31 - lane) << open_bits);
        int reaching = inclusive_sum(bins[lane], lane);
        unsigned holds = __ballot_sync(ALL, threshold <= min(limit, reaching));
        known = __shfl_sync(ALL, threshold, __ffs(holds) - 1);
    }
    if (lane == 0) refined[vertex] = known;
}
