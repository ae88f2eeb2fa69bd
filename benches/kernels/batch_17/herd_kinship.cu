// The KING kinship of every cow to every bull from their genotypes, a block to 64 of each.

constexpr int SIDE = 16;
// A thread takes this many cows, and as many bulls.
constexpr int EACH = 4;
constexpr int TILE = SIDE * EACH;

// 32 markers. One that has both alleles is heterozygous, and one that has neither was not read.
struct __align__(8) Markers {
    unsigned major, minor;
};

// An animal has `words` of markers, a multiple of 16. Both herds are padded to whole tiles.
extern "C" __global__ void __launch_bounds__(SIDE * SIDE)
herd_kinship(const Markers* __restrict__ cows, const Markers* __restrict__ bulls,
             const unsigned* __restrict__ cow_heterozygotes, const unsigned* __restrict__ bull_heterozygotes,
             float* __restrict__ kinships, int words, int bull_count) {
    __shared__ Markers cow_tile[TILE][SIDE + 1], bull_tile[TILE][SIDE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int first_bull = TILE * blockIdx.x, first_cow = TILE * blockIdx.y;

    int scores[EACH][EACH] = {};
    for (int start = 0; start < words; start += SIDE) {
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            int animal = y + SIDE * i;
            cow_tile[animal][x] = cows[(first_cow + animal) * words + start + x];
            bull_tile[animal][x] = bulls[(first_bull + animal) * words + start + x];
        }
        __syncthreads();
#pragma unroll
        for (int word = 0; word < SIDE; word++) {
            Markers sires[EACH];
#pragma unroll
            for (int j = 0; j < EACH; j++) sires[j] = bull_tile[x + SIDE * j][word];
#pragma unroll
            for (int i = 0; i < EACH; i++) {
                Markers cow = cow_tile[y + SIDE * i][word];
#pragma unroll
                for (int j = 0; j < EACH; j++) {
                    Markers bull = sires[j];
                    unsigned shared = (cow.major & cow.minor) & (bull.major & bull.minor);
                    unsigned opposite = (cow.major ^ cow.minor) & (cow.major ^ bull.major) & (cow.minor ^ bull.minor);
                    scores[i][j] += __popc(shared) - 2 * __popc(opposite);
                }
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < EACH; i++) {
#pragma unroll
        for (int j = 0; j < EACH; j++) {
            int cow = first_cow + y + SIDE * i, bull = first_bull + x + SIDE * j;
            unsigned heterozygotes = max(cow_heterozygotes[cow] + bull_heterozygotes[bull], 1u);
            kinships[cow * bull_count + bull] = (float)scores[i][j] / heterozygotes;
        }
    }
}
