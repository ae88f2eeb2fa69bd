// One step of a cloth of masses and damped springs, in wind and over a ball.

struct Particle {
    float3 position, velocity;
};

constexpr float DAMPING = 40.0f, DRAG = 0.8f, RADIUS = 0.5f, CONTACT = 5e3f;

__device__ __forceinline__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ __forceinline__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ __forceinline__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ __forceinline__ float length(float3 a) { return sqrtf(dot(a, a)); }

extern "C" __global__ void cloth_step(const Particle* __restrict__ before, Particle* __restrict__ after,
                                      int width, int height, float spacing, float dt) {
    // Stretch, shear and bend.
    constexpr int DX[3][4] = {{-1, 1, 0, 0}, {-1, 1, -1, 1}, {-2, 2, 0, 0}};
    constexpr int DY[3][4] = {{0, 0, -1, 1}, {-1, -1, 1, 1}, {0, 0, -2, 2}};
    constexpr float REST[3] = {1.0f, 1.41421356f, 2.0f};
    constexpr float STIFFNESS[3] = {4e5f, 1e5f, 2e4f};
    const float3 GRAVITY = {0.0f, 0.0f, -9.81f}, WIND = {3.0f, 1.0f, 0.5f}, BALL = {0.0f, 0.0f, -0.45f};

    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const Particle own = before[y * width + x];

    float3 air = WIND - own.velocity;
    float3 acceleration = GRAVITY + air * (DRAG * length(air));
#pragma unroll
    for (int family = 0; family < 3; family++) {
#pragma unroll
        for (int k = 0; k < 4; k++) {
            int nx = x + DX[family][k], ny = y + DY[family][k];
            if (nx < 0 || nx >= width || ny < 0 || ny >= height) continue;
            const Particle other = before[ny * width + nx];
            float3 apart = other.position - own.position;
            float span = length(apart);
            float3 direction = apart * (1.0f / span);
            float stretch = span - REST[family] * spacing;
            float pull = STIFFNESS[family] * stretch + DAMPING * dot(other.velocity - own.velocity, direction);
            acceleration = acceleration + direction * pull;
        }
    }
    float3 outward = own.position - BALL;
    float distance = length(outward);
    if (distance < RADIUS) acceleration = acceleration + outward * (CONTACT * (RADIUS - distance) / distance);

    // The first row is pinned.
    float3 velocity = y == 0 ? make_float3(0.0f, 0.0f, 0.0f) : own.velocity + acceleration * dt;
    after[y * width + x] = {own.position + velocity * dt, velocity};
}
