// Prices European options under Heston's stochastic volatility, by a Fourier cosine series in double precision.

constexpr double PI = 3.141592653589793;

struct Complex {
    double re, im;
};

#define INLINE __device__ __forceinline__
INLINE double norm_squared(Complex a) { return a.re * a.re + a.im * a.im; }
INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
INLINE Complex operator*(Complex a, double b) { return {a.re * b, a.im * b}; }
INLINE Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
INLINE Complex operator/(Complex a, Complex b) { return a * Complex{b.re, -b.im} * (1.0 / norm_squared(b)); }
INLINE Complex complex_log(Complex a) { return {0.5 * log(norm_squared(a)), atan2(a.im, a.re)}; }

// For a number with a positive real part.
INLINE Complex complex_sqrt(Complex a) {
    const double re = sqrt(0.5 * (sqrt(norm_squared(a)) + a.re));
    return {re, 0.5 * a.im / re};
}

INLINE Complex complex_exp(Complex a) {
    double s, c;
    sincos(a.im, &s, &c);
    return Complex{c, s} * exp(a.re);
}

struct Model {
    double spot, rate, variance, long_variance, reversion, vol_of_vol, correlation;
};

enum Payoff : unsigned { CALL, PUT, DIGITAL_CALL, DIGITAL_PUT };

struct Contract {
    double strike, years;
    int model;
    Payoff payoff;
};

// The logarithm of the characteristic function of the log return, less its drift.
INLINE Complex exponent(const Model &m, double u, double years) {
    const double square = m.vol_of_vol * m.vol_of_vol;
    const Complex one = {1.0, 0.0}, xi = {m.reversion, -m.correlation * m.vol_of_vol * u};
    const Complex d = complex_sqrt(xi * xi + Complex{u * u, u} * square);
    const Complex g = (xi - d) / (xi + d), decay = complex_exp(d * -years), rest = one - g * decay;
    const Complex level = (xi - d) * years - complex_log(rest / (one - g)) * 2.0;
    const Complex slope = (xi - d) * (one - decay) / rest;
    return (level * (m.reversion * m.long_variance) + slope * m.variance) * (1.0 / square);
}

extern "C" __global__ void __launch_bounds__(128)
heston_prices(const Model *__restrict__ models, const Contract *__restrict__ contracts, float *__restrict__ prices,
              int terms, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Contract contract = contracts[index];
    const Model model = models[contract.model];
    const double years = contract.years;
    const double half_width = 10.0 * sqrt(fmax(model.variance, model.long_variance) * years);
    const double low = log(model.spot / contract.strike) + model.rate * years - half_width;
    const double step = 0.5 * PI / half_width, least = exp(low);

    // The series are those of the puts, whose payoffs are bounded. Calls follow by parity.
    double digital = -0.5 * low, vanilla = 0.5 * (least - 1.0 - low);
    for (int k = 1; k < terms; k++) {
        const double u = k * step;
        const Complex z = exponent(model, u, years);
        const double density = exp(z.re) * cos(z.im + u * half_width);
        double s, c;
        sincos(-u * low, &s, &c);
        const double flat = s / u;
        digital += density * flat;
        vanilla += density * (flat - (c - least + u * s) / (1.0 + u * u));
    }
    const double bond = contract.strike * exp(-model.rate * years);
    double price;
    switch (contract.payoff) {
    case CALL: price = model.spot + bond * (vanilla / half_width - 1.0); break;
    case PUT: price = bond * vanilla / half_width; break;
    case DIGITAL_CALL: price = bond * (1.0 - digital / half_width); break;
    default: price = bond * digital / half_width; break;
    }
    prices[index] = (float)price;
}
