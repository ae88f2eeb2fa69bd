// A dictionary for MR fingerprinting, by extended phase graphs: a warp to each tissue, a lane to each order of
// dephasing.

struct Tissue {
    float t1, t2;
    // The flip angle that it gets, over the one intended.
    float transmit;
};

struct __align__(8) Pulse {
    float flip, repetition;
};

extern "C" __global__ void __launch_bounds__(128)
mri_fingerprints(const Tissue* __restrict__ tissues, const Pulse* __restrict__ pulses, float* __restrict__ signals,
                 float inversion_time, float echo_time, int entries, int length) {
    int entry = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (entry >= entries) return;
    const Tissue tissue = tissues[entry];
    float r1 = 1.0f / tissue.t1, r2 = 1.0f / tissue.t2, fading = expf(-echo_time * r2);
    // With every pulse about one axis, the states are real.
    float dephasing = 0.0f, rephasing = 0.0f;
    float longitudinal = lane == 0 ? 1.0f - 2.0f * expf(-inversion_time * r1) : 0.0f;

    for (int train = 0; train + 32 <= length; train += 32) {
        // Each lane prepares one pulse of the train, and keeps its echo.
        Pulse own = pulses[train + lane];
        float own_sin, own_cos, own_e1 = expf(-own.repetition * r1), own_e2 = expf(-own.repetition * r2), echo = 0.0f;
        sincosf(tissue.transmit * own.flip, &own_sin, &own_cos);
#pragma unroll
        for (int pulse = 0; pulse < 32; pulse++) {
            float sin = __shfl_sync(~0u, own_sin, pulse), cos = __shfl_sync(~0u, own_cos, pulse);
            float e1 = __shfl_sync(~0u, own_e1, pulse), e2 = __shfl_sync(~0u, own_e2, pulse);
            float mean = 0.5f * (dephasing + rephasing), half_gap = 0.5f * (dephasing - rephasing);
            float tipped = cos * mean + sin * longitudinal;
            longitudinal = cos * longitudinal - sin * mean;
            dephasing = tipped + half_gap;
            rephasing = tipped - half_gap;
            float heard = __shfl_sync(~0u, dephasing, 0);
            if (lane == pulse) echo = heard;

            longitudinal = e1 * longitudinal + (lane == 0 ? 1.0f - e1 : 0.0f);
            // The spoiler gradient moves each transverse state along by one order.
            float lower = __shfl_up_sync(~0u, e2 * dephasing, 1), higher = __shfl_down_sync(~0u, e2 * rephasing, 1);
            dephasing = lane == 0 ? higher : lower;
            rephasing = lane == 31 ? 0.0f : higher;
        }
        signals[entry * length + train + lane] = fading * echo;
    }
}
