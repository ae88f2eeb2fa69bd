// The simulated log-likelihood of a panel mixed logit model of travel choices, and its gradient. A warp takes one
// respondent, and its lanes share out the draws of that person's tastes.

constexpr int MODES = 4, ATTRIBUTES = 5;
// The tastes for cost and time are negative lognormal; those for waiting, changes and comfort are normal.
constexpr int LOGNORMAL = 2;

struct Taste {
    float mean, spread;
};

struct Situation {
    float modes[MODES][ATTRIBUTES];
    unsigned available;
    int chosen;
};

__device__ __forceinline__ float warp_sum(float x) {
#pragma unroll
    for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(0xffffffffu, x, d);
    return x;
}

// The probability of the choice that was made. Adds the gradient of its logarithm to score.
__device__ __forceinline__ float probability(const Situation& s, const float (&coefficients)[ATTRIBUTES],
                                             float (&score)[ATTRIBUTES]) {
    float weights[MODES], best = -INFINITY;
#pragma unroll
    for (int m = 0; m < MODES; m++) {
        float utility = 0.0f;
#pragma unroll
        for (int k = 0; k < ATTRIBUTES; k++) utility += s.modes[m][k] * coefficients[k];
        weights[m] = (s.available >> m) & 1 ? utility : -INFINITY;
        best = fmaxf(best, weights[m]);
    }
    float total = 0.0f, chosen = 0.0f;
#pragma unroll
    for (int m = 0; m < MODES; m++) {
        weights[m] = expf(weights[m] - best);
        total += weights[m];
        if (m == s.chosen) chosen = weights[m];
    }
    const float scale = 1.0f / total;
#pragma unroll
    for (int k = 0; k < ATTRIBUTES; k++) {
        float expected = 0.0f;
#pragma unroll
        for (int m = 0; m < MODES; m++) expected += s.modes[m][k] * weights[m];
        score[k] += s.modes[s.chosen][k] - expected * scale;
    }
    return chosen * scale;
}

// A respondent's results are the log-likelihood, and then its slopes by each taste's mean and spread.
extern "C" __global__ void mixed_logit(const Situation* __restrict__ situations, const int* __restrict__ starts,
                                       const Taste* __restrict__ tastes, const float* __restrict__ draws,
                                       float* __restrict__ results, int people, int draws_each) {
    const int person = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (person >= people) return;
    const int start = starts[person], end = starts[person + 1];
    float likelihood = 0.0f, slopes[2 * ATTRIBUTES] = {};

    for (int d = lane; d < draws_each; d += 32) {
        const float* draw = draws + (person * draws_each + d) * ATTRIBUTES;
        float coefficients[ATTRIBUTES], score[ATTRIBUTES] = {}, joint = 1.0f;
#pragma unroll
        for (int k = 0; k < ATTRIBUTES; k++) {
            const float normal = tastes[k].mean + tastes[k].spread * draw[k];
            coefficients[k] = k < LOGNORMAL ? -expf(normal) : normal;
        }
        for (int s = start; s < end; s++) joint *= probability(situations[s], coefficients, score);
        likelihood += joint;
#pragma unroll
        for (int k = 0; k < ATTRIBUTES; k++) {
            const float slope = k < LOGNORMAL ? joint * score[k] * coefficients[k] : joint * score[k];
            slopes[2 * k] += slope;
            slopes[2 * k + 1] += slope * draw[k];
        }
    }

    likelihood = warp_sum(likelihood);
#pragma unroll
    for (int k = 0; k < 2 * ATTRIBUTES; k++) slopes[k] = warp_sum(slopes[k]);
    if (lane == 0) {
        float* result = results + person * (1 + 2 * ATTRIBUTES);
        result[0] = logf(likelihood / draws_each);
#pragma unroll
        for (int k = 0; k < 2 * ATTRIBUTES; k++) result[1 + k] = slopes[k] / likelihood;
    }
}
