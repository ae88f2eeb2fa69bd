// Finds the flipped bits of flash sectors under a binary BCH code: syndromes, Berlekamp-Massey and a Chien search. A warp
// takes a sector.

constexpr int STRENGTH = 8;
constexpr int WORDS = 132;
constexpr unsigned ORDER = 8191;
constexpr unsigned UNCORRECTABLE = 0xbad;
constexpr unsigned FULL = 0xffffffffu;

struct Field {
    unsigned short powers[ORDER];
    unsigned short logs[ORDER + 1];
};

constexpr Field make_field(unsigned modulus) {
    Field field{};
    unsigned x = 1;
    for (unsigned i = 0; i < ORDER; i++) {
        field.powers[i] = x;
        field.logs[x] = i;
        x = x & 0x1000 ? (x << 1) ^ modulus : x << 1;
    }
    return field;
}

__device__ const Field FIELD = make_field(0x201b);

__device__ __forceinline__ unsigned power(unsigned exponent) { return FIELD.powers[exponent % ORDER]; }

__device__ __forceinline__ unsigned product(unsigned a, unsigned b) {
    return a && b ? power(FIELD.logs[a] + FIELD.logs[b]) : 0;
}

// Leaves a multiple of the error locator in `current`, and returns the number of errors that it stands for.
__device__ __forceinline__ int locator(const unsigned (&syndromes)[2 * STRENGTH], unsigned (&current)[STRENGTH + 1]) {
    unsigned shifted[STRENGTH + 1] = {0, 1};
    unsigned scale = 1;
    int errors = 0;
#pragma unroll
    for (int step = 0; step < 2 * STRENGTH; step += 2) {
        unsigned discrepancy = 0;
#pragma unroll
        for (int i = 0; i <= STRENGTH; i++)
            if (i <= step) discrepancy ^= product(current[i], syndromes[step - i]);
        const bool grows = discrepancy != 0 && 2 * errors <= step;
#pragma unroll
        for (int i = STRENGTH; i >= 0; i--) {
            current[i] = product(scale, current[i]) ^ product(discrepancy, shifted[i]);
            shifted[i] = i < 2 ? 0 : grows ? current[i - 2] : shifted[i - 2];
        }
        if (grows) {
            scale = discrepancy;
            errors = step + 1 - errors;
        }
    }
    return errors;
}

// A report is the number of errors, and then their positions.
extern "C" __global__ void __launch_bounds__(128)
    bch_sectors(const unsigned* __restrict__ sectors, int count, unsigned* __restrict__ reports) {
    const int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= count) return;
    unsigned* report = reports + index * (STRENGTH + 1);

    unsigned odd[STRENGTH] = {};
    for (int w = lane; w < WORDS; w += 32) {
        for (unsigned bits = sectors[index * WORDS + w]; bits; bits &= bits - 1) {
            const int position = 32 * w + __ffs(bits) - 1;
#pragma unroll
            for (int j = 0; j < STRENGTH; j++) odd[j] ^= power((2 * j + 1) * position);
        }
    }
    unsigned syndromes[2 * STRENGTH];
#pragma unroll
    for (int j = 0; j < STRENGTH; j++) {
        syndromes[2 * j] = __reduce_xor_sync(FULL, odd[j]);
        syndromes[2 * j + 1] = product(syndromes[j], syndromes[j]);
    }

    unsigned polynomial[STRENGTH + 1] = {1};
    const int errors = locator(syndromes, polynomial);
    int logs[STRENGTH + 1];
#pragma unroll
    for (int i = 0; i <= STRENGTH; i++) logs[i] = polynomial[i] ? FIELD.logs[polynomial[i]] : -1;
    int found = 0;
    for (int w = 0; w < WORDS && found != errors; w++) {
        const int position = 32 * w + lane;
        unsigned sum = 0;
#pragma unroll
        for (int i = 0; i <= STRENGTH; i++)
            if (logs[i] >= 0) sum ^= power(logs[i] + i * (ORDER - position));
        const unsigned roots = __ballot_sync(FULL, sum == 0);
        if (sum == 0) report[1 + found + __popc(roots & ((1u << lane) - 1))] = position;
        found += __popc(roots);
    }
    if (lane == 0) report[0] = found == errors ? errors : UNCORRECTABLE;
}
