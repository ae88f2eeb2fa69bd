// Brain imaging: each voxel's diffusion tensor by log-linear least squares, and measures of its eigenvalues.

constexpr int SWEEPS = 4;

// A Jacobi rotation in the plane of axes p and q, which clears `pq`. The third axis is k.
__device__ __forceinline__ void rotate(float &pp, float &qq, float &pq, float &kp, float &kq) {
    if (fabsf(pq) < 1e-9f) return;
    float theta = (qq - pp) / (2.0f * pq);
    float t = copysignf(1.0f / (fabsf(theta) + sqrtf(theta * theta + 1.0f)), theta);
    float c = 1.0f / sqrtf(t * t + 1.0f);
    float s = t * c;
    pp -= t * pq;
    qq += t * pq;
    float rotated = c * kp - s * kq;
    kq = s * kp + c * kq;
    kp = rotated;
    pq = 0.0f;
}

// Fractional anisotropy, and the mean, axial and radial diffusivities.
__device__ __forceinline__ float4 measures(float a, float b, float c) {
    a = fmaxf(a, 1e-3f);
    b = fmaxf(b, 1e-3f);
    c = fmaxf(c, 1e-3f);
    float trace = a + b + c;
    float mean = trace / 3.0f;
    float axial = fmaxf(fmaxf(a, b), c);
    float spread = (a - mean) * (a - mean) + (b - mean) * (b - mean) + (c - mean) * (c - mean);
    float size = a * a + b * b + c * c;
    return make_float4(sqrtf(1.5f * spread / size), mean, axial, (trace - axial) * 0.5f);
}

// `signals` has a volume for each row of `solver`, the pseudo-inverse of the scan's design matrix.
extern "C" __global__ void diffusion_tensor(const unsigned short *__restrict__ signals,
                                            const unsigned char *__restrict__ mask,
                                            const float *__restrict__ solver, float4 *__restrict__ maps,
                                            int volumes, int voxels) {
    int voxel = blockIdx.x * blockDim.x + threadIdx.x;
    if (voxel >= voxels) return;
    if (mask[voxel] == 0) {
        maps[voxel] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
        return;
    }
    float fit[6] = {};
    for (int volume = 0; volume < volumes; volume++) {
        float log_signal = logf((float)max((int)signals[volume * voxels + voxel], 1));
#pragma unroll
        for (int e = 0; e < 6; e++) fit[e] += solver[volume * 6 + e] * log_signal;
    }
    float xx = fit[0], yy = fit[1], zz = fit[2], yz = fit[3], zx = fit[4], xy = fit[5];
#pragma unroll
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        rotate(yy, zz, yz, xy, zx);
        rotate(zz, xx, zx, yz, xy);
        rotate(xx, yy, xy, zx, yz);
    }
    maps[voxel] = measures(xx, yy, zz);
}
