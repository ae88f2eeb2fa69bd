// Resamples a CT scan through a free-form deformation, as each step of a non-rigid registration does. A cubic B-spline
// over a lattice of control points displaces each voxel.

// What lies outside the scan, in Hounsfield units.
constexpr float AIR = -1000.0f;

__device__ __forceinline__ float mix(float a, float b, float t) { return a + t * (b - a); }

__device__ __forceinline__ float sample(const short* __restrict__ voxels, int width, int height, int depth, float3 at) {
    const float3 corner = make_float3(floorf(at.x), floorf(at.y), floorf(at.z));
    float planes[2];
#pragma unroll
    for (int k = 0; k < 2; k++) {
        float lines[2];
#pragma unroll
        for (int j = 0; j < 2; j++) {
            float values[2];
#pragma unroll
            for (int i = 0; i < 2; i++) {
                const int x = (int)corner.x + i, y = (int)corner.y + j, z = (int)corner.z + k;
                const bool inside = (unsigned)x < width && (unsigned)y < height && (unsigned)z < depth;
                values[i] = inside ? voxels[(z * height + y) * width + x] : AIR;
            }
            lines[j] = mix(values[0], values[1], at.x - corner.x);
        }
        planes[k] = mix(lines[0], lines[1], at.y - corner.y);
    }
    return mix(planes[0], planes[1], at.z - corner.z);
}

__device__ __forceinline__ void basis(float t, float (&weights)[4]) {
    const float s = 1.0f - t;
    weights[0] = s * s * s * (1.0f / 6.0f);
    weights[1] = 2.0f / 3.0f + t * t * (0.5f * t - 1.0f);
    weights[2] = 2.0f / 3.0f + s * s * (0.5f * s - 1.0f);
    weights[3] = t * t * t * (1.0f / 6.0f);
}

// Control points are `spacing` voxels apart, and the first lies one step before the scan.
extern "C" __global__ void bspline_warp(const short* __restrict__ voxels, const float4* __restrict__ controls,
                                        float* __restrict__ warped, int width, int height, int depth, int spacing) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= width * height * depth) return;
    const int x = index % width, y = index / width % height, z = index / width / height;
    const int columns = (width + spacing - 1) / spacing + 3, rows = (height + spacing - 1) / spacing + 3;
    float along_x[4], along_y[4], along_z[4];
    basis((float)(x % spacing) / spacing, along_x);
    basis((float)(y % spacing) / spacing, along_y);
    basis((float)(z % spacing) / spacing, along_z);
    controls += (z / spacing * rows + y / spacing) * columns + x / spacing;

    float3 shift = make_float3(0.0f, 0.0f, 0.0f);
#pragma unroll
    for (int k = 0; k < 4; k++) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const float4* row = controls + (k * rows + j) * columns;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const float4 control = row[i];
                const float weight = along_z[k] * along_y[j] * along_x[i];
                shift.x += weight * control.x;
                shift.y += weight * control.y;
                shift.z += weight * control.z;
            }
        }
    }
    warped[index] = sample(voxels, width, height, depth, make_float3(x + shift.x, y + shift.y, z + shift.z));
}
