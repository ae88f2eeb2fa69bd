// The peak power of partly shaded strings of solar panels. A warp has a string, and a lane one current.

constexpr int PANELS = 12;
constexpr int NEWTON_STEPS = 4;
constexpr float REFERENCE_KELVIN = 298.15f;
// The voltage across a panel whose bypass diodes conduct.
constexpr float BYPASS = -1.5f;

// A single-diode model under standard conditions.
struct Model {
    float light_current, dark_current, thermal_voltage, series, shunt, current_per_kelvin;
};

struct Exposure {
    float suns, kelvin;
};

struct Chain {
    int model;
    Exposure panels[PANELS];
};

__device__ __forceinline__ float photocurrent(const Model& model, Exposure exposure) {
    return exposure.suns * (model.light_current + model.current_per_kelvin * (exposure.kelvin - REFERENCE_KELVIN));
}

__device__ __forceinline__ float panel_voltage(const Model& model, Exposure exposure, float current) {
    float warmth = exposure.kelvin / REFERENCE_KELVIN;
    float dark = model.dark_current * (warmth * warmth * warmth) * expf(43.6f * (1.0f - 1.0f / warmth));
    float thermal = model.thermal_voltage * warmth;
    float leak = thermal * exposure.suns / model.shunt;
    float surplus = photocurrent(model, exposure) - current;

    // The junction's voltage in thermal voltages, starting from what it would be without the shunt.
    float junction = logf(fmaxf(surplus, 0.0f) / dark + 1.0f);
#pragma unroll
    for (int step = 0; step < NEWTON_STEPS; step++) {
        float diode = dark * expf(junction);
        junction += (surplus + dark - diode - leak * junction) / (diode + leak);
    }
    return fmaxf(thermal * junction - current * model.series, BYPASS);
}

// Gives each string's peak power in tens of watts, and its voltage with no load.
extern "C" __global__ void __launch_bounds__(128)
solar_strings(const Model* __restrict__ models, const Chain* __restrict__ chains, float2* __restrict__ yields,
              int count) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= count) return;
    const Chain& chain = chains[index];
    const Model model = models[chain.model];

    float brightest = 0.0f;
#pragma unroll
    for (int k = 0; k < PANELS; k++) brightest = fmaxf(brightest, photocurrent(model, chain.panels[k]));
    float current = brightest * lane / 32.0f;
    float voltage = 0.0f;
    for (int k = 0; k < PANELS; k++) voltage += panel_voltage(model, chain.panels[k], current);
    float peak = current * voltage;
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) peak = fmaxf(peak, __shfl_xor_sync(0xffffffffu, peak, bit));
    if (lane == 0) yields[index] = make_float2(0.1f * peak, voltage);
}
