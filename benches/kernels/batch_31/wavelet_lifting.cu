// One level of JPEG 2000's 9/7 wavelet transform of a cinema frame, by lifting. A block transforms a tile in shared memory,
// along its rows and then its columns, and writes it to the four subbands.

constexpr int THREADS = 256, TILE_WIDTH = 64, TILE_HEIGHT = 32, HALO = 4;
constexpr int COLUMNS = TILE_WIDTH + 2 * HALO, ROWS = TILE_HEIGHT + 2 * HALO;
constexpr float MID_GREY = 2048.0f, GAIN = 1.2301741f;

// Where a place in a padded tile lies in the frame, which is mirrored at its edges.
__device__ __forceinline__ int mirror(int padded, int size) {
    const int last = size - 1;
    return abs(last - abs(last - abs(padded - HALO)));
}

// The frame's width and height are even.
extern "C" __global__ void __launch_bounds__(THREADS)
    wavelet_lifting(const unsigned short* __restrict__ frame, float* __restrict__ subbands, int width, int height) {
    constexpr float WEIGHTS[4] = {-1.5861343f, -0.05298012f, 0.8829111f, 0.44350687f};
    __shared__ float tile[ROWS][COLUMNS + 1];
    const int t = threadIdx.x, left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
    for (int i = t; i < ROWS * COLUMNS; i += THREADS) {
        const int y = i / COLUMNS, x = i % COLUMNS;
        tile[y][x] = frame[mirror(top + y, height) * width + mirror(left + x, width)] - MID_GREY;
    }
    __syncthreads();

#pragma unroll
    for (int step = 0; step < 4; step++) {
        constexpr int PAIRS = COLUMNS / 2 - 1;
        for (int i = t; i < ROWS * PAIRS; i += THREADS) {
            const int y = i / PAIRS, x = 1 + step % 2 + 2 * (i % PAIRS);
            tile[y][x] += WEIGHTS[step] * (tile[y][x - 1] + tile[y][x + 1]);
        }
        __syncthreads();
    }
#pragma unroll
    for (int step = 0; step < 4; step++) {
        for (int i = t; i < (ROWS / 2 - 1) * TILE_WIDTH; i += THREADS) {
            const int y = 1 + step % 2 + 2 * (i / TILE_WIDTH), x = HALO + i % TILE_WIDTH;
            tile[y][x] += WEIGHTS[step] * (tile[y - 1][x] + tile[y + 1][x]);
        }
        __syncthreads();
    }

    for (int i = t; i < TILE_HEIGHT * TILE_WIDTH; i += THREADS) {
        const int row = i / TILE_WIDTH, column = i % TILE_WIDTH;
        const int y = top + row, x = left + column;
        if (y < height && x < width) {
            const float scale = (y ^ x) & 1 ? 1.0f : y & 1 ? GAIN * GAIN : 1.0f / (GAIN * GAIN);
            const int v = (y >> 1) + (y & 1) * (height >> 1), u = (x >> 1) + (x & 1) * (width >> 1);
            subbands[v * width + u] = scale * tile[HALO + row][HALO + column];
        }
    }
}
