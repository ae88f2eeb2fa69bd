// Monte Carlo payoffs of Asian and lookback options under a term structure of volatility, in antithetic pairs.
enum Payoff : unsigned { ASIAN_CALL, ASIAN_PUT, LOOKBACK };
struct Contract { float spot, strike, years; Payoff payoff; };

struct Pcg {
    unsigned long long state;

    __device__ explicit Pcg(unsigned long long z) {
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
        z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
        state = z ^ (z >> 31);
    }

    __device__ float uniform() {
        unsigned long long old = state;
        state = old * 6364136223846793005ull + 1442695040888963407ull;
        unsigned mixed = ((old >> 18) ^ old) >> 27;
        return ((__funnelshift_r(mixed, mixed, old >> 59) >> 8) + 1) * (1.f / 16777216.f);
    }
};

struct Path {
    float log_return = 0.f, sum = 0.f, peak = 1.f;

    __device__ void advance(float change) {
        log_return += change;
        float growth = expf(log_return);
        sum += growth;
        peak = fmaxf(peak, growth);
    }

    __device__ float value(Contract contract, float steps) const {
        float gain;
        switch (contract.payoff) {
        case ASIAN_CALL: gain = contract.spot * sum / steps - contract.strike; break;
        case ASIAN_PUT: gain = contract.strike - contract.spot * sum / steps; break;
        default: gain = contract.spot * peak - contract.strike;
        }
        return fmaxf(gain, 0.f);
    }
};

extern "C" __global__ void asian_paths(const Contract *__restrict__ contracts,
                                       const float *__restrict__ volatilities, float *__restrict__ values,
                                       float rate, unsigned seed, int steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Contract contract = contracts[blockIdx.x];
    float dt = contract.years / steps, root_dt = sqrtf(dt);
    Pcg rng((unsigned long long)seed << 32 | (unsigned)i);
    Path up, down;
    for (int step = 0; step + 1 < steps; step += 2) {
        float radius = sqrtf(-2.f * logf(rng.uniform())), sine, cosine;
        sincosf(6.28318530717958648f * rng.uniform(), &sine, &cosine);
        float normals[2] = {radius * cosine, radius * sine};
#pragma unroll
        for (int k = 0; k < 2; k++) {
            float volatility = volatilities[step + k];
            float drift = (rate - 0.5f * volatility * volatility) * dt;
            float shock = volatility * root_dt * normals[k];
            up.advance(drift + shock);
            down.advance(drift - shock);
        }
    }
    values[i] = 0.5f * (up.value(contract, steps) + down.value(contract, steps)) * expf(-rate * contract.years);
}
