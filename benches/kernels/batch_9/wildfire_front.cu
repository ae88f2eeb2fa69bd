// One pass of a wildfire's arrival times. Each cell gets an elliptical rate of spread from its fuel, wind and slope,
// and each block relaxes its tile until nothing changes.

constexpr int WIDE = 32, HIGH = 8;
// The minutes that are simulated, and the time of a cell that the fire has not reached.
constexpr float HORIZON = 720.0f;

// The coefficients of Rothermel's model.
struct Fuel {
    float dry_rate, extinction, wind_factor, wind_exponent, slope_factor;
};

struct __align__(4) Ground {
    unsigned short decimetres;
    unsigned char fuel, moisture_percent;
};

extern "C" __global__ void __launch_bounds__(WIDE * HIGH)
wildfire_front(const Ground* __restrict__ ground, const float2* __restrict__ winds, const Fuel* __restrict__ fuels,
               const float* __restrict__ before, float* __restrict__ after, int width, int height, float spacing) {
    constexpr int DX[8] = {-1, 0, 1, -1, 1, -1, 0, 1}, DY[8] = {-1, -1, -1, 0, 0, 1, 1, 1};
    __shared__ float times[HIGH + 2][WIDE + 2];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int left = blockIdx.x * WIDE, top = blockIdx.y * HIGH;
    for (int k = ty * WIDE + tx; k < (WIDE + 2) * (HIGH + 2); k += WIDE * HIGH) {
        const int row = k / (WIDE + 2), column = k % (WIDE + 2);
        const int y = top + row - 1, x = left + column - 1;
        times[row][column] = x >= 0 && x < width && y >= 0 && y < height ? before[y * width + x] : HORIZON;
    }

    // The minutes that the fire takes to come from each neighbour.
    float crossings[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) crossings[k] = HORIZON;
    const int x = left + tx, y = top + ty;
    const bool is_inside = x < width && y < height;
    if (is_inside) {
        const Ground cell = ground[y * width + x];
        const Fuel fuel = fuels[cell.fuel];
        const float moisture = cell.moisture_percent;
        if (moisture < fuel.extinction) {
            const auto level = [&](int row, int column) { return (float)ground[row * width + column].decimetres; };
            const float per_run = 0.05f / spacing;
            const float slope_x = (level(y, min(x + 1, width - 1)) - level(y, max(x - 1, 0))) * per_run;
            const float slope_y = (level(min(y + 1, height - 1), x) - level(max(y - 1, 0), x)) * per_run;
            const float2 wind = winds[y * width + x];

            const float wet = moisture / fuel.extinction;
            const float calm_rate = fuel.dry_rate * (1.0f + wet * (-2.59f + wet * (5.11f - 3.52f * wet)));
            const float by_wind = fuel.wind_factor * powf(fmaxf(hypotf(wind.x, wind.y), 1e-3f), fuel.wind_exponent - 1.0f);
            const float by_slope = fuel.slope_factor * hypotf(slope_x, slope_y);
            const float push_x = by_wind * wind.x + by_slope * slope_x, push_y = by_wind * wind.y + by_slope * slope_y;
            const float strength = fmaxf(hypotf(push_x, push_y), 1e-3f);

            const float stretch = fminf(1.1f + 0.1f * strength, 3.0f);
            const float eccentricity = sqrtf(stretch * stretch - 1.0f) / stretch;
            const float pace = spacing / (calm_rate * (1.0f + strength) * (1.0f - eccentricity));
            const float lean = eccentricity / strength;
#pragma unroll
            for (int k = 0; k < 8; ++k) {
                const float distance = DX[k] != 0 && DY[k] != 0 ? 1.41421356f : 1.0f;
                crossings[k] = pace * (distance + lean * (DX[k] * push_x + DY[k] * push_y));
            }
        }
    }
    __syncthreads();

    float time = times[ty + 1][tx + 1];
    while (true) {
        float soonest = time;
#pragma unroll
        for (int k = 0; k < 8; ++k) soonest = fminf(soonest, times[ty + 1 + DY[k]][tx + 1 + DX[k]] + crossings[k]);
        if (!__syncthreads_or(soonest < time)) break;
        times[ty + 1][tx + 1] = time = soonest;
        __syncthreads();
    }
    if (is_inside) after[y * width + x] = time;
}
