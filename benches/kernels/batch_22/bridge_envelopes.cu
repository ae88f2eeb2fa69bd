// The greatest sagging and hogging moments that each weighed lorry causes at each section of a bridge.

constexpr int THREADS = 128;
constexpr int INTERVALS = 256;
constexpr int MAX_AXLES = 7;
// The metres that a lorry moves between trials.
constexpr float STRIDE = 0.5f;

struct Axle {
    // Metres behind the first.
    float offset;
    float load;
};

struct Lorry {
    int axle_count;
    float speed;
    Axle axles[MAX_AXLES];
};

extern "C" __global__ void __launch_bounds__(THREADS)
bridge_envelopes(const float* __restrict__ lines, const Lorry* __restrict__ lorries, float2* __restrict__ envelopes,
                 float deck, int positions, int count) {
    __shared__ float influence[INTERVALS + 1];
    int section = blockIdx.y;
    for (int k = threadIdx.x; k <= INTERVALS; k += THREADS) influence[k] = lines[section * (INTERVALS + 1) + k];
    __syncthreads();

    int index = blockIdx.x * THREADS + threadIdx.x;
    if (index >= count) return;
    const Lorry lorry = lorries[index];
    float scale = INTERVALS / deck, sagging = 0.0f, hogging = 0.0f;
    for (int position = 0; position < positions; position++) {
        float front = position * STRIDE, moment = 0.0f;
#pragma unroll
        for (int k = 0; k < MAX_AXLES; k++) {
            float at = (front - lorry.axles[k].offset) * scale;
            if (k < lorry.axle_count && at >= 0.0f && at < INTERVALS) {
                int node = (int)at;
                float left = influence[node], right = influence[node + 1];
                moment += lorry.axles[k].load * (left + (right - left) * (at - node));
            }
        }
        sagging = fmaxf(sagging, moment);
        hogging = fminf(hogging, moment);
    }

    float impact = 1.0f + 0.6f * lorry.speed / (deck + 38.0f);
    envelopes[section * count + index] = make_float2(impact * sagging, impact * hogging);
}
