// Finds targets in a car radar's range-Doppler maps with an ordered-statistic detector of constant false alarm rate. A
// target is the peak of its guard cells, and stands well above most of the training cells around those.

constexpr int WIDTH = 32;
constexpr int HEIGHT = 16;
// How far the guard cells and the training cells reach, in range and in Doppler.
constexpr int GUARD_X = 2, GUARD_Y = 1;
constexpr int REACH_X = 8, REACH_Y = 4;
constexpr int TILE_WIDTH = WIDTH + 2 * REACH_X;
constexpr int TILE_HEIGHT = HEIGHT + 2 * REACH_Y;

// A complex sample of 14 bits.
__device__ __forceinline__ int square(int sample) {
    const int real = (short)sample, imaginary = sample >> 16;
    return real * real + imaginary * imaginary;
}

// Maps are stacked, with a row of `ranges` cells for each of `dopplers` speeds, and whole tiles cover each. A cell has a
// sample from each of four antennas. `detections` has a bit for each cell.
extern "C" __global__ void __launch_bounds__(WIDTH * HEIGHT)
    cfar_detect(const int4* __restrict__ cells, unsigned* __restrict__ detections, int ranges, int dopplers, int rank,
                float margin) {
    __shared__ float powers[TILE_HEIGHT][TILE_WIDTH];
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    const int4* map = cells + top / dopplers * dopplers * ranges;

    // Doppler wraps round, and range repeats its ends.
    for (int at = y * WIDTH + x; at < TILE_WIDTH * TILE_HEIGHT; at += WIDTH * HEIGHT) {
        const int row = at / TILE_WIDTH, column = at % TILE_WIDTH;
        const int doppler = (top + row + dopplers - REACH_Y) % dopplers;
        const int range = min(max(left + column - REACH_X, 0), ranges - 1);
        const int4 cell = map[doppler * ranges + range];
        powers[row][column] = square(cell.x) + square(cell.y) + square(cell.z) + square(cell.w);
    }
    __syncthreads();

    const float power = powers[y + REACH_Y][x + REACH_X];
    const float limit = power / margin;
    bool is_peak = true;
    int quiet = 0;
#pragma unroll
    for (int j = -REACH_Y; j <= REACH_Y; j++) {
#pragma unroll
        for (int i = -REACH_X; i <= REACH_X; i++) {
            const float other = powers[y + REACH_Y + j][x + REACH_X + i];
            if (abs(i) <= GUARD_X && abs(j) <= GUARD_Y) is_peak &= other <= power;
            else quiet += other < limit;
        }
    }

    const unsigned found = __ballot_sync(0xffffffffu, is_peak && quiet >= rank);
    if (x == 0) detections[((top + y) * ranges + left) / WIDTH] = found;
}
