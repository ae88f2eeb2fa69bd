// Fatigue of a shell under measured loads: rainflow counting and Miner's rule on the critical plane.
// Sixteen threads take the planes of one node.

constexpr int PLANES = 16;
constexpr int OPEN = 32;

// The plane stress from one unit of a load.
struct Stress {
    float xx, yy, xy;
};

struct Material {
    float ultimate, strength, exponent;

    // The damage of a cycle between two stresses, by Basquin's law with Goodman's correction.
    __device__ __forceinline__ float damage(float from, float to) const {
        const float amplitude = 0.5f * fabsf(to - from), mean = 0.5f * (to + from);
        const float margin = fminf(fmaxf(1.0f - mean / ultimate, 0.1f), 1.0f);
        return powf(amplitude / (margin * strength), exponent);
    }
};

// `open` holds the reversals that no cycle has closed yet.
__device__ __forceinline__ void reverse_at(float stress, const Material& material, float* open, int& len,
                                           float& damage) {
    // The four-point rule.
    while (len >= 3) {
        const float a = open[len - 3], b = open[len - 2], c = open[len - 1];
        const float inner = fabsf(b - c);
        if (inner > fabsf(a - b) || inner > fabsf(c - stress)) break;
        damage += material.damage(b, c);
        len -= 2;
    }
    if (len == OPEN) {
        // With no room left, the newest pair counts as closed.
        len -= 2;
        damage += material.damage(open[OPEN - 2], open[OPEN - 1]);
    }
    open[len++] = stress;
}

// Gives each node the decimal logarithm of how often it survives the history.
extern "C" __global__ void __launch_bounds__(128)
fatigue_rainflow(const Stress* __restrict__ nodes, const float4* __restrict__ history, float* __restrict__ lives,
                 float ultimate, float strength, float exponent, int n, int steps) {
    const Material material = {ultimate, strength, exponent};
    const unsigned rank = blockIdx.x * blockDim.x + threadIdx.x;
    const int node = rank / PLANES, plane = rank % PLANES;
    if (node >= n) return;
    float s, c, normal[4];
    sincospif((float)plane / PLANES, &s, &c);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        const Stress unit = nodes[4 * node + k];
        normal[k] = unit.xx * c * c + unit.yy * s * s + 2.0f * unit.xy * s * c;
    }

    // The part starts unloaded.
    float open[OPEN];
    open[0] = 0.0f;
    int len = 1;
    float damage = 0.0f, last = 0.0f, trend = 0.0f;
    for (int i = 0; i < steps; ++i) {
        const float4 loads = history[i];
        const float stress = normal[0] * loads.x + normal[1] * loads.y + normal[2] * loads.z + normal[3] * loads.w;
        const float change = stress - last;
        if (change * trend < 0.0f) reverse_at(last, material, open, len, damage);
        if (change != 0.0f) trend = change;
        last = stress;
    }
    reverse_at(last, material, open, len, damage);

    // What stays open counts as half cycles.
    float residue = 0.0f;
    for (int i = 1; i < len; ++i) residue += material.damage(open[i - 1], open[i]);
    float worst = damage + 0.5f * residue;
#pragma unroll
    for (int bit = PLANES / 2; bit > 0; bit >>= 1) worst = fmaxf(worst, __shfl_xor_sync(0xffffffff, worst, bit));
    if (plane == 0) lives[node] = -log10f(fmaxf(worst, 1e-20f));
}
