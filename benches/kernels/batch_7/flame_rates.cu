// The net production rate of each species under a mechanism of reversible reactions. A thread takes one cell.

constexpr int MAX_SPECIES = 24;
// The logarithm of one atmosphere over the gas constant, in mol K / cm^3.
constexpr double LOG_STANDARD = -4.40741412773011;
constexpr double LN_10 = 2.302585092994046;

// NASA's polynomials, for below and above 1,000 K.
struct Species {
    double cool[7], hot[7];
};

struct Temperature {
    double kelvins, log, inverse;
};

struct Arrhenius {
    double log_factor, power, activation;

    __device__ double at(const Temperature &t) const {
        return exp(log_factor + power * t.log - activation * t.inverse);
    }
};

enum Pressure { INDEPENDENT, THIRD_BODY, TROE };

// Up to three molecules.
struct Side {
    unsigned char count, species[3];
};

// `row` is the reaction's row of collision efficiencies.
struct Reaction {
    Side reactants, products;
    Arrhenius rate;
    Pressure pressure;
    int row;
    Arrhenius low;
    double alpha, decays[2];
};

// The Gibbs energy over RT.
__device__ __forceinline__ double gibbs(const Species &species, const Temperature &t) {
    const double *a = t.kelvins < 1000.0 ? species.cool : species.hot;
    double k = t.kelvins;
    double series = a[1] * 0.5 + k * (a[2] * (1.0 / 6.0) + k * (a[3] * (1.0 / 12.0) + k * a[4] * 0.05));
    return a[0] * (1.0 - t.log) - k * series + a[5] * t.inverse - a[6];
}

__device__ __forceinline__ double broadening(double reduced, double centre) {
    double log_centre = log10(centre);
    double shifted = log10(reduced) - 0.4 - 0.67 * log_centre;
    double ratio = shifted / (0.75 - 1.27 * log_centre - 0.14 * shifted);
    return exp(LN_10 * log_centre / (1.0 + ratio * ratio));
}

template <typename F> __device__ __forceinline__ void each(const Side &side, F visit) {
#pragma unroll
    for (int i = 0; i < 3; i++)
        if (i < side.count) visit(side.species[i]);
}

extern "C" __global__ void flame_rates(const Species *__restrict__ species, const Reaction *__restrict__ reactions,
                                       const double *__restrict__ efficiencies,
                                       const float *__restrict__ temperatures, const float *__restrict__ mixtures,
                                       float *__restrict__ production, int species_count, int reaction_count,
                                       int cells) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells) return;
    double kelvins = temperatures[cell];
    const Temperature t = {kelvins, log(kelvins), 1.0 / kelvins};
    double log_standard = LOG_STANDARD - t.log;

    double amounts[MAX_SPECIES], potentials[MAX_SPECIES], net[MAX_SPECIES];
    for (int k = 0; k < species_count; k++) {
        amounts[k] = mixtures[k * cells + cell];
        potentials[k] = gibbs(species[k], t) - log_standard;
        net[k] = 0.0;
    }

    for (int r = 0; r < reaction_count; r++) {
        const Reaction &reaction = reactions[r];
        double forward = reaction.rate.at(t);
        if (reaction.pressure != INDEPENDENT) {
            const double *row = efficiencies + reaction.row * species_count;
            double colliders = 0.0;
            for (int k = 0; k < species_count; k++) colliders += row[k] * amounts[k];
            if (reaction.pressure == THIRD_BODY) {
                forward *= colliders;
            } else {
                double reduced = reaction.low.at(t) * colliders / forward;
                double centre = (1.0 - reaction.alpha) * exp(-kelvins * reaction.decays[0]) +
                                reaction.alpha * exp(-kelvins * reaction.decays[1]);
                forward = forward * reduced / (1.0 + reduced) * broadening(reduced, centre);
            }
        }
        double left = 1.0, right = 1.0, before = 0.0, after = 0.0;
        each(reaction.reactants, [&](int k) { left *= amounts[k], before += potentials[k]; });
        each(reaction.products, [&](int k) { right *= amounts[k], after += potentials[k]; });
        double progress = forward * (left - right * exp(after - before));
        each(reaction.reactants, [&](int k) { net[k] -= progress; });
        each(reaction.products, [&](int k) { net[k] += progress; });
    }

    for (int k = 0; k < species_count; k++) production[k * cells + cell] = (float)net[k];
}
