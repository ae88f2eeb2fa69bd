// Molecular dynamics: the forces of particle-mesh Ewald, gathered with cubic B-splines. Four threads take an atom.

constexpr int ORDER = 4, ATOMS = 32;

// One edge of the periodic mesh. The vector and the shift turn a position into a positive mesh coordinate.
struct Axis {
    float reciprocal[3];
    float shift;
    int points;
};

// Turns the weights of the order below into those of `order`.
__device__ __forceinline__ void raise_order(float (&weights)[ORDER], int order, float fraction) {
    float scale = 1.0f / (order - 1);
#pragma unroll
    for (int k = ORDER - 1; k >= 0; k--) {
        float below = k > 0 ? weights[k - 1] : 0.0f;
        if (k < order) weights[k] = scale * ((fraction + (order - 1 - k)) * below + (k + 1 - fraction) * weights[k]);
    }
}

__device__ __forceinline__ int wrapped(int point, int size) { return point >= size ? point - size : point; }

// An atom is its position and its charge.
extern "C" __global__ void __launch_bounds__(ORDER * ATOMS)
    pme_gather(const float4* __restrict__ atoms, const Axis* __restrict__ axes, const float* __restrict__ potential,
               float* __restrict__ forces, int count) {
    __shared__ int cells[ATOMS][3];
    __shared__ float weights[ATOMS][3][ORDER], slopes[ATOMS][3][ORDER];
    int local = threadIdx.x / ORDER, part = threadIdx.x % ORDER;
    int index = blockIdx.x * ATOMS + local;
    if (index >= count) return;
    float4 atom = atoms[index];

    // Three of the threads make one axis's spline each.
    if (part < 3) {
        Axis axis = axes[part];
        float coordinate = fmaf(atom.x, axis.reciprocal[0],
                                fmaf(atom.y, axis.reciprocal[1], fmaf(atom.z, axis.reciprocal[2], axis.shift)));
        float fraction = coordinate - floorf(coordinate);
        cells[local][part] = (unsigned)coordinate % (unsigned)axis.points;
        float w[ORDER] = {1.0f - fraction, fraction};
#pragma unroll
        for (int order = 3; order < ORDER; order++) raise_order(w, order, fraction);
#pragma unroll
        for (int k = 0; k < ORDER; k++) slopes[local][part][k] = k > 0 ? w[k - 1] - w[k] : -w[0];
        raise_order(w, ORDER, fraction);
#pragma unroll
        for (int k = 0; k < ORDER; k++) weights[local][part][k] = w[k];
    }
    __syncwarp();

    // Each thread sums one plane of constant z.
    int nx = axes[0].points, ny = axes[1].points, nz = axes[2].points;
    int x = cells[local][0], y = cells[local][1], z = wrapped(cells[local][2] + part, nz);
    float along_x = 0.0f, along_y = 0.0f, plain = 0.0f;
#pragma unroll
    for (int i = 0; i < ORDER; i++) {
        float row = 0.0f, row_slope = 0.0f;
#pragma unroll
        for (int j = 0; j < ORDER; j++) {
            float value = potential[(wrapped(x + i, nx) * ny + wrapped(y + j, ny)) * nz + z];
            row += weights[local][1][j] * value;
            row_slope += slopes[local][1][j] * value;
        }
        along_x += slopes[local][0][i] * row;
        along_y += weights[local][0][i] * row_slope;
        plain += weights[local][0][i] * row;
    }
    float weight = weights[local][2][part];
    float gradient[3] = {along_x * weight, along_y * weight, plain * slopes[local][2][part]};
#pragma unroll
    for (int d = 0; d < 3; d++) {
        gradient[d] += __shfl_xor_sync(0xffffffffu, gradient[d], 1);
        gradient[d] += __shfl_xor_sync(0xffffffffu, gradient[d], 2);
    }

    if (part < 3) {
        float field = axes[0].reciprocal[part] * gradient[0] + axes[1].reciprocal[part] * gradient[1] +
                      axes[2].reciprocal[part] * gradient[2];
        forces[3 * index + part] = -atom.w * field;
    }
}
