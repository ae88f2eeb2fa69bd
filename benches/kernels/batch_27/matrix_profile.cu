// The matrix profile of a time series: each window's squared, normalised distance to the most similar other
// window. A block takes a tile of the distance matrix, and a thread follows one diagonal through it.

constexpr int TILE = 256;
// Distances are never negative, so their bits order as they do.
constexpr unsigned FAR = ~0u;

// The terms by which a covariance moves on from a window to the next, and one over the window's norm.
struct Terms {
    double df, dg, inverse_norm;
};

extern "C" __global__ void __launch_bounds__(TILE)
    matrix_profile(const double* __restrict__ series, const double* __restrict__ means,
                   const Terms* __restrict__ terms, unsigned* __restrict__ profile, int window, int exclusion,
                   int count) {
    __shared__ Terms rows[TILE], columns[2 * TILE];
    __shared__ unsigned row_best[TILE], column_best[2 * TILE];
    const int t = threadIdx.x;
    const int first_row = blockIdx.y * TILE;
    const int first_column = first_row + exclusion + blockIdx.x * TILE;
    if (first_column >= count) return;
    rows[t] = first_row + t < count ? terms[first_row + t] : Terms{};
    row_best[t] = FAR;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int k = t + half * TILE;
        columns[k] = first_column + k < count ? terms[first_column + k] : Terms{};
        column_best[k] = FAR;
    }
    __syncthreads();

    const int start = first_column + t;
    double covariance = 0.0;
    if (start < count) {
        const double row_mean = means[first_row], column_mean = means[start];
        for (int k = 0; k < window; k++)
            covariance += (series[first_row + k] - row_mean) * (series[start + k] - column_mean);
    }
#pragma unroll 4
    for (int step = 0; step < TILE; step++) {
        const Terms row = rows[step], column = columns[t + step];
        const double correlation = covariance * row.inverse_norm * column.inverse_norm;
        const float distance = fmaxf((float)(2.0 * window * (1.0 - correlation)), 0.0f);
        const unsigned key = start + step < count ? __float_as_uint(distance) : FAR;
        atomicMin(&column_best[t + step], key);
        const unsigned best = __reduce_min_sync(~0u, key);
        if (t % 32 == 0) atomicMin(&row_best[step], best);
        covariance += row.df * column.dg + column.df * row.dg;
    }
    __syncthreads();

    if (row_best[t] != FAR) atomicMin(&profile[first_row + t], row_best[t]);
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int k = t + half * TILE;
        if (column_best[k] != FAR) atomicMin(&profile[first_column + k], column_best[k]);
    }
}
