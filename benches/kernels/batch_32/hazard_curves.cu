// Probabilistic seismic hazard. For each site, the chance that peak ground acceleration passes each of several levels,
// from a list of ruptures and a ground-motion model in the form of Boore and Atkinson's.

constexpr int LEVELS = 8;
constexpr float MAX_DISTANCE = 200.0f, HINGE_MAGNITUDE = 6.75f, SIGMA = 0.564f;
// Residuals end at three deviations, beyond each of which lies this much of a normal distribution.
constexpr float TRUNCATION = 3.0f, TAIL = 0.0013499f;

enum Mechanism { STRIKE_SLIP, NORMAL, REVERSE };

// A vertical plane, under a trace that runs from start along the unit vector strike. Lengths are in km.
struct __align__(16) Rupture {
    float2 start, strike;
    float length, magnitude, annual_rate;
    Mechanism mechanism;
};

struct Site {
    float x, y, vs30;
};

// The logarithm of the median acceleration on rock.
__device__ __forceinline__ float on_rock(const Rupture& rupture, float squared_distance) {
    const float style = rupture.mechanism == STRIKE_SLIP ? -0.5035f : rupture.mechanism == NORMAL ? -0.7547f : -0.5097f;
    const float below = fminf(rupture.magnitude - HINGE_MAGNITUDE, 0.0f);
    const float r = sqrtf(squared_distance + 1.8225f);
    const float path = (-0.6605f + 0.1197f * (rupture.magnitude - 4.5f)) * logf(r) - 0.01151f * (r - 1.0f);
    return style + below * (0.28805f - 0.10164f * below) + path;
}

__device__ __forceinline__ float exceedance(float deviations) {
    if (deviations >= TRUNCATION) return 0.0f;
    if (deviations <= -TRUNCATION) return 1.0f;
    return (0.5f * erfcf(deviations * 0.70710678f) - TAIL) * (1.0f / (1.0f - 2.0f * TAIL));
}

extern "C" __global__ void hazard_curves(const Site* __restrict__ sites, int site_count,
                                         const Rupture* __restrict__ ruptures, int rupture_count,
                                         float* __restrict__ curves, float years) {
    // The logarithms of accelerations that double from 0.01 g.
    constexpr float LOG_LEVELS[LEVELS] = {-4.605f, -3.912f, -3.219f, -2.526f, -1.833f, -1.139f, -0.446f, 0.247f};
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= site_count) return;
    const Site site = sites[i];
    // The linear amplification's logarithm, and how fast soft ground loses it under strong shaking.
    const float stiffness = logf(site.vs30 / 760.0f), linear = -0.36f * stiffness;
    const float softening = site.vs30 < 180.0f   ? -0.64f
                            : site.vs30 < 300.0f ? 0.9788f * logf(site.vs30 / 300.0f) - 0.14f
                            : site.vs30 < 760.0f ? 0.1506f * stiffness
                                                 : 0.0f;
    float rates[LEVELS] = {};
    for (int n = 0; n < rupture_count; n++) {
        const Rupture rupture = ruptures[n];
        const float dx = site.x - rupture.start.x, dy = site.y - rupture.start.y;
        const float along = fminf(fmaxf(dx * rupture.strike.x + dy * rupture.strike.y, 0.0f), rupture.length);
        const float ex = dx - along * rupture.strike.x, ey = dy - along * rupture.strike.y;
        const float squared_distance = ex * ex + ey * ey;
        if (squared_distance > MAX_DISTANCE * MAX_DISTANCE) continue;
        const float rock = on_rock(rupture, squared_distance);
        const float median = rock + linear + softening * fmaxf(rock + 2.303f, -0.511f);
#pragma unroll
        for (int k = 0; k < LEVELS; k++) {
            rates[k] += rupture.annual_rate * exceedance((LOG_LEVELS[k] - median) * (1.0f / SIGMA));
        }
    }
#pragma unroll
    for (int k = 0; k < LEVELS; k++) curves[i * LEVELS + k] = -expm1f(-rates[k] * years);
}
