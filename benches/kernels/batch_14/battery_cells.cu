// The voltage of each lithium-ion cell of a fleet over a drive cycle, by a single-particle model with heating.

constexpr int SHELLS = 12;
constexpr float ROOM = 298.15f;
// Twice the gas constant over Faraday's.
constexpr float VOLTS_PER_KELVIN = 1.7235e-4f;

struct Electrode {
    // The share of its sites that lithium fills at first.
    float filled;
    // Over the square of a shell's thickness.
    float diffusivity;
    // In coulombs.
    float capacity;
    float exchange_current;
};

struct __align__(16) Cell {
    Electrode anode, cathode;
    float resistance, heat_capacity, cooling, ambient;
};

// An implicit step of diffusion in a sphere, by the Thomas algorithm. `gain` is the rise in the mean concentration.
__device__ __forceinline__ void diffuse(float (&c)[SHELLS], float rate, float gain) {
    float upper[SHELLS], last_upper = 0.0f, last_value = 0.0f;
#pragma unroll
    for (int i = 0; i < SHELLS; i++) {
        bool is_surface = i == SHELLS - 1;
        float volume = (3 * i * (i + 1) + 1) / 3.0f;
        float inner = rate * (i * i);
        float outer = is_surface ? 0.0f : rate * ((i + 1) * (i + 1));
        float source = is_surface ? gain * (SHELLS * SHELLS * SHELLS / 3.0f) : 0.0f;
        float pivot = 1.0f / (volume + inner + outer - inner * last_upper);
        last_upper = upper[i] = outer * pivot;
        last_value = c[i] = (volume * c[i] + source + inner * last_value) * pivot;
    }
#pragma unroll
    for (int i = SHELLS - 2; i >= 0; i--) c[i] += upper[i] * c[i + 1];
}

__device__ __forceinline__ float surface(const float (&c)[SHELLS]) {
    return fminf(fmaxf(1.5f * c[SHELLS - 1] - 0.5f * c[SHELLS - 2], 0.001f), 0.999f);
}

__device__ __forceinline__ float graphite_potential(float x) {
    return 0.2482f + 1.9793f * expf(-39.3631f * x) - 0.0909f * tanhf(29.8538f * (x - 0.1234f)) -
           0.0448f * tanhf(14.9159f * (x - 0.2769f));
}

__device__ __forceinline__ float oxide_potential(float x) { return ((-1.72f * x + 3.91f) * x - 3.72f) * x + 5.02f; }

// `voltages` has a row for each step of `currents`, which are positive in discharge.
extern "C" __global__ void battery_cells(const Cell* __restrict__ cells, const float* __restrict__ currents,
                                         float* __restrict__ voltages, float dt, int count, int steps) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Cell cell = cells[index];
    float anode[SHELLS], cathode[SHELLS];
#pragma unroll
    for (int i = 0; i < SHELLS; i++) anode[i] = cell.anode.filled, cathode[i] = cell.cathode.filled;
    float temperature = cell.ambient;

    for (int step = 0; step < steps; step++) {
        float current = currents[step];
        float activity = expf(4000.0f * (1.0f / ROOM - 1.0f / temperature));
        diffuse(anode, cell.anode.diffusivity * activity * dt, -current * dt / cell.anode.capacity);
        diffuse(cathode, cell.cathode.diffusivity * activity * dt, current * dt / cell.cathode.capacity);

        auto overpotential = [&](const Electrode& electrode, float x) {
            float exchange = electrode.exchange_current * activity * sqrtf(x * (1.0f - x));
            return VOLTS_PER_KELVIN * temperature * asinhf(current / (2.0f * exchange));
        };
        float x = surface(anode), y = surface(cathode);
        float loss = overpotential(cell.anode, x) + overpotential(cell.cathode, y) + current * cell.resistance;
        voltages[step * count + index] = oxide_potential(y) - graphite_potential(x) - loss;
        temperature += dt * (current * loss - cell.cooling * (temperature - cell.ambient)) / cell.heat_capacity;
    }
}
