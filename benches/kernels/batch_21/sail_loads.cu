// The pressure across a section of a jib and a mainsail by the lumped-vortex method, a block to each trim.

constexpr int PER_SAIL = 24;
constexpr int PANELS = 2 * PER_SAIL;
constexpr int COLUMNS = 16;
constexpr int ROWS = 8;
constexpr float TAU = 6.28318530718f;

// The wind blows along x at unit speed.
struct Sail {
    float luff_x, luff_y, chord, angle, camber;
    // How far forward of the middle the sail is deepest.
    float draft;
};

struct Panel {
    float vortex_x, vortex_y, control_x, control_y, normal_x, normal_y, length;
};

__device__ __forceinline__ float2 point(const Sail& sail, int edge, float sine, float cosine) {
    float along = (float)edge / PER_SAIL;
    float depth = 4.0f * sail.camber * along * (1.0f - along) * (1.0f + sail.draft * (1.0f - 2.0f * along));
    return make_float2(sail.luff_x + sail.chord * (along * cosine + depth * sine),
                       sail.luff_y + sail.chord * (depth * cosine - along * sine));
}

extern "C" __global__ void __launch_bounds__(COLUMNS * ROWS)
sail_loads(const Sail* __restrict__ trims, float* __restrict__ pressures) {
    __shared__ Panel shape[PANELS];
    __shared__ float matrix[PANELS][PANELS + 1];
    int tx = threadIdx.x, ty = threadIdx.y, t = ty * COLUMNS + tx;
    if (t < PANELS) {
        const Sail sail = trims[2 * blockIdx.x + t / PER_SAIL];
        float sine, cosine;
        sincosf(sail.angle, &sine, &cosine);
        float2 from = point(sail, t % PER_SAIL, sine, cosine), to = point(sail, t % PER_SAIL + 1, sine, cosine);
        float dx = to.x - from.x, dy = to.y - from.y;
        float length = sqrtf(dx * dx + dy * dy);
        float normal_x = -dy / length, normal_y = dx / length;
        shape[t] = {from.x + 0.25f * dx, from.y + 0.25f * dy, from.x + 0.75f * dx, from.y + 0.75f * dy,
                    normal_x, normal_y, length};
        matrix[t][PANELS] = -normal_x;
    }
    __syncthreads();

    for (int row = ty; row < PANELS; row += ROWS) {
        const Panel panel = shape[row];
        for (int column = tx; column < PANELS; column += COLUMNS) {
            float dx = panel.control_x - shape[column].vortex_x, dy = panel.control_y - shape[column].vortex_y;
            matrix[row][column] = (dy * panel.normal_x - dx * panel.normal_y) / (TAU * (dx * dx + dy * dy));
        }
    }
    __syncthreads();

    // Gauss-Jordan elimination. A panel's own vortex is as near as any, so there is no need to swap rows.
    for (int k = 0; k < PANELS; k++) {
        float inverse = 1.0f / matrix[k][k];
#pragma unroll
        for (int r = 0; r < PANELS / ROWS; r++) {
            int row = ty + r * ROWS;
            if (row == k) continue;
            float factor = matrix[row][k] * inverse;
            for (int column = k + 1 + tx; column <= PANELS; column += COLUMNS)
                matrix[row][column] -= factor * matrix[k][column];
        }
        __syncthreads();
    }

    if (t < PANELS) {
        float circulation = matrix[t][PANELS] / matrix[t][t];
        pressures[blockIdx.x * PANELS + t] = 2.0f * circulation / shape[t].length;
    }
}
