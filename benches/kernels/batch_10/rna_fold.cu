// The least free energy of each short RNA, with stacked pairs and loop penalties, one diagonal at a time.

constexpr int LONGEST = 96, TURN = 4;
constexpr int INNER_LOOP = 30, IMPOSSIBLE = 10000;

enum Pair { NONE = -1, CG, GC, GU, UG, AU, UA };

__device__ __forceinline__ int pair_of(unsigned char a, unsigned char b) {
    if (a == 'C') return b == 'G' ? CG : NONE;
    if (a == 'G') return b == 'C' ? GC : b == 'U' ? GU : NONE;
    if (a == 'U') return b == 'G' ? UG : b == 'A' ? UA : NONE;
    return a == 'A' && b == 'U' ? AU : NONE;
}

extern "C" __global__ void __launch_bounds__(LONGEST)
rna_fold(const unsigned char* __restrict__ letters, const int* __restrict__ starts,
         const int* __restrict__ stacking, const int* __restrict__ hairpins, int* __restrict__ energies) {
    __shared__ unsigned char bases[LONGEST];
    // By span, then by first base.
    __shared__ short best[LONGEST][LONGEST];
    // The same where the ends pair, for the last three spans.
    __shared__ short closed[3][LONGEST];
    int strand = blockIdx.x, i = threadIdx.x;
    int start = starts[strand], length = starts[strand + 1] - start;
    if (i < length) bases[i] = letters[start + i];
#pragma unroll
    for (int span = 0; span < TURN; span++) best[span][i] = 0;
#pragma unroll
    for (int span = 0; span < 3; span++) closed[span][i] = IMPOSSIBLE;
    __syncthreads();

    for (int span = TURN; span < length; span++) {
        int j = i + span;
        if (j < length) {
            int energy = IMPOSSIBLE;
            int pair = pair_of(bases[i], bases[j]);
            if (pair != NONE) {
                int inside = best[span - 2][i + 1];
                energy = min(hairpins[span - 1], inside + INNER_LOOP + span / 4) + (pair > GC ? 5 : 0);
                int inner = pair_of(bases[j - 1], bases[i + 1]);
                if (inner != NONE) energy = min(energy, closed[(span - 2) % 3][i + 1] + stacking[pair * 6 + inner]);
            }
            int least = energy;
#pragma unroll 4
            for (int k = 0; k < span; k++) least = min(least, best[k][i] + best[span - 1 - k][i + k + 1]);
            closed[span % 3][i] = energy;
            best[span][i] = least;
        }
        __syncthreads();
    }

    if (i == 0) energies[strand] = best[length - 1][0];
}
