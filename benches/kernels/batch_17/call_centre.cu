// Days at a call centre whose agents have different skills, a thread to each day. Times are in seconds.

constexpr int AGENTS = 12;
constexpr int HOURS = 10;
// A call that is answered this soon meets the service level.
constexpr unsigned TARGET = 20;
constexpr unsigned WRAP_UP = 30;

enum Topic { BILLING, SALES, FAULTS };

struct Shift {
    unsigned start, end;
    // A bit for each topic.
    unsigned skills;
};

struct Day {
    unsigned prompt, late, abandoned, waited;
};

__device__ __forceinline__ unsigned pcg(unsigned long long& state) {
    unsigned long long old = state;
    state = old * 6364136223846793005ull + 1442695040888963407ull;
    unsigned mixed = (old >> 18 ^ old) >> 27;
    return __funnelshift_r(mixed, mixed, old >> 59);
}

// `exponential` and `lognormal` are the quantiles of distributions whose mean is 1,024.
extern "C" __global__ void call_centre(const Shift* __restrict__ rosters, const unsigned* __restrict__ mean_gaps,
                                       const unsigned* __restrict__ exponential,
                                       const unsigned* __restrict__ lognormal, Day* __restrict__ days, int repeats,
                                       unsigned seed, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Shift* roster = rosters + index / repeats * AGENTS;
    unsigned long long state = ((unsigned long long)seed << 32 | index) * 0x9e3779b97f4a7c15ull;

    unsigned free_at[AGENTS];
#pragma unroll
    for (int a = 0; a < AGENTS; a++) free_at[a] = roster[a].start;
    Day day = {};
    for (unsigned now = 0; now < 3600 * HOURS;) {
        unsigned draws = pcg(state), draw = draws & 255;
        Topic topic = draw < 128 ? BILLING : draw < 192 ? SALES : FAULTS;
        unsigned mean_length = topic == BILLING ? 240 : topic == SALES ? 360 : 600;
        unsigned mean_patience = topic == BILLING ? 150 : topic == SALES ? 60 : 300;
        unsigned patience = exponential[draws >> 16 & 255] * mean_patience / 1024;

        // The call goes to whoever has been idle longest, or will be free first.
        int agent = -1;
        unsigned first = ~0u;
#pragma unroll
        for (int a = 0; a < AGENTS; a++) {
            if ((roster[a].skills >> topic & 1) && max(now, free_at[a]) < roster[a].end && free_at[a] < first) {
                first = free_at[a];
                agent = a;
            }
        }
        if (first <= now + patience) {
            unsigned wait = max(first, now) - now;
            unsigned done = now + wait + lognormal[draws >> 8 & 255] * mean_length / 1024 + WRAP_UP;
#pragma unroll
            for (int a = 0; a < AGENTS; a++) {
                if (a == agent) free_at[a] = done;
            }
            day.waited += wait;
            if (wait <= TARGET) day.prompt++;
            else day.late++;
        } else {
            day.abandoned++;
            day.waited += patience;
        }
        now += 1 + exponential[draws >> 24] * mean_gaps[now / 3600] / 1024;
    }
    days[index] = day;
}
