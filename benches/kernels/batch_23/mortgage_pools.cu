// Values the tranches of mortgage-backed deals on paths of interest rates, with prepayments and defaults.

constexpr int TRANCHES = 4;
constexpr float MORTGAGE_SPREAD = 0.017f, MONTH = 1.0f / 12.0f;
__constant__ float SEASONS[12] = {0.76f, 0.74f, 0.92f, 1.0f, 1.12f, 1.22f, 1.2f, 1.2f, 1.05f, 1.0f, 0.9f, 0.89f};

// The rate of a floating tranche is its margin.
struct Tranche {
    int floating;
    float rate, balance;
};

// Rates are yearly. The senior tranche is the first.
struct __align__(16) Deal {
    float rate, default_rate, severity;
    unsigned short months_left, age;
    Tranche tranches[TRANCHES];
};

// The share of the pool that is repaid early in a month. `survival` is the share that is left.
__device__ __forceinline__ float prepayment(const Deal &deal, int month, float short_rate, float survival) {
    const float incentive = deal.rate - short_rate - MORTGAGE_SPREAD;
    const float refinancing = 0.28f + 0.14f * atanf(120.0f * incentive - 1.0f);
    const float seasoning = fminf((deal.age + month + 1) * (1.0f / 30.0f), 1.0f);
    const float yearly = refinancing * seasoning * SEASONS[month % 12] * (0.3f + 0.7f * survival);
    return -expm1f(log1pf(-yearly) * MONTH);
}

// Takes up to `wanted` out of `funds`.
__device__ __forceinline__ float draw(float &funds, float wanted) {
    const float taken = fminf(wanted, funds);
    funds -= taken;
    return taken;
}

// `rates` has a row for each month and a column for each path.
extern "C" __global__ void __launch_bounds__(128)
mortgage_pools(const Deal *__restrict__ deals, const float *__restrict__ rates, float4 *__restrict__ values, int paths,
               int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Deal deal = deals[i / paths];
    const int path = i % paths, term = deal.months_left;
    float balances[TRANCHES], present[TRANCHES] = {}, original = 0.0f;
#pragma unroll
    for (int t = 0; t < TRANCHES; t++) original += balances[t] = deal.tranches[t].balance;
    const float monthly = deal.rate * MONTH, growth = log1pf(monthly);
    float survival = 1.0f, discount = 1.0f;

    for (int month = 0; month < term; month++) {
        const float short_rate = rates[month * paths + path];
        discount /= 1.0f + short_rate * MONTH;
        const float defaulted = survival * deal.default_rate * MONTH, paying = survival - defaulted;
        const float scheduled = paying * monthly / expm1f((term - month) * growth);
        const float prepaid = (paying - scheduled) * prepayment(deal, month, short_rate, survival);
        survival = paying - scheduled - prepaid;

        float interest = original * paying * monthly;
        float principal = original * (scheduled + prepaid + defaulted * (1.0f - deal.severity));
        float loss = original * defaulted * deal.severity;
#pragma unroll
        for (int t = 0; t < TRANCHES; t++) {
            const Tranche &tranche = deal.tranches[t];
            const float rate = tranche.floating ? fminf(fmaxf(short_rate + tranche.rate, 0.0f), 0.09f) : tranche.rate;
            const float coupon = draw(interest, balances[t] * rate * MONTH), repaid = draw(principal, balances[t]);
            balances[t] -= repaid;
            present[t] += discount * (coupon + repaid);
        }
#pragma unroll
        for (int t = TRANCHES - 1; t >= 0; t--) balances[t] -= draw(loss, balances[t]);
        // The junior tranche keeps the spare interest.
        present[TRANCHES - 1] += discount * interest;
    }
    values[i] = make_float4(present[0], present[1], present[2], present[3]);
}
