// One step of a glacier's thickness in the shallow-ice approximation, with sliding, snowfall and melt.

constexpr int WIDE = 32, HIGH = 8;
// The factors of creep and of sliding, in metres and years.
constexpr float CREEP = 2.8e-5f, SLIDING = 0.04f, MOST_DIFFUSIVITY = 2.0e5f;
constexpr float SNOW_LINE = 2500.0f, MELT_GRADIENT = 0.009f, SNOW_GRADIENT = 0.004f, MOST_SNOW = 2.0f;

// Metres of ice gained in a year, at a height above the snow line.
__device__ __forceinline__ float mass_balance(float height) {
    return height < 0.0f ? MELT_GRADIENT * height : fminf(SNOW_GRADIENT * height, MOST_SNOW);
}

extern "C" __global__ void __launch_bounds__(WIDE * HIGH)
glacier_flow(const float *__restrict__ bed, const float *__restrict__ ice, float *__restrict__ next, int width,
             int height, float spacing, float years) {
    __shared__ float s[HIGH + 2][WIDE + 2], h[HIGH + 2][WIDE + 2], diffusivity[HIGH + 1][WIDE + 1];
    const int left = blockIdx.x * WIDE, top = blockIdx.y * HIGH, t = threadIdx.y * WIDE + threadIdx.x;
#pragma unroll
    for (int round = 0; round < 2; round++) {
        const int n = t + round * WIDE * HIGH, y = n / (WIDE + 2), x = n % (WIDE + 2);
        if (y < HIGH + 2) {
            const int i = min(max(top + y - 1, 0), height - 1) * width + min(max(left + x - 1, 0), width - 1);
            const float depth = ice[i];
            h[y][x] = depth;
            s[y][x] = bed[i] + depth;
        }
    }
    __syncthreads();

    // Diffusivity lives on the corners of the cells.
    const float per_metre = 1.0f / spacing;
#pragma unroll
    for (int round = 0; round < 2; round++) {
        const int n = t + round * WIDE * HIGH, y = n / (WIDE + 1), x = n % (WIDE + 1);
        if (y < HIGH + 1) {
            const float a = s[y][x], b = s[y][x + 1], c = s[y + 1][x], d = s[y + 1][x + 1];
            const float depth = 0.25f * (h[y][x] + h[y][x + 1] + h[y + 1][x] + h[y + 1][x + 1]);
            const float east = 0.5f * per_metre * ((b - a) + (d - c));
            const float south = 0.5f * per_metre * ((c - a) + (d - b));
            const float square = depth * depth, mobility = (CREEP * square + SLIDING) * (square * depth);
            diffusivity[y][x] = fminf(mobility * (east * east + south * south), MOST_DIFFUSIVITY);
        }
    }
    __syncthreads();

    const int x = threadIdx.x, y = threadIdx.y;
    if (left + x >= width || top + y >= height) return;
    const float surface = s[y + 1][x + 1];
    const float nw = diffusivity[y][x], ne = diffusivity[y][x + 1];
    const float sw = diffusivity[y + 1][x], se = diffusivity[y + 1][x + 1];
    const float inflow = (nw + ne) * (s[y][x + 1] - surface) + (sw + se) * (s[y + 2][x + 1] - surface) +
                         (nw + sw) * (s[y + 1][x] - surface) + (ne + se) * (s[y + 1][x + 2] - surface);
    const float rate = 0.5f * per_metre * per_metre * inflow + mass_balance(surface - SNOW_LINE);
    next[(top + y) * width + left + x] = fmaxf(h[y + 1][x + 1] + years * rate, 0.0f);
}
