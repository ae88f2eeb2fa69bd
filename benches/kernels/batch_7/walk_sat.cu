// WalkSAT local search on a 3-SAT formula of 1,024 variables. A warp makes one walk, and writes where it ends.

constexpr int WARPS = 4;
constexpr unsigned ALL = 0xffffffff;

// A literal is twice a variable, plus one if it is negated.
struct Clause {
    unsigned literals[3];
};

struct Random {
    unsigned state;

    __device__ unsigned next() {
        state = state * 747796405u + 2891336453u;
        unsigned word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
        return (word >> 22) ^ word;
    }

    __device__ int below(int limit) { return __umulhi(next(), limit); }
};

__device__ __forceinline__ int support(const unsigned *bits, const Clause &clause) {
    int count = 0;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        unsigned literal = clause.literals[k], variable = literal / 2;
        count += ((bits[variable / 32] >> (variable % 32)) ^ literal) & 1;
    }
    return count;
}

// The first false clause from `start` on, round the end of the formula; or -1.
__device__ __forceinline__ int false_clause(const unsigned *bits, const Clause *__restrict__ clauses, int count,
                                            int start, int lane) {
    auto wrap = [=](int i) { return i >= count ? i - count : i; };
    for (int offset = 0; offset < count; offset += 32) {
        bool is_false = offset + lane < count && support(bits, clauses[wrap(start + offset + lane)]) == 0;
        unsigned votes = __ballot_sync(ALL, is_false);
        if (votes) return wrap(start + offset + __ffs(votes) - 1);
    }
    return -1;
}

// `occurrences` lists the clauses of each literal, from its entry in `starts`.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
    walk_sat(const Clause *__restrict__ clauses, const int *__restrict__ starts,
             const int *__restrict__ occurrences, const unsigned *__restrict__ seeds, unsigned *__restrict__ ends,
             int flips, unsigned noise, int clause_count, int n) {
    __shared__ unsigned assignments[WARPS][32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    if (i >= n) return;
    Random random = {seeds[i / 32]};
    unsigned *bits = assignments[threadIdx.x / 32];
    bits[lane] = Random{random.next() ^ lane}.next();
    __syncwarp();

    for (int flip = 0; flip < flips; flip++) {
        int found = false_clause(bits, clauses, clause_count, random.below(clause_count), lane);
        if (found < 0) break;
        unsigned cost = 0xffffffff, chosen = 0;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            // Count the clauses that rest on the opposite literal alone.
            unsigned literal = clauses[found].literals[k], opposite = literal ^ 1, breaks = 0;
            for (int j = starts[opposite] + lane, end = starts[opposite + 1]; j < end; j += 32)
                breaks += support(bits, clauses[occurrences[j]]) == 1;
            breaks = __reduce_add_sync(ALL, breaks);
            if (breaks < cost) cost = breaks, chosen = literal;
        }
        if (cost > 0 && random.next() < noise) chosen = clauses[found].literals[random.below(3)];
        __syncwarp();
        if (lane == 0) bits[chosen / 64] ^= 1u << (chosen / 2 % 32);
        __syncwarp();
    }
    ends[i] = bits[lane];
}
