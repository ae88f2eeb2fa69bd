// How near each element of a composite skin is to failing, by laminate theory and the Tsai-Wu criterion.

// In megapascals and millimetres.
struct Material {
    float q11, q22, q12, q66;
    // The Tsai-Wu coefficients.
    float f1, f2, f11, f22, f66, f12;
};

struct Ply {
    int material;
    float angle, thickness;
};

struct Element {
    int first_ply, plies;
    // How far draping has turned the fibres.
    float drape;
    // The height of the bottom face above the reference plane.
    float bottom;
    // Three forces and three moments, for each unit of width.
    float loads[6];
};

// Turns the element's strains into those along and across the fibres.
__device__ __forceinline__ void rotation(float angle, float turn[3][3]) {
    float s, c;
    sincosf(angle, &s, &c);
    turn[0][0] = c * c, turn[0][1] = s * s, turn[0][2] = s * c;
    turn[1][0] = s * s, turn[1][1] = c * c, turn[1][2] = -s * c;
    turn[2][0] = -2.0f * s * c, turn[2][1] = 2.0f * s * c, turn[2][2] = c * c - s * s;
}

__device__ __forceinline__ float3 stress(const Material& m, float along, float across, float shear) {
    return make_float3(m.q11 * along + m.q12 * across, m.q12 * along + m.q22 * across, m.q66 * shear);
}

// The load over that at which the ply fails.
__device__ __forceinline__ float exposure(const Material& m, const float strain[3]) {
    float3 s = stress(m, strain[0], strain[1], strain[2]);
    float a = m.f11 * s.x * s.x + m.f22 * s.y * s.y + m.f66 * s.z * s.z + 2.0f * m.f12 * s.x * s.y;
    float b = m.f1 * s.x + m.f2 * s.y;
    return 0.5f * (b + sqrtf(b * b + 4.0f * a));
}

// Solves a positive definite system, of which only the upper triangle is read.
template <int N>
__device__ __forceinline__ void solve(float (&matrix)[N][N], float (&x)[N]) {
#pragma unroll
    for (int pivot = 0; pivot < N; pivot++) {
        float inverse = 1.0f / matrix[pivot][pivot];
#pragma unroll
        for (int row = pivot + 1; row < N; row++) {
            float factor = matrix[pivot][row] * inverse;
#pragma unroll
            for (int column = row; column < N; column++) matrix[row][column] -= factor * matrix[pivot][column];
            x[row] -= factor * x[pivot];
        }
    }
#pragma unroll
    for (int row = N - 1; row >= 0; row--) {
#pragma unroll
        for (int column = row + 1; column < N; column++) x[row] -= matrix[row][column] * x[column];
        x[row] /= matrix[row][row];
    }
}

extern "C" __global__ void laminate_plies(const Element* __restrict__ elements, const Ply* __restrict__ plies,
                                          const Material* __restrict__ materials, float* __restrict__ exposures,
                                          int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Element element = elements[index];
    const Ply* stack = plies + element.first_ply;

    float stiffness[6][6] = {}, turn[3][3], low = element.bottom;
    for (int p = 0; p < element.plies; p++) {
        const Ply ply = stack[p];
        const Material& material = materials[ply.material];
        rotation(ply.angle + element.drape, turn);
        float high = low + ply.thickness, thickness = high - low, middle = 0.5f * (low + high);
        float inertia = thickness * (middle * middle + thickness * thickness * (1.0f / 12.0f));
#pragma unroll
        for (int i = 0; i < 3; i++) {
            float3 s = stress(material, turn[0][i], turn[1][i], turn[2][i]);
#pragma unroll
            for (int j = 0; j < 3; j++) {
                float q = s.x * turn[0][j] + s.y * turn[1][j] + s.z * turn[2][j];
                stiffness[i][j] += q * thickness;
                stiffness[i][j + 3] += q * thickness * middle;
                stiffness[i + 3][j + 3] += q * inertia;
            }
        }
        low = high;
    }

    float(&x)[6] = element.loads;
    solve(stiffness, x);
    float worst = 0.0f;
    low = element.bottom;
    for (int p = 0; p < element.plies; p++) {
        const Ply ply = stack[p];
        const Material& material = materials[ply.material];
        rotation(ply.angle + element.drape, turn);
#pragma unroll
        for (int face = 0; face < 2; face++) {
            float z = face == 0 ? low : low + ply.thickness, strain[3];
#pragma unroll
            for (int i = 0; i < 3; i++) {
                strain[i] = turn[i][0] * (x[0] + z * x[3]) + turn[i][1] * (x[1] + z * x[4]) +
                            turn[i][2] * (x[2] + z * x[5]);
            }
            worst = fmaxf(worst, exposure(material, strain));
        }
        low += ply.thickness;
    }
    exposures[index] = worst;
}
