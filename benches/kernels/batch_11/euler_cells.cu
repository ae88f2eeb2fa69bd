// One explicit step of the compressible Euler equations on an unstructured mesh, with HLLC fluxes.

constexpr float GAMMA = 1.4f;
constexpr int FACES = 6;
constexpr int WALL = -1;
constexpr int FAR_FIELD = -2;

// Density, three components of momentum, and energy.
struct Conserved {
    float q[5];
};

struct __align__(16) Face {
    // The outward normal, times the area.
    float3 area;
    int neighbour;
};

struct Gas {
    float density;
    float3 velocity;
    float energy, pressure, sound;
};

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ __forceinline__ Gas gas_of(Conserved c) {
    const float volume = 1.0f / c.q[0];
    const float3 velocity = make_float3(c.q[1] * volume, c.q[2] * volume, c.q[3] * volume);
    const float pressure = (GAMMA - 1.0f) * (c.q[4] - 0.5f * c.q[0] * dot(velocity, velocity));
    return {c.q[0], velocity, c.q[4], pressure, sqrtf(GAMMA * pressure * volume)};
}

__device__ __forceinline__ Conserved hllc(Gas left, Gas right, float3 n) {
    const float u_left = dot(left.velocity, n), u_right = dot(right.velocity, n);
    const float slow = fminf(u_left - left.sound, u_right - right.sound);
    const float fast = fmaxf(u_left + left.sound, u_right + right.sound);
    const float m_left = left.density * (slow - u_left), m_right = right.density * (fast - u_right);
    const float contact =
        (right.pressure - left.pressure + m_left * u_left - m_right * u_right) / (m_left - m_right);
    const bool from_left = contact >= 0.0f;
    Gas gas = right;
    if (from_left) gas = left;
    const float u = from_left ? u_left : u_right, wave = from_left ? slow : fast;
    const bool supersonic = from_left ? slow >= 0.0f : fast <= 0.0f;

    // The state on the face.
    float density = gas.density, speed = u, pressure = gas.pressure, energy = gas.energy;
    if (!supersonic) {
        const float scale = 1.0f / (wave - contact);
        pressure = gas.pressure + gas.density * (wave - u) * (contact - u);
        energy = (gas.energy * (wave - u) - gas.pressure * u + pressure * contact) * scale;
        density = gas.density * (wave - u) * scale;
        speed = contact;
    }
    const float mass = density * speed;
    return {{mass, mass * (gas.velocity.x + (speed - u) * n.x) + pressure * n.x,
             mass * (gas.velocity.y + (speed - u) * n.y) + pressure * n.y,
             mass * (gas.velocity.z + (speed - u) * n.z) + pressure * n.z, (energy + pressure) * speed}};
}

// `faces` holds every cell's first face, then every cell's second, and so on.
extern "C" __global__ void euler_cells(const Conserved* __restrict__ cells, const Face* __restrict__ faces,
                                       const float* __restrict__ volumes, Conserved* __restrict__ next, float mach,
                                       float time_step, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Conserved cell = cells[i];
    const Gas own = gas_of(cell);
    const Conserved free_stream = {{1.0f, mach, 0.0f, 0.0f, 1.0f / (GAMMA * (GAMMA - 1.0f)) + 0.5f * mach * mach}};
    float outflow[5] = {};
#pragma unroll
    for (int side = 0; side < FACES; side++) {
        const Face face = faces[side * count + i];
        const float area = sqrtf(dot(face.area, face.area)), inverse = 1.0f / area;
        const float3 n = make_float3(face.area.x * inverse, face.area.y * inverse, face.area.z * inverse);
        Gas other = own;
        if (face.neighbour == WALL) {
            const float twice = 2.0f * dot(own.velocity, n);
            other.velocity.x -= twice * n.x;
            other.velocity.y -= twice * n.y;
            other.velocity.z -= twice * n.z;
        } else if (face.neighbour == FAR_FIELD) {
            other = gas_of(free_stream);
        } else {
            other = gas_of(cells[face.neighbour]);
        }
        const Conserved flux = hllc(own, other, n);
#pragma unroll
        for (int k = 0; k < 5; k++) outflow[k] += area * flux.q[k];
    }
    const float rate = time_step / volumes[i];
#pragma unroll
    for (int k = 0; k < 5; k++) next[i].q[k] = cell.q[k] - rate * outflow[k];
}
