// Video coding: AV1's constrained directional enhancement filter, on 10-bit luma. A block takes 64 by 32 pixels.

constexpr int WIDTH = 64, HEIGHT = 32, HALO = 2, PITCH = WIDTH + 2 * HALO, THREADS = 256;
constexpr int CELLS = PITCH * (HEIGHT + 2 * HALO);
// Marks a pixel beyond the frame. It is so large that it never passes the constraint.
constexpr int OUTSIDE = 30000;

// The two steps, as rows and columns, along each direction.
__device__ const signed char STEPS[8][2][2] = {
    {{-1, 1}, {-2, 2}}, {{0, 1}, {-1, 2}}, {{0, 1}, {0, 2}}, {{0, 1}, {1, 2}},
    {{1, 1}, {2, 2}},   {{1, 0}, {2, 1}},  {{1, 0}, {2, 0}}, {{1, 0}, {2, -1}},
};

// How well a square of 8 by 8 pixels is described by lines, of which `line` gives each pixel's.
template <typename Line> __device__ __forceinline__ int cost(const unsigned short* corner, Line line) {
    int sums[15] = {}, lengths[15] = {};
#pragma unroll
    for (int y = 0; y < 8; y++) {
#pragma unroll
        for (int x = 0; x < 8; x++) {
            sums[line(y, x)] += (corner[y * PITCH + x] >> 2) - 128;
            lengths[line(y, x)]++;
        }
    }
    int total = 0;
#pragma unroll
    for (int i = 0; i < 15; i++)
        if (lengths[i] > 0) total += sums[i] * sums[i] * (840 / lengths[i]);
    return total;
}

__device__ __forceinline__ int floor_log2(int x) { return 31 - __clz(max(x, 1)); }

// Passes small differences, and fades out large ones.
__device__ __forceinline__ int constrain(int difference, int strength, int shift) {
    int limit = max(strength - (abs(difference) >> shift), 0);
    return min(max(difference, -limit), limit);
}

// Each tile has a primary and a secondary strength. The frame is a whole number of tiles.
extern "C" __global__ void __launch_bounds__(THREADS)
    cdef_filter(const unsigned short* __restrict__ frame, const int2* __restrict__ strengths,
                unsigned short* __restrict__ out, int width, int height, int damping) {
    __shared__ unsigned short tile[CELLS];
    __shared__ int costs[8][32];
    __shared__ int2 choices[32];
    int t = threadIdx.x, left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    for (int i = t; i < CELLS; i += THREADS) {
        int y = top + i / PITCH - HALO, x = left + i % PITCH - HALO;
        tile[i] = y >= 0 && y < height && x >= 0 && x < width ? frame[y * width + x] : OUTSIDE;
    }
    __syncthreads();

    // A warp tries one direction on all 32 squares.
    int square = t % 32, found;
    const unsigned short* corner = tile + (square / 8 * 8 + HALO) * PITCH + square % 8 * 8 + HALO;
    switch (t / 32) {
    case 0: found = cost(corner, [](int y, int x) { return y + x; }); break;
    case 1: found = cost(corner, [](int y, int x) { return y + x / 2; }); break;
    case 2: found = cost(corner, [](int y, int) { return y; }); break;
    case 3: found = cost(corner, [](int y, int x) { return 3 + y - x / 2; }); break;
    case 4: found = cost(corner, [](int y, int x) { return 7 + y - x; }); break;
    case 5: found = cost(corner, [](int y, int x) { return 3 - y / 2 + x; }); break;
    case 6: found = cost(corner, [](int, int x) { return x; }); break;
    default: found = cost(corner, [](int y, int x) { return y / 2 + x; });
    }
    costs[t / 32][square] = found;
    __syncthreads();

    int2 given = strengths[blockIdx.y * (width / WIDTH) + blockIdx.x];
    int primary = given.x, secondary = given.y;
    if (t < 32) {
        // The first of equal costs wins. A square with little contrast gets a weaker filter.
        int best = 0, most = costs[0][t];
#pragma unroll
        for (int d = 1; d < 8; d++)
            if (costs[d][t] > most) best = d, most = costs[d][t];
        int contrast = (most - costs[best ^ 4][t]) >> 10;
        int boost = min(floor_log2(contrast >> 6), 12);
        choices[t] = make_int2(primary ? best : 0, contrast ? (primary * (4 + boost) + 8) >> 4 : 0);
    }
    __syncthreads();

    // A thread filters one column of a square.
    int x = t % WIDTH, band = t / WIDTH;
    int2 choice = choices[band * 8 + x / 8];
    int strength = choice.y, odd = strength >> 2 & 1;
    int along = max(damping - floor_log2(strength), 0), beside = max(damping - floor_log2(secondary), 0);
    int weights[2] = {4 - odd, 2 + odd}, steps[3][2];
#pragma unroll
    for (int g = 0; g < 3; g++) {
        int d = (choice.x + (g == 0 ? 0 : g == 1 ? 2 : 6)) & 7;
#pragma unroll
        for (int k = 0; k < 2; k++) steps[g][k] = STEPS[d][k][0] * PITCH + STEPS[d][k][1];
    }
    for (int y = band * 8; y < band * 8 + 8; y++) {
        const unsigned short* at = tile + (y + HALO) * PITCH + x + HALO;
        int centre = *at, sum = 0, low = centre, high = centre;
#pragma unroll
        for (int tap = 0; tap < 12; tap++) {
            int g = tap / 4, k = tap / 2 % 2;
            int pixel = at[tap % 2 ? -steps[g][k] : steps[g][k]];
            sum += g == 0 ? weights[k] * constrain(pixel - centre, strength, along)
                          : (2 - k) * constrain(pixel - centre, secondary, beside);
            low = min(low, pixel);
            if (pixel != OUTSIDE) high = max(high, pixel);
        }
        int value = centre + ((8 + sum - (sum < 0)) >> 4);
        out[(top + y) * width + left + x] = min(max(value, low), high);
    }
}
