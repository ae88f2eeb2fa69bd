// A season of each field's water balance and growth, with Penman-Monteith evaporation and a layered soil.

constexpr int LAYERS = 4;

struct Weather {
    float temperature, humidity, radiation, wind, rain;
};

enum Crop : int { WHEAT, MAIZE, SOYBEAN };

struct Traits {
    float base_temperature, degree_days, root_depth;
    // Grams of grain from a square metre for each millimetre transpired.
    float productivity;
};

__constant__ Traits TRAITS[3] = {
    {0.0f, 2200.0f, 1300.0f, 1.6f}, {8.0f, 1500.0f, 1500.0f, 2.9f}, {6.0f, 1650.0f, 1100.0f, 0.9f}};

struct Field {
    int station, sowing_day;
    Crop crop;
    // Metres above the station.
    float height;
    // Water that the soil can hold for roots, as a share of its volume.
    float capacity;
    // The retention of the curve-number method, in millimetres.
    float retention;
};

// FAO-56's reference evapotranspiration, in millimetres.
__device__ float reference_demand(const Weather& day, float temperature) {
    constexpr float PSYCHROMETRIC = 0.066f;
    float inverse = 1.0f / (temperature + 237.3f);
    float saturation = 0.6108f * expf(17.27f * temperature * inverse);
    float slope = 4098.0f * saturation * inverse * inverse;
    float drying = 900.0f / (temperature + 273.0f) * day.wind * saturation * (1.0f - day.humidity);
    return (0.408f * slope * day.radiation + PSYCHROMETRIC * drying) /
           (slope + PSYCHROMETRIC * (1.0f + 0.34f * day.wind));
}

// Each result is the yield, and the water transpired, run off and drained.
extern "C" __global__ void crop_water(const Weather* __restrict__ weather, const Field* __restrict__ fields,
                                      float4* __restrict__ seasons, int days, int count) {
    // Of each layer of soil, in millimetres.
    const float TOP[LAYERS] = {0.0f, 150.0f, 400.0f, 800.0f}, THICKNESS[LAYERS] = {150.0f, 250.0f, 400.0f, 700.0f};
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Field field = fields[index];
    const Traits crop = TRAITS[field.crop];
    float limits[LAYERS], water[LAYERS];
#pragma unroll
    for (int k = 0; k < LAYERS; k++) {
        limits[k] = field.capacity * THICKNESS[k];
        water[k] = 0.7f * limits[k];
    }
    float maturity = 0.0f, transpired = 0.0f, runoff = 0.0f, drained = 0.0f;

    for (int d = field.sowing_day; d < days; d++) {
        const Weather day = weather[field.station * days + d];
        float temperature = day.temperature - 0.0065f * field.height;
        maturity += fmaxf(fminf(temperature, 30.0f) - crop.base_temperature, 0.0f) / crop.degree_days;
        float canopy = fminf(fmaxf(fminf(2.5f * maturity, 5.0f * (1.0f - maturity)), 0.0f), 0.95f);
        float roots = crop.root_depth * fminf(0.1f + 1.5f * maturity, 1.0f);

        if (day.rain > 0.0f) {
            float excess = fmaxf(day.rain - 0.2f * field.retention, 0.0f);
            float lost = excess * excess / (excess + field.retention), inflow = day.rain - lost;
            runoff += lost;
#pragma unroll
            for (int k = 0; k < LAYERS; k++) {
                float total = water[k] + inflow;
                water[k] = fminf(total, limits[k]);
                inflow = total - water[k];
            }
            drained += inflow;
        }

        float demand = reference_demand(day, temperature);
        water[0] -= water[0] * fminf(0.5f * (1.0f - canopy) * demand / limits[0], 1.0f);
        float thirst = 1.1f * canopy * demand / roots;
#pragma unroll
        for (int k = 0; k < LAYERS; k++) {
            float comfort = fminf(2.0f * water[k] / limits[k], 1.0f);
            float uptake = fminf(thirst * fminf(fmaxf(roots - TOP[k], 0.0f), THICKNESS[k]) * comfort, water[k]);
            water[k] -= uptake;
            transpired += uptake;
        }
    }
    seasons[index] = make_float4(crop.productivity * transpired * fminf(maturity, 1.0f), transpired, runoff, drained);
}
