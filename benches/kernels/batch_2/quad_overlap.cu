// The intersection over union of every pair of convex quadrilaterals, by Sutherland and Hodgman's clipping.

constexpr int MOST_VERTICES = 12;

__device__ __forceinline__ float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ __forceinline__ float cross(float2 a, float2 b) { return a.x * b.y - a.y * b.x; }

__device__ __forceinline__ int clip(const float2 *points, int len, float2 a, float2 b, float2 *kept) {
    if (len == 0) return 0;
    int count = 0;
    float2 from = points[len - 1];
    float from_side = cross(b - a, from - a);
    for (int i = 0; i < len; i++) {
        float2 to = points[i];
        float to_side = cross(b - a, to - a);
        if ((from_side >= 0.0f) != (to_side >= 0.0f)) {
            float t = from_side / (from_side - to_side);
            kept[count++] = {from.x + t * (to.x - from.x), from.y + t * (to.y - from.y)};
        }
        if (to_side >= 0.0f) kept[count++] = to;
        from = to;
        from_side = to_side;
    }
    return count;
}

__device__ __forceinline__ float area(const float2 *points, int len) {
    float sum = 0.0f;
    for (int i = 1; i + 1 < len; i++) sum += cross(points[i] - points[0], points[i + 1] - points[0]);
    return 0.5f * sum;
}

extern "C" __global__ void quad_overlap(const float2 *__restrict__ subjects, const float2 *__restrict__ windows,
                                        int window_count, float *__restrict__ out, int pairs) {
    int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= pairs) return;
    float2 subject[4], window[4], polygon[2][MOST_VERTICES];
#pragma unroll
    for (int k = 0; k < 4; k++) {
        polygon[0][k] = subject[k] = subjects[pair / window_count * 4 + k];
        window[k] = windows[pair % window_count * 4 + k];
    }
    int len = 4;
#pragma unroll
    for (int edge = 0; edge < 4; edge++)
        len = clip(polygon[edge % 2], len, window[edge], window[(edge + 1) % 4], polygon[(edge + 1) % 2]);
    float common = area(polygon[0], len);
    out[pair] = common / (area(subject, 4) + area(window, 4) - common);
}
