// Counts each web site's page views and purchases in a span of time, and sketches its visitors with HyperLogLog.

constexpr int SITES = 256;
constexpr int PRECISION = 12;
constexpr int VIEW = 0;
constexpr int PURCHASE = 2;
constexpr int ROBOT = 1;

struct __align__(16) Event {
    unsigned long long visitor;
    unsigned time;
    unsigned short site;
    unsigned char kind, flags;
};

struct Report {
    unsigned views, purchases;
    unsigned registers[1 << PRECISION];
};

// MurmurHash3's finaliser.
__device__ __forceinline__ unsigned long long mix(unsigned long long key) {
    key = (key ^ key >> 33) * 0xff51afd7ed558ccdull;
    key = (key ^ key >> 33) * 0xc4ceb9fe1a85ec53ull;
    return key ^ key >> 33;
}

extern "C" __global__ void __launch_bounds__(SITES)
distinct_visitors(const Event* __restrict__ events, Report* __restrict__ reports, unsigned from, unsigned until,
                  int count) {
    __shared__ unsigned s_views[SITES], s_purchases[SITES];
    const int t = threadIdx.x;
    s_views[t] = 0;
    s_purchases[t] = 0;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + t; i < count; i += gridDim.x * blockDim.x) {
        const Event event = events[i];
        if ((event.flags & ROBOT) || event.time < from || event.time >= until) continue;
        const unsigned long long hash = mix(event.visitor);
        const unsigned rank = min(__clzll(hash << PRECISION), 64 - PRECISION) + 1;
        atomicMax(&reports[event.site].registers[hash >> (64 - PRECISION)], rank);
        if (event.kind == VIEW) {
            atomicAdd(&s_views[event.site], 1);
        } else if (event.kind == PURCHASE) {
            atomicAdd(&s_purchases[event.site], 1);
        }
    }
    __syncthreads();

    if (s_views[t] != 0) atomicAdd(&reports[t].views, s_views[t]);
    if (s_purchases[t] != 0) atomicAdd(&reports[t].purchases, s_purchases[t]);
}
