// Exact SHAP values of a tree ensemble. A warp explains one row. The trees' paths from root to leaf are packed into bins
// of 32 conditions, and each lane follows one condition.

constexpr int FEATURES = 64;
constexpr int WARPS = 4;
constexpr unsigned FULL = 0xffffffffu;

// All that a path asks of one feature. A path's first element stands for the root, and asks nothing.
struct __align__(8) Condition {
    float low, high, cover, leaf;
    int feature;
    unsigned char rank, depth;
    unsigned short takes_missing;
};

extern "C" __global__ void __launch_bounds__(128)
    tree_shap(const float* __restrict__ rows, int row_count, const Condition* __restrict__ bins, int bin_count,
              float* __restrict__ values) {
    __shared__ float all_shares[WARPS][FEATURES];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int index = blockIdx.x * WARPS + warp;
    if (index >= row_count) return;
    const float* row = rows + index * FEATURES;
    float* shares = all_shares[warp];
#pragma unroll
    for (int f = 0; f < FEATURES; f += 32) shares[f + lane] = 0.0f;
    __syncwarp();

    for (int bin = 0; bin < bin_count; bin++) {
        const Condition condition = bins[bin * 32 + lane];
        const int rank = condition.rank, depth = condition.depth;
        const int root = lane - rank;
        const int deepest = __reduce_max_sync(FULL, depth);
        const float value = row[condition.feature];
        const bool is_met = isnan(value) ? condition.takes_missing != 0 : value >= condition.low && value < condition.high;
        const float met = is_met ? 1.0f : 0.0f;

        // The weight of the subsets with `rank` features, as the path grows.
        float weight = rank == 0 ? 1.0f : 0.0f;
        for (int step = 1; step <= deepest; step++) {
            const int source = root + min(step, depth);
            const float new_cover = __shfl_sync(FULL, condition.cover, source);
            const float new_met = __shfl_sync(FULL, met, source);
            const float smaller = __shfl_up_sync(FULL, weight, 1);
            if (step <= depth) {
                const float without = weight * new_cover * max(step - rank, 0);
                weight = (without + new_met * smaller * rank) / (step + 1);
            }
        }

        // Each lane takes its own feature out again.
        float carried = __shfl_sync(FULL, weight, root + depth);
        float total = 0.0f;
        for (int size = deepest - 1; size >= 0; size--) {
            const float of_size = __shfl_sync(FULL, weight, root + min(size, depth));
            if (size < depth) {
                const float absent = (depth - size) * condition.cover;
                if (is_met) {
                    const float part = carried / (size + 1);
                    total += part;
                    carried = of_size - part * absent;
                } else {
                    total += of_size / absent;
                }
            }
        }
        if (rank > 0) atomicAdd(&shares[condition.feature], total * (depth + 1) * (met - condition.cover) * condition.leaf);
    }

    __syncwarp();
#pragma unroll
    for (int f = 0; f < FEATURES; f += 32) values[index * FEATURES + f + lane] = shares[f + lane];
}
