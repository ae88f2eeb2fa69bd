// Game physics: the gap between two convex bodies, by the GJK algorithm. A thread takes a pair from the broad phase.

#define INLINE __device__ __forceinline__

constexpr int MAX_STEPS = 24;
constexpr float TOLERANCE = 2e-6f;

enum Shape { SPHERE, CAPSULE, CUBOID, HULL };

// The shape is the core of a body, which its margin rounds off. A hull's size holds its first vertex and their count.
struct __align__(16) Body {
    float4 rotation;
    float3 position;
    float margin;
    Shape shape;
    float3 size;
};

// The nearest point to the origin, and the least simplex that holds it.
struct Nearest {
    float3 point;
    int count;
    float3 a, b, c;
};

INLINE float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
INLINE float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
INLINE float3 operator-(float3 a) { return make_float3(-a.x, -a.y, -a.z); }
INLINE float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
INLINE float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y);
}

INLINE float3 rotate(float3 axis, float w, float3 v) {
    return v * (w * w - dot(axis, axis)) + axis * (dot(v, axis) * 2.0f) + cross(axis, v) * (w * 2.0f);
}

// The core's furthest point along `direction`, from the body's centre.
INLINE float3 support(const Body& body, float3 direction, const float3* __restrict__ vertices) {
    float3 axis = make_float3(body.rotation.x, body.rotation.y, body.rotation.z);
    float3 local = rotate(-axis, body.rotation.w, direction), point = make_float3(0.0f, 0.0f, 0.0f);
    if (body.shape == CAPSULE) {
        point.y = copysignf(body.size.x, local.y);
    } else if (body.shape == CUBOID) {
        point = make_float3(copysignf(body.size.x, local.x), copysignf(body.size.y, local.y),
                            copysignf(body.size.z, local.z));
    } else if (body.shape == HULL) {
        int first = __float_as_int(body.size.x), count = __float_as_int(body.size.y);
        float furthest = -3.402823466e38f;
        for (int i = 0; i < count; i++) {
            float3 vertex = vertices[first + i];
            float reach = dot(vertex, local);
            if (reach > furthest) point = vertex, furthest = reach;
        }
    }
    return rotate(axis, body.rotation.w, point);
}

INLINE Nearest at(float3 a) { return Nearest{a, 1, a}; }

INLINE Nearest nearer(const Nearest& p, const Nearest& q) {
    if (dot(q.point, q.point) < dot(p.point, p.point)) return q;
    return p;
}

INLINE Nearest on_edge(float3 a, float3 b) {
    float3 ab = b - a;
    float along = -dot(a, ab), length = dot(ab, ab);
    if (along <= 0.0f) return at(a);
    if (along >= length) return at(b);
    return Nearest{a + ab * (along / length), 2, a, b};
}

// `a` is the newest point, so the edge that lacks it cannot be the nearest.
INLINE Nearest on_face(float3 a, float3 b, float3 c) {
    float3 normal = cross(b - a, c - a);
    if (dot(cross(a, b - a), normal) > 0.0f && dot(cross(b, c - b), normal) > 0.0f &&
        dot(cross(c, a - c), normal) > 0.0f)
        return Nearest{normal * (dot(a, normal) / dot(normal, normal)), 3, a, b, c};
    return nearer(on_edge(a, b), on_edge(a, c));
}

// Bodies that touch get zero.
INLINE float gap(const Body& first, const Body& second, const float3* __restrict__ vertices) {
    float3 apart = first.position - second.position;
    float margin = first.margin + second.margin;
    Nearest n = at(apart + support(first, -apart, vertices) - support(second, apart, vertices));
    for (int step = 0; step < MAX_STEPS; step++) {
        float3 v = n.point;
        float distance = sqrtf(dot(v, v));
        if (distance <= margin) return 0.0f;
        float3 w = apart + support(first, -v, vertices) - support(second, v, vertices);
        if (dot(v, v - w) <= TOLERANCE * distance) break;
        if (n.count == 1) {
            n = on_edge(w, n.a);
        } else if (n.count == 2) {
            n = on_face(w, n.a, n.b);
        } else {
            bool x = dot(w, cross(n.a, n.b)) > 0.0f, y = dot(w, cross(n.b, n.c)) > 0.0f;
            bool z = dot(w, cross(n.c, n.a)) > 0.0f;
            if (x == y && y == z && dot(w, v) < 0.0f) return 0.0f;
            n = nearer(nearer(on_face(w, n.a, n.b), on_face(w, n.b, n.c)), on_face(w, n.c, n.a));
        }
    }
    return fmaxf(sqrtf(dot(n.point, n.point)) - margin, 0.0f);
}

extern "C" __global__ void __launch_bounds__(128)
    gjk_distance(const Body* __restrict__ bodies, const float3* __restrict__ vertices,
                 const int2* __restrict__ pairs, float* __restrict__ gaps, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int2 pair = pairs[i];
    Body first = bodies[pair.x], second = bodies[pair.y];
    gaps[i] = gap(first, second, vertices);
}
