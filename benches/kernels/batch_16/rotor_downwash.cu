// The velocity that a helicopter rotor's vortex filaments induce around it, by the law of Biot and Savart.

constexpr int TILE = 128;
constexpr float PI = 3.14159265359f;

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

struct __align__(16) Segment {
    float3 start;
    float circulation;
    float3 end;
    float core_radius;
};

// Times 4 pi, with Scully's core.
__device__ float3 velocity_at(Segment s, float3 point) {
    float3 along = s.end - s.start, from_start = point - s.start, from_end = point - s.end;
    float3 normal = cross(along, from_start);
    float core = s.core_radius * s.core_radius;
    auto projection = [&](float3 ray) { return dot(along, ray) / sqrtf(dot(ray, ray) + core); };
    float subtended = projection(from_start) - projection(from_end);
    return normal * (s.circulation * subtended / (dot(normal, normal) + core * dot(along, along)));
}

extern "C" __global__ void __launch_bounds__(TILE)
rotor_downwash(const Segment* __restrict__ wake, const float3* __restrict__ points, float3* __restrict__ velocities,
               float airspeed, int length, int count) {
    __shared__ Segment segments[TILE];
    int t = threadIdx.x, index = blockIdx.x * TILE + t;
    float3 point = points[min(index, count - 1)], induced = {};
    for (int first = 0; first < length; first += TILE) {
        int size = min(TILE, length - first);
        if (t < size) segments[t] = wake[first + t];
        __syncthreads();
#pragma unroll 4
        for (int i = 0; i < size; i++) induced = induced + velocity_at(segments[i], point);
        __syncthreads();
    }
    if (index < count) velocities[index] = induced * (0.25f / PI) + make_float3(airspeed, 0.0f, 0.0f);
}
