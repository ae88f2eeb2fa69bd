// Insurance: what a tower of catastrophe layers pays and earns back in each simulated year, a warp for each year.

constexpr int LAYERS = 4;
constexpr unsigned EMPTY = 0xffffffffu;
constexpr unsigned FULL = 0xffffffffu;

// An event in a year, the part of the year then left, and a normal deviate for its severity.
struct Occurrence {
    unsigned event;
    float time_left, deviate;
};

// What an event does to the portfolio: a slot of a hash table whose size is a power of two.
struct __align__(16) Exposure {
    unsigned event;
    float median, spread, insured_value;
};

struct Layer {
    float retention, limit, annual_deductible, annual_limit, share, reinstatement_rate;
};

__device__ __forceinline__ float excess(float loss, float retention, float limit) {
    return fminf(fmaxf(loss - retention, 0.0f), limit);
}

__device__ __forceinline__ bool find(const Exposure *__restrict__ table, int slots, unsigned event,
                                     Exposure &entry) {
    for (int slot = (event * 0x9e3779b1u) >> 8;; slot++) {
        entry = table[slot & (slots - 1)];
        if (entry.event == event) return true;
        if (entry.event == EMPTY) return false;
    }
}

extern "C" __global__ void reinsurance_years(const int *__restrict__ year_starts,
                                             const Occurrence *__restrict__ occurrences,
                                             const Exposure *__restrict__ table, const Layer *__restrict__ layers,
                                             float2 *__restrict__ results, int slots, int years) {
    int year = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (year >= years) return;
    int end = year_starts[year + 1];

    float eroded[LAYERS] = {};
    float paid = 0.0f, premium = 0.0f;
    for (int batch = year_starts[year]; batch < end; batch += 32) {
        float loss = 0.0f, time_left = 0.0f;
        if (batch + lane < end) {
            Occurrence occurrence = occurrences[batch + lane];
            Exposure exposure;
            if (find(table, slots, occurrence.event, exposure)) {
                loss = fminf(exposure.median * expf(exposure.spread * occurrence.deviate), exposure.insured_value);
                time_left = occurrence.time_left;
            }
        }
#pragma unroll
        for (int l = 0; l < LAYERS; l++) {
            const Layer &layer = layers[l];
            float claim = excess(loss, layer.retention, layer.limit);
            if (!__any_sync(FULL, claim > 0.0f)) continue;
            // Annual terms apply to the claims in the order of their dates.
            float sum = claim;
#pragma unroll
            for (int offset = 1; offset < 32; offset <<= 1) {
                float earlier = __shfl_up_sync(FULL, sum, offset);
                if (lane >= offset) sum += earlier;
            }
            float after = eroded[l] + sum;
            auto within = [&](float limit) {
                return excess(after, layer.annual_deductible, limit) -
                       excess(after - claim, layer.annual_deductible, limit);
            };
            paid += layer.share * within(layer.annual_limit);
            float reinstated = within(layer.annual_limit - layer.limit);
            premium += layer.share * layer.reinstatement_rate * time_left * reinstated;
            eroded[l] = __shfl_sync(FULL, after, 31);
        }
    }
#pragma unroll
    for (int offset = 16; offset > 0; offset >>= 1) {
        paid += __shfl_xor_sync(FULL, paid, offset);
        premium += __shfl_xor_sync(FULL, premium, offset);
    }
    if (lane == 0) results[year] = make_float2(paid, premium);
}
