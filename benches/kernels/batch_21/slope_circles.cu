// Bishop's factor of safety for trial slip circles through an embankment, a block to each cross-section.

constexpr int STATIONS = 65;
constexpr int SLICES = 20;
constexpr int ITERATIONS = 8;
// The unit weight of water, in kN per cubic metre.
constexpr float WATER = 9.81f;

struct Soil {
    float top, bottom, unit_weight, cohesion, friction;
};

struct Section {
    // The level of the ground at each metre.
    float ground[STATIONS];
    float water_table;
    // From the top down.
    Soil soils[3];
};

__device__ __forceinline__ float level(const Section& section, float x) {
    int station = min((int)x, STATIONS - 2);
    float left = section.ground[station], right = section.ground[station + 1];
    return left + (right - left) * (x - station);
}

// A trial is where the circle enters and leaves the ground, and how far its centre is from that chord, in chords.
extern "C" __global__ void __launch_bounds__(256)
slope_circles(const Section* __restrict__ sections, const float3* __restrict__ trials, float* __restrict__ factors) {
    const Section& section = sections[blockIdx.x];
    float3 trial = trials[threadIdx.x];
    float entry = trial.x, exit = trial.y, offset = trial.z;
    float crest = level(section, entry), toe = level(section, exit);
    float run = exit - entry, fall = crest - toe;
    float centre_x = entry + 0.5f * run + offset * fall, centre_y = toe + 0.5f * fall + offset * run;
    float radius = sqrtf((run * run + fall * fall) * (0.25f + offset * offset));
    float width = run / SLICES;

    float resistance[SLICES], cosines[SLICES], sin_friction[SLICES];
    float driving = 0.0f;
#pragma unroll
    for (int i = 0; i < SLICES; i++) {
        float x = entry + (i + 0.5f) * width;
        float sine = (centre_x - x) / radius;
        float cosine = sqrtf(1.0f - sine * sine);
        float surface = level(section, x), base = centre_y - radius * cosine;
        float stress = 0.0f, cohesion = 0.0f, friction = 0.0f;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            const Soil& soil = section.soils[k];
            stress += soil.unit_weight * fmaxf(fminf(surface, soil.top) - fmaxf(base, soil.bottom), 0.0f);
            // The strength is the mean over a shear band a metre thick.
            float share = fmaxf(fminf(base + 0.5f, soil.top) - fmaxf(base - 0.5f, soil.bottom), 0.0f);
            cohesion += share * soil.cohesion;
            friction += share * soil.friction;
        }
        float pore_pressure = WATER * fmaxf(fminf(section.water_table, surface) - base, 0.0f);
        resistance[i] = width * (cohesion + (stress - pore_pressure) * friction);
        cosines[i] = cosine;
        sin_friction[i] = sine * friction;
        driving += width * stress * sine;
    }

    float factor = 1.5f;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        float mobilised = 1.0f / factor, resisting = 0.0f;
#pragma unroll
        for (int i = 0; i < SLICES; i++)
            resisting += resistance[i] / fmaxf(cosines[i] + sin_friction[i] * mobilised, 0.2f);
        factor = resisting / driving;
    }
    factors[blockIdx.x * 256 + threadIdx.x] = factor;
}
