// The reflectance of multilayer optical coatings in both polarisations, by characteristic matrices.

constexpr float TAU = 6.28318530718f;

struct Complex {
    float re, im;
};

__device__ float norm_squared(Complex a) { return a.re * a.re + a.im * a.im; }
__device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
__device__ Complex operator/(Complex a, Complex b) {
    float scale = 1.0f / norm_squared(b);
    return a * Complex{scale * b.re, -scale * b.im};
}

// For a number to the right of the imaginary axis.
__device__ Complex root(Complex a) {
    float re = sqrtf(0.5f * (sqrtf(norm_squared(a)) + a.re));
    return {re, 0.5f * a.im / re};
}

// Cauchy's formula for the index, and Urbach's tail for the absorption. Lengths are in micrometres.
struct __align__(16) Material {
    float index, dispersion, extinction, tail;
};

struct __align__(8) Layer {
    int material;
    float thickness;
};

// The admittances for s and p light, of which the first is also the index along the normal.
__device__ void admittances(Material m, float wavenumber, float sine, Complex (&out)[2]) {
    Complex index = {m.index + m.dispersion * wavenumber * wavenumber,
                     -m.extinction * expf(m.tail * (wavenumber - 2.5f))};
    Complex permittivity = index * index;
    out[0] = root(permittivity - Complex{sine * sine, 0.0f});
    out[1] = permittivity / out[0];
}

// Layers are listed from the substrate, which is material 0, outwards.
extern "C" __global__ void coating_spectra(const Material* __restrict__ materials, const Layer* __restrict__ layers,
                                           const float* __restrict__ wavelengths, float2* __restrict__ reflectances,
                                           int depth, float incidence, int samples) {
    int sample = blockIdx.x * blockDim.x + threadIdx.x, design = blockIdx.y;
    if (sample >= samples) return;
    float wavenumber = 1.0f / wavelengths[sample], sine, cosine;
    sincosf(incidence, &sine, &cosine);

    Complex e[2] = {{1.0f, 0.0f}, {1.0f, 0.0f}}, h[2];
    admittances(materials[0], wavenumber, sine, h);
    for (int i = 0; i < depth; i++) {
        Layer layer = layers[design * depth + i];
        Complex y[2];
        admittances(materials[layer.material], wavenumber, sine, y);
        float path = TAU * wavenumber * layer.thickness, s, c;
        sincosf(path * y[0].re, &s, &c);
        float grow = expf(path * y[0].im), shrink = 1.0f / grow;
        float ch = 0.5f * (grow + shrink), sh = 0.5f * (grow - shrink);
        Complex cos = {c * ch, -s * sh}, isin = {-c * sh, s * ch};
#pragma unroll
        for (int p = 0; p < 2; p++) {
            Complex next = cos * e[p] + isin * h[p] / y[p];
            h[p] = isin * y[p] * e[p] + cos * h[p];
            e[p] = next;
        }
    }

    float air[2] = {cosine, 1.0f / cosine}, r[2];
#pragma unroll
    for (int p = 0; p < 2; p++) {
        Complex incident = {air[p] * e[p].re, air[p] * e[p].im};
        r[p] = norm_squared(incident - h[p]) / norm_squared(incident + h[p]);
    }
    reflectances[design * samples + sample] = make_float2(r[0], r[1]);
}
