// The acceleration and rate of compression of each particle of water, by smoothed-particle hydrodynamics on a cell list.

constexpr float GRAVITY = 9.81f, VISCOSITY = 0.05f, DIFFUSION = 0.1f, PI = 3.14159265f;

// Position and density, then velocity and pressure.
struct Particle {
    float4 p, v;
};

extern "C" __global__ void __launch_bounds__(128)
sph_forces(const Particle *__restrict__ particles, const int *__restrict__ cell_starts, float4 *__restrict__ rates,
           int side, float reach, float mass, float sound_speed, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const float4 p = particles[index].p, v = particles[index].v;
    const float h = 0.5f * reach, per_reach = 1.0f / reach, per_area = per_reach * per_reach;
    const float steepness = -210.0f / PI * mass * (per_area * per_area * per_reach);
    const int cx = min((int)(p.x * per_reach), side - 1), cy = min((int)(p.y * per_reach), side - 1),
              cz = min((int)(p.z * per_reach), side - 1);
    const int x0 = max(cx - 1, 0), x1 = min(cx + 2, side), y0 = max(cy - 1, 0), y1 = min(cy + 2, side),
              z0 = max(cz - 1, 0), z1 = min(cz + 2, side);

    float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int z = z0; z < z1; z++) {
        for (int y = y0; y < y1; y++) {
            const int row = (z * side + y) * side, last = cell_starts[row + x1];
            for (int j = cell_starts[row + x0]; j < last; j++) {
                const float4 q = particles[j].p;
                const float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
                const float square = dx * dx + dy * dy + dz * dz;
                if (square >= reach * reach || square == 0.0f) continue;
                const float4 w = particles[j].v;
                const float fade = 1.0f - sqrtf(square) * per_reach, gradient = steepness * (fade * fade * fade);
                const float parting = (v.x - w.x) * dx + (v.y - w.y) * dy + (v.z - w.z) * dz;
                const float damping = h * sound_speed / (square + 0.01f * h * h);
                float push = (v.w + w.w) / (p.w * q.w);
                if (parting < 0.0f) push -= 2.0f * VISCOSITY * damping * parting / (p.w + q.w);
                sum.x -= push * gradient * dx, sum.y -= push * gradient * dy, sum.z -= push * gradient * dz;
                const float smoothing = 2.0f * DIFFUSION * damping * square * (p.w / q.w - 1.0f);
                sum.w += gradient * (parting + smoothing);
            }
        }
    }
    sum.z -= GRAVITY;
    rates[index] = sum;
}
