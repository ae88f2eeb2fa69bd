// The nodal forces of neo-Hookean trilinear hexahedra, by 2x2x2 Gauss quadrature; a thread per element.
static __device__ constexpr float CORNERS[8][3] = {{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1},
                                                   {-1, -1, 1},  {1, -1, 1},  {1, 1, 1},  {-1, 1, 1}};
constexpr float GAUSS = 0.57735026f;

static __device__ __forceinline__ float dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static __device__ __forceinline__ void cross(const float *a, const float *b, float *c) {
    c[0] = a[1] * b[2] - a[2] * b[1];
    c[1] = a[2] * b[0] - a[0] * b[2];
    c[2] = a[0] * b[1] - a[1] * b[0];
}

// Gives the transposed inverse, and returns the determinant.
static __device__ __forceinline__ float invert(const float m[3][3], float inverse[3][3]) {
    cross(m[1], m[2], inverse[0]);
    cross(m[2], m[0], inverse[1]);
    cross(m[0], m[1], inverse[2]);
    float determinant = dot(m[0], inverse[0]), scale = 1.0f / determinant;
#pragma unroll
    for (int k = 0; k < 9; k++) inverse[k / 3][k % 3] *= scale;
    return determinant;
}

static __device__ __forceinline__ void gradient(const float field[8][3], const float shapes[8][3], float m[3][3]) {
#pragma unroll
    for (int k = 0; k < 9; k++) {
        float sum = field[0][k / 3] * shapes[0][k % 3];
#pragma unroll
        for (int a = 1; a < 8; a++) sum += field[a][k / 3] * shapes[a][k % 3];
        m[k / 3][k % 3] = sum;
    }
}

extern "C" __global__ void __launch_bounds__(128)
hex_forces(const int *__restrict__ elements, int count, const float *__restrict__ rest,
           const float *__restrict__ displacement, float *__restrict__ out, float mu, float lambda) {
    int element = blockIdx.x * blockDim.x + threadIdx.x;
    if (element >= count) return;
    const int *nodes = elements + 8 * element;
    float positions[8][3], moved[8][3], forces[8][3] = {};
#pragma unroll
    for (int a = 0; a < 8; a++) {
#pragma unroll
        for (int i = 0; i < 3; i++) {
            positions[a][i] = rest[3 * nodes[a] + i] - rest[3 * nodes[0] + i];
            moved[a][i] = displacement[3 * nodes[a] + i];
        }
    }
    for (int point = 0; point < 8; point++) {
        float local[8][3], shapes[8][3], jacobian[3][3], to_global[3][3], deformation[3][3], inverse[3][3];
#pragma unroll
        for (int a = 0; a < 8; a++) {
            float x = 1.0f + GAUSS * CORNERS[point][0] * CORNERS[a][0];
            float y = 1.0f + GAUSS * CORNERS[point][1] * CORNERS[a][1];
            float z = 1.0f + GAUSS * CORNERS[point][2] * CORNERS[a][2];
            local[a][0] = 0.125f * CORNERS[a][0] * y * z;
            local[a][1] = 0.125f * CORNERS[a][1] * x * z;
            local[a][2] = 0.125f * CORNERS[a][2] * x * y;
        }
        gradient(positions, local, jacobian);
        float volume = invert(jacobian, to_global);
#pragma unroll
        for (int k = 0; k < 24; k++) shapes[k / 3][k % 3] = dot(to_global[k % 3], local[k / 3]);
        gradient(moved, shapes, deformation);
#pragma unroll
        for (int i = 0; i < 3; i++) deformation[i][i] += 1.0f;
        float pressure = lambda * logf(invert(deformation, inverse)) - mu;
#pragma unroll
        for (int i = 0; i < 3; i++) {
            float stress[3];
#pragma unroll
            for (int j = 0; j < 3; j++) stress[j] = volume * (mu * deformation[i][j] + pressure * inverse[i][j]);
#pragma unroll
            for (int a = 0; a < 8; a++) forces[a][i] -= dot(stress, shapes[a]);
        }
    }
#pragma unroll
    for (int plane = 0; plane < 24; plane++) out[plane * count + element] = forces[plane / 3][plane % 3];
}
