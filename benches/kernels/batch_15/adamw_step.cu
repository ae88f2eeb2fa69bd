// One step of the Adam optimiser over all of a network's tensors, from scaled bfloat16 gradients.

// Quads of weights in a chunk, which belongs to one tensor and one block.
constexpr int CHUNK = 1024;
constexpr int THREADS = 256;
constexpr float EPSILON = 1e-8f;

enum Decay : int { NONE, COUPLED, DECOUPLED };

struct Tensor {
    float rate, beta1, beta2, strength, gradient_norm;
    Decay decay;
};

__device__ float power(float base, int exponent) {
    float result = 1.0f;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1) result *= base;
    return result;
}

extern "C" __global__ void __launch_bounds__(THREADS)
adamw_step(const Tensor* __restrict__ tensors, const int* __restrict__ owners, const uint2* __restrict__ gradients,
           const float4* __restrict__ state, float4* __restrict__ updated, int step, float loss_scale,
           float max_norm, int quads) {
    const Tensor tensor = tensors[owners[blockIdx.x]];
    float scale = fminf(max_norm / tensor.gradient_norm, 1.0f) / loss_scale;
    float step_size = tensor.rate / (1.0f - power(tensor.beta1, step));
    float correction = 1.0f / (1.0f - power(tensor.beta2, step));

    auto update = [&](unsigned bits, float& weight, float& mean, float& variance) {
        float gradient = scale * __uint_as_float(bits);
        if (tensor.decay == COUPLED) gradient += tensor.strength * weight;
        if (tensor.decay == DECOUPLED) weight *= 1.0f - tensor.rate * tensor.strength;
        mean += (1.0f - tensor.beta1) * (gradient - mean);
        variance += (1.0f - tensor.beta2) * (gradient * gradient - variance);
        weight -= step_size * mean / (sqrtf(correction * variance) + EPSILON);
    };

    int start = blockIdx.x * CHUNK, end = min(quads, start + CHUNK);
    for (int quad = start + threadIdx.x; quad < end; quad += THREADS) {
        // The weights, the means and the variances each have a plane.
        float4 w = state[quad], m = state[quads + quad], v = state[2 * quads + quad];
        uint2 g = gradients[quad];
        update(g.x << 16, w.x, m.x, v.x);
        update(g.x & 0xffff0000u, w.y, m.y, v.y);
        update(g.y << 16, w.z, m.z, v.z);
        update(g.y & 0xffff0000u, w.w, m.w, v.w);
        updated[quad] = w;
        updated[quads + quad] = m;
        updated[2 * quads + quad] = v;
    }
}
