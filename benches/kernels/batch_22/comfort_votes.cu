// Fanger's predicted mean vote on warmth, and the share of people dissatisfied, for each room and hour.

// Watts per square metre of skin at rest.
constexpr float MET = 58.15f;
constexpr int MAX_ITERATIONS = 20;

struct __align__(16) Climate {
    float air, radiant, air_speed, humidity;
};

enum Activity : unsigned char { RESTING, OFFICE, STANDING, WORKSHOP };

__device__ __forceinline__ float metabolism_of(Activity activity) {
    return MET * (activity == RESTING ? 0.9f : activity == OFFICE ? 1.2f : activity == STANDING ? 1.6f : 2.0f);
}

__device__ __forceinline__ float fourth(float x) { return (x * x) * (x * x); }

__device__ __forceinline__ float mean_vote(Climate climate, float metabolism, float clo) {
    float air = climate.air;
    float vapour = 1000.0f * climate.humidity * expf(16.6536f - 4030.183f / (air + 235.0f));
    float insulation = 0.155f * clo;
    float area = insulation <= 0.078f ? 1.0f + 1.29f * insulation : 1.05f + 0.645f * insulation;
    float skin = 35.7f - 0.028f * metabolism, forced = 12.1f * sqrtf(climate.air_speed);
    float walls = fourth(climate.radiant + 273.0f);

    // Newton's method finds the temperature at which the clothing loses what comes through it.
    float surface = 0.5f * (skin + air);
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        float natural = 2.38f * sqrtf(sqrtf(fabsf(surface - air))), kelvin = surface + 273.0f;
        float radiation = 3.96e-8f * (fourth(kelvin) - walls);
        float loss = area * (radiation + fmaxf(natural, forced) * (surface - air));
        float convection = natural > forced ? 1.25f * natural : forced;
        float slope = area * (4.0f * 3.96e-8f * (kelvin * kelvin * kelvin) + convection);
        float step = (surface - skin + insulation * loss) / (1.0f + insulation * slope);
        surface -= step;
        if (fabsf(step) < 1e-4f) break;
    }

    float losses = (skin - surface) / insulation + 3.05e-3f * (5733.0f - 6.99f * metabolism - vapour) +
                   0.42f * fmaxf(metabolism - MET, 0.0f) + 1.7e-5f * metabolism * (5867.0f - vapour) +
                   1.4e-3f * metabolism * (34.0f - air);
    return (0.303f * expf(-0.036f * metabolism) + 0.028f) * (metabolism - losses);
}

// `clothing` has what people wear on each day.
extern "C" __global__ void comfort_votes(const Climate* __restrict__ climates, const Activity* __restrict__ rooms,
                                         const float* __restrict__ clothing, float2* __restrict__ votes, int room_count,
                                         int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int hour = i / room_count, room = i % room_count;
    float vote = mean_vote(climates[i], metabolism_of(rooms[room]), clothing[hour / 24]);
    votes[i] = make_float2(vote, 1.0f - 0.95f * expf(-0.03353f * fourth(vote) - 0.2179f * (vote * vote)));
}
