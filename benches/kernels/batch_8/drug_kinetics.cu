// A simulated trial of a cancer drug: its levels in each patient, and the fall in neutrophils that it causes.
// A thread takes one patient through the schedule of their arm by Runge-Kutta steps.

enum { GUT, BLOOD, TISSUE, MARROW, YOUNG, OLDER, OLDEST, NEUTROPHILS, STATES };
enum Action : unsigned { TABLET, DRIP, REVIEW };

struct Patient {
    int arm;
    float absorption, volume, top_clearance, half_saturation, to_tissue, from_tissue;
    float baseline, maturation, toxicity, feedback;
};

struct Event { float hour; Action action; float value; };

__device__ __forceinline__ void rates(const Patient& p, const float* y, float drip, float* k) {
    float level = y[BLOOD] / p.volume;
    float absorbed = p.absorption * y[GUT];
    float exchanged = p.to_tissue * y[BLOOD] - p.from_tissue * y[TISSUE];
    float cleared = p.top_clearance * level / (p.half_saturation + level);
    float growth = (1.0f - p.toxicity * level) * powf(p.baseline / y[NEUTROPHILS], p.feedback);
    k[GUT] = -absorbed;
    k[BLOOD] = absorbed + drip - exchanged - cleared;
    k[TISSUE] = exchanged;
    k[MARROW] = p.maturation * y[MARROW] * (growth - 1.0f);
#pragma unroll
    for (int i = YOUNG; i < STATES; i++) k[i] = p.maturation * (y[i - 1] - y[i]);
}

__device__ __forceinline__ void ahead(const float* y, const float* k, float dt, float* out) {
#pragma unroll
    for (int i = 0; i < STATES; i++) out[i] = y[i] + dt * k[i];
}

__device__ __forceinline__ void step(const Patient& p, float* y, float drip, float dt) {
    float k1[STATES], k2[STATES], k3[STATES], k4[STATES], trial[STATES];
    rates(p, y, drip, k1);
    ahead(y, k1, 0.5f * dt, trial);
    rates(p, trial, drip, k2);
    ahead(y, k2, 0.5f * dt, trial);
    rates(p, trial, drip, k3);
    ahead(y, k3, dt, trial);
    rates(p, trial, drip, k4);
#pragma unroll
    for (int i = 0; i < STATES; i++) y[i] += dt * (1.0f / 6.0f) * (k1[i] + 2.0f * (k2[i] + k3[i]) + k4[i]);
}

// An outcome is the mean and the peak level, and the lowest and the last count of neutrophils.
extern "C" __global__ void drug_kinetics(const Patient* __restrict__ patients,
                                         const int* __restrict__ arm_starts, const Event* __restrict__ events,
                                         float4* __restrict__ outcomes, float longest_step, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Patient p = patients[i];

    float y[STATES];
#pragma unroll
    for (int s = 0; s < STATES; s++) y[s] = s < MARROW ? 0.0f : p.baseline;
    float hour = 0.0f, drip = 0.0f, scale = 1.0f;
    float area = 0.0f, peak = 0.0f, nadir = p.baseline;
    for (int e = arm_starts[p.arm], end = arm_starts[p.arm + 1]; e < end; e++) {
        Event event = events[e];
        float steps = ceilf((event.hour - hour) / longest_step);
        float dt = (event.hour - hour) / fmaxf(steps, 1.0f);
        for (int s = 0; s < (int)steps; s++) {
            float before = y[BLOOD];
            step(p, y, drip, dt);
            area += 0.5f * dt * (before + y[BLOOD]);
            peak = fmaxf(peak, y[BLOOD]);
            nadir = fminf(nadir, y[NEUTROPHILS]);
        }
        hour = event.hour;
        switch (event.action) {
            case TABLET: y[GUT] += scale * event.value; break;
            case DRIP: drip = scale * event.value; break;
            case REVIEW: scale = fminf(fmaxf(y[NEUTROPHILS] / event.value, 0.25f), 1.0f); break;
        }
    }
    outcomes[i] = make_float4(area / (hour * p.volume), peak / p.volume, nadir, y[NEUTROPHILS]);
}
