// Deals random boards to pairs of Texas hold'em hands, and counts the first hand's wins, ties and losses.

typedef unsigned long long u64;

enum Category { HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH };

// A category, the ranks that make it, and the kickers.
__device__ __forceinline__ unsigned strength(Category category, unsigned made, unsigned kickers) {
    return (unsigned)category << 26 | made << 13 | kickers;
}

__device__ __forceinline__ unsigned below(u64& state, unsigned bound) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    const unsigned word = (unsigned)(((state >> 18) ^ state) >> 27);
    return __umulhi(__funnelshift_r(word, word, (unsigned)(state >> 59)), bound);
}

__device__ __forceinline__ unsigned highest(unsigned ranks, int count) {
    while (__popc(ranks) > count) ranks &= ranks - 1;
    return ranks;
}

// The rank of the best straight, or -1.
__device__ __forceinline__ int straight(unsigned ranks) {
    // The ace also counts as the lowest card.
    const unsigned line = ranks << 1 | ranks >> 12;
    return 31 - __clz(line & line >> 1 & line >> 2 & line >> 3 & line >> 4);
}

// `cards` has 16 bits for each suit. Seven cards with a flush hold no full house or quads.
__device__ __forceinline__ unsigned evaluate(u64 cards) {
    const unsigned a = cards & 0x1fff, b = cards >> 16 & 0x1fff, c = cards >> 32 & 0x1fff, d = cards >> 48 & 0x1fff;
    const unsigned flush = __popc(a) >= 5 ? a : __popc(b) >= 5 ? b : __popc(c) >= 5 ? c : __popc(d) >= 5 ? d : 0;
    if (flush) {
        const int rank = straight(flush);
        return rank >= 0 ? strength(STRAIGHT_FLUSH, rank, 0) : strength(FLUSH, highest(flush, 5), 0);
    }
    const unsigned any = a | b | c | d;
    const unsigned twice = (a & b) | (c & d) | ((a | b) & (c | d));
    const unsigned thrice = (a & b & (c | d)) | (c & d & (a | b));
    const unsigned quads = a & b & c & d;
    if (quads) return strength(QUADS, quads, highest(any & ~quads, 1));
    if (thrice && __popc(twice) > 1) {
        const unsigned trips = highest(thrice, 1);
        return strength(FULL_HOUSE, trips, highest(twice & ~trips, 1));
    }
    const int rank = straight(any);
    if (rank >= 0) return strength(STRAIGHT, rank, 0);
    if (thrice) return strength(TRIPS, thrice, highest(any & ~thrice, 2));
    if (!twice) return strength(HIGH_CARD, 0, highest(any, 5));
    if (__popc(twice) == 1) return strength(PAIR, twice, highest(any & ~twice, 3));
    const unsigned pairs = highest(twice, 2);
    return strength(TWO_PAIR, pairs, highest(any & ~pairs, 1));
}

extern "C" __global__ void poker_equity(const u64* __restrict__ matchups, unsigned* __restrict__ tallies, int deals,
                                        unsigned seed) {
    const int matchup = blockIdx.x;
    const u64 hero = matchups[2 * matchup], villain = matchups[2 * matchup + 1];
    u64 state = ((u64)seed << 32 | (blockIdx.x * blockDim.x + threadIdx.x)) * 0x9e3779b97f4a7c15ull;
    unsigned counts[3] = {};
    for (int deal = 0; deal < deals; deal++) {
        u64 board = 0;
        while (__popcll(board) < 5) {
            const unsigned card = below(state, 52);
            board |= 1ull << (card % 4 * 16 + card / 4) & ~(hero | villain);
        }
        const unsigned ours = evaluate(hero | board), theirs = evaluate(villain | board);
        counts[0] += ours > theirs;
        counts[1] += ours == theirs;
        counts[2] += ours < theirs;
    }
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const unsigned count = __reduce_add_sync(0xffffffff, counts[k]);
        if (threadIdx.x % 32 == 0) atomicAdd(&tallies[3 * matchup + k], count);
    }
}
