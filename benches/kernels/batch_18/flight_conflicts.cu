// Probes every pair of aircraft for a loss of separation, in each of several forecasts of the traffic.

constexpr int TILE = 128;
// The least separation, in nautical miles across and in feet up.
constexpr float LATERAL = 5.0f, VERTICAL = 1000.0f;

// Velocities are for each minute.
struct Track {
    float3 position, velocity;
};

__device__ __forceinline__ float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// In units of the least separation.
__device__ __forceinline__ float3 scaled(float3 a) { return make_float3(a.x / LATERAL, a.y / LATERAL, a.z / VERTICAL); }

__device__ __forceinline__ Track scaled(Track track) { return {scaled(track.position), scaled(track.velocity)}; }

// Gives each aircraft its nearest miss, and a sum of its conflicts that weighs the deep and the early most.
extern "C" __global__ void __launch_bounds__(TILE)
flight_conflicts(const Track* __restrict__ tracks, float2* __restrict__ alerts, int aircraft, float horizon) {
    __shared__ Track others[TILE];
    int t = threadIdx.x, index = blockIdx.x * TILE + t, first = blockIdx.y * aircraft;
    const Track* traffic = tracks + first;
    const Track own = scaled(traffic[min(index, aircraft - 1)]);

    float nearest = 3.402823466e38f, urgency = 0.0f;
    for (int base = 0; base < aircraft; base += TILE) {
        int length = min(aircraft - base, TILE);
        if (t < length) others[t] = scaled(traffic[base + t]);
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < length; k++) {
            if (base + k == index) continue;
            float3 offset = others[k].position - own.position, drift = others[k].velocity - own.velocity;
            float minutes = fminf(fmaxf(-dot(offset, drift) / (dot(drift, drift) + 1e-4f), 0.0f), horizon);
            float3 miss =
                make_float3(offset.x + minutes * drift.x, offset.y + minutes * drift.y, offset.z + minutes * drift.z);
            float distance_squared = dot(miss, miss);
            nearest = fminf(nearest, distance_squared);
            if (distance_squared < 1.0f) urgency += (1.0f - distance_squared) * expf(-minutes / horizon);
        }
        __syncthreads();
    }
    if (index < aircraft) alerts[first + index] = make_float2(sqrtf(nearest), urgency);
}
