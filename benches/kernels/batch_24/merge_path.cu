// Merges two sorted runs of keyed rows stably, cutting the work among blocks and threads along the merge path.

constexpr int THREADS = 256, EACH = 7, TILE = THREADS * EACH;

struct __align__(8) Row {
    unsigned key, id;
};

// How many of the first `rank` merged rows come from the left run.
__device__ __forceinline__ int cut(int rank, const Row *left, int lefts, const Row *right, int rights) {
    int low = max(rank - rights, 0), high = min(rank, lefts);
    while (low < high) {
        const int middle = (low + high) >> 1;
        if (left[middle].key <= right[rank - 1 - middle].key) low = middle + 1;
        else high = middle;
    }
    return low;
}

extern "C" __global__ void __launch_bounds__(THREADS)
merge_path(const Row *__restrict__ left, const Row *__restrict__ right, Row *__restrict__ merged, int left_count,
           int right_count) {
    __shared__ int cuts[2];
    __shared__ Row rows[TILE];
    const int t = threadIdx.x, start = blockIdx.x * TILE, end = min(start + TILE, left_count + right_count);
    if (t < 2) cuts[t] = cut(t == 0 ? start : end, left, left_count, right, right_count);
    __syncthreads();

    const int from = cuts[0], lefts = cuts[1] - from, count = end - start;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        const int i = t + k * THREADS;
        if (i < count) rows[i] = i < lefts ? left[from + i] : right[start - from + i - lefts];
    }
    __syncthreads();

    const int rank = min(t * EACH, count);
    int i = cut(rank, rows, lefts, rows + lefts, count - lefts), j = lefts + rank - i;
    Row a = {}, b = {}, own[EACH];
    if (i < lefts) a = rows[i];
    if (j < count) b = rows[j];
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        if (i < lefts && (j >= count || a.key <= b.key)) {
            own[k] = a;
            if (++i < lefts) a = rows[i];
        } else {
            own[k] = b;
            if (++j < count) b = rows[j];
        }
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < EACH; k++)
        if (rank + k < count) rows[rank + k] = own[k];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        const int at = t + k * THREADS;
        if (at < count) merged[start + at] = rows[at];
    }
}
