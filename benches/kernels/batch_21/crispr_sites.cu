// Where in a genome Cas9 could cut with each of a set of guides, counted by the number of mismatches.

constexpr int SPACER = 20;
constexpr unsigned SPACER_MASK = (1u << SPACER) - 1;
constexpr int MAX_MISMATCHES = 4;

// A uint2 holds up to 32 bases as a low and a high plane of bits, in which A, C, G and T count from zero.
extern "C" __global__ void crispr_sites(const uint2* __restrict__ genome, const uint2* __restrict__ guides,
                                        unsigned* __restrict__ counts, int words, int guide_count) {
    int word = blockIdx.x * blockDim.x + threadIdx.x;
    if (word + 1 >= words) return;
    uint2 here = genome[word], next = genome[word + 1];
    unsigned long long low = here.x | (unsigned long long)next.x << 32;
    unsigned long long high = here.y | (unsigned long long)next.y << 32;

    // A site is a spacer followed by NGG, which on the other strand reads as CCN and then the spacer.
    unsigned long long g = high & ~low, c = low & ~high;
    unsigned forward = (g >> (SPACER + 1)) & (g >> (SPACER + 2)), backward = c & (c >> 1);

    while (forward | backward) {
        unsigned site_low, site_high;
        if (forward) {
            int at = __ffs(forward) - 1;
            forward &= forward - 1;
            site_low = (low >> at) & SPACER_MASK;
            site_high = (high >> at) & SPACER_MASK;
        } else {
            int at = __ffs(backward) - 1 + 3;
            backward &= backward - 1;
            site_low = __brev(~(unsigned)(low >> at)) >> (32 - SPACER);
            site_high = __brev(~(unsigned)(high >> at)) >> (32 - SPACER);
        }
#pragma unroll 4
        for (int k = 0; k < guide_count; k++) {
            uint2 guide = guides[k];
            int mismatches = __popc((site_low ^ guide.x) | (site_high ^ guide.y));
            if (mismatches <= MAX_MISMATCHES) atomicAdd(&counts[k * (MAX_MISMATCHES + 1) + mismatches], 1u);
        }
    }
}
