// Lifts a parcel of surface air through each column of a weather forecast, to find the energy that a thunderstorm could
// release and the energy that holds it back. Units are SI.

constexpr float GAS_CONSTANT = 287.04f;
constexpr float HEAT_CAPACITY = 1005.7f;
constexpr float LATENT_HEAT = 2.501e6f;
// The molar mass of water over that of dry air.
constexpr float EPSILON = 0.622f;
constexpr float KAPPA = GAS_CONSTANT / HEAT_CAPACITY;
// Only air below this level inhibits convection.
constexpr float MID_LEVEL = 50000.0f;

struct __align__(8) Air {
    float temperature, mixing_ratio;
};

struct Indices {
    float available_energy, inhibition, cloud_base;
};

__device__ __forceinline__ Air saturated(float temperature, float pressure) {
    const float vapour = 611.2f * expf(17.67f * (temperature - 273.15f) / (temperature - 29.65f));
    return {temperature, EPSILON * vapour / (pressure - vapour)};
}

__device__ __forceinline__ float virtual_temperature(Air air) {
    return air.temperature * (1.0f + 0.608f * air.mixing_ratio);
}

// Bolton's temperature of condensation.
__device__ __forceinline__ float condenses_at(Air air, float pressure) {
    const float hectopascals = 0.01f * pressure * air.mixing_ratio / (EPSILON + air.mixing_ratio);
    return fminf(2840.0f / (3.5f * logf(air.temperature) - logf(hectopascals) - 4.805f) + 55.0f, air.temperature);
}

// How saturated air's temperature changes with the logarithm of its pressure.
__device__ __forceinline__ float moist_lapse(Air air) {
    const float t = air.temperature, latent = LATENT_HEAT * air.mixing_ratio;
    return (GAS_CONSTANT * t + latent) / (HEAT_CAPACITY + latent * (LATENT_HEAT * EPSILON / GAS_CONSTANT) / (t * t));
}

// One midpoint step along the pseudo-adiabat.
__device__ __forceinline__ Air lifted(Air air, float from, float to) {
    const float step = logf(to / from);
    const Air middle = saturated(air.temperature + 0.5f * step * moist_lapse(air), sqrtf(from * to));
    return saturated(air.temperature + step * moist_lapse(middle), to);
}

// `levels` has falling pressures, and `aloft` a map for each of them.
extern "C" __global__ void parcel_ascent(const float* __restrict__ levels, int level_count, const Air* __restrict__ aloft,
                                         const Air* __restrict__ surface, int columns,
                                         const float* __restrict__ surface_pressures, Indices* __restrict__ indices) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    const Air start = surface[column];
    const float ground = surface_pressures[column];
    const float condensation = condenses_at(start, ground);
    const float cloud_base = ground * powf(condensation / start.temperature, 1.0f / KAPPA);
    Air cloud = saturated(condensation, cloud_base);

    float below = ground, buoyancy_below = 0.0f, energy = 0.0f, lowest = 0.0f;
    Indices found = {0.0f, 0.0f, cloud_base};
    for (int level = 0; level < level_count; level++) {
        const float pressure = levels[level];
        if (pressure >= ground) continue;
        const Air around = aloft[level * columns + column];
        Air parcel = start;
        if (pressure >= cloud_base) {
            parcel.temperature *= powf(pressure / ground, KAPPA);
        } else {
            parcel = cloud = lifted(cloud, fminf(below, cloud_base), pressure);
        }
        const float buoyancy = virtual_temperature(parcel) - virtual_temperature(around);
        energy += 0.5f * GAS_CONSTANT * (buoyancy + buoyancy_below) * logf(below / pressure);
        lowest = fminf(lowest, energy);
        found.available_energy = fmaxf(found.available_energy, energy - lowest);
        if (pressure >= MID_LEVEL) found.inhibition = lowest;
        below = pressure;
        buoyancy_below = buoyancy;
    }
    indices[column] = found;
}
