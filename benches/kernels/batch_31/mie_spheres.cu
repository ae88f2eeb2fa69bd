// How spherical aerosol particles scatter light: the Mie series, after Bohren and Huffman, for each radius in each band.

constexpr int MAX_TERMS = 64;

struct Complex {
    double re, im;
};

struct Band {
    double wavenumber;
    Complex refraction;
};

__device__ __forceinline__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ __forceinline__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ __forceinline__ Complex operator*(Complex a, double scale) { return {a.re * scale, a.im * scale}; }
__device__ __forceinline__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ __forceinline__ double dot(Complex a, Complex b) { return a.re * b.re + a.im * b.im; }
__device__ __forceinline__ Complex recip(Complex a) { return Complex{a.re, -a.im} * (1.0 / dot(a, a)); }

__device__ __forceinline__ Complex coefficient(Complex slope, double shift, Complex xi, Complex old) {
    slope.re += shift;
    return Complex{slope.re * xi.re - old.re, slope.im * xi.re} * recip(slope * xi - old);
}

// Gives the efficiencies of extinction, scattering and backscattering, and the asymmetry.
extern "C" __global__ void mie_spheres(const float* __restrict__ radii, int radius_count, const Band* __restrict__ bands,
                                       float4* __restrict__ optics, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Band band = bands[i / radius_count];
    const double x = band.wavenumber * radii[i % radius_count];
    const Complex m = band.refraction;
    const int terms = min((int)(x + 4.0 * cbrt(x) + 2.0), MAX_TERMS);

    // The logarithmic derivative's recurrence is stable only downwards.
    const Complex z = m * x, per_z = recip(z);
    Complex derivatives[MAX_TERMS];
    Complex derivative = {0.0, 0.0};
    for (int n = max(terms, (int)sqrt(dot(z, z))) + 15; n >= 1; n--) {
        if (n <= terms) derivatives[n - 1] = derivative;
        const Complex ratio = per_z * (double)n;
        derivative = ratio - recip(derivative + ratio);
    }

    double sine, cosine;
    sincos(x, &sine, &cosine);
    const double per_x = 1.0 / x;
    const Complex per_m = recip(m);
    Complex older = {cosine, sine}, old = {sine, -cosine};
    double extinction = 0.0, scattering = 0.0, asymmetry = 0.0;
    Complex back = {0.0, 0.0}, last_a = {0.0, 0.0}, last_b = {0.0, 0.0};
    for (int order = 1; order <= terms; order++) {
        const double n = order;
        const Complex xi = old * ((2.0 * n - 1.0) * per_x) - older;
        const Complex d = derivatives[order - 1];
        const Complex a = coefficient(d * per_m, n * per_x, xi, old), b = coefficient(d * m, n * per_x, xi, old);
        const double weight = 2.0 * n + 1.0;
        extinction += weight * (a.re + b.re);
        scattering += weight * (dot(a, a) + dot(b, b));
        back = back + (a - b) * (order & 1 ? -weight : weight);
        asymmetry += weight / (n * (n + 1.0)) * dot(a, b);
        if (order > 1) asymmetry += (n * n - 1.0) / n * (dot(last_a, a) + dot(last_b, b));
        last_a = a;
        last_b = b;
        older = old;
        old = xi;
    }
    const double area = per_x * per_x;
    optics[i] = make_float4(2.0 * area * extinction, 2.0 * area * scattering, area * dot(back, back),
                            2.0 * asymmetry / scattering);
}
