// Counts the bases, deletions and insertions that aligned reads show at each place of a reference, strand by strand, for
// a variant caller. A thread follows the CIGAR of a read, in BAM's encoding.

constexpr unsigned REVERSE = 0x10;
// Unmapped, secondary, failed or duplicate.
constexpr unsigned UNUSABLE = 0x704;

enum Operation { ALIGNED, INSERTION, DELETION, INTRON, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, DIFFERENT };

struct __align__(16) Read {
    int position, first_base, first_operation;
    unsigned short flags;
    unsigned char operations, mapping_quality;
};

struct Tally {
    unsigned bases[4], deletions, insertions;
};

extern "C" __global__ void read_pileup(const Read* __restrict__ reads, int count, const unsigned* __restrict__ cigars,
                                       const unsigned char* __restrict__ bases,
                                       const unsigned char* __restrict__ qualities, Tally* __restrict__ pileup,
                                       unsigned least_mapping, unsigned least_quality) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Read read = reads[index];
    if ((read.flags & UNUSABLE) || read.mapping_quality < least_mapping) return;
    Tally* strand = pileup + ((read.flags & REVERSE) != 0);
    int place = read.position, next = read.first_base;

    for (int o = 0; o < read.operations; o++) {
        const unsigned word = cigars[read.first_operation + o];
        const int length = word >> 4;
        switch (word & 0xf) {
        case ALIGNED:
        case EQUAL:
        case DIFFERENT:
            for (int i = 0; i < length; i++) {
                const int at = next + i;
                if (qualities[at] < least_quality) continue;
                const unsigned code = bases[at >> 1] >> (at & 1 ? 0 : 4) & 0xf;
                if (__popc(code) == 1) atomicAdd(&strand[2 * (place + i)].bases[__ffs(code) - 1], 1);
            }
            place += length;
            next += length;
            break;
        case INSERTION: {
            unsigned total = 0;
            for (int i = 0; i < length; i++) total += qualities[next + i];
            if (total >= least_quality * length) atomicAdd(&strand[2 * place].insertions, 1);
            next += length;
            break;
        }
        case DELETION:
            for (int i = 0; i < length; i++) atomicAdd(&strand[2 * (place + i)].deletions, 1);
            place += length;
            break;
        case INTRON:
            place += length;
            break;
        case SOFT_CLIP:
            next += length;
            break;
        }
    }
}
