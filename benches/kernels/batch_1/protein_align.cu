// Smith-Waterman scores with affine gaps of a query against a protein database, as a wavefront in each warp.
constexpr int RESIDUES = 20, COLUMNS = 8, GAP_OPEN = 11, GAP_EXTEND = 1;

extern "C" __global__ void protein_align(const unsigned char *__restrict__ query,
                                         const unsigned char *__restrict__ database,
                                         const int *__restrict__ offsets, const int *__restrict__ matrix,
                                         int *__restrict__ best_scores, int n) {
    __shared__ int table[RESIDUES * RESIDUES];
    for (int k = threadIdx.x; k < RESIDUES * RESIDUES; k += blockDim.x) table[k] = matrix[k];
    __syncthreads();

    int sequence = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (sequence >= n) return;
    const unsigned char *subject = database + offsets[sequence];
    int length = offsets[sequence + 1] - offsets[sequence];
    int own[COLUMNS], above[COLUMNS] = {}, vertical[COLUMNS] = {};
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) own[c] = query[lane * COLUMNS + c];
    int edge_score = 0, edge_gap = 0, corner = 0, best = 0;
    for (int step = 0; step < length + 31; step++) {
        int left = __shfl_up_sync(0xffffffff, edge_score, 1);
        int horizontal = __shfl_up_sync(0xffffffff, edge_gap, 1);
        if (lane == 0) left = horizontal = 0;
        int row = step - lane;
        if (row < 0 || row >= length) continue;
        const int *scores = table + subject[row] * RESIDUES;
        int diagonal = corner;
        corner = left;
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            horizontal = max(horizontal - GAP_EXTEND, left - GAP_OPEN);
            vertical[c] = max(vertical[c] - GAP_EXTEND, above[c] - GAP_OPEN);
            left = max(max(max(diagonal + scores[own[c]], horizontal), vertical[c]), 0);
            diagonal = above[c];
            above[c] = left;
            best = max(best, left);
        }
        edge_score = left;
        edge_gap = horizontal;
    }
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) best = max(best, __shfl_xor_sync(0xffffffff, best, bit));
    if (lane == 0) best_scores[sequence] = best;
}
