// The reprojection errors of a photogrammetric survey, and their derivatives by dual numbers.

// A camera's rotation vector, translation, focal length and two radial distortions, and then a point.
constexpr int UNKNOWNS = 12;

struct Dual {
    float value, slopes[UNKNOWNS];
};

template <class F> __device__ __forceinline__ Dual dual(float value, F slope) {
    Dual result;
    result.value = value;
#pragma unroll
    for (int i = 0; i < UNKNOWNS; i++) result.slopes[i] = slope(i);
    return result;
}

__device__ __forceinline__ Dual variable(float value, int index) {
    return dual(value, [&](int i) { return i == index ? 1.0f : 0.0f; });
}

// A function of `a`, given its value and its derivative there.
__device__ __forceinline__ Dual chain(const Dual& a, float value, float derivative) {
    return dual(value, [&](int i) { return derivative * a.slopes[i]; });
}

__device__ __forceinline__ Dual recip(const Dual& a) {
    float inverse = 1.0f / a.value;
    return chain(a, inverse, -inverse * inverse);
}

__device__ __forceinline__ Dual root(const Dual& a) {
    float r = sqrtf(a.value);
    return chain(a, r, 0.5f / r);
}

__device__ __forceinline__ Dual operator+(const Dual& a, const Dual& b) {
    return dual(a.value + b.value, [&](int i) { return a.slopes[i] + b.slopes[i]; });
}

__device__ __forceinline__ Dual operator-(const Dual& a, const Dual& b) {
    return dual(a.value - b.value, [&](int i) { return a.slopes[i] - b.slopes[i]; });
}

__device__ __forceinline__ Dual operator*(const Dual& a, const Dual& b) {
    return dual(a.value * b.value, [&](int i) { return a.value * b.slopes[i] + b.value * a.slopes[i]; });
}

__device__ __forceinline__ Dual dot(const Dual* a, const Dual* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// Rodrigues' formula, for a rotation that is not zero.
__device__ __forceinline__ void rotate(const Dual* rotation, const Dual* point, Dual* out) {
    Dual angle = root(dot(rotation, rotation));
    float s, c;
    sincosf(angle.value, &s, &c);
    Dual sin = chain(angle, s, c), cos = chain(angle, c, -s), inverse = recip(angle);
    Dual axis[3] = {rotation[0] * inverse, rotation[1] * inverse, rotation[2] * inverse};
    Dual along = dot(axis, point) * chain(angle, 1.0f - c, s);
#pragma unroll
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        out[i] = point[i] * cos + (axis[j] * point[k] - axis[k] * point[j]) * sin + axis[i] * along;
    }
}

struct __align__(16) Observation {
    int camera, point;
    float u, v;
};

// The output has a plane of residuals, and then one for each unknown.
extern "C" __global__ void __launch_bounds__(128)
bundle_jacobians(const float* __restrict__ cameras, const float* __restrict__ points,
                 const Observation* __restrict__ observations, float2* __restrict__ planes, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Observation seen = observations[index];
    Dual camera[9], point[3], turned[3];
#pragma unroll
    for (int i = 0; i < 9; i++) camera[i] = variable(cameras[9 * seen.camera + i], i);
#pragma unroll
    for (int i = 0; i < 3; i++) point[i] = variable(points[3 * seen.point + i], 9 + i);
    rotate(camera, point, turned);

    Dual nearness = recip(turned[2] + camera[5]);
    Dual u = (turned[0] + camera[3]) * nearness, v = (turned[1] + camera[4]) * nearness;
    Dual radius = u * u + v * v;
    Dual scale = camera[6] + camera[6] * radius * (camera[7] + camera[8] * radius);
    u = scale * u;
    v = scale * v;

    planes[index] = make_float2(u.value - seen.u, v.value - seen.v);
#pragma unroll
    for (int i = 0; i < UNKNOWNS; i++) planes[(i + 1) * count + index] = make_float2(u.slopes[i], v.slopes[i]);
}
