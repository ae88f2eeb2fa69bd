// For each order of jobs through a line of machines, finds the move of one job that finishes the work soonest.

constexpr int THREADS = 256;
constexpr int MACHINES = 15;
constexpr int MAX_JOBS = 64;

// Where the job that ends at `place` was before the one at `from` was put in at `to`.
__device__ __forceinline__ int origin(int from, int to, int place) {
    if (place == to) return from;
    if (place >= from && place < to) return place + 1;
    if (place >= to && place <= from) return place - 1;
    return place;
}

// Gives the makespan, and the two places of the first move that reaches it.
extern "C" __global__ void __launch_bounds__(THREADS)
flow_shop(const unsigned* __restrict__ times, const unsigned char* __restrict__ orders,
          uint3* __restrict__ best_moves, int jobs) {
    __shared__ unsigned s_times[MAX_JOBS][MACHINES];
    __shared__ unsigned s_best[THREADS / 32];
    const int t = threadIdx.x;
    const unsigned char* order = orders + blockIdx.x * jobs;
    for (int i = t; i < jobs * MACHINES; i += THREADS) {
        const int place = i / MACHINES, machine = i % MACHINES;
        s_times[place][machine] = times[order[place] * MACHINES + machine];
    }
    __syncthreads();

    unsigned best = 0xffffffff;
    for (int number = t; number < jobs * jobs; number += THREADS) {
        const int from = number / jobs, to = number % jobs;
        if (from == to) continue;
        unsigned free_at[MACHINES] = {};
        for (int place = 0; place < jobs; place++) {
            const unsigned* row = s_times[origin(from, to, place)];
            unsigned done = 0;
#pragma unroll
            for (int machine = 0; machine < MACHINES; machine++) {
                done = max(done, free_at[machine]) + row[machine];
                free_at[machine] = done;
            }
        }
        best = min(best, free_at[MACHINES - 1] << 16 | from << 8 | to);
    }
    best = __reduce_min_sync(0xffffffff, best);
    if (t % 32 == 0) s_best[t / 32] = best;
    __syncthreads();
    if (t == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; warp++) best = min(best, s_best[warp]);
        best_moves[blockIdx.x] = make_uint3(best >> 16, best >> 8 & 0xff, best & 0xff);
    }
}
