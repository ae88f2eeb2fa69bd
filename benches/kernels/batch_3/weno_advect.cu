// One step of fifth-order WENO tracer advection in a periodic, layered ocean; a thread per water column.
static __device__ __forceinline__ float square(float x) { return x * x; }

static __device__ __forceinline__ float reconstruct(float a, float b, float c, float d, float e) {
    constexpr float ideal[3] = {0.1f, 0.6f, 0.3f};
    const float candidates[3] = {2.0f * a - 7.0f * b + 11.0f * c, -b + 5.0f * c + 2.0f * d, 2.0f * c + 5.0f * d - e};
    const float roughness[3] = {
        13.0f / 12.0f * square(a - 2.0f * b + c) + 0.25f * square(a - 4.0f * b + 3.0f * c),
        13.0f / 12.0f * square(b - 2.0f * c + d) + 0.25f * square(b - d),
        13.0f / 12.0f * square(c - 2.0f * d + e) + 0.25f * square(3.0f * c - 4.0f * d + e),
    };
    float sum = 0.0f, total = 0.0f;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        float weight = ideal[i] / square(1e-6f + roughness[i]);
        sum += weight * candidates[i];
        total += weight;
    }
    return sum / (6.0f * total);
}

static __device__ __forceinline__ float flux(const float *q, float velocity) {
    float s[5];
#pragma unroll
    for (int i = 0; i < 5; i++) s[i] = velocity >= 0.0f ? q[i] : q[5 - i];
    return velocity * reconstruct(s[0], s[1], s[2], s[3], s[4]);
}

static __device__ __forceinline__ int wrap(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }

extern "C" __global__ void weno_advect(const float *__restrict__ tracer, int cells, const float *__restrict__ u,
                                       const float *__restrict__ v, float *__restrict__ out, int nx, int ny,
                                       float dt_dx) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= nx || y >= ny) return;
    int columns[7], rows[7];
#pragma unroll
    for (int i = 0; i < 7; i++) {
        columns[i] = wrap(x + i - 3, nx);
        rows[i] = wrap(y + i - 3, ny);
    }
    int layers = cells / (nx * ny);
    for (int layer = 0; layer < layers; layer++) {
        auto at = [=](int x, int y) { return (layer * ny + y) * nx + x; };
        float along_x[7], along_y[7];
#pragma unroll
        for (int i = 0; i < 7; i++) {
            along_x[i] = tracer[at(columns[i], y)];
            along_y[i] = tracer[at(x, rows[i])];
        }
        float west = flux(along_x, u[at(x, y)]);
        float east = flux(along_x + 1, u[at(columns[4], y)]);
        float south = flux(along_y, v[at(x, y)]);
        float north = flux(along_y + 1, v[at(x, rows[4])]);
        out[at(x, y)] = along_x[3] - dt_dx * (east - west + north - south);
    }
}
