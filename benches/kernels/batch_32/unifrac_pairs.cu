// Generalised UniFrac distances, with an exponent of a half, between all pairs of microbial samples. A block takes a
// tile on or above the diagonal, and writes its mirror image too.

constexpr int SIDE = 16, PER_THREAD = 2, TILE = SIDE * PER_THREAD, STAGE = 32;

// shares has a row for each branch of the tree: the part of each sample that descends from it.
extern "C" __global__ void __launch_bounds__(SIDE * SIDE)
    unifrac_pairs(const float* __restrict__ shares, const float* __restrict__ lengths, int branches,
                  float* __restrict__ distances, int samples) {
    __shared__ float rows[STAGE][TILE], columns[STAGE][TILE], staged_lengths[STAGE];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    if (left < top) return;
    const int y = threadIdx.y, x = threadIdx.x, t = y * SIDE + x;
    float unshared[PER_THREAD][PER_THREAD] = {}, total[PER_THREAD][PER_THREAD] = {};

    for (int first = 0; first < branches; first += STAGE) {
#pragma unroll
        for (int n = 0; n < STAGE * TILE / (SIDE * SIDE); n++) {
            const int branch = t / TILE + n * (SIDE * SIDE / TILE), sample = t % TILE;
            const bool exists = first + branch < branches;
            const int at = (first + branch) * samples + sample;
            rows[branch][sample] = exists && top + sample < samples ? shares[at + top] : 0.0f;
            columns[branch][sample] = exists && left + sample < samples ? shares[at + left] : 0.0f;
        }
        if (t < STAGE) staged_lengths[t] = first + t < branches ? lengths[first + t] : 0.0f;
        __syncthreads();
#pragma unroll 8
        for (int branch = 0; branch < STAGE; branch++) {
            const float length = staged_lengths[branch];
#pragma unroll
            for (int i = 0; i < PER_THREAD; i++) {
#pragma unroll
                for (int j = 0; j < PER_THREAD; j++) {
                    const float a = rows[branch][y + i * SIDE], b = columns[branch][x + j * SIDE], sum = a + b;
                    if (sum > 0.0f) {
                        const float weight = length * rsqrtf(sum);
                        unshared[i][j] += weight * fabsf(a - b);
                        total[i][j] += weight * sum;
                    }
                }
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
#pragma unroll
        for (int j = 0; j < PER_THREAD; j++) {
            const int row = top + y + i * SIDE, column = left + x + j * SIDE;
            if (row <= column && column < samples) {
                const float distance = total[i][j] > 0.0f ? unshared[i][j] / total[i][j] : 0.0f;
                distances[row * samples + column] = distance;
                distances[column * samples + row] = distance;
            }
        }
    }
}
