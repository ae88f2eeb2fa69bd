// V-trace's value targets and advantages, for reinforcement learning from the rollouts of an older policy. A warp takes a
// rollout from its end, 32 steps at a time, and solves the recurrence by a scan of affine maps.

constexpr int ACTIONS = 6;
constexpr unsigned FULL = 0xffffffffu;

enum Outcome : unsigned short { CONTINUES, TERMINATED, TRUNCATED };

struct __align__(16) Step {
    float reward, value, behaviour;
    unsigned short action;
    Outcome outcome;
};

__device__ __forceinline__ float log_probability(const float* __restrict__ logits, int action) {
    float peak = -INFINITY, sum = 0.0f;
#pragma unroll
    for (int a = 0; a < ACTIONS; a++) peak = fmaxf(peak, logits[a]);
#pragma unroll
    for (int a = 0; a < ACTIONS; a++) sum += expf(logits[a] - peak);
    return logits[action] - peak - logf(sum);
}

// Rollouts have `length` steps, and `bootstraps` has the value of the state after each. A target is a value and an
// advantage.
extern "C" __global__ void __launch_bounds__(128)
    vtrace_targets(const Step* __restrict__ steps, const float* __restrict__ logits, const float* __restrict__ bootstraps,
                   int rollouts, float2* __restrict__ targets, int length, float discount, float lambda) {
    const int rollout = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (rollout >= rollouts) return;
    const float bootstrap = bootstraps[rollout];

    // The target less the value, at the step after those in hand.
    float carried = 0.0f;
    for (int done = 0; done < length; done += 32) {
        const int time = length - 1 - done - lane, i = rollout * length + time;
        float gain = 0.0f, error = 0.0f, value = 0.0f;
        if (time >= 0) {
            const Step step = steps[i];
            const float ratio = fminf(expf(log_probability(logits + i * ACTIONS, step.action) - step.behaviour), 1.0f);
            float future = step.outcome == TRUNCATED ? step.value : 0.0f;
            if (step.outcome == CONTINUES) {
                future = time + 1 < length ? steps[i + 1].value : bootstrap;
                gain = ratio * discount;
            }
            error = ratio * (fminf(fmaxf(step.reward, -1.0f), 1.0f) + discount * future - step.value);
            value = step.value;
        }

        float scale = lambda * gain, offset = error;
#pragma unroll
        for (int d = 1; d < 32; d *= 2) {
            const float a = __shfl_up_sync(FULL, scale, d), b = __shfl_up_sync(FULL, offset, d);
            if (lane >= d) {
                offset += scale * b;
                scale *= a;
            }
        }
        const float correction = scale * carried + offset;
        const float later = __shfl_up_sync(FULL, correction, 1);
        if (time >= 0) targets[i] = make_float2(value + correction, error + gain * (lane == 0 ? carried : later));
        carried = __shfl_sync(FULL, correction, 31);
    }
}
