// An epistasis scan: the chi-squared of cases against controls over the nine genotypes of each pair of markers.
// A marker has a bit plane for each of its three genotypes, with the cases' words before the controls'.

constexpr int TILE = 16;

// Counts the people of some words by their genotypes at this thread's two markers.
__device__ __forceinline__ void tabulate(const unsigned* __restrict__ first, const unsigned* __restrict__ second,
                                         int rows, int columns, int words, int begin, int end,
                                         unsigned (&table)[9]) {
    __shared__ unsigned s_first[3][TILE][TILE + 1], s_second[3][TILE][TILE + 1];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int a = blockIdx.y * TILE + ty, b = blockIdx.x * TILE + ty;
    for (int start = begin; start < end; start += TILE) {
#pragma unroll
        for (int g = 0; g < 3; ++g) {
            s_first[g][ty][tx] = a < rows ? first[(a * 3 + g) * words + start + tx] : 0;
            s_second[g][ty][tx] = b < columns ? second[(b * 3 + g) * words + start + tx] : 0;
        }
        __syncthreads();
#pragma unroll
        for (int word = 0; word < TILE; ++word) {
#pragma unroll
            for (int g = 0; g < 3; ++g) {
#pragma unroll
                for (int h = 0; h < 3; ++h) table[3 * g + h] += __popc(s_first[g][ty][word] & s_second[h][tx][word]);
            }
        }
        __syncthreads();
    }
}

// Both counts of words are multiples of TILE.
extern "C" __global__ void __launch_bounds__(TILE * TILE)
gene_pairs(const unsigned* __restrict__ first, const unsigned* __restrict__ second, float* __restrict__ scores,
           int rows, int columns, int case_words, int control_words) {
    const int words = case_words + control_words;
    unsigned cases[9] = {}, controls[9] = {};
    tabulate(first, second, rows, columns, words, 0, case_words, cases);
    tabulate(first, second, rows, columns, words, case_words, words, controls);

    const int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    if (row >= rows || column >= columns) return;
    unsigned all_cases = 0, all_controls = 0;
#pragma unroll
    for (int k = 0; k < 9; ++k) {
        all_cases += cases[k];
        all_controls += controls[k];
    }
    float sum = 0.0f;
#pragma unroll
    for (int k = 0; k < 9; ++k) {
        const unsigned both = cases[k] + controls[k];
        const float excess = (float)(int)(cases[k] * all_controls - controls[k] * all_cases);
        if (both > 0) sum += excess * excess / (float)both;
    }
    scores[row * columns + column] = sum / (float)max(all_cases * all_controls, 1u);
}
