// A molecule's electron density on a cubic grid, from orbitals over contracted Gaussian shells.

constexpr int ORBITALS = 20;
// A shell is skipped where its widest Gaussian has decayed by this exponent.
constexpr float CUTOFF = 24.0f;

enum Momentum : int { S, P, D };

struct __align__(16) Shell {
    float3 centre;
    float least_exponent;
    Momentum momentum;
    int first_primitive, primitives, first_function;
};

struct __align__(8) Primitive {
    float exponent, weight;
};

struct __align__(16) Coefficients {
    float of[ORBITALS];
};

// Adds a shell's basis functions to each orbital.
template <int N>
__device__ __forceinline__ void accumulate(float (&orbitals)[ORBITALS], const Coefficients* __restrict__ rows,
                                           float radial, const float (&angular)[N]) {
#pragma unroll
    for (int function = 0; function < N; function++) {
        float value = radial * angular[function];
        Coefficients row = rows[function];
#pragma unroll
        for (int k = 0; k < ORBITALS; k++) orbitals[k] += row.of[k] * value;
    }
}

extern "C" __global__ void electron_density(const Shell* __restrict__ shells, const Primitive* __restrict__ primitives,
                                            const Coefficients* __restrict__ coefficients,
                                            const float* __restrict__ occupations, float* __restrict__ densities,
                                            int side, float spacing, int shell_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= side * side * side) return;
    float middle = 0.5f * side;
    float3 point = {(i % side - middle) * spacing, (i / side % side - middle) * spacing,
                    (i / side / side - middle) * spacing};

    float orbitals[ORBITALS] = {};
    for (int s = 0; s < shell_count; s++) {
        Shell shell = shells[s];
        float x = point.x - shell.centre.x, y = point.y - shell.centre.y, z = point.z - shell.centre.z;
        float r2 = x * x + y * y + z * z;
        if (shell.least_exponent * r2 > CUTOFF) continue;
        float radial = 0.0f;
        for (int k = 0; k < shell.primitives; k++) {
            Primitive p = primitives[shell.first_primitive + k];
            radial += p.weight * expf(-p.exponent * r2);
        }
        const Coefficients* rows = coefficients + shell.first_function;
        switch (shell.momentum) {
            case S: accumulate<1>(orbitals, rows, radial, {1.0f}); break;
            case P: accumulate<3>(orbitals, rows, radial, {x, y, z}); break;
            case D:
                accumulate<5>(orbitals, rows, radial,
                              {x * y, y * z, 0.28867513f * (3.0f * z * z - r2), x * z, 0.5f * (x * x - y * y)});
                break;
        }
    }
    float density = 0.0f;
#pragma unroll
    for (int k = 0; k < ORBITALS; k++) density += occupations[k] * orbitals[k] * orbitals[k];
    densities[i] = density;
}
