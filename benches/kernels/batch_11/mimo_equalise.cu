// Separates four uplink layers on eight antennas with an MMSE filter, and gives each 16-QAM symbol's soft bits.

constexpr int ANTENNAS = 8;
constexpr int LAYERS = 4;
// The smaller amplitude of 16-QAM, one over the root of ten.
constexpr float LEVEL = 0.31622776f;

struct __align__(8) Complex {
    float re, im;
};

__device__ __forceinline__ Complex conjugate(Complex a) { return {a.re, -a.im}; }
__device__ __forceinline__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ __forceinline__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ __forceinline__ Complex operator*(Complex a, float b) { return {a.re * b, a.im * b}; }
__device__ __forceinline__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Gauss-Jordan elimination in place. A positive definite matrix has real pivots and needs no swaps.
__device__ __forceinline__ void invert(Complex (&m)[LAYERS][LAYERS]) {
#pragma unroll
    for (int k = 0; k < LAYERS; k++) {
        const float inverse = 1.0f / m[k][k].re;
        m[k][k] = {1.0f, 0.0f};
#pragma unroll
        for (int j = 0; j < LAYERS; j++) m[k][j] = m[k][j] * inverse;
#pragma unroll
        for (int i = 0; i < LAYERS; i++) {
            if (i == k) continue;
            const Complex factor = m[i][k];
            m[i][k] = {};
#pragma unroll
            for (int j = 0; j < LAYERS; j++) m[i][j] = m[i][j] - factor * m[k][j];
        }
    }
}

// `channel` is indexed by antenna, layer and tone, and `received` by antenna and tone.
extern "C" __global__ void mimo_equalise(const Complex* __restrict__ channel, const Complex* __restrict__ received,
                                         float4* __restrict__ bits, float noise, int tones) {
    const int tone = blockIdx.x * blockDim.x + threadIdx.x;
    if (tone >= tones) return;
    Complex gram[LAYERS][LAYERS] = {}, matched[LAYERS] = {};
#pragma unroll
    for (int i = 0; i < LAYERS; i++) gram[i][i].re = noise;
#pragma unroll
    for (int antenna = 0; antenna < ANTENNAS; antenna++) {
        Complex gains[LAYERS];
#pragma unroll
        for (int i = 0; i < LAYERS; i++) gains[i] = channel[(antenna * LAYERS + i) * tones + tone];
        const Complex sample = received[antenna * tones + tone];
#pragma unroll
        for (int i = 0; i < LAYERS; i++) {
            matched[i] = matched[i] + conjugate(gains[i]) * sample;
#pragma unroll
            for (int j = 0; j < LAYERS; j++) gram[i][j] = gram[i][j] + conjugate(gains[i]) * gains[j];
        }
    }
    invert(gram);

#pragma unroll
    for (int i = 0; i < LAYERS; i++) {
        Complex symbol = {};
#pragma unroll
        for (int j = 0; j < LAYERS; j++) symbol = symbol + gram[i][j] * matched[j];
        const float error = noise * gram[i][i].re;
        const float slope = 4.0f * LEVEL / error, boundary = 2.0f * LEVEL * (1.0f - error);
        bits[tone * LAYERS + i] = make_float4(slope * symbol.re, slope * symbol.im,
                                              slope * (boundary - fabsf(symbol.re)),
                                              slope * (boundary - fabsf(symbol.im)));
    }
}
