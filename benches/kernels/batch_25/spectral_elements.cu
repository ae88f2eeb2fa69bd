// Applies the Helmholtz operator to hexahedral spectral elements of order 7, working out their geometry on the fly.

constexpr int N = 8;

// The Gauss-Lobatto rule, and the matrix that differentiates at its nodes.
struct Basis {
    float nodes[N], weights[N], derivative[N][N];
};

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ __forceinline__ float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// a + u b + v (c + u d)
__device__ __forceinline__ float3 bilinear(float3 a, float3 b, float3 c, float3 d, float u, float v) {
    return make_float3(a.x + u * b.x + v * (c.x + u * d.x), a.y + u * b.y + v * (c.y + u * d.y),
                       a.z + u * b.z + v * (c.z + u * d.z));
}

// A block takes an element, and each thread a column of its nodes. An element's trilinear map has the coefficients of
// 1, r, s, rs, t, rt, st and rst.
extern "C" __global__ void __launch_bounds__(N * N)
spectral_elements(const Basis *__restrict__ basis, const float3 *__restrict__ maps, const int *__restrict__ numbering,
                  const float *__restrict__ field, float *__restrict__ output, float lambda) {
    __shared__ float derivative[N][N], layer[N][N], flux_r[N][N], flux_s[N][N];
    int i = threadIdx.x, j = threadIdx.y, element = blockIdx.x;
    int first = element * N * N * N + j * N + i;
    const float3 *map = maps + 8 * element;
    derivative[j][i] = basis->derivative[j][i];
    float column[N], result[N] = {};
#pragma unroll
    for (int k = 0; k < N; k++) column[k] = field[numbering[first + k * N * N]];
    float r = basis->nodes[i], s = basis->nodes[j], area = basis->weights[i] * basis->weights[j];

#pragma unroll
    for (int k = 0; k < N; k++) {
        layer[j][i] = column[k];
        __syncthreads();
        float3 gradient = {};
#pragma unroll
        for (int m = 0; m < N; m++) {
            gradient.x += derivative[i][m] * layer[j][m];
            gradient.y += derivative[j][m] * layer[m][i];
            gradient.z += derivative[k][m] * column[m];
        }

        float t = basis->nodes[k];
        float3 a = bilinear(map[1], map[3], map[5], map[7], s, t);
        float3 b = bilinear(map[2], map[3], map[6], map[7], r, t);
        float3 c = bilinear(map[4], map[5], map[6], map[7], r, s);
        float3 nr = cross(b, c), ns = cross(c, a), nt = cross(a, b);
        float volume = dot(a, nr), weight = area * basis->weights[k];
        float3 physical = make_float3(dot(gradient, make_float3(nr.x, ns.x, nt.x)),
                                      dot(gradient, make_float3(nr.y, ns.y, nt.y)),
                                      dot(gradient, make_float3(nr.z, ns.z, nt.z)));
        float scale = weight / volume, flux_t = scale * dot(nt, physical);
        flux_r[j][i] = scale * dot(nr, physical);
        flux_s[j][i] = scale * dot(ns, physical);
        __syncthreads();

        float in_layer = 0.0f;
#pragma unroll
        for (int m = 0; m < N; m++) {
            result[m] += derivative[k][m] * flux_t;
            in_layer += derivative[m][i] * flux_r[j][m] + derivative[m][j] * flux_s[m][i];
        }
        result[k] += in_layer + lambda * weight * volume * column[k];
    }
#pragma unroll
    for (int k = 0; k < N; k++) output[first + k * N * N] = result[k];
}
