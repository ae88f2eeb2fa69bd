// Carries floating debris through daily maps of ocean currents, by fourth-order Runge-Kutta steps.

constexpr float METRES_PER_DEGREE = 111195.0f;
constexpr float CELLS_PER_DEGREE = 12.0f;
constexpr float DAY = 86400.0f;
constexpr float RADIANS = 3.14159265f / 180.0f;
constexpr float WIND_EAST = -6.0f, WIND_NORTH = -2.0f;

struct __align__(16) Drifter {
    // In degrees from the maps' corner, which is on the equator.
    float2 start;
    float release_time, windage;
};

__device__ __forceinline__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ __forceinline__ float2 operator*(float2 a, float s) { return {a.x * s, a.y * s}; }
__device__ __forceinline__ float2 blend(float2 a, float2 b, float share) { return a * (1.0f - share) + b * share; }

// The grid point before a coordinate, and how far past it that lies.
__device__ __forceinline__ int locate(float coordinate, int points, float& past) {
    coordinate = fminf(fmaxf(coordinate, 0.0f), points - 1);
    int before = min((int)coordinate, points - 2);
    past = coordinate - before;
    return before;
}

__device__ __forceinline__ float2 current(const float2* __restrict__ currents, int columns, int rows, int days,
                                          float2 place, float time) {
    float fx, fy, ft;
    int x = locate(place.x * CELLS_PER_DEGREE, columns, fx);
    int y = locate(place.y * CELLS_PER_DEGREE, rows, fy);
    int day = locate(time * (1.0f / DAY), days, ft);
    const float2* a = currents + ((day * rows + y) * columns + x);
    const float2* b = a + rows * columns;
    float2 today = blend(blend(a[0], a[1], fx), blend(a[columns], a[columns + 1], fx), fy);
    float2 tomorrow = blend(blend(b[0], b[1], fx), blend(b[columns], b[columns + 1], fx), fy);
    return blend(today, tomorrow, ft);
}

extern "C" __global__ void drifter_tracks(const float2* __restrict__ currents, const Drifter* __restrict__ drifters,
                                          float2* __restrict__ ends, int columns, int rows, int steps, float dt,
                                          int days, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    Drifter drifter = drifters[i];
    float2 push = make_float2(WIND_EAST, WIND_NORTH) * drifter.windage;
    auto degrees_per_second = [&](float2 place, float time) {
        float2 speed = (current(currents, columns, rows, days, place, time) + push) * (1.0f / METRES_PER_DEGREE);
        return make_float2(speed.x / cosf(place.y * RADIANS), speed.y);
    };
    float2 place = drifter.start;
    for (int step = 0; step < steps; step++) {
        float time = drifter.release_time + step * dt;
        float2 k1 = degrees_per_second(place, time);
        float2 k2 = degrees_per_second(place + k1 * (0.5f * dt), time + 0.5f * dt);
        float2 k3 = degrees_per_second(place + k2 * (0.5f * dt), time + 0.5f * dt);
        float2 k4 = degrees_per_second(place + k3 * dt, time + dt);
        place = place + (k1 + (k2 + k3) * 2.0f + k4) * (dt / 6.0f);
    }
    ends[i] = place;
}
