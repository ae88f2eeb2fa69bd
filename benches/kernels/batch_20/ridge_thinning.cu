// Thins the ridges of fingerprints by Zhang and Suen's method and marks their minutiae, a block to each patch.

constexpr int SIDE = 64;
constexpr int PADDED = SIDE + 2;
constexpr int ROWS_AT_ONCE = 8;
constexpr unsigned NORTH = 1, EAST = 4, SOUTH = 16, WEST = 64;
constexpr unsigned ALL = 0xffffffffu;

// A bit for each neighbour, clockwise from north.
__device__ __forceinline__ unsigned neighbours(const unsigned char (*image)[PADDED], int y, int x) {
    return image[y][x + 1] | image[y][x + 2] << 1 | image[y + 1][x + 2] << 2 | image[y + 2][x + 2] << 3 |
           image[y + 2][x + 1] << 4 | image[y + 2][x] << 5 | image[y + 1][x] << 6 | image[y][x] << 7;
}

// The number of separate ridges around a pixel.
__device__ __forceinline__ int crossings(unsigned ring) { return __popc(~ring & (ring >> 1 | ring << 7) & 255); }

// Gives the skeleton, the endings and the forks as bits, for each half of each row.
extern "C" __global__ void __launch_bounds__(32 * ROWS_AT_ONCE)
ridge_thinning(const unsigned char* __restrict__ patches, uint3* __restrict__ marks, unsigned threshold) {
    __shared__ unsigned char images[2][PADDED][PADDED];
    int lane = threadIdx.x, warp = threadIdx.y, t = 32 * warp + lane;

    if (t <= SIDE) {
#pragma unroll
        for (int k = 0; k < 2; k++)
            images[k][0][t] = images[k][t][SIDE + 1] = images[k][SIDE + 1][t + 1] = images[k][t + 1][0] = 0;
    }
    const unsigned char* patch = patches + blockIdx.x * SIDE * SIDE;
    for (int y = warp; y < SIDE; y += ROWS_AT_ONCE) {
#pragma unroll
        for (int k = 0; k < 2; k++) images[0][y + 1][lane + 32 * k + 1] = patch[y * SIDE + lane + 32 * k] < threshold;
    }
    __syncthreads();

    int busy;
    do {
        busy = 0;
#pragma unroll
        for (int half = 0; half < 2; half++) {
            // The neighbours that keep a pixel if all of either set are there.
            const unsigned first = half ? NORTH | EAST | WEST : NORTH | EAST | SOUTH;
            const unsigned second = half ? NORTH | SOUTH | WEST : EAST | SOUTH | WEST;
            bool has_changed = false;
            for (int y = warp; y < SIDE; y += ROWS_AT_ONCE) {
#pragma unroll
                for (int k = 0; k < 2; k++) {
                    int x = lane + 32 * k;
                    bool is_ridge = images[half][y + 1][x + 1], goes = false;
                    if (is_ridge) {
                        unsigned ring = neighbours(images[half], y, x);
                        int count = __popc(ring);
                        goes = count >= 2 && count <= 6 && crossings(ring) == 1 && (ring & first) != first &&
                               (ring & second) != second;
                    }
                    images[1 - half][y + 1][x + 1] = is_ridge && !goes;
                    has_changed |= goes;
                }
            }
            busy += __syncthreads_count(has_changed);
        }
    } while (busy != 0);

    for (int y = warp; y < SIDE; y += ROWS_AT_ONCE) {
#pragma unroll
        for (int k = 0; k < 2; k++) {
            int x = lane + 32 * k;
            int ridges = images[0][y + 1][x + 1] ? crossings(neighbours(images[0], y, x)) : -1;
            uint3 words = make_uint3(__ballot_sync(ALL, ridges >= 0), __ballot_sync(ALL, ridges == 1),
                                     __ballot_sync(ALL, ridges == 3));
            if (lane == 0) marks[(blockIdx.x * SIDE + y) * 2 + k] = words;
        }
    }
}
