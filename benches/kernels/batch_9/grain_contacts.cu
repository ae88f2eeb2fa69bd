// The contact forces of a discrete-element model: Hertzian spheres with damping and friction, sorted into cells.

__device__ __forceinline__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ __forceinline__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ __forceinline__ float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ __forceinline__ float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
__device__ __forceinline__ float3 xyz(float4 a) { return {a.x, a.y, a.z}; }

struct Motion {
    float4 velocity;  // w is the mass
    float4 spin;      // w is the friction
};

struct Load {
    float3 force, torque;
};

constexpr float GRAVITY = 9.81f;
// Below this sliding speed, friction is viscous.
constexpr float CREEP = 0.01f;

// A sphere's w is its radius.
extern "C" __global__ void __launch_bounds__(128)
grain_contacts(const float4* __restrict__ spheres, const Motion* __restrict__ motions,
               const int* __restrict__ cell_starts, Load* __restrict__ loads, int side,
               float cells_per_length, float stiffness, float damping, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float4 sphere = spheres[i];
    const Motion motion = motions[i];
    const int cx = min((int)(sphere.x * cells_per_length), side - 1);
    const int cy = min((int)(sphere.y * cells_per_length), side - 1);
    const int cz = min((int)(sphere.z * cells_per_length), side - 1);
    const int x0 = max(cx - 1, 0), x1 = min(cx + 2, side);

    float3 force = {0.0f, 0.0f, -GRAVITY * motion.velocity.w};
    float3 torque = {0.0f, 0.0f, 0.0f};
    for (int z = max(cz - 1, 0); z < min(cz + 2, side); ++z) {
        for (int y = max(cy - 1, 0); y < min(cy + 2, side); ++y) {
            // The cells of a row hold one run of grains.
            const int row = (z * side + y) * side;
            const int end = cell_starts[row + x1];
            for (int j = cell_starts[row + x0]; j < end; ++j) {
                const float4 other = spheres[j];
                const float3 apart = xyz(sphere) - xyz(other);
                const float squared = dot(apart, apart), reach = sphere.w + other.w;
                if (j == i || squared >= reach * reach) continue;
                const float distance = sqrtf(squared);
                const float3 normal = apart * (1.0f / distance);
                const float overlap = fmaxf(reach - distance, 0.0f);

                const Motion moving = motions[j];
                const float3 rolling = xyz(motion.spin) * sphere.w + xyz(moving.spin) * other.w;
                const float3 relative = xyz(motion.velocity) - xyz(moving.velocity) - cross(rolling, normal);
                const float parting = dot(relative, normal);
                const float3 sliding = relative - normal * parting;

                const float patch = sqrtf(overlap * sphere.w * other.w / reach);
                const float push = fmaxf(stiffness * patch * overlap * (1.0f - damping * parting), 0.0f);
                const float limit = fminf(motion.spin.w, moving.spin.w) * push;
                const float3 drag = sliding * (-limit / fmaxf(sqrtf(dot(sliding, sliding)), CREEP));
                force = force + normal * push + drag;
                torque = torque + cross(drag, normal) * sphere.w;
            }
        }
    }
    loads[i] = {force, torque};
}
