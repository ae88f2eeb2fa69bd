// Photography: a 12-bit Bayer mosaic to RGBA, by white balance, Malvar's demosaic, a colour matrix and a curve.

constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 8;
constexpr int HALO = 2;
constexpr int SPAN = TILE_WIDTH + 2 * HALO;
constexpr int ROWS = TILE_HEIGHT + 2 * HALO;
constexpr int WHITE = 4095;

// Gains and the matrix have ten fractional bits.
struct Camera {
    int black;
    int gains[4];
    int matrix[3][3];
};

enum Filter { RED, GREEN_BESIDE_RED, GREEN_BESIDE_BLUE, BLUE };

__device__ __forceinline__ int filter_at(int x, int y) { return (y & 1) * 2 + (x & 1); }

__device__ __forceinline__ int clip(int value) { return min(max(value, 0), WHITE); }

__device__ __forceinline__ int mirror(int i, int size) {
    i = abs(i);
    return i < size ? i : 2 * (size - 1) - i;
}

extern "C" __global__ void __launch_bounds__(TILE_WIDTH *TILE_HEIGHT)
    raw_develop(const unsigned short *__restrict__ mosaic, const Camera *__restrict__ camera,
                const unsigned char *__restrict__ curve, uchar4 *__restrict__ image, int width, int height) {
    __shared__ int tile[ROWS][SPAN];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
    for (int i = ty * TILE_WIDTH + tx; i < ROWS * SPAN; i += TILE_WIDTH * TILE_HEIGHT) {
        int row = i / SPAN, column = i % SPAN;
        int x = mirror(left + column - HALO, width), y = mirror(top + row - HALO, height);
        int signal = mosaic[y * width + x] - camera->black;
        tile[row][column] = clip((signal * camera->gains[filter_at(x, y)]) >> 10);
    }
    __syncthreads();

    int x = left + tx, y = top + ty;
    if (x >= width || y >= height) return;
    auto at = [&](int dx, int dy) { return tile[ty + HALO + dy][tx + HALO + dx]; };
    int centre = at(0, 0);
    int near_x = at(-1, 0) + at(1, 0), near_y = at(0, -1) + at(0, 1);
    int far_x = at(-2, 0) + at(2, 0), far_y = at(0, -2) + at(0, 2);
    int corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);

    // Each estimate is in sixteenths.
    int own = 16 * centre;
    int cross = 8 * centre + 4 * (near_x + near_y) - 2 * (far_x + far_y);
    int diagonal = 12 * centre + 4 * corners - 3 * (far_x + far_y);
    int along_x = 10 * centre + 8 * near_x - 2 * (corners + far_x) + far_y;
    int along_y = 10 * centre + 8 * near_y - 2 * (corners + far_y) + far_x;
    int3 sensor;
    switch (filter_at(x, y)) {
    case RED: sensor = make_int3(own, cross, diagonal); break;
    case GREEN_BESIDE_RED: sensor = make_int3(along_x, own, along_y); break;
    case GREEN_BESIDE_BLUE: sensor = make_int3(along_y, own, along_x); break;
    default: sensor = make_int3(diagonal, cross, own); break;
    }
    int r = clip((sensor.x + 8) >> 4), g = clip((sensor.y + 8) >> 4), b = clip((sensor.z + 8) >> 4);

    unsigned char out[3];
#pragma unroll
    for (int c = 0; c < 3; c++) {
        int linear = camera->matrix[c][0] * r + camera->matrix[c][1] * g + camera->matrix[c][2] * b;
        out[c] = curve[clip((linear + 512) >> 10)];
    }
    image[y * width + x] = make_uchar4(out[0], out[1], out[2], 255);
}
