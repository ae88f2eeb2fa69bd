// Meteorology: one step of Kessler's warm-rain microphysics, a thread for each column of air.

// Kelvins of warming for each g/kg that condenses.
constexpr float LATENT_HEATING = 2.49f;
constexpr float AUTOCONVERSION_THRESHOLD = 1.0f;

// A cell's departure from the reference potential temperature, and its water in g/kg.
struct __align__(16) Air {
    float theta, vapour, cloud, rain;
};

// The reference atmosphere at one height. Pressure is in hPa.
struct Level {
    float theta, exner, pressure, density, thickness;
};

// Lets rain fall through the cell, and returns the flux out of its floor.
__device__ __forceinline__ float sediment(Air &a, const Level &level, float inflow, float dt) {
    float mass = level.density * level.thickness;
    a.rain += dt * inflow / mass;
    if (a.rain <= 0.0f) return 0.0f;
    float speed = 36.34f * powf(1e-6f * level.density * a.rain, 0.1364f) * sqrtf(1.2f / level.density);
    a.rain /= 1.0f + dt * speed / level.thickness;
    return level.density * a.rain * speed;
}

// Turns cloud into rain.
__device__ __forceinline__ void coalesce(Air &a, float dt) {
    float converted = 1e-3f * dt * fmaxf(a.cloud - AUTOCONVERSION_THRESHOLD, 0.0f);
    float accretion = 2.2f * dt * powf(1e-3f * a.rain, 0.875f);
    float left = (a.cloud - converted) / (1.0f + accretion);
    a.rain += a.cloud - left;
    a.cloud = left;
}

// Condenses or evaporates water towards saturation.
__device__ __forceinline__ void adjust(Air &a, const Level &level, float dt) {
    float kelvins = level.exner * (level.theta + a.theta);
    float shifted = kelvins - 36.0f;
    float saturation = 3800.0f / level.pressure * expf(17.27f * (kelvins - 273.0f) / shifted);
    float slope = 4093.0f * LATENT_HEATING * saturation / (shifted * shifted);
    float excess = (a.vapour - saturation) / (1.0f + slope);
    float condensed = fmaxf(excess, -a.cloud);
    float evaporated = 0.0f;
    if (excess < condensed && a.rain > 0.0f) {
        float content = 1e-6f * level.density * a.rain;
        float ventilation = (1.6f + 124.9f * powf(content, 0.2046f)) * powf(content, 0.525f);
        float resistance = 5.4e5f + 2.55e9f / (level.pressure * saturation);
        float rate = 1e6f * (1.0f - a.vapour / saturation) * ventilation / (level.density * resistance);
        evaporated = fminf(fminf(dt * rate, condensed - excess), a.rain);
    }
    a.theta += LATENT_HEATING / level.exner * (condensed - evaporated);
    a.vapour += evaporated - condensed;
    a.cloud += condensed;
    a.rain -= evaporated;
}

extern "C" __global__ void warm_rain(const Air *__restrict__ air, const Level *__restrict__ levels,
                                     Air *__restrict__ next, int columns, float dt, int level_count) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    float flux = 0.0f;
    for (int k = level_count - 1; k >= 0; k--) {
        const Level level = levels[k];
        int index = k * columns + column;
        Air cell = air[index];
        flux = sediment(cell, level, flux, dt);
        coalesce(cell, dt);
        adjust(cell, level, dt);
        next[index] = cell;
    }
}
