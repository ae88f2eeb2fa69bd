// Bootstrap recounts of an instant-runoff election, a block to each resampling of the ballots.

constexpr int THREADS = 256;
constexpr int WARPS = THREADS / 32;
// Candidates are numbered from 1. Pile 0 is for exhausted ballots.
constexpr int PILES = 16;

// How many times a resampling draws a ballot: a Poisson variable of mean 1.
__device__ unsigned copies(unsigned ballot, unsigned seed) {
    unsigned hash = ballot * 0x9e3779b9u ^ seed;
    hash = (hash ^ hash >> 16) * 0x7feb352du;
    hash = (hash ^ hash >> 15) * 0x846ca68bu;
    hash >>= 16;
    return (hash >= 24109) + (hash >= 48219) + (hash >= 60273) + (hash >= 64292) + (hash >= 65296);
}

// A ballot has up to eight preferences, the first in the lowest four bits.
// Each round gives who is eliminated, and with how many votes.
extern "C" __global__ void __launch_bounds__(THREADS)
runoff_ballots(const unsigned* __restrict__ ballots, const unsigned* __restrict__ seeds, uint2* __restrict__ rounds,
               int candidates, int count) {
    __shared__ unsigned tallies[WARPS][PILES];
    __shared__ unsigned loser;
    int t = threadIdx.x, lane = t % 32;
    unsigned* tally = tallies[t / 32];
    unsigned seed = seeds[blockIdx.x], standing = (2u << candidates) - 2;

    for (int round = 0; round < candidates - 1; round++) {
        if (lane < PILES) tally[lane] = 0;
        __syncwarp();
        for (int i = t; i < count; i += THREADS) {
            unsigned weight = copies(i, seed);
            if (weight > 0) {
                unsigned rest = ballots[i];
                while (rest && !(standing >> (rest & 15) & 1)) rest >>= 4;
                atomicAdd(&tally[rest & 15], weight);
            }
        }
        __syncthreads();

        if (t < 32) {
            // A tie goes against the lower number.
            unsigned key = ~0u;
            if (standing >> t & 1) {
                unsigned votes = 0;
#pragma unroll
                for (int warp = 0; warp < WARPS; warp++) votes += tallies[warp][t];
                key = votes << 4 | t;
            }
            unsigned last = __reduce_min_sync(~0u, key);
            if (t == 0) {
                loser = last & 15;
                rounds[blockIdx.x * (candidates - 1) + round] = make_uint2(last & 15, last >> 4);
            }
        }
        __syncthreads();
        standing &= ~(1u << loser);
    }
}
