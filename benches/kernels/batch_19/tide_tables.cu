// The height of the tide and its rate of rise every five minutes, a block to each day at each port.

constexpr int WAVES = 16;
constexpr int TIMES = 288;
constexpr float TAU = 6.28318530718f;

// Lunar time, and the longitudes of the moon, the sun and the moon's perigee: turns at the epoch, and per day.
__constant__ double ANGLES[4][2] = {
    {0.172638, 0.966136808}, {0.606435, 0.036601101}, {0.779073, 0.002737909}, {0.231537, 0.000309455}};

struct Wave {
    signed char doodson[4];
    // How far the 18.6-year cycle of the moon's node changes the amplitude.
    float nodal;
};

__device__ const Wave CONSTITUENTS[WAVES] = {
    {{2, 0, 0, 0}, -0.037f},  {{2, 2, -2, 0}, 0.0f},     {{2, -1, 0, 1}, -0.037f}, {{2, 2, 0, 0}, 0.286f},
    {{2, -2, 2, 0}, -0.037f}, {{2, -1, 2, -1}, -0.037f}, {{1, 1, 0, 0}, 0.115f},   {{1, -1, 0, 0}, 0.187f},
    {{1, 1, -2, 0}, 0.0f},    {{1, -2, 0, 1}, 0.187f},   {{4, 0, 0, 0}, -0.074f},  {{4, 2, -2, 0}, -0.037f},
    {{6, 0, 0, 0}, -0.111f},  {{0, 2, 0, 0}, 0.414f},    {{0, 1, 0, -1}, -0.13f},  {{0, 0, 1, 0}, 0.0f},
};

struct Port {
    float mean_level;
    float amplitudes[WAVES];
    float lags[WAVES];  // In turns.
};

extern "C" __global__ void __launch_bounds__(TIMES)
tide_tables(const Port* __restrict__ ports, float2* __restrict__ tables, int first_day) {
    // Each wave's amplitude, its phase at midnight and its radians per hour.
    __shared__ float3 today[WAVES];
    int t = threadIdx.x;
    const Port& port = ports[blockIdx.y];

    if (t < WAVES) {
        double day = first_day + (int)blockIdx.x;
        const Wave wave = CONSTITUENTS[t];
        double turns = -(double)port.lags[t], speed = 0.0;
#pragma unroll
        for (int k = 0; k < 4; k++) {
            turns += wave.doodson[k] * (ANGLES[k][0] + ANGLES[k][1] * day);
            speed += wave.doodson[k] * ANGLES[k][1];
        }
        float node = TAU * (float)(0.347346 - 0.000147094 * day);
        float amplitude = port.amplitudes[t] * (1.0f + wave.nodal * cosf(node));
        today[t] = make_float3(amplitude, TAU * (float)(turns - floor(turns)), TAU / 24.0f * (float)speed);
    }
    __syncthreads();

    float hour = t * (24.0f / TIMES);
    float height = port.mean_level, rise = 0.0f;
#pragma unroll
    for (int k = 0; k < WAVES; k++) {
        float3 wave = today[k];
        float s, c;
        sincosf(wave.y + wave.z * hour, &s, &c);
        height += wave.x * c;
        rise -= wave.x * wave.z * s;
    }
    tables[(blockIdx.y * gridDim.x + blockIdx.x) * TIMES + t] = make_float2(height, rise);
}
