// One step of an explicit crash simulation. A thread takes an eight-node brick with one integration point, updates
// its stress with Johnson-Cook plasticity, and finds its nodal forces with viscous hourglass control.

#define UNROLLED(i, n) _Pragma("unroll") for (int i = 0; i < n; i++)

__device__ constexpr float CORNERS[8][3] = {{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1},
                                            {-1, -1, 1},  {1, -1, 1},  {1, 1, 1},  {-1, 1, 1}};
// The plane that holds each component of a stress.
__device__ constexpr int VOIGT[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};
constexpr int STATE_PLANES = 7;

struct Material {
    float lambda, shear, yield_stress, hardening, exponent, rate_factor, viscosity;
};

__device__ __forceinline__ float dot(const float* a, const float* b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

__device__ __forceinline__ float trace(const float (&m)[3][3]) { return m[0][0] + m[1][1] + m[2][2]; }

__device__ __forceinline__ float squared_norm(const float (&m)[3][3]) {
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]);
}

// The sum over the nodes of the outer products of `a` and `b`.
__device__ __forceinline__ void outer_sum(const float (&a)[8][3], const float (&b)[8][3], float (&sum)[3][3]) {
    UNROLLED(i, 3) UNROLLED(j, 3) {
        sum[i][j] = 0.0f;
        UNROLLED(n, 8) sum[i][j] += a[n][i] * b[n][j];
    }
}

// Returns a trial stress to the yield surface, and gives the new plastic strain.
__device__ __forceinline__ float relax(const Material& m, float (&stress)[3][3], float strain, float rate) {
    const float mean = trace(stress) / 3.0f;
    float deviator[3][3];
    UNROLLED(i, 3) UNROLLED(j, 3) deviator[i][j] = i == j ? stress[i][j] - mean : stress[i][j];
    const float mises = sqrtf(1.5f * squared_norm(deviator));
    const float hardened = m.hardening * powf(strain, m.exponent);
    const float boost = 1.0f + m.rate_factor * logf(fmaxf(rate, 1.0f));
    const float limit = (m.yield_stress + hardened) * boost;
    if (mises <= limit) return strain;
    const float flow = (mises - limit) / (3.0f * m.shear + boost * m.exponent * hardened / fmaxf(strain, 1e-6f));
    const float shrink = 3.0f * m.shear * flow / mises;
    UNROLLED(i, 3) UNROLLED(j, 3) stress[i][j] -= shrink * deviator[i][j];
    return strain + flow;
}

// `state` has six planes of stress and one of plastic strain. `updated` has those, and then 24 of force.
extern "C" __global__ void plastic_bricks(const int* __restrict__ bricks, const unsigned char* __restrict__ parts,
                                          const Material* __restrict__ materials,
                                          const float4* __restrict__ positions,
                                          const float4* __restrict__ velocities, const float* __restrict__ state,
                                          float* __restrict__ updated, float dt, int count) {
    const int brick = blockIdx.x * blockDim.x + threadIdx.x;
    if (brick >= count) return;
    const Material material = materials[parts[brick]];
    float x[8][3], v[8][3];
    UNROLLED(n, 8) {
        const int node = bricks[8 * brick + n];
        const float4 position = positions[node], velocity = velocities[node];
        x[n][0] = position.x, x[n][1] = position.y, x[n][2] = position.z;
        v[n][0] = velocity.x, v[n][1] = velocity.y, v[n][2] = velocity.z;
    }

    float tangents[3][3], normals[3][3], gradients[8][3], flow[3][3], stretch[3][3], spin[3][3];
    outer_sum(CORNERS, x, tangents);
    UNROLLED(k, 3) UNROLLED(i, 3) {
        const float *a = tangents[(k + 1) % 3], *b = tangents[(k + 2) % 3];
        normals[k][i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
    const float determinant = dot(tangents[0], normals[0]);
    const float volume = determinant / 64.0f, inverse = 1.0f / determinant;
    UNROLLED(n, 8) UNROLLED(i, 3) {
        const float column[3] = {normals[0][i], normals[1][i], normals[2][i]};
        gradients[n][i] = inverse * dot(CORNERS[n], column);
    }
    outer_sum(v, gradients, flow);

    float old[3][3], stress[3][3];
    UNROLLED(i, 3) UNROLLED(j, 3) {
        stretch[i][j] = 0.5f * (flow[i][j] + flow[j][i]);
        spin[i][j] = 0.5f * (flow[i][j] - flow[j][i]);
        old[i][j] = state[VOIGT[i][j] * count + brick];
    }
    const float swelling = material.lambda * trace(stretch);
    UNROLLED(i, 3) UNROLLED(j, 3) {
        const float elastic = 2.0f * material.shear * stretch[i][j] + (i == j ? swelling : 0.0f);
        stress[i][j] = old[i][j] + dt * (elastic + dot(spin[i], old[j]) + dot(spin[j], old[i]));
    }
    const float rate = sqrtf(2.0f / 3.0f * squared_norm(stretch));
    const float strain = relax(material, stress, state[6 * count + brick], rate);

    float forces[8][3];
    UNROLLED(n, 8) UNROLLED(i, 3) forces[n][i] = -volume * dot(stress[i], gradients[n]);
    const float edge = cbrtf(volume), damping = material.viscosity * (edge * edge);
    UNROLLED(mode, 4) {
        float signs[8], speed[3] = {};
        UNROLLED(n, 8) {
            const float r = CORNERS[n][0], s = CORNERS[n][1], t = CORNERS[n][2];
            signs[n] = mode == 0 ? s * t : mode == 1 ? t * r : mode == 2 ? r * s : r * s * t;
            UNROLLED(i, 3) speed[i] += v[n][i] * signs[n];
        }
        UNROLLED(n, 8) UNROLLED(i, 3) forces[n][i] -= damping * speed[i] * signs[n];
    }

    UNROLLED(i, 3) UNROLLED(j, 3) {
        if (i <= j) updated[VOIGT[i][j] * count + brick] = stress[i][j];
    }
    updated[6 * count + brick] = strain;
    UNROLLED(n, 8) UNROLLED(i, 3) updated[(STATE_PLANES + 3 * n + i) * count + brick] = forces[n][i];
}
