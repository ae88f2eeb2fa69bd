// Finds the peptide that best explains each tandem mass spectrum, a block to each spectrum.

constexpr int THREADS = 128;
constexpr int BINS = 4096;
// Masses are in ten-thousandths of a dalton.
constexpr unsigned BIN_WIDTH = 5002, PROTON = 10073, WATER = 180106;
// In the order GASPVTCLINDQKEMHFRYW.
__device__ const unsigned RESIDUES[20] = {570215,  710371,  870320,  970528,  990684,  1010477, 1030092,
                                          1130841, 1130841, 1140429, 1150269, 1280586, 1280950, 1290426,
                                          1310405, 1370589, 1470684, 1561011, 1630633, 1860793};

struct __align__(16) Spectrum {
    unsigned mass;
    int charge, first_peak, peaks;
};

struct __align__(8) Peak {
    unsigned mass_to_charge, intensity;
};

// The database is sorted by mass.
struct Peptide {
    unsigned mass;
    int first_residue, length;
};

// Each hit is a score and a peptide. `tolerance` is for the whole mass, water included.
extern "C" __global__ void __launch_bounds__(THREADS)
peptide_search(const Spectrum* __restrict__ spectra, const Peak* __restrict__ peaks,
               const Peptide* __restrict__ peptides, const unsigned char* __restrict__ residues,
               uint2* __restrict__ hits, unsigned tolerance, int count) {
    __shared__ unsigned binned[BINS], masses[20];
    __shared__ unsigned long long bests[THREADS / 32];
    int t = threadIdx.x;
    const Spectrum spectrum = spectra[blockIdx.x];
#pragma unroll
    for (int i = 0; i < BINS; i += THREADS) binned[i + t] = 0;
    if (t < 20) masses[t] = RESIDUES[t];
    __syncthreads();
    for (int i = t; i < spectrum.peaks; i += THREADS) {
        Peak peak = peaks[spectrum.first_peak + i];
        // What only lost water says nothing of the sequence.
        bool is_precursor = __usad(peak.mass_to_charge, spectrum.mass - WATER + PROTON, 0) < BIN_WIDTH;
        unsigned bin = peak.mass_to_charge / BIN_WIDTH;
        if (bin < BINS && !is_precursor) atomicMax(&binned[bin], peak.intensity);
    }
    __syncthreads();

    int first = 0, last = count;
    while (first < last) {
        int middle = (first + last) >> 1;
        if (peptides[middle].mass < spectrum.mass - tolerance) first = middle + 1;
        else last = middle;
    }
    unsigned long long best = 0;
    for (int i = first + t; i < count; i += THREADS) {
        const Peptide peptide = peptides[i];
        if (peptide.mass > spectrum.mass + tolerance) break;
        // The intensity at the b and y ions of each bond, times the number of them that were seen.
        unsigned prefix = 0, total = 0, seen = 0;
        auto look = [&](unsigned ion) {
            unsigned bin = (ion + PROTON) / BIN_WIDTH, intensity = bin < BINS ? binned[bin] : 0;
            total += intensity;
            seen += intensity > 0;
        };
        for (int k = 0; k < peptide.length - 1; k++) {
            prefix += masses[residues[peptide.first_residue + k]];
            look(prefix);
            look(peptide.mass - prefix);
            if (spectrum.charge > 2) {
                look(prefix / 2);
                look((peptide.mass - prefix) / 2);
            }
        }
        best = max(best, (unsigned long long)(total * seen) << 32 | (unsigned)i);
    }

#pragma unroll
    for (int offset = 16; offset > 0; offset /= 2) best = max(best, __shfl_xor_sync(~0u, best, offset));
    if (t % 32 == 0) bests[t / 32] = best;
    __syncthreads();
    if (t == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; warp++) best = max(best, bests[warp]);
        hits[blockIdx.x] = make_uint2(best >> 32, best);
    }
}
