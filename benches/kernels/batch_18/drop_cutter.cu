// How low a ball-nosed milling cutter can go at each point of a raster without gouging a triangle mesh.

// A bin lists the triangles that the cutter can touch from a square of this many points a side.
constexpr int BIN = 16;

__device__ __forceinline__ bool beyond(float p, float q, float r, float radius) {
    return fminf(fminf(p, q), r) > radius || fmaxf(fmaxf(p, q), r) < -radius;
}

// Each test takes points relative to the cutter's axis, and lifts the ball's centre on contact.
__device__ __forceinline__ void on_vertex(float3 p, float radius, float& centre) {
    float square = radius * radius - p.x * p.x - p.y * p.y;
    if (square > 0.0f) centre = fmaxf(centre, p.z + sqrtf(square));
}

__device__ __forceinline__ void on_edge(float3 p, float3 q, float radius, float& centre) {
    float dx = q.x - p.x, dy = q.y - p.y;
    float length = sqrtf(dx * dx + dy * dy), scale = 1.0f / length;
    float along = -(p.x * dx + p.y * dy) * scale, aside = (p.x * dy - p.y * dx) * scale;
    // The upright plane through the edge cuts the ball in a circle.
    float square = radius * radius - aside * aside;
    if (square <= 0.0f) return;
    float slope = (q.z - p.z) * scale;
    float circle = sqrtf(square), secant = sqrtf(1.0f + slope * slope);
    float contact = along + circle * slope / secant;
    if (contact >= 0.0f && contact <= length) centre = fmaxf(centre, p.z + slope * along + circle * secant);
}

// Seen from above, the corners run anticlockwise.
__device__ __forceinline__ bool on_facet(float3 a, float3 b, float3 c, float radius, float& centre) {
    float3 u = make_float3(b.x - a.x, b.y - a.y, b.z - a.z), v = make_float3(c.x - a.x, c.y - a.y, c.z - a.z);
    float nx = u.y * v.z - u.z * v.y, ny = u.z * v.x - u.x * v.z, nz = u.x * v.y - u.y * v.x;
    float norm = sqrtf(nx * nx + ny * ny + nz * nz), reach = radius / norm;
    float x = -reach * nx - a.x, y = -reach * ny - a.y;
    float s = x * v.y - y * v.x, t = u.x * y - u.y * x;
    if (!(s >= 0.0f && t >= 0.0f && s + t <= nz)) return false;
    centre = fmaxf(centre, a.z + (nx * a.x + ny * a.y + radius * norm) / nz);
    return true;
}

// The raster is square, and a whole number of bins. The cutter's tip stops at the table, at height 0.
extern "C" __global__ void drop_cutter(const float4* __restrict__ vertices, const int* __restrict__ triangles,
                                       const int* __restrict__ bin_starts, const int* __restrict__ binned,
                                       float* __restrict__ heights, int side, float spacing, float radius) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= side || row >= side) return;
    float x = column * spacing, y = row * spacing, centre = radius;
    int bin = row / BIN * (side / BIN) + column / BIN;
    for (int i = bin_starts[bin], end = bin_starts[bin + 1]; i < end; i++) {
        const int* triangle = triangles + 3 * binned[i];
        float3 p[3];
#pragma unroll
        for (int k = 0; k < 3; k++) {
            float4 vertex = vertices[triangle[k]];
            p[k] = make_float3(vertex.x - x, vertex.y - y, vertex.z);
        }
        if (beyond(p[0].x, p[1].x, p[2].x, radius) || beyond(p[0].y, p[1].y, p[2].y, radius)) continue;
        if (on_facet(p[0], p[1], p[2], radius, centre)) continue;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            on_edge(p[k], p[(k + 1) % 3], radius, centre);
            on_vertex(p[k], radius, centre);
        }
    }
    heights[row * side + column] = centre - radius;
}
