// Anti-kt clustering of a collision's particles into jets. A block takes an event, and a thread a particle, which keeps
// track of its nearest neighbour.

constexpr int SLOTS = 128;
constexpr float TAU = 6.283185307179586f;

enum State { ACTIVE, JET, EMPTY };

// Rapidity, azimuth and inverse square of the transverse momentum, of (px, py, pz, energy).
__device__ __forceinline__ void kinematics(float4 p, float2& place, float& weight) {
    place = make_float2(0.5f * logf((p.w + p.z) / (p.w - p.z)), atan2f(p.y, p.x));
    weight = 1.0f / fmaf(p.x, p.x, p.y * p.y);
}

__device__ __forceinline__ float separation(float2 a, float2 b) {
    const float along = a.x - b.x, turn = fabsf(a.y - b.y);
    const float around = fminf(turn, TAU - turn);
    return fmaf(along, along, around * around);
}

// The nearest other particle within reach; without one, the particle itself.
__device__ __forceinline__ void nearest(const float2* places, int slot, float2 place, int count, float reach,
                                        int& neighbour, float& gap) {
    neighbour = slot;
    gap = reach;
    for (int other = 0; other < count; other++) {
        const float next = separation(place, places[other]);
        if (other != slot && next < gap) {
            neighbour = other;
            gap = next;
        }
    }
}

// A jet's momentum goes to the slot of its first particle. The other slots get zero.
extern "C" __global__ void __launch_bounds__(SLOTS)
    jet_clusters(const float4* __restrict__ particles, const int* __restrict__ starts, float4* __restrict__ jets,
                 float radius) {
    __shared__ float4 momenta[SLOTS];
    __shared__ float2 places[SLOTS];
    __shared__ unsigned long long bids[SLOTS / 32];
    const int slot = threadIdx.x;
    const int first = starts[blockIdx.x], count = starts[blockIdx.x + 1] - first;
    const float reach = radius * radius;
    const float2 nowhere = make_float2(INFINITY, 0.0f);
    const float4 zero = make_float4(0.0f, 0.0f, 0.0f, 0.0f);

    State state = EMPTY;
    float4 momentum = zero;
    float2 place = nowhere;
    float weight = 0.0f;
    if (slot < count) {
        state = ACTIVE;
        momentum = particles[first + slot];
        kinematics(momentum, place, weight);
    }
    momenta[slot] = momentum;
    places[slot] = place;
    __syncthreads();
    int neighbour;
    float gap;
    nearest(places, slot, place, count, reach, neighbour, gap);

    for (int step = 0; step < count; step++) {
        unsigned long long bid = ~0ull;
        if (state == ACTIVE) bid = (unsigned long long)__float_as_uint(weight * gap) << 32 | (unsigned)(slot << 8 | neighbour);
#pragma unroll
        for (int offset = 16; offset > 0; offset >>= 1) bid = min(bid, __shfl_xor_sync(~0u, bid, offset));
        if ((slot & 31) == 0) bids[slot >> 5] = bid;
        __syncthreads();
        bid = min(min(bids[0], bids[1]), min(bids[2], bids[3]));

        const int a = bid & 255, b = bid >> 8 & 255;
        const int kept = min(a, b), gone = max(a, b);
        if (slot == gone) {
            state = kept == gone ? JET : EMPTY;
            places[slot] = nowhere;
        } else if (slot == kept) {
            const float4 p = momenta[gone];
            momentum = make_float4(momentum.x + p.x, momentum.y + p.y, momentum.z + p.z, momentum.w + p.w);
            kinematics(momentum, place, weight);
            momenta[slot] = momentum;
            places[slot] = place;
        }
        __syncthreads();

        if (state != ACTIVE) continue;
        if (slot == kept || neighbour == kept || neighbour == gone) {
            nearest(places, slot, place, count, reach, neighbour, gap);
        } else {
            const float to_merged = separation(place, places[kept]);
            if (to_merged < gap) {
                neighbour = kept;
                gap = to_merged;
            }
        }
    }
    jets[blockIdx.x * SLOTS + slot] = state == JET ? momentum : zero;
}
