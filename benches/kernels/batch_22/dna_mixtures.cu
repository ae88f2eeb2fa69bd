// Searches a forensic database: how likely a mixed stain is if it came from each person and one stranger.

constexpr int LOCI = 16;
constexpr int MAX_ALLELES = 12;
// The coancestry of two people from one population.
constexpr double THETA = 0.02;
constexpr double DROP_IN = 0.05;
// Marks a locus that was not typed.
constexpr int UNTYPED = 0xff;

struct Locus {
    double frequencies[MAX_ALLELES];
    // The chance that a copy of an allele leaves no peak, for the suspect and for the stranger.
    double drop_out[2];
    int alleles;
    // A bit for each allele that the stain shows.
    unsigned peaks;
};

// Balding and Nichols's chance of drawing an allele after some others, of which `copies` were the same.
template <int DRAWN>
__device__ __forceinline__ double draw(double frequency, int copies) {
    return (copies * THETA + (1.0 - THETA) * frequency) * (1.0 / (1.0 + (DRAWN - 1) * THETA));
}

__device__ __forceinline__ double likelihood(const Locus& locus, int a, int b) {
    int alleles = locus.alleles;
    unsigned peaks = locus.peaks;
    double suspect = locus.drop_out[0], stranger = locus.drop_out[1], total = 0.0;
    for (int c = 0; c < alleles; c++) {
        double first = draw<2>(locus.frequencies[c], (a == c) + (b == c));
        for (int d = 0; d <= c; d++) {
            double second = draw<3>(locus.frequencies[d], (a == d) + (b == d) + (c == d));
            double chance = 1.0;
            for (int allele = 0; allele < alleles; allele++) {
                double silent = 1.0 - DROP_IN * locus.frequencies[allele];
                if (a == allele) silent *= suspect;
                if (b == allele) silent *= suspect;
                if (c == allele) silent *= stranger;
                if (d == allele) silent *= stranger;
                chance *= peaks >> allele & 1 ? 1.0 - silent : silent;
            }
            total += (c == d ? 1.0 : 2.0) * first * second * chance;
        }
    }
    return total;
}

// Gives the logarithm of the ratio to each locus's `baselines`, its likelihood for two strangers.
extern "C" __global__ void dna_mixtures(const Locus* __restrict__ stain, const double* __restrict__ baselines,
                                        const uchar2* __restrict__ profiles, float* __restrict__ weights, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    double ratio = 1.0;
    for (int k = 0; k < LOCI; k++) {
        uchar2 genotype = profiles[i * LOCI + k];
        if (genotype.x != UNTYPED) ratio *= likelihood(stain[k], genotype.x, genotype.y) / baselines[k];
    }
    weights[i] = log10(ratio);
}
