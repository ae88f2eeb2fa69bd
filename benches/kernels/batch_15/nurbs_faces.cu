// Tessellates the bicubic NURBS faces of a CAD model into points and normals, a block to each face.

constexpr int DEGREE = 3;
constexpr int ORDER = DEGREE + 1;
// Vertices along each side of a face.
constexpr int SIDE = 32;

struct Face {
    // Control points along u and v.
    int counts[2], first_knots[2], first_point;
};

struct __align__(8) Vertex {
    float3 position, normal;
};

// The B-splines that are not zero at one parameter.
struct Basis {
    int first;
    float values[ORDER], slopes[ORDER];
};

// By the recurrence of Cox and de Boor, on clamped knots.
__device__ __forceinline__ Basis basis(const float* __restrict__ knots, int count, int step) {
    float at = step * (1.0f / (SIDE - 1));
    int first = 0, last = count - ORDER;
    while (first < last) {
        int middle = (first + last) >> 1;
        if (knots[ORDER + middle] <= at) first = middle + 1;
        else last = middle;
    }
    const float* near = knots + first + 1;
    Basis b = {first, {1.0f}, {}};
#pragma unroll
    for (int degree = 1; degree <= DEGREE; degree++) {
        float carried = 0.0f, previous = 0.0f;
#pragma unroll
        for (int i = 0; i < degree; i++) {
            float low = near[DEGREE + i - degree], high = near[DEGREE + i];
            float share = b.values[i] / (high - low);
            b.values[i] = carried + (high - at) * share;
            b.slopes[i] = degree * (previous - share);
            carried = (at - low) * share;
            previous = share;
        }
        b.values[degree] = carried;
        b.slopes[degree] = degree * previous;
    }
    return b;
}

__device__ void add_scaled(float4& sum, float scale, float4 p) {
    sum.x += scale * p.x, sum.y += scale * p.y, sum.z += scale * p.z, sum.w += scale * p.w;
}

// Control points are homogeneous, with u running fastest.
extern "C" __global__ void __launch_bounds__(256)
nurbs_faces(const Face* __restrict__ faces, const float* __restrict__ knots, const float4* __restrict__ points,
            Vertex* __restrict__ vertices) {
    int index = blockIdx.x, column = threadIdx.x;
    const Face face = faces[index];
    const float4* net = points + face.first_point;

    Basis u = basis(knots + face.first_knots[0], face.counts[0], column);
    for (int row = threadIdx.y; row < SIDE; row += 8) {
        Basis v = basis(knots + face.first_knots[1], face.counts[1], row);
        float4 sum = {}, du = {}, dv = {};
#pragma unroll
        for (int j = 0; j < ORDER; j++) {
            float4 curve = {}, tangent = {};
#pragma unroll
            for (int i = 0; i < ORDER; i++) {
                float4 point = net[(v.first + j) * face.counts[0] + u.first + i];
                add_scaled(curve, u.values[i], point);
                add_scaled(tangent, u.slopes[i], point);
            }
            add_scaled(sum, v.values[j], curve);
            add_scaled(du, v.values[j], tangent);
            add_scaled(dv, v.slopes[j], curve);
        }

        float inverse = 1.0f / sum.w;
        float3 p = {sum.x * inverse, sum.y * inverse, sum.z * inverse};
        float3 a = {du.x - du.w * p.x, du.y - du.w * p.y, du.z - du.w * p.z};
        float3 b = {dv.x - dv.w * p.x, dv.y - dv.w * p.y, dv.z - dv.w * p.z};
        float3 n = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
        float scale = rsqrtf(n.x * n.x + n.y * n.y + n.z * n.z);
        vertices[(index * SIDE + row) * SIDE + column] = {p, {scale * n.x, scale * n.y, scale * n.z}};
    }
}
