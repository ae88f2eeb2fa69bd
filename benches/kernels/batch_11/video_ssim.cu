// The structural similarity of a decoded video frame to its source, summed over each tile.

constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 16;
constexpr int RADIUS = 5;
constexpr int TAPS = 2 * RADIUS + 1;
constexpr int COLUMNS = TILE_WIDTH + 2 * RADIUS;
constexpr int ROWS = TILE_HEIGHT + 2 * RADIUS;
constexpr float C1 = 6.5025f;
constexpr float C2 = 58.5225f;

__constant__ float WINDOW[TAPS] = {0.001028f, 0.007599f, 0.036001f, 0.109361f, 0.213006f, 0.26601f,
                                   0.213006f, 0.109361f, 0.036001f, 0.007599f, 0.001028f};

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(0xffffffff, value, bit);
    return value;
}

extern "C" __global__ void __launch_bounds__(TILE_WIDTH * TILE_HEIGHT)
video_ssim(const unsigned char* __restrict__ source, const unsigned char* __restrict__ decoded,
           float* __restrict__ scores, int width, int height) {
    __shared__ float s_source[ROWS][COLUMNS], s_decoded[ROWS][COLUMNS];
    __shared__ float s_moments[5][ROWS][TILE_WIDTH];
    __shared__ float s_totals[TILE_HEIGHT];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
    for (int row = ty; row < ROWS; row += TILE_HEIGHT) {
        const int y = min(max(top + row - RADIUS, 0), height - 1);
        for (int column = tx; column < COLUMNS; column += TILE_WIDTH) {
            const int x = min(max(left + column - RADIUS, 0), width - 1);
            s_source[row][column] = source[y * width + x];
            s_decoded[row][column] = decoded[y * width + x];
        }
    }
    __syncthreads();

    for (int row = ty; row < ROWS; row += TILE_HEIGHT) {
        float sums[5] = {};
#pragma unroll
        for (int k = 0; k < TAPS; k++) {
            const float a = s_source[row][tx + k], b = s_decoded[row][tx + k], weight = WINDOW[k];
            sums[0] += weight * a;
            sums[1] += weight * b;
            sums[2] += weight * (a * a);
            sums[3] += weight * (b * b);
            sums[4] += weight * (a * b);
        }
#pragma unroll
        for (int m = 0; m < 5; m++) s_moments[m][row][tx] = sums[m];
    }
    __syncthreads();

    float means[5] = {};
#pragma unroll
    for (int m = 0; m < 5; m++) {
#pragma unroll
        for (int k = 0; k < TAPS; k++) means[m] += WINDOW[k] * s_moments[m][ty + k][tx];
    }
    const float product = means[0] * means[1], squares = means[0] * means[0] + means[1] * means[1];
    const float similarity = (2.0f * product + C1) * (2.0f * (means[4] - product) + C2) /
                             ((squares + C1) * (means[2] + means[3] - squares + C2));
    const float row_total = warp_sum(left + tx < width && top + ty < height ? similarity : 0.0f);
    if (tx == 0) s_totals[ty] = row_total;
    __syncthreads();
    if (ty == 0) {
        const float total = warp_sum(tx < TILE_HEIGHT ? s_totals[tx] : 0.0f);
        if (tx == 0) scores[blockIdx.y * gridDim.x + blockIdx.x] = total;
    }
}
