// The log-likelihood of GJR-GARCH volatility models on series of daily returns, and its gradient, in double precision.

constexpr double PI = 3.141592653589793, LN_2 = 0.6931471805599453, SQRT_2 = 1.4142135623730951;

// The distribution of the shocks, scaled to a variance of one.
enum Shocks : unsigned { NORMAL, STUDENT, LAPLACE };

// `gamma` is what a fall adds to `alpha`, and `freedom` the degrees of freedom of Student's distribution.
struct Model {
    double mean, omega, alpha, gamma, beta, freedom;
    Shocks shocks;
    int series;
};

// Both are averages over the days. The gradient is by the model's first five fields.
struct Score {
    float likelihood, gradient[5];
};

// The logarithm of the density's constant factor.
__device__ __forceinline__ double normaliser(const Model &model) {
    double nu = model.freedom;
    switch (model.shocks) {
    case NORMAL: return -0.5 * log(2.0 * PI);
    case STUDENT: return lgamma(0.5 * (nu + 1.0)) - lgamma(0.5 * nu) - 0.5 * log(PI * (nu - 2.0));
    default: return -0.5 * LN_2;
    }
}

// The rest of the log-density at a shock whose square is `square`, and its derivative by that.
__device__ __forceinline__ double log_density(const Model &model, double square, double &slope) {
    switch (model.shocks) {
    case NORMAL: slope = -0.5; return -0.5 * square;
    case STUDENT: {
        double power = -0.5 * (model.freedom + 1.0), scale = model.freedom - 2.0;
        slope = power / (scale + square);
        return power * log1p(square / scale);
    }
    default: {
        double size = fmax(sqrt(square), 1e-12);
        slope = -0.5 * SQRT_2 / size;
        return -SQRT_2 * size;
    }
    }
}

extern "C" __global__ void __launch_bounds__(128)
garch_scores(const float *__restrict__ returns, const Model *__restrict__ models, Score *__restrict__ scores, int days,
             int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    Model model = models[i];
    const float *series = returns + model.series * days;

    // The first day's variance is taken as given: the mean square of the first month.
    int month = min(days, 21);
    double variance = 0.0;
    for (int day = 0; day < month; day++) variance += (double)series[day] * series[day];
    variance /= month;
    double sensitivities[5] = {}, gradient[5] = {}, likelihood = 0.0;
    for (int day = 0; day < days; day++) {
        double error = series[day] - model.mean, square = error * error, precision = 1.0 / variance, slope;
        likelihood += log_density(model, square * precision, slope) - 0.5 * log(variance);
        double by_variance = -precision * (0.5 + slope * square * precision);
#pragma unroll
        for (int k = 0; k < 5; k++) gradient[k] += by_variance * sensitivities[k];
        gradient[0] -= 2.0 * slope * error * precision;

        double reaction = error < 0.0 ? model.alpha + model.gamma : model.alpha;
        double direct[5] = {-2.0 * reaction * error, 1.0, square, error < 0.0 ? square : 0.0, variance};
#pragma unroll
        for (int k = 0; k < 5; k++) sensitivities[k] = direct[k] + model.beta * sensitivities[k];
        variance = model.omega + reaction * square + model.beta * variance;
    }
    double share = 1.0 / days;
    scores[i].likelihood = (float)(likelihood * share + normaliser(model));
#pragma unroll
    for (int k = 0; k < 5; k++) scores[i].gradient[k] = (float)(gradient[k] * share);
}
