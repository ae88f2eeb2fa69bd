// Feldkamp's cone-beam backprojection: each thread sums every view into a column of eight voxels.

constexpr int COLUMN = 8;

__device__ __forceinline__ float mix(float a, float b, float t) { return a + t * (b - a); }
__device__ __forceinline__ float centred(int i, int n) { return i - 0.5f * (n - 1); }

extern "C" __global__ void fdk_cone_beam(const float *__restrict__ projections,
                                         const float2 *__restrict__ directions, int views,
                                         float *__restrict__ volume, int n, int side, float source_distance,
                                         float focal_length) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= n * n) return;
    int first = blockIdx.y * COLUMN, slices = gridDim.y * COLUMN;
    float x = centred(cell % n, n), y = centred(cell / n, n), z = centred(first, slices);
    float last = side - 1, middle = 0.5f * last;

    float sums[COLUMN] = {};
    for (int view = 0; view < views; view++) {
        const float *pixels = projections + view * side * side;
        float2 d = directions[view];
        float nearness = 1.0f / (source_distance - x * d.x - y * d.y);
        float scale = focal_length * nearness;
        float u = middle + scale * (y * d.x - x * d.y);
        float weight = (source_distance * nearness) * (source_distance * nearness);
#pragma unroll
        for (int k = 0; k < COLUMN; k++) {
            float v = middle + scale * (z + k);
            if (u >= 0.0f && u < last && v >= 0.0f && v < last) {
                int i = (int)v * side + (int)u;
                float du = u - floorf(u), dv = v - floorf(v);
                float near = mix(pixels[i], pixels[i + 1], du);
                float far = mix(pixels[i + side], pixels[i + side + 1], du);
                sums[k] += weight * mix(near, far, dv);
            }
        }
    }
    float step = 3.14159265f / views;
#pragma unroll
    for (int k = 0; k < COLUMN; k++) volume[(first + k) * n * n + cell] = sums[k] * step;
}
