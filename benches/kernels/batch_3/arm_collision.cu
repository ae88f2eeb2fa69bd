// A motion planner's collision cost of a seven-joint arm among obstacles; a thread per configuration.
constexpr int JOINTS = 7, SPHERES = 3;

struct Link {
    float a, d, sin_twist, cos_twist, radius;
};

static __constant__ Link ARM[JOINTS] = {
    {0.0f, 0.333f, 0.0f, 1.0f, 0.09f},   {0.0f, 0.0f, -1.0f, 0.0f, 0.08f},       {0.0f, 0.316f, 1.0f, 0.0f, 0.07f},
    {0.0825f, 0.0f, 1.0f, 0.0f, 0.07f},  {-0.0825f, 0.384f, -1.0f, 0.0f, 0.06f}, {0.0f, 0.0f, 1.0f, 0.0f, 0.06f},
    {0.088f, 0.107f, 1.0f, 0.0f, 0.05f},
};

enum Shape : unsigned { BALL, CUBOID, CAPSULE };

struct __align__(16) Obstacle {
    float3 centre;
    Shape shape;
    float3 extent;
    float radius;
};

static __device__ __forceinline__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
static __device__ __forceinline__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
static __device__ __forceinline__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
static __device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static __device__ __forceinline__ float length(float3 v) { return sqrtf(dot(v, v)); }

static __device__ __forceinline__ float distance(const Obstacle &obstacle, float3 point) {
    float3 p = point - obstacle.centre;
    float to_core;
    switch (obstacle.shape) {
    case BALL:
        to_core = length(p);
        break;
    case CUBOID: {
        float3 q = make_float3(fabsf(p.x), fabsf(p.y), fabsf(p.z)) - obstacle.extent;
        to_core = length({fmaxf(q.x, 0.0f), fmaxf(q.y, 0.0f), fmaxf(q.z, 0.0f)}) +
                  fminf(fmaxf(fmaxf(q.x, q.y), q.z), 0.0f);
        break;
    }
    default: {
        float along = fminf(fmaxf(dot(p, obstacle.extent) / dot(obstacle.extent, obstacle.extent), -1.0f), 1.0f);
        to_core = length(p - obstacle.extent * along);
    }
    }
    return to_core - obstacle.radius;
}

static __device__ __forceinline__ float penalty(float clearance, float margin) {
    if (clearance < 0.0f) return 0.5f * margin - clearance;
    if (clearance < margin) return (margin - clearance) * (margin - clearance) / (2.0f * margin);
    return 0.0f;
}

extern "C" __global__ void arm_collision(const float *__restrict__ poses, const Obstacle *__restrict__ world,
                                         int obstacles, float *__restrict__ out, int n, float margin) {
    int pose = blockIdx.x * blockDim.x + threadIdx.x;
    if (pose >= n) return;
    float3 x = {1, 0, 0}, y = {0, 1, 0}, z = {0, 0, 1}, origin = {0, 0, 0};
    float total = 0.0f;
    for (int joint = 0; joint < JOINTS; joint++) {
        Link link = ARM[joint];
        float sine, cosine;
        sincosf(poses[pose * JOINTS + joint], &sine, &cosine);
        float3 twisted = y * link.cos_twist + z * link.sin_twist;
        z = z * link.cos_twist - y * link.sin_twist;
        float3 reach = x * link.a + z * link.d;
        y = twisted * cosine - x * sine;
        x = x * cosine + twisted * sine;

        float3 centres[SPHERES];
        float nearest[SPHERES];
#pragma unroll
        for (int i = 0; i < SPHERES; i++) {
            centres[i] = origin + reach * (float(i + 1) / SPHERES);
            nearest[i] = 3.4028235e38f;
        }
        for (int k = 0; k < obstacles; k++) {
            Obstacle obstacle = world[k];
#pragma unroll
            for (int i = 0; i < SPHERES; i++) nearest[i] = fminf(nearest[i], distance(obstacle, centres[i]));
        }
#pragma unroll
        for (int i = 0; i < SPHERES; i++) total += penalty(nearest[i] - link.radius, margin);
        origin = origin + reach;
    }
    out[pose] = total;
}
