// The core of Canny's edge detector: Sobel gradients, non-maximum suppression and two thresholds.
constexpr int TILE_X = 32, TILE_Y = 8, THREADS = TILE_X * TILE_Y;
// The tangents of 22.5 and 67.5 degrees, in Q15.
constexpr int TAN_LOW = 13573, TAN_HIGH = 79109;

__device__ __forceinline__ int2 sobel(const unsigned char (*p)[TILE_X + 4], int x, int y) {
    return make_int2(
        (p[y][x + 2] + 2 * p[y + 1][x + 2] + p[y + 2][x + 2]) - (p[y][x] + 2 * p[y + 1][x] + p[y + 2][x]),
        (p[y + 2][x] + 2 * p[y + 2][x + 1] + p[y + 2][x + 2]) - (p[y][x] + 2 * p[y][x + 1] + p[y][x + 2]));
}

extern "C" __global__ void canny_edges(const unsigned char *__restrict__ image, unsigned char *__restrict__ edges,
                                       int width, int height, int weak, int strong) {
    __shared__ unsigned char pixels[TILE_Y + 4][TILE_X + 4];
    __shared__ int magnitudes[TILE_Y + 2][TILE_X + 2];
    int tx = threadIdx.x, ty = threadIdx.y, tid = ty * TILE_X + tx;
    int left = blockIdx.x * TILE_X, top = blockIdx.y * TILE_Y;
    for (int k = tid; k < (TILE_X + 4) * (TILE_Y + 4); k += THREADS) {
        int x = k % (TILE_X + 4), y = k / (TILE_X + 4);
        int sx = min(max(left + x - 2, 0), width - 1), sy = min(max(top + y - 2, 0), height - 1);
        pixels[y][x] = image[sy * width + sx];
    }
    __syncthreads();

    for (int k = tid; k < (TILE_X + 2) * (TILE_Y + 2); k += THREADS) {
        int x = k % (TILE_X + 2), y = k / (TILE_X + 2);
        int2 g = sobel(pixels, x, y);
        magnitudes[y][x] = g.x * g.x + g.y * g.y;
    }
    __syncthreads();

    if (left + tx >= width || top + ty >= height) return;
    int own = magnitudes[ty + 1][tx + 1], kind = 0;
    if (own > weak) {
        int2 g = sobel(pixels, tx + 1, ty + 1);
        int run = abs(g.x), rise = abs(g.y) << 15, dx, dy;
        if (rise < run * TAN_LOW) dx = 0, dy = 1;
        else if (rise > run * TAN_HIGH) dx = 1, dy = 0;
        else if ((g.x < 0) == (g.y < 0)) dx = 0, dy = 0;
        else dx = 2, dy = 0;
        if (own > magnitudes[ty + dy][tx + dx] && own >= magnitudes[ty + 2 - dy][tx + 2 - dx])
            kind = own > strong ? 2 : 1;
    }
    edges[(top + ty) * width + left + tx] = kind;
}
