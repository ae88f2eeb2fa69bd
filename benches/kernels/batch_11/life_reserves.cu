// Projects life policies month by month under economic scenarios, and sums each block's discounted liabilities.

constexpr int THREADS = 128;
constexpr int AGES = 121;
constexpr double EXPENSE = 4.0;
constexpr double FUND_CHARGE = 0.001;
constexpr double SURRENDER_SHARE = 0.9;

enum Product : int { TERM, ENDOWMENT, ANNUITY, UNIT_LINKED };

struct Policy {
    Product product;
    int table, age_in_months, months_left;
    float benefit, premium, fund, guaranteed_rate;
};

// One month of a scenario.
struct Month {
    double discount, interest, equity_return, prices;
};

__device__ __forceinline__ double liability(const Policy policy, const double* __restrict__ mortality,
                                            const Month* __restrict__ scenario) {
    const double benefit = policy.benefit, premium = policy.premium, guarantee = policy.guaranteed_rate;
    double fund = policy.fund, in_force = 1.0, value = 0.0, discount = 1.0;
    for (int elapsed = 0; elapsed < policy.months_left; elapsed++) {
        const Month month = scenario[elapsed];
        const int age = (policy.age_in_months + elapsed) / 12;
        const double deaths = in_force * mortality[min(age, AGES - 1)];
        // More savers leave when the market pays more than their guarantee.
        const double lapse_rate = fmin(fmax(0.004 + 2.0 * (month.interest - guarantee), 0.001), 0.02);
        const double survivors = in_force - deaths;
        double lapses, claims;
        switch (policy.product) {
        case TERM:
            lapses = 0.005 * survivors;
            claims = deaths * benefit;
            break;
        case ANNUITY:
            lapses = 0.0;
            claims = survivors * benefit * month.prices;
            break;
        case ENDOWMENT:
            fund = (fund + premium) * (1.0 + fmax(guarantee, 0.85 * month.interest));
            lapses = survivors * lapse_rate;
            claims = deaths * fmax(benefit, fund) + lapses * SURRENDER_SHARE * fund;
            break;
        default:
            fund = (fund + premium) * (1.0 + month.equity_return - FUND_CHARGE);
            lapses = survivors * lapse_rate;
            claims = deaths * fmax(benefit, fund) + lapses * fund;
        }
        discount = month.discount;
        value += discount * (claims + in_force * (EXPENSE * month.prices - premium));
        in_force = survivors - lapses;
    }
    if (policy.product == ENDOWMENT || policy.product == UNIT_LINKED) {
        value += discount * in_force * fmax(benefit, fund);
    }
    return value;
}

extern "C" __global__ void __launch_bounds__(THREADS)
life_reserves(const Policy* __restrict__ policies, const double* __restrict__ mortality,
              const Month* __restrict__ scenarios, float* __restrict__ reserves, int months, int count) {
    __shared__ double s_totals[THREADS / 32];
    const int i = blockIdx.x * THREADS + threadIdx.x;
    double value = 0.0;
    if (i < count) {
        const Policy policy = policies[i];
        value = liability(policy, mortality + policy.table * AGES, scenarios + blockIdx.y * months);
    }
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(0xffffffff, value, bit);
    if (threadIdx.x % 32 == 0) s_totals[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; warp++) value += s_totals[warp];
        reserves[blockIdx.y * gridDim.x + blockIdx.x] = (float)value;
    }
}
