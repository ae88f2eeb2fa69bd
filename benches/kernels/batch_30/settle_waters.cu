// SETTLE: the displacements that give each water molecule its rigid shape again after a step of molecular dynamics, in a
// periodic cube.

__device__ __forceinline__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ __forceinline__ float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
__device__ __forceinline__ float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ __forceinline__ float3 unit(float3 a) { return a * (1.0f / sqrtf(dot(a, a))); }
__device__ __forceinline__ float cosine(float sine) { return sqrtf(fmaxf(1.0f - sine * sine, 1e-12f)); }

__device__ __forceinline__ float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

__device__ __forceinline__ float3 nearest(float3 d, float side, float inverse_side) {
    return d - make_float3(rintf(d.x * inverse_side), rintf(d.y * inverse_side), rintf(d.z * inverse_side)) * side;
}

// Each oxygen is followed by its two hydrogens, each of which has `hydrogen_share` of the mass. The last three lengths give
// the rigid shape, about the centre of mass.
extern "C" __global__ void settle_waters(const int* __restrict__ oxygens, int count, const float3* __restrict__ before,
                                         const float3* __restrict__ after, float3* __restrict__ displacements, float side,
                                         float hydrogen_share, float oxygen_height, float hydrogen_depth, float half_span) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const int oxygen = oxygens[i];
    const float inverse_side = 1.0f / side;
    const float3 old_b = nearest(before[oxygen + 1] - before[oxygen], side, inverse_side);
    const float3 old_c = nearest(before[oxygen + 2] - before[oxygen], side, inverse_side);
    const float3 new_b = nearest(after[oxygen + 1] - after[oxygen], side, inverse_side);
    const float3 new_c = nearest(after[oxygen + 2] - after[oxygen], side, inverse_side);
    const float3 free_a = (new_b + new_c) * -hydrogen_share;
    const float3 free_b = new_b + free_a, free_c = new_c + free_a;

    // A frame whose z is normal to the old molecule.
    const float3 normal = cross(old_b, old_c);
    const float3 across = cross(free_a, normal);
    const float3 ex = unit(across), ey = unit(cross(normal, across)), ez = unit(normal);
    const auto to_frame = [&](float3 v) { return make_float3(dot(v, ex), dot(v, ey), dot(v, ez)); };
    const float3 b0 = to_frame(old_b), c0 = to_frame(old_c);
    const float3 a1 = to_frame(free_a), b1 = to_frame(free_b), c1 = to_frame(free_c);

    const float sin_phi = a1.z / oxygen_height;
    const float cos_phi = cosine(sin_phi);
    const float sin_psi = (b1.z - c1.z) / (2.0f * half_span * cos_phi);
    const float ay = oxygen_height * cos_phi, bx = -half_span * cosine(sin_psi);
    const float middle = -hydrogen_depth * cos_phi, tilt = half_span * sin_psi * sin_phi;
    const float by = middle - tilt, cy = middle + tilt;

    const float alpha = bx * (b0.x - c0.x) + b0.y * by + c0.y * cy;
    const float beta = bx * (c0.y - b0.y) + b0.x * by + c0.x * cy;
    const float gamma = b0.x * b1.y - b1.x * b0.y + c0.x * c1.y - c1.x * c0.y;
    const float square = alpha * alpha + beta * beta;
    const float s = (alpha * gamma - beta * sqrtf(square - gamma * gamma)) / square;
    const float c = cosine(s);

    const auto place = [&](float x, float y, float z) { return ex * (x * c - y * s) + ey * (x * s + y * c) + ez * z; };
    displacements[3 * i] = place(0.0f, ay, a1.z) - free_a;
    displacements[3 * i + 1] = place(bx, by, b1.z) - free_b;
    displacements[3 * i + 2] = place(-bx, cy, c1.z) - free_c;
}
