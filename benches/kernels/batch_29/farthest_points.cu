// Farthest point sampling, with which networks for 3-D perception thin a point cloud. A block has a cloud, and again
// and again picks the point that is farthest from all that it has picked.

constexpr int THREADS = 512;
constexpr int WARPS = THREADS / 32;
constexpr int PER_THREAD = 8;

struct __align__(8) Candidate {
    float distance;
    int index;
};

// The farthest in each run of WIDTH lanes. Of two that are equally far, the earlier.
template <int WIDTH>
__device__ __forceinline__ Candidate farthest(Candidate best) {
#pragma unroll
    for (int step = WIDTH / 2; step > 0; step /= 2) {
        const float distance = __shfl_xor_sync(0xffffffffu, best.distance, step);
        const int index = __shfl_xor_sync(0xffffffffu, best.index, step);
        if (distance > best.distance || (distance == best.distance && index < best.index)) best = {distance, index};
    }
    return best;
}

// A cloud has at most THREADS * PER_THREAD points, and its first is picked first.
extern "C" __global__ void __launch_bounds__(THREADS)
    farthest_points(const float3* __restrict__ points, const int* __restrict__ starts, int* __restrict__ picks,
                    int samples) {
    __shared__ Candidate partial[2][WARPS];
    if (samples == 0) return;
    const int t = threadIdx.x;
    const float3* cloud = points + starts[blockIdx.x];
    const int count = starts[blockIdx.x + 1] - starts[blockIdx.x];
    picks += blockIdx.x * samples;
    float3 own[PER_THREAD];
    float distances[PER_THREAD];
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        // Places past the cloud's end have a distance that never wins.
        const bool inside = k * THREADS + t < count;
        own[k] = inside ? cloud[k * THREADS + t] : make_float3(0.0f, 0.0f, 0.0f);
        distances[k] = inside ? __int_as_float(0x7f800000) : -1.0f;
    }

    int latest = 0;
    if (t == 0) picks[0] = latest;
    for (int s = 1; s < samples; s++) {
        const float3 centre = cloud[latest];
        Candidate best = {-1.0f, 0};
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const float dx = own[k].x - centre.x, dy = own[k].y - centre.y, dz = own[k].z - centre.z;
            distances[k] = fminf(distances[k], dx * dx + dy * dy + dz * dz);
            if (distances[k] > best.distance) best = {distances[k], k * THREADS + t};
        }
        best = farthest<32>(best);
        if ((t & 31) == 0) partial[s & 1][t >> 5] = best;
        __syncthreads();
        latest = farthest<WARPS>(partial[s & 1][t & (WARPS - 1)]).index;
        if (t == 0) picks[s] = latest;
    }
}
