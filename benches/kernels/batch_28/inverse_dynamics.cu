// The recursive Newton-Euler algorithm: the efforts that give a robot's seven joints their accelerations, a thread for
// each state. Vectors are in each link's own frame, whose z is the joint's axis.

constexpr int JOINTS = 7;
constexpr float GRAVITY = 9.81f;

enum Joint : unsigned { REVOLUTE, PRISMATIC };

// A link, with its modified Denavit-Hartenberg parameters.
struct Link {
    Joint joint;
    float twist_sin, twist_cos, length, offset, mass, friction;
    float3 centre, inertia[3];
};

__device__ __forceinline__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ __forceinline__ float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
__device__ __forceinline__ float3 along_z(float z) { return {0.0f, 0.0f, z}; }
__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ __forceinline__ float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

__device__ __forceinline__ float3 momentum(const Link& link, float3 spin) {
    return {dot(link.inertia[0], spin), dot(link.inertia[1], spin), dot(link.inertia[2], spin)};
}

// A link's place in its parent's frame.
struct Frame {
    float sa, ca, s, c;
    float3 origin;

    __device__ __forceinline__ float3 inward(float3 v) const {
        const float y = s * v.x + c * v.y;
        return {c * v.x - s * v.y, ca * y - sa * v.z, sa * y + ca * v.z};
    }

    __device__ __forceinline__ float3 outward(float3 v) const {
        const float y = ca * v.y + sa * v.z;
        return {c * v.x + s * y, c * y - s * v.x, ca * v.z - sa * v.y};
    }
};

__device__ __forceinline__ Frame place(const Link& link, float position) {
    float s = 0.0f, c = 1.0f, offset = link.offset;
    if (link.joint == REVOLUTE) {
        sincosf(position, &s, &c);
    } else {
        offset += position;
    }
    return {link.twist_sin, link.twist_cos, s, c, {link.length, -link.twist_sin * offset, link.twist_cos * offset}};
}

// A state has each joint's position, speed and acceleration.
extern "C" __global__ void inverse_dynamics(const Link* __restrict__ links, const float3* __restrict__ states,
                                            float* __restrict__ efforts, int count) {
    const int n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= count) return;
    const float3* state = states + n * JOINTS;

    Frame frames[JOINTS];
    float3 forces[JOINTS], moments[JOINTS];
    float3 spin = {}, spin_rate = {}, linear = along_z(GRAVITY);
#pragma unroll
    for (int i = 0; i < JOINTS; i++) {
        const Link& link = links[i];
        const float speed = state[i].y, acceleration = state[i].z;
        const Frame frame = place(link, state[i].x);
        linear = frame.outward(linear + cross(spin_rate, frame.origin) + cross(spin, cross(spin, frame.origin)));
        spin = frame.outward(spin);
        spin_rate = frame.outward(spin_rate);
        const float3 coupling = cross(spin, along_z(speed));
        if (link.joint == REVOLUTE) {
            spin_rate = spin_rate + coupling + along_z(acceleration);
            spin.z += speed;
        } else {
            linear = linear + coupling * 2.0f + along_z(acceleration);
        }
        frames[i] = frame;
        forces[i] = (linear + cross(spin_rate, link.centre) + cross(spin, cross(spin, link.centre))) * link.mass;
        moments[i] = momentum(link, spin_rate) + cross(spin, momentum(link, spin)) + cross(link.centre, forces[i]);
    }

    float3 force = {}, moment = {};
#pragma unroll
    for (int i = JOINTS - 1; i >= 0; i--) {
        force = force + forces[i];
        moment = moment + moments[i];
        const float effort = links[i].joint == REVOLUTE ? moment.z : force.z;
        efforts[n * JOINTS + i] = effort + links[i].friction * state[i].y;
        force = frames[i].inward(force);
        moment = frames[i].inward(moment) + cross(frames[i].origin, force);
    }
}
