// The price and delta of options with early exercise, a block to each binomial lattice.

constexpr int STEPS = 512;
constexpr int THREADS = 128;
// Steps between the dates on which a Bermudan option can be exercised.
constexpr int PERIOD = 64;

enum Right : int { CALL, PUT };
enum Style : int { EUROPEAN, BERMUDAN, AMERICAN };

struct Contract {
    double spot, strike, years, rate, dividend, volatility;
    Right right;
    Style style;
};

extern "C" __global__ void __launch_bounds__(THREADS)
option_lattice(const Contract* __restrict__ contracts, float2* __restrict__ quotes) {
    __shared__ double payoffs[2 * STEPS + 1];
    __shared__ double values[2][STEPS + 1];
    int t = threadIdx.x;
    const Contract contract = contracts[blockIdx.x];
    double dt = contract.years / STEPS;
    double jump = contract.volatility * sqrt(dt);
    double up = exp(jump), down = exp(-jump);
    double chance = (exp((contract.rate - contract.dividend) * dt) - down) / (up - down);
    double discount = exp(-contract.rate * dt);
    double rise = discount * chance, fall = discount * (1.0 - chance);

    int later = 0;
    for (int level = t; level <= 2 * STEPS; level += THREADS) {
        double price = contract.spot * exp(jump * (level - STEPS));
        double payoff = fmax(contract.right == CALL ? price - contract.strike : contract.strike - price, 0.0);
        payoffs[level] = payoff;
        if (level % 2 == 0) values[later][level / 2] = payoff;
    }
    __syncthreads();

    for (int step = STEPS - 1; step >= 0; step--) {
        bool can_exercise = contract.style == AMERICAN || (contract.style == BERMUDAN && step % PERIOD == 0);
        for (int node = t; node <= step; node += THREADS) {
            double held = fall * values[later][node] + rise * values[later][node + 1];
            values[later ^ 1][node] = can_exercise ? fmax(held, payoffs[STEPS - step + 2 * node]) : held;
        }
        __syncthreads();
        later ^= 1;
    }

    if (t == 0) {
        // The other buffer still holds the two nodes after the root.
        double delta = (values[later ^ 1][1] - values[later ^ 1][0]) / (contract.spot * (up - down));
        quotes[blockIdx.x] = make_float2(values[later][0], delta);
    }
}
