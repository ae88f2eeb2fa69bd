// The magnetotelluric response of layered earths, for a stochastic inversion. A thread takes one earth at one frequency,
// and carries the impedance up from the basement by Wait's recursion.

constexpr float PI = 3.14159265358979f;
constexpr float PERMEABILITY = 4e-7f * PI;

struct Complex {
    float re, im;
};

__device__ __forceinline__ float norm_squared(Complex a) { return a.re * a.re + a.im * a.im; }
__device__ __forceinline__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ __forceinline__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ __forceinline__ Complex operator*(Complex a, float b) { return {a.re * b, a.im * b}; }

__device__ __forceinline__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__device__ __forceinline__ Complex operator/(Complex a, Complex b) {
    return a * Complex{b.re, -b.im} * (1.0f / norm_squared(b));
}

__device__ __forceinline__ Complex from_polar(float size, float angle) {
    float sine, cosine;
    sincosf(angle, &sine, &cosine);
    return {size * cosine, size * sine};
}

// For a number off the negative real axis.
__device__ __forceinline__ Complex root(Complex a) {
    const float real = sqrtf(0.5f * (sqrtf(norm_squared(a)) + a.re));
    return {real, 0.5f * a.im / real};
}

// The chargeability is zero unless the rock polarises, as Cole and Cole's model has it.
struct __align__(16) Layer {
    float thickness, resistivity, chargeability, relaxation;
};

// The impedance of a half-space of this rock.
__device__ __forceinline__ Complex impedance(Layer layer, float omega, float exponent) {
    const Complex one{1.0f, 0.0f};
    Complex resistivity{layer.resistivity, 0.0f};
    if (layer.chargeability > 0.0f) {
        const Complex term = from_polar(powf(omega * layer.relaxation, exponent), exponent * (0.5f * PI));
        resistivity = (one - term / (one + term) * layer.chargeability) * layer.resistivity;
    }
    return root(Complex{0.0f, omega * PERMEABILITY} * resistivity);
}

// `starts` groups the layers by earth, from the surface down. A response is the log of the apparent resistivity, and the
// phase.
extern "C" __global__ void telluric_soundings(const Layer* __restrict__ layers, const int* __restrict__ starts,
                                              const float* __restrict__ frequencies, int frequency_count,
                                              float2* __restrict__ responses, int count, float exponent) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const int earth = i / frequency_count;
    const float omega = 2.0f * PI * frequencies[i % frequency_count];
    const int top = starts[earth], basement = starts[earth + 1] - 1;
    if (basement < top) return;

    const Complex one{1.0f, 0.0f};
    Complex below = impedance(layers[basement], omega, exponent);
    for (int l = basement - 1; l >= top; l--) {
        const Layer layer = layers[l];
        const Complex own = impedance(layer, omega, exponent);
        const Complex path = Complex{0.0f, omega * PERMEABILITY} / own * (-2.0f * layer.thickness);
        const Complex echo = (own - below) / (own + below) * from_polar(expf(path.re), path.im);
        below = own * (one - echo) / (one + echo);
    }
    responses[i] = make_float2(log10f(norm_squared(below) / (omega * PERMEABILITY)), atan2f(below.im, below.re));
}
