// Cox's score test of whether each biomarker predicts survival in a clinical trial, a warp to each marker.

enum Outcome : unsigned char { CENSORED, DIED };

// The patients come longest followed first, so each was at risk together with all those before.
extern "C" __global__ void __launch_bounds__(128)
survival_markers(const float* __restrict__ levels, const Outcome* __restrict__ outcomes, float* __restrict__ scores,
                 int patients, int markers) {
    int marker = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (marker >= markers) return;
    const float* row = levels + (size_t)marker * patients;

    float earlier_first = 0.0f, earlier_second = 0.0f, score = 0.0f, information = 0.0f;
    for (int start = 0; start < patients; start += 32) {
        int patient = start + lane;
        float level = patient < patients ? row[patient] : 0.0f;
        // Sums of the level and its square over the patients still at risk.
        float first = level, second = level * level;
#pragma unroll
        for (int distance = 1; distance < 32; distance <<= 1) {
            float a = __shfl_up_sync(~0u, first, distance), b = __shfl_up_sync(~0u, second, distance);
            if (lane >= distance) {
                first += a;
                second += b;
            }
        }
        first += earlier_first;
        second += earlier_second;
        if (patient < patients && outcomes[patient] == DIED) {
            float share = 1.0f / (patient + 1);
            float mean = first * share;
            score += level - mean;
            information += second * share - mean * mean;
        }
        earlier_first = __shfl_sync(~0u, first, 31);
        earlier_second = __shfl_sync(~0u, second, 31);
    }

#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) {
        score += __shfl_xor_sync(~0u, score, bit);
        information += __shfl_xor_sync(~0u, information, bit);
    }
    if (lane == 0) scores[marker] = score / sqrtf(information);
}
