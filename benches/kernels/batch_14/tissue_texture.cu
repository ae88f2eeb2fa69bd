// Haralick's texture features, in four directions, of each patch of a pathology slide.

constexpr int PATCH = 64;
constexpr int GREYS = 32;
constexpr int DIRECTIONS = 4;
__constant__ int2 OFFSETS[DIRECTIONS] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}};

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(0xffffffffu, value, offset);
    return value;
}

// Each warp takes a direction, and writes its contrast, homogeneity, energy, entropy and correlation.
extern "C" __global__ void __launch_bounds__(32 * DIRECTIONS)
tissue_texture(const unsigned char* __restrict__ slide, float* __restrict__ features, int width) {
    __shared__ unsigned char tile[PATCH][PATCH];
    // How often each grey has each other as its neighbour. The spare column spreads a column over the banks.
    __shared__ unsigned pairs[DIRECTIONS][GREYS][GREYS + 1];
    int lane = threadIdx.x, direction = threadIdx.y;
#pragma unroll
    for (int row = 0; row < GREYS; row++) pairs[direction][row][lane] = 0;
    for (int y = direction; y < PATCH; y += DIRECTIONS) {
        const unsigned char* row = slide + (blockIdx.y * PATCH + y) * width + blockIdx.x * PATCH;
#pragma unroll
        for (int x = 0; x < PATCH; x += 32) tile[y][x + lane] = row[x + lane] / (256 / GREYS);
    }
    __syncthreads();

    int dx = OFFSETS[direction].x, dy = OFFSETS[direction].y;
    for (int y = 0; y < PATCH - dy; y++) {
#pragma unroll
        for (int base = 0; base < PATCH; base += 32) {
            int x = base + lane, beside = x + dx;
            if (beside >= 0 && beside < PATCH) atomicAdd(&pairs[direction][tile[y][x]][tile[y + dy][beside]], 1u);
        }
    }
    __syncthreads();

    // Each lane takes a row of the matrix, made symmetric.
    float share = 0.5f / ((PATCH - abs(dx)) * (PATCH - dy));
    float mass = 0.0f, contrast = 0.0f, homogeneity = 0.0f, energy = 0.0f, entropy = 0.0f;
    for (int other = 0; other < GREYS; other++) {
        unsigned count = pairs[direction][lane][other] + pairs[direction][other][lane];
        if (count > 0) {
            float p = count * share;
            float gap = (lane - other) * (lane - other);
            mass += p;
            contrast += p * gap;
            homogeneity += p / (1.0f + gap);
            energy += p * p;
            entropy -= p * log2f(p);
        }
    }
    float mean = warp_sum(mass * lane);
    float variance = warp_sum(mass * ((lane - mean) * (lane - mean)));
    contrast = warp_sum(contrast);
    homogeneity = warp_sum(homogeneity);
    energy = warp_sum(energy);
    entropy = warp_sum(entropy);
    if (lane == 0) {
        float* out = features + ((blockIdx.y * gridDim.x + blockIdx.x) * DIRECTIONS + direction) * 5;
        out[0] = contrast;
        out[1] = homogeneity;
        out[2] = energy;
        out[3] = entropy;
        out[4] = 1.0f - contrast / fmaxf(2.0f * variance, 1e-6f);
    }
}
