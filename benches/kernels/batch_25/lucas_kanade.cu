// Tracks points from one video frame to the next by pyramidal Lucas-Kanade optical flow, a warp to a point.

constexpr int WINDOW = 16, EACH = WINDOW * WINDOW / 32, ITERATIONS = 6;

// Where a level lies in a pyramid. The finest comes first.
struct Level {
    int start, width, height;
    float scale;
};

// The brightness between pixels, with the border repeated.
__device__ __forceinline__ float sample(const unsigned char *__restrict__ pixels, int width, int height, float x,
                                        float y) {
    x = fminf(fmaxf(x, 0.0f), (float)(width - 1));
    y = fminf(fmaxf(y, 0.0f), (float)(height - 1));
    int column = min((int)x, width - 2), row = min((int)y, height - 2);
    float u = x - column, v = y - row;
    const unsigned char *at = pixels + (row * width + column);
    float a = at[0], b = at[1], c = at[width], d = at[width + 1];
    float upper = a + u * (b - a), lower = c + u * (d - c);
    return upper + v * (lower - upper);
}

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) value += __shfl_xor_sync(0xffffffffu, value, bit);
    return value;
}

extern "C" __global__ void __launch_bounds__(128)
lucas_kanade(const unsigned char *__restrict__ earlier, const unsigned char *__restrict__ later,
             const Level *__restrict__ levels, const float2 *__restrict__ points, float2 *__restrict__ tracked,
             int level_count, int count) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= count) return;
    float2 point = points[index];
    constexpr float radius = (WINDOW - 1) / 2.0f;

    float flow_x = 0.0f, flow_y = 0.0f;
    for (int l = level_count - 1; l >= 0; l--) {
        Level level = levels[l];
        auto before = [&](float x, float y) { return sample(earlier + level.start, level.width, level.height, x, y); };
        auto after = [&](float x, float y) { return sample(later + level.start, level.width, level.height, x, y); };
        float x = point.x * level.scale + (lane % WINDOW - radius);
        float top = point.y * level.scale + (lane / WINDOW - radius);
        float value[EACH], dx[EACH], dy[EACH], xx = 0.0f, xy = 0.0f, yy = 0.0f;
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            float y = top + 2 * k;
            value[k] = before(x, y);
            dx[k] = 0.5f * (before(x + 1.0f, y) - before(x - 1.0f, y));
            dy[k] = 0.5f * (before(x, y + 1.0f) - before(x, y - 1.0f));
            xx += dx[k] * dx[k];
            xy += dx[k] * dy[k];
            yy += dy[k] * dy[k];
        }
        xx = warp_sum(xx);
        xy = warp_sum(xy);
        yy = warp_sum(yy);
        float determinant = xx * yy - xy * xy;

        flow_x *= 2.0f;
        flow_y *= 2.0f;
        if (determinant < 1.0f) continue;
        float inverse = 1.0f / determinant;
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            float along_x = 0.0f, along_y = 0.0f;
#pragma unroll
            for (int k = 0; k < EACH; k++) {
                float error = value[k] - after(x + flow_x, top + 2 * k + flow_y);
                along_x += error * dx[k];
                along_y += error * dy[k];
            }
            along_x = warp_sum(along_x);
            along_y = warp_sum(along_y);
            flow_x += (yy * along_x - xy * along_y) * inverse;
            flow_y += (xx * along_y - xy * along_x) * inverse;
        }
    }
    if (lane == 0) tracked[index] = make_float2(point.x + flow_x, point.y + flow_y);
}
