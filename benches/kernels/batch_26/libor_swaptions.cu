// Finance: a portfolio of swaptions under the LIBOR market model, by Monte Carlo. A thread takes a path.

constexpr int MAX_RATES = 80, MAX_TENOR = 40;

enum Side { PAYER, RECEIVER };

// The right to enter a swap of `tenor` periods at the common expiry.
struct Swaption {
    Side side;
    int tenor;
    float strike, notional;
};

// Moves the rates that are not yet fixed on by one period, under the spot measure.
__device__ __forceinline__ void advance(float* rates, int count, const float* __restrict__ volatilities,
                                        float period, float shock) {
    float drift = 0.0f;
    for (int i = 0; i < count; i++) {
        float rate = rates[i], volatility = volatilities[i], scaled = period * volatility;
        drift += scaled * rate / (1.0f + period * rate);
        rates[i] = rate * expf(scaled * drift + volatility * (shock - 0.5f * scaled));
    }
}

// The worth of the portfolio at expiry, given the forward rates from then on.
__device__ __forceinline__ float payoff(const float* rates, int count, const Swaption* __restrict__ portfolio,
                                        int swaptions, float period) {
    float bonds[MAX_TENOR], annuities[MAX_TENOR];
    float bond = 1.0f, annuity = 0.0f;
    for (int n = 0; n < count; n++) {
        bond /= 1.0f + period * rates[n];
        annuity += period * bond;
        bonds[n] = bond;
        annuities[n] = annuity;
    }
    float total = 0.0f;
    for (int i = 0; i < swaptions; i++) {
        Swaption swaption = portfolio[i];
        int last = swaption.tenor - 1;
        float paying_fixed = 1.0f - bonds[last] - swaption.strike * annuities[last];
        total += swaption.notional * fmaxf(swaption.side == PAYER ? paying_fixed : -paying_fixed, 0.0f);
    }
    return total;
}

// `normals` has a row for each period up to `expiry`, and a column for each path.
extern "C" __global__ void __launch_bounds__(128)
    libor_swaptions(const float* __restrict__ curve, const float* __restrict__ volatilities,
                    const Swaption* __restrict__ portfolio, const float* __restrict__ normals,
                    float* __restrict__ values, float period, int expiry, int count, int swaptions, int paths) {
    int path = blockIdx.x * blockDim.x + threadIdx.x;
    if (path >= paths) return;
    float rates[MAX_RATES];
    for (int i = 0; i < count; i++) rates[i] = curve[i];

    float root = sqrtf(period), account = 1.0f;
    for (int step = 0; step < expiry; step++) {
        account *= 1.0f + period * rates[step];
        advance(rates + step + 1, count - step - 1, volatilities, period, root * normals[step * paths + path]);
    }
    values[path] = payoff(rates + expiry, count - expiry, portfolio, swaptions, period) / account;
}
