// The yield of wind farms under Gaussian wakes. A warp takes one layout in one direction, and a lane one turbine.

constexpr int TURBINES = 32, SPEEDS = 6;
constexpr unsigned ALL = 0xffffffff;

// A turbine's behaviour at a whole number of metres a second.
struct __align__(8) Operation {
    float power, thrust;
};

struct Wind {
    float speed, probability;
};

// One direction of the wind rose.
struct Sector {
    float bearing, turbulence;
    Wind winds[SPEEDS];
};

__device__ __forceinline__ Operation operate(const Operation *__restrict__ curve, int points, float speed) {
    int below = min((int)speed, points - 2);
    Operation a = curve[below], b = curve[below + 1];
    float share = speed - below;
    return {a.power + share * (b.power - a.power), a.thrust + share * (b.thrust - a.thrust)};
}

// What the wakes so far have done to a turbine's wind, each as a square.
struct Inflow {
    float deficit = 0.0f, turbulence = 0.0f;

    __device__ float speed(float free) const { return free * fmaxf(1.0f - sqrtf(deficit), 0.0f); }

    // Distances are in rotor diameters.
    __device__ void add_wake(float behind, float aside, float thrust, float intensity) {
        float root = sqrtf(1.0f - thrust);
        float width = (0.38f * intensity + 0.004f) * behind + 0.2f * sqrtf(0.5f * (1.0f + root) / root);
        float spread = 1.0f / (width * width);
        float shape = fminf(behind, 1.0f) * expf(-0.5f * aside * aside * spread);
        float lost = shape * (1.0f - sqrtf(fmaxf(1.0f - 0.125f * thrust * spread, 0.1f)));
        float added = shape / (1.5f + 0.8f * behind / sqrtf(thrust));
        deficit += lost * lost;
        turbulence = fmaxf(turbulence, added * added);
    }
};

extern "C" __global__ void __launch_bounds__(128)
    wind_wakes(const float2 *__restrict__ layouts, const Sector *__restrict__ rose,
               const Operation *__restrict__ curve, float *__restrict__ yields, int sectors, int points, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int farm = i / 32, lane = i % 32;
    float2 site = layouts[farm / sectors * TURBINES + lane];
    const Sector &sector = rose[farm % sectors];
    float sine, cosine;
    sincosf(sector.bearing, &sine, &cosine);
    float along = site.x * cosine + site.y * sine, across = site.y * cosine - site.x * sine;

    int rank = 0;
#pragma unroll
    for (int other = 0; other < TURBINES; other++) {
        float theirs = __shfl_sync(ALL, along, other);
        rank += theirs < along || (theirs == along && other < lane);
    }

    float total = 0.0f, ambient = sector.turbulence;
    for (int w = 0; w < SPEEDS; w++) {
        const Wind wind = sector.winds[w];
        Inflow inflow;
        for (int turn = 0; turn < TURBINES - 1; turn++) {
            int source = __ffs(__ballot_sync(ALL, rank == turn)) - 1;
            float speed = __shfl_sync(ALL, inflow.speed(wind.speed), source);
            float added = __shfl_sync(ALL, inflow.turbulence, source);
            float behind = along - __shfl_sync(ALL, along, source);
            float aside = across - __shfl_sync(ALL, across, source);
            if (behind > 0.0f)
                inflow.add_wake(behind, aside, operate(curve, points, speed).thrust,
                                sqrtf(ambient * ambient + added));
        }
        total += wind.probability * operate(curve, points, inflow.speed(wind.speed)).power;
    }
    yields[i] = total;
}
