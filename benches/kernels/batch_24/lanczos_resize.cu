// Shrinks an RGBA image with a fixed-point Lanczos filter, along the rows into shared memory and then down the columns.

constexpr int TILE_WIDTH = 32, TILE_HEIGHT = 16, THREAD_ROWS = 8, SOURCE_ROWS = 48, PRECISION = 14;

struct Window {
    unsigned short first, count;
    short weights[14];
};

__device__ __forceinline__ unsigned to_byte(int sum) { return min(max(sum >> PRECISION, 0), 255); }

template <int STRIDE>
__device__ __forceinline__ unsigned blend(const Window *__restrict__ window, const unsigned *__restrict__ pixels) {
    int r = 1 << (PRECISION - 1), g = r, b = r, a = r;
    const int count = window->count;
    for (int k = 0; k < count; k++) {
        const int weight = window->weights[k];
        const unsigned pixel = pixels[k * STRIDE];
        r += weight * (int)(pixel & 255), g += weight * (int)(pixel >> 8 & 255);
        b += weight * (int)(pixel >> 16 & 255), a += weight * (int)(pixel >> 24);
    }
    return to_byte(r) | to_byte(g) << 8 | to_byte(b) << 16 | to_byte(a) << 24;
}

extern "C" __global__ void __launch_bounds__(256)
lanczos_resize(const unsigned *__restrict__ source, const Window *__restrict__ columns,
               const Window *__restrict__ rows, unsigned *__restrict__ output, int source_width, int width,
               int height) {
    __shared__ unsigned narrowed[SOURCE_ROWS * TILE_WIDTH];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int x = blockIdx.x * TILE_WIDTH + tx, top = blockIdx.y * TILE_HEIGHT;
    const int bottom = min(top + TILE_HEIGHT, height);
    const int start = rows[top].first, end = rows[bottom - 1].first + rows[bottom - 1].count;

    if (x < width) {
        const int first = columns[x].first;
        for (int y = start + ty; y < end; y += THREAD_ROWS)
            narrowed[(y - start) * TILE_WIDTH + tx] = blend<1>(columns + x, source + y * source_width + first);
    }
    __syncthreads();

    if (x < width) {
        for (int y = top + ty; y < bottom; y += THREAD_ROWS)
            output[y * width + x] = blend<TILE_WIDTH>(rows + y, narrowed + (rows[y].first - start) * TILE_WIDTH + tx);
    }
}
