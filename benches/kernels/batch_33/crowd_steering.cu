// The next velocity of each pedestrian in an evacuation, by Helbing's social forces. People are sorted by the cell that
// they stand in, and each cell lists the walls in reach of it.

// The side of a cell, and the distance at which forces fade out, in metres.
constexpr float REACH = 2.0f;
constexpr float REPULSION = 25.0f;
constexpr float FALLOFF = 0.3f;
constexpr float STIFFNESS = 300.0f;
constexpr float FRICTION = 60.0f;
constexpr float RELAXATION = 0.5f;
// How much someone behind counts, against someone ahead.
constexpr float REAR_WEIGHT = 0.3f;

__device__ __forceinline__ float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
__device__ __forceinline__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
__device__ __forceinline__ float2 operator-(float2 a, float2 b) { return make_float2(a.x - b.x, a.y - b.y); }
__device__ __forceinline__ float2 operator*(float2 a, float b) { return make_float2(a.x * b, a.y * b); }

struct __align__(16) Person {
    float2 position, velocity, heading;
    float radius, pace;
};

struct __align__(16) Wall {
    float2 start, extent;
};

// Adds the acceleration from a disc, if it is in reach and is not this person.
__device__ __forceinline__ void add_push(const Person& me, float2 centre, float radius, float2 velocity, float2& total) {
    const float2 away = me.position - centre;
    const float square = dot(away, away);
    if (square == 0.0f || square >= REACH * REACH) return;
    const float distance = sqrtf(square), overlap = me.radius + radius - distance;
    const float2 normal = away * (1.0f / distance);
    const float attention = REAR_WEIGHT + (1.0f - REAR_WEIGHT) * 0.5f * (1.0f - dot(normal, me.heading));
    float2 push = normal * (REPULSION * expf(overlap / FALLOFF) * attention * (1.0f - distance / REACH));
    if (overlap > 0.0f) {
        const float2 tangent = make_float2(-normal.y, normal.x);
        const float slip = dot(velocity - me.velocity, tangent);
        push = push + (normal * STIFFNESS + tangent * (FRICTION * slip)) * overlap;
    }
    total = total + push;
}

// The site is `side` cells each way.
extern "C" __global__ void crowd_steering(const Person* __restrict__ people, int count,
                                          const int* __restrict__ person_starts, const Wall* __restrict__ walls,
                                          const int* __restrict__ wall_starts, float2* __restrict__ velocities, int side,
                                          float time_step) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Person me = people[i];
    const int column = min((int)(me.position.x / REACH), side - 1), row = min((int)(me.position.y / REACH), side - 1);
    const int left = max(column - 1, 0), right = min(column + 2, side);

    float2 acceleration = (me.heading * me.pace - me.velocity) * (1.0f / RELAXATION);
    for (int r = max(row - 1, 0); r < min(row + 2, side); r++) {
        const int end = person_starts[r * side + right];
        for (int j = person_starts[r * side + left]; j < end; j++) {
            const Person& other = people[j];
            add_push(me, other.position, other.radius, other.velocity, acceleration);
        }
    }
    const int cell = row * side + column, end = wall_starts[cell + 1];
    for (int w = wall_starts[cell]; w < end; w++) {
        const Wall wall = walls[w];
        const float part = __saturatef(dot(me.position - wall.start, wall.extent) / dot(wall.extent, wall.extent));
        add_push(me, wall.start + wall.extent * part, 0.0f, make_float2(0.0f, 0.0f), acceleration);
    }

    const float2 velocity = me.velocity + acceleration * time_step;
    velocities[i] = velocity * fminf(1.3f * me.pace / sqrtf(dot(velocity, velocity)), 1.0f);
}
