// The nearest front-facing triangle along each ray, by ordered traversal of a bounding volume hierarchy.
struct __align__(16) Node { float3 low; int first; float3 high; int count; };
struct Triangle { float3 corner, edge1, edge2; };
struct Ray { float3 origin, direction; };

__device__ __forceinline__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ __forceinline__ float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
__device__ __forceinline__ float dot(float3 a, float3 b) { return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z)); }
__device__ __forceinline__ float3 cross(float3 a, float3 b) {
    return {fmaf(a.y, b.z, -(a.z * b.y)), fmaf(a.z, b.x, -(a.x * b.z)), fmaf(a.x, b.y, -(a.y * b.x))};
}

__device__ __forceinline__ bool entry(Node node, float3 origin, float3 inverse, float limit, float &near) {
    float3 a = (node.low - origin) * inverse, b = (node.high - origin) * inverse;
    near = fmaxf(fmaxf(fmaxf(0.f, fminf(a.x, b.x)), fminf(a.y, b.y)), fminf(a.z, b.z));
    float far = fminf(fminf(fminf(limit, fmaxf(a.x, b.x)), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
    return near <= far;
}

__device__ __forceinline__ bool intersect(const Triangle &triangle, float3 origin, float3 direction, float &t) {
    float3 p = cross(direction, triangle.edge2);
    float determinant = dot(triangle.edge1, p);
    float3 offset = origin - triangle.corner;
    float u = dot(offset, p);
    if (determinant <= 0.f || u < 0.f || u > determinant) return false;
    float3 q = cross(offset, triangle.edge1);
    float v = dot(direction, q);
    if (v < 0.f || u + v > determinant) return false;
    t = dot(triangle.edge2, q) / determinant;
    return true;
}

extern "C" __global__ void bvh_closest(const Node *__restrict__ nodes, const Triangle *__restrict__ triangles,
                                       const Ray *__restrict__ rays, int *__restrict__ hits, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float3 origin = rays[i].origin, direction = rays[i].direction;
    float3 inverse = {1.f / direction.x, 1.f / direction.y, 1.f / direction.z};
    float nearest = 3.402823466e38f;
    int stack[32], depth = 0, current = 0, hit = -1;
    while (true) {
        int first = nodes[current].first, count = nodes[current].count;
        if (count > 0) {
            for (int k = first; k < first + count; k++) {
                float t;
                if (intersect(triangles[k], origin, direction, t) && t > 0.f && t < nearest) {
                    nearest = t;
                    hit = k;
                }
            }
        } else {
            float left, right;
            bool in_left = entry(nodes[first], origin, inverse, nearest, left);
            bool in_right = entry(nodes[first + 1], origin, inverse, nearest, right);
            if (in_left && in_right) {
                current = left <= right ? first : first + 1;
                stack[depth++] = left <= right ? first + 1 : first;
                continue;
            }
            if (in_left || in_right) {
                current = in_left ? first : first + 1;
                continue;
            }
        }
        if (depth == 0) break;
        current = stack[--depth];
    }
    hits[i] = hit;
}
