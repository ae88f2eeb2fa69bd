// Scores orientations of cryo-EM particles. A block cuts one central slice from the Fourier transform of the
// model, and sums its weighted squared differences from one particle's image under each of several shifts.

constexpr int THREADS = 128;
constexpr int SHIFTS = 9;

struct __align__(16) Pixel {
    float2 value;
    float transfer, weight;
};

__device__ __forceinline__ float2 mix(float2 a, float2 b, float t) {
    return make_float2(a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t);
}

// The model at a frequency. Only the half with x above zero is stored, as the other is its conjugate.
__device__ __forceinline__ float2 sample(const float2* __restrict__ model, int side, float x, float y, float z) {
    const float sign = x < 0.0f ? -1.0f : 1.0f, middle = side / 2;
    x = sign * x, y = sign * y + middle, z = sign * z + middle;
    const float x0 = floorf(x), y0 = floorf(y), z0 = floorf(z);
    const float tx = x - x0, ty = y - y0, tz = z - z0;
    const int width = side / 2 + 1;
    const float2* near = model + ((int)z0 * side + (int)y0) * width + (int)x0;
    const float2* far = near + side * width;
    const float2 value = mix(mix(mix(near[0], near[1], tx), mix(near[width], near[width + 1], tx), ty),
                             mix(mix(far[0], far[1], tx), mix(far[width], far[width + 1], tx), ty), tz);
    return make_float2(value.x, sign * value.y);
}

// The sum over the block, for every thread.
__device__ __forceinline__ float block_sum(float value, float* partial) {
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) value += __shfl_xor_sync(~0u, value, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    float total = partial[0];
#pragma unroll
    for (int warp = 1; warp < THREADS / 32; warp++) total += partial[warp];
    __syncthreads();
    return total;
}

// An orientation gives the model's frequencies for a step along the image's x and y. A shift is in radians a step.
extern "C" __global__ void __launch_bounds__(THREADS)
    cryo_orientations(const float2* __restrict__ model, const Pixel* __restrict__ images,
                      const float* __restrict__ orientations, const float2* __restrict__ shifts,
                      float* __restrict__ scores, int image_side, int model_side) {
    __shared__ float partial[THREADS / 32];
    const int orientation = blockIdx.x, particle = blockIdx.y;
    const int radius = image_side / 2, width = radius + 1, pixels = image_side * width;
    const Pixel* image = images + particle * pixels;
    float axes[6];
#pragma unroll
    for (int k = 0; k < 6; k++) axes[k] = orientations[6 * orientation + k];

    float sums[SHIFTS] = {};
    for (int i = threadIdx.x; i < pixels; i += THREADS) {
        const int column = i % width, row = i / width;
        const float x = column, y = row > radius ? row - image_side : row;
        if (x * x + y * y >= (float)(radius * radius)) continue;
        const Pixel pixel = image[i];
        float2 reference = sample(model, model_side, axes[0] * x + axes[1] * y, axes[2] * x + axes[3] * y,
                                  axes[4] * x + axes[5] * y);
        reference.x *= pixel.transfer, reference.y *= pixel.transfer;
#pragma unroll
        for (int k = 0; k < SHIFTS; k++) {
            float s, c;
            sincosf(x * shifts[k].x + y * shifts[k].y, &s, &c);
            const float re = reference.x - (pixel.value.x * c - pixel.value.y * s);
            const float im = reference.y - (pixel.value.x * s + pixel.value.y * c);
            sums[k] += pixel.weight * (re * re + im * im);
        }
    }

#pragma unroll
    for (int k = 0; k < SHIFTS; k++) sums[k] = block_sum(sums[k], partial);
    if (threadIdx.x == 0) {
#pragma unroll
        for (int k = 0; k < SHIFTS; k++) scores[(particle * gridDim.x + orientation) * SHIFTS + k] = sums[k];
    }
}
