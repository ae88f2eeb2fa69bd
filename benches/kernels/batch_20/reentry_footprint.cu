// Where the fragments of a spacecraft that breaks up come down, a thread to each fragment.

constexpr float GRAVITY = 9.81f;
constexpr float EARTH_RADIUS = 6.371e6f;
constexpr float LAYER_DEPTH = 5000.0f;
constexpr float LONGEST_STEP = 4.0f;
constexpr int MOST_STEPS = 1000;

enum Shape : int { SPHERE, CYLINDER, PLATE };

// Downrange, crossrange and height, then their rates.
struct State {
    float x, y, z, u, v, w;
};

struct Fragment {
    State start;
    float area_per_mass;
    Shape shape;
};

struct __align__(16) Air {
    float log_density, sound_speed, wind_x, wind_y;
};

__device__ __forceinline__ State advance(State s, State r, float dt) {
    return {s.x + dt * r.x, s.y + dt * r.y, s.z + dt * r.z, s.u + dt * r.u, s.v + dt * r.v, s.w + dt * r.w};
}

// Gives the place of impact in kilometres, its time and its rate of descent.
extern "C" __global__ void reentry_footprint(const Air* __restrict__ levels, const Fragment* __restrict__ fragments,
                                             float4* __restrict__ impacts, int level_count, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Fragment fragment = fragments[i];
    float subsonic = fragment.shape == SPHERE ? 0.47f : fragment.shape == CYLINDER ? 0.75f : 1.1f;
    float supersonic = fragment.shape == SPHERE ? 0.92f : fragment.shape == CYLINDER ? 1.22f : 1.7f;

    // The state's derivative, and the share of its airspeed that the fragment loses in a second.
    auto rates = [&](State state, float& braking) -> State {
        float position = fmaxf(state.z, 0.0f) / LAYER_DEPTH;
        int layer = min((int)position, level_count - 2);
        const Air below = levels[layer], above = levels[layer + 1];
        auto mix = [&](float low, float high) { return low + (high - low) * (position - layer); };
        float ahead = state.u - mix(below.wind_x, above.wind_x), aside = state.v - mix(below.wind_y, above.wind_y);
        float speed = sqrtf(ahead * ahead + aside * aside + state.w * state.w);
        float s = __saturatef(speed / mix(below.sound_speed, above.sound_speed) - 0.5f);
        float drag = (subsonic + (supersonic - subsonic) * s * s * (3.0f - 2.0f * s)) * fragment.area_per_mass;
        braking = 0.5f * expf(mix(below.log_density, above.log_density)) * speed * drag;
        float lift = (state.u * state.u + state.v * state.v) / (EARTH_RADIUS + state.z);
        return {state.u, state.v, state.w, -braking * ahead, -braking * aside, lift - GRAVITY - braking * state.w};
    };

    State state = fragment.start;
    float time = 0.0f;
    for (int step = 0; step < MOST_STEPS; step++) {
        float braking;
        State first = rates(state, braking);
        float dt = fminf(0.3f / braking, LONGEST_STEP);
        State middle = rates(advance(state, first, 0.5f * dt), braking);
        float to_ground = state.z / -middle.z;
        bool lands = middle.z < 0.0f && to_ground <= dt;
        if (lands) dt = to_ground;
        state = advance(state, middle, dt);
        time += dt;
        if (lands) break;
    }
    impacts[i] = make_float4(1e-3f * state.x, 1e-3f * state.y, time, -state.w);
}
