// Steps and activity from a wristband's accelerometer, a warp to each half minute.

constexpr int SAMPLES = 1536;
// Accelerations are in thousandths of gravity.
constexpr int GRAVITY = 1000;
// A step is a rise above the upper threshold after a dip below the lower.
constexpr int UPPER = 1150, LOWER = 920;
constexpr unsigned ALL = 0xffffffffu;

enum Activity { NOT_WORN, RESTING, LIGHT, WALKING, RUNNING };

// A reading is three axes, and the skin's temperature in hundredths of a degree.
// Gives the steps, the mean acceleration beyond gravity, the peak and the activity.
extern "C" __global__ void __launch_bounds__(256)
step_counts(const short4* __restrict__ readings, int4* __restrict__ summaries, int epochs) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= epochs) return;
    const short4* epoch = readings + (size_t)index * SAMPLES;
    unsigned before = (1u << lane) - 1;

    int steps = 0, effort = 0, peak = 0, skin = 0;
    bool has_dipped = false;
#pragma unroll 4
    for (int first = 0; first < SAMPLES; first += 32) {
        short4 r = epoch[first + lane];
        int magnitude = (int)sqrtf((float)(r.x * r.x + r.y * r.y + r.z * r.z));
        effort += max(magnitude - GRAVITY, 0);
        peak = max(peak, magnitude);
        skin += r.w;

        // Of two disjoint masks, the greater has the later sample.
        unsigned highs = __ballot_sync(ALL, magnitude > UPPER), lows = __ballot_sync(ALL, magnitude < LOWER);
        bool follows_dip = (highs | lows) & before ? (lows & before) > (highs & before) : has_dipped;
        steps += magnitude > UPPER && follows_dip;
        if (highs | lows) has_dipped = lows > highs;
    }

    steps = __reduce_add_sync(ALL, steps);
    peak = __reduce_max_sync(ALL, peak);
    effort = __reduce_add_sync(ALL, effort) / SAMPLES;
    skin = __reduce_add_sync(ALL, skin) / SAMPLES;
    Activity activity = effort < 15    ? (steps == 0 && skin < 2600 ? NOT_WORN : RESTING)
                        : steps < 30   ? LIGHT
                        : effort < 250 ? WALKING
                                       : RUNNING;
    if (lane == 0) summaries[index] = make_int4(steps, effort, peak, activity);
}
