// The share of the sky's diffuse light that reaches each cell of an elevation model, from its horizon all round.

// Each sample along a ray is this much farther than the last.
constexpr float GROWTH = 1.3f;
constexpr float HALF_PI = 1.57079633f;

struct Bearing {
    float dx, dy;
};

// Bilinear, and level beyond the edges.
__device__ __forceinline__ float sample(const float* __restrict__ heights, int width, int height, float x, float y) {
    x = fminf(fmaxf(x, 0.0f), width - 1);
    y = fminf(fmaxf(y, 0.0f), height - 1);
    const int left = min((int)x, width - 2), top = min((int)y, height - 2);
    const float across = x - left, down = y - top;
    const float* corner = heights + top * width + left;
    const float upper = corner[0] + across * (corner[1] - corner[0]);
    const float lower = corner[width] + across * (corner[width + 1] - corner[width]);
    return upper + down * (lower - upper);
}

extern "C" __global__ void terrain_horizon(const float* __restrict__ heights, const Bearing* __restrict__ bearings,
                                           float* __restrict__ sky_view, int width, int height, float cell_size,
                                           float reach, int bearing_count) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float ground = heights[y * width + x];
    const float rise_x = heights[y * width + min(x + 1, width - 1)] - heights[y * width + max(x - 1, 0)];
    const float rise_y = heights[min(y + 1, height - 1) * width + x] - heights[max(y - 1, 0) * width + x];
    const float slope_x = rise_x / (2.0f * cell_size), slope_y = rise_y / (2.0f * cell_size);

    float total = 0.0f;
    for (int b = 0; b < bearing_count; b++) {
        const Bearing bearing = bearings[b];
        const float slope = slope_x * bearing.dx + slope_y * bearing.dy;
        float tangent = fmaxf(slope, 0.0f);
        for (float distance = 1.0f; distance < reach; distance *= GROWTH) {
            const float there = sample(heights, width, height, x + distance * bearing.dx, y + distance * bearing.dy);
            tangent = fmaxf(tangent, (there - ground) / (distance * cell_size));
        }
        // Dozier and Frew's integral from the zenith down to the horizon.
        const float sine_squared = 1.0f / (1.0f + tangent * tangent);
        total += sine_squared - slope * (HALF_PI - atanf(tangent) - tangent * sine_squared);
    }
    const float tilt = sqrtf(1.0f + slope_x * slope_x + slope_y * slope_y);
    sky_view[y * width + x] = total / (tilt * bearing_count);
}
