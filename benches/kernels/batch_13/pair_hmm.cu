// The log likelihood of each read under each candidate haplotype, by a pair HMM swept across a warp.

constexpr unsigned FULL = 0xffffffffu;
// Bases of the read for each lane.
constexpr int ROWS = 4;
constexpr float EXTEND = 0.1f;
// Keeps the probabilities from underflowing.
constexpr float SCALE = 1e30f;
constexpr float LOG_SCALE = 30.0f;

// A letter, and the Phred scores of an error, an insertion and a deletion there.
struct __align__(4) Base {
    unsigned char letter, quality, insertion, deletion;
};

struct __align__(16) Pair {
    int read_start, read_length, haplotype_start, haplotype_length;
};

struct Cell {
    float matched, inserted, deleted;
};

struct Row {
    int letter;
    float agree, differ, stay, insert, remove;
};

__device__ __forceinline__ Cell next(const Row& row, int letter, Cell diagonal, Cell above, Cell left) {
    float prior = letter == row.letter ? row.agree : row.differ;
    return {prior * (row.stay * diagonal.matched + (1.0f - EXTEND) * (diagonal.inserted + diagonal.deleted)),
            row.insert * above.matched + EXTEND * above.inserted, row.remove * left.matched + EXTEND * left.deleted};
}

extern "C" __global__ void pair_hmm(const Base* __restrict__ bases, const unsigned char* __restrict__ haplotypes,
                                    const Pair* __restrict__ pairs, const float* __restrict__ phred,
                                    float* __restrict__ likelihoods, int pair_count) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= pair_count) return;
    Pair pair = pairs[index];
    const unsigned char* haplotype = haplotypes + pair.haplotype_start;
    Row rows[ROWS] = {};
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        if (lane * ROWS + r < pair.read_length) {
            Base base = bases[pair.read_start + lane * ROWS + r];
            float error = phred[base.quality], insert = phred[base.insertion], remove = phred[base.deletion];
            rows[r] = {base.letter, 1.0f - error, error / 3.0f, 1.0f - insert - remove, insert, remove};
        }
    }

    // The read may start anywhere in the haplotype.
    Cell border = {0.0f, 0.0f, SCALE / pair.haplotype_length};
    Cell column[ROWS] = {};
    Cell corner = lane == 0 ? border : Cell{};
    float total = 0.0f;
    for (int step = 0; step < pair.haplotype_length + 31; step++) {
        Cell top = {__shfl_up_sync(FULL, column[ROWS - 1].matched, 1),
                    __shfl_up_sync(FULL, column[ROWS - 1].inserted, 1),
                    __shfl_up_sync(FULL, column[ROWS - 1].deleted, 1)};
        if (lane == 0) top = border;
        int j = step - lane;
        if (j >= 0 && j < pair.haplotype_length) {
            int letter = haplotype[j];
            Cell diagonal = corner, above = top;
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                above = next(rows[r], letter, diagonal, above, column[r]);
                diagonal = column[r];
                column[r] = above;
                if (lane * ROWS + r + 1 == pair.read_length) total += above.matched + above.inserted;
            }
            corner = top;
        }
    }
    if (lane == (pair.read_length - 1) / ROWS) likelihoods[index] = log10f(total) - LOG_SCALE;
}
