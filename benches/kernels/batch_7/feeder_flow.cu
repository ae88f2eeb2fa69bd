// Power flow on a radial distribution feeder by backward and forward sweeps. A thread solves one time step.

constexpr int MAX_BUSES = 72, MAX_SWEEPS = 20;
constexpr float TOLERANCE = 1e-5f;

enum Load { CONSTANT_POWER, CONSTANT_CURRENT, CONSTANT_IMPEDANCE, INVERTER };

// A bus and the line that feeds it, per unit. Bus 0 is the substation, and a parent comes before its children.
struct Bus {
    float2 impedance, rated;
    int parent, profile;
    Load load;
    float ampacity;
};

__device__ __forceinline__ float norm2(float2 a) { return a.x * a.x + a.y * a.y; }
__device__ __forceinline__ float2 conjugate(float2 a) { return make_float2(a.x, -a.y); }
__device__ __forceinline__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
__device__ __forceinline__ float2 operator-(float2 a, float2 b) { return make_float2(a.x - b.x, a.y - b.y); }
__device__ __forceinline__ float2 operator*(float2 a, float b) { return make_float2(a.x * b, a.y * b); }
__device__ __forceinline__ float2 operator*(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ __forceinline__ float2 draw(const Bus &bus, float2 voltage, float level) {
    float square = norm2(voltage);
    float2 power;
    switch (bus.load) {
    case CONSTANT_POWER: power = bus.rated * level; break;
    case CONSTANT_CURRENT: power = bus.rated * (level * sqrtf(square)); break;
    case CONSTANT_IMPEDANCE: power = bus.rated * (level * square); break;
    default:
        float droop = fminf(fmaxf(20.0f * (sqrtf(square) - 1.0f), -1.0f), 1.0f);
        power = make_float2(-bus.rated.x * level, bus.rated.y * droop);
    }
    return conjugate(power) * voltage * (1.0f / square);
}

extern "C" __global__ void feeder_flow(const Bus *__restrict__ buses, const float *__restrict__ profiles,
                                       const float *__restrict__ taps, float4 *__restrict__ summaries,
                                       int bus_count, int steps) {
    int step = blockIdx.x * blockDim.x + threadIdx.x;
    if (step >= steps) return;
    float2 voltages[MAX_BUSES], currents[MAX_BUSES];
    float tap = taps[step];
    for (int i = 0; i < bus_count; i++) voltages[i] = make_float2(tap, 0.0f);

    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        for (int i = 0; i < bus_count; i++)
            currents[i] = draw(buses[i], voltages[i], profiles[buses[i].profile * steps + step]);
        for (int i = bus_count - 1; i > 0; i--) {
            int parent = buses[i].parent;
            currents[parent] = currents[parent] + currents[i];
        }
        float change = 0.0f;
        for (int i = 1; i < bus_count; i++) {
            float2 voltage = voltages[buses[i].parent] - buses[i].impedance * currents[i];
            change = fmaxf(change, norm2(voltage - voltages[i]));
            voltages[i] = voltage;
        }
        if (change < TOLERANCE * TOLERANCE) break;
    }

    float losses = 0.0f, lowest = INFINITY, loading = 0.0f;
    for (int i = 1; i < bus_count; i++) {
        float square = norm2(currents[i]);
        losses += buses[i].impedance.x * square;
        lowest = fminf(lowest, norm2(voltages[i]));
        loading = fmaxf(loading, sqrtf(square) / buses[i].ampacity);
    }
    summaries[step] = make_float4((voltages[0] * conjugate(currents[0])).x, losses, sqrtf(lowest), loading);
}
