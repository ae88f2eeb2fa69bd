// What a household with a risky income should consume, solved backwards over its life by endogenous grid points.
// A block has one economy, and a thread one level of wealth in each state of income.

constexpr int POINTS = 128;
constexpr int STATES = 7;

struct Economy {
    float patience, risk_aversion, gross_return, pension;
    float productivity[STATES];
    float transitions[STATES][STATES];
};

// The wage is zero in retirement.
struct Age { float survival, wage; };

__device__ __forceinline__ float cash_of(const Economy& economy, Age age, int state, float wealth) {
    float income = age.wage > 0.0f ? age.wage * economy.productivity[state] : economy.pension;
    return economy.gross_return * wealth + income;
}

__device__ __forceinline__ float interpolate(const float* knots, const float* spending, float cash) {
    int low = 0;
#pragma unroll
    for (int step = POINTS / 2; step > 0; step >>= 1) {
        if (knots[low + step] <= cash) low += step;
    }
    // The household would like to borrow, and cannot.
    if (knots[low] > cash) return cash;
    low = min(low, POINTS - 2);
    float left = knots[low], right = knots[low + 1];
    float less = spending[low], more = spending[low + 1];
    return less + (more - less) * (cash - left) / (right - left);
}

// A policy is the consumption at the first age.
extern "C" __global__ void __launch_bounds__(POINTS)
household_savings(const Economy* __restrict__ economies, const Age* __restrict__ ages,
                  const float* __restrict__ wealth_grid, float* __restrict__ policies, int age_count) {
    // For each level of savings, the cash at which it is the best choice, and what is then consumed.
    __shared__ float knots[STATES][POINTS], spendings[STATES][POINTS];
    const Economy& economy = economies[blockIdx.x];
    int point = threadIdx.x;
    float wealth = wealth_grid[point];
    float power = -economy.risk_aversion, root = 1.0f / power;

    float consumption[STATES];
#pragma unroll
    for (int s = 0; s < STATES; s++) consumption[s] = cash_of(economy, ages[age_count - 1], s, wealth);
    for (int year = age_count - 2; year >= 0; year--) {
        Age age = ages[year];
        float marginal[STATES];
#pragma unroll
        for (int s = 0; s < STATES; s++) marginal[s] = powf(consumption[s], power);
        float discount = economy.patience * age.survival * economy.gross_return;
#pragma unroll
        for (int s = 0; s < STATES; s++) {
            float expected = 0.0f;
#pragma unroll
            for (int next = 0; next < STATES; next++) expected += economy.transitions[s][next] * marginal[next];
            float spending = powf(discount * expected, root);
            knots[s][point] = spending + wealth;
            spendings[s][point] = spending;
        }
        __syncthreads();
#pragma unroll
        for (int s = 0; s < STATES; s++) {
            consumption[s] = interpolate(knots[s], spendings[s], cash_of(economy, age, s, wealth));
        }
        __syncthreads();
    }
#pragma unroll
    for (int s = 0; s < STATES; s++) policies[(blockIdx.x * POINTS + point) * STATES + s] = consumption[s];
}
