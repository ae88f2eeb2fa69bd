// The Gent-McWilliams streamfunction of an ocean model: the slope of the neutral surfaces at the top of each cell, tapered
// where it is steep. A thread goes down one column. The grid wraps round from east to west.

constexpr double MAX_SLOPE = 0.004;
constexpr double TAPER_WIDTH = 0.001;
constexpr double LEAST_STABILITY = 1e-8;

enum Taper : unsigned { CLIPPING, QUADRATIC, SMOOTH };

__device__ __forceinline__ double taper_factor(Taper taper, double slope) {
    switch (taper) {
    case CLIPPING: return slope <= MAX_SLOPE ? 1.0 : MAX_SLOPE / slope;
    case QUADRATIC: return slope <= MAX_SLOPE ? 1.0 : (MAX_SLOPE * MAX_SLOPE) / (slope * slope);
    default: return 0.5 * (1.0 + tanh((MAX_SLOPE - slope) / TAPER_WIDTH));
    }
}

// Water is a temperature in x and a salinity in y.
__device__ __forceinline__ double2 operator-(double2 a, double2 b) { return make_double2(a.x - b.x, a.y - b.y); }
__device__ __forceinline__ double2 mean(double2 a, double2 b) { return make_double2(0.5 * (a.x + b.x), 0.5 * (a.y + b.y)); }

// `floors` has each column's number of wet levels, and `widths` the width of the cells in each row.
extern "C" __global__ void eddy_transport(const double2* __restrict__ water, const unsigned char* __restrict__ floors,
                                          const double* __restrict__ depths, int levels,
                                          const double* __restrict__ widths, int rows,
                                          float2* __restrict__ streamfunction, int columns, float row_spacing,
                                          float diffusivity, Taper taper) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= columns || y >= rows) return;
    const int here = y * columns + x, plane = rows * columns;
    const int neighbours[4] = {y * columns + (x == 0 ? columns - 1 : x - 1), y * columns + (x + 1 == columns ? 0 : x + 1),
                               max(y - 1, 0) * columns + x, min(y + 1, rows - 1) * columns + x};
    int neighbour_floors[4];
#pragma unroll
    for (int n = 0; n < 4; n++) neighbour_floors[n] = floors[neighbours[n]];
    const int wet = floors[here];
    const double per_x = 0.5 / widths[y], per_y = 0.5 / row_spacing;

    double top = 0.0;
    double2 upper = {}, upper_eastward = {}, upper_northward = {};
    for (int level = 0; level < levels; level++) {
        float2 transport = make_float2(0.0f, 0.0f);
        if (level < wet) {
            const double depth = depths[level];
            const double2* layer = water + level * plane;
            const double2 centre = layer[here];
            double2 around[4];
#pragma unroll
            for (int n = 0; n < 4; n++) around[n] = level < neighbour_floors[n] ? layer[neighbours[n]] : centre;
            const double2 eastward = around[1] - around[0], northward = around[3] - around[2];
            if (level > 0) {
                // The change of density for a small change of this water, with cabbeling and thermobaricity.
                const double2 middle = mean(centre, upper);
                const double t = middle.x - 10.0, s = middle.y - 35.0, z = 0.5 * (top + depth);
                const double expansion = 0.1655 * (1.0 + 0.05952 * t + 1.497e-4 * z) + 2.4341e-3 * s;
                const double contraction = 0.76554 * (1.0 - 7.4914e-4 * s - 1.109e-5 * z) - 2.4341e-3 * t;
                const auto density = [&](double2 change) { return contraction * change.y - expansion * change.x; };

                const double rise = (depth - top) / fmax(density(centre - upper), LEAST_STABILITY);
                const double slope_x = density(mean(eastward, upper_eastward)) * per_x * rise;
                const double slope_y = density(mean(northward, upper_northward)) * per_y * rise;
                const double strength = diffusivity * taper_factor(taper, sqrt(slope_x * slope_x + slope_y * slope_y));
                transport = make_float2(strength * slope_x, strength * slope_y);
            }
            top = depth;
            upper = centre;
            upper_eastward = eastward;
            upper_northward = northward;
        }
        streamfunction[level * plane + here] = transport;
    }
}
