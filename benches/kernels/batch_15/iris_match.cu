// The masked Hamming distance between iris codes, at the best of fifteen tilts of the head.

constexpr int ANGLES = 64;
constexpr int MAX_TILT = 7;
constexpr int TILTS = 2 * MAX_TILT + 1;
// A comparison of fewer bits than this proves nothing.
constexpr int MIN_BITS = 400;

// The phase bits at one angle, and which of them no lid or lash hides.
struct __align__(8) Spoke {
    unsigned code, visible;
};

// The gallery has a row for each angle, and a column for each person.
extern "C" __global__ void __launch_bounds__(128)
iris_match(const Spoke* __restrict__ probes, const Spoke* __restrict__ gallery, ushort4* __restrict__ matches,
           int people) {
    __shared__ Spoke spokes[ANGLES + 2 * MAX_TILT];
    int probe = blockIdx.y, t = threadIdx.x;
    if (t < ANGLES + 2 * MAX_TILT) spokes[t] = probes[probe * ANGLES + ((t - MAX_TILT) & (ANGLES - 1))];
    __syncthreads();
    int person = blockIdx.x * 128 + t;
    if (person >= people) return;

    int differing[TILTS] = {}, compared[TILTS] = {};
#pragma unroll 4
    for (int angle = 0; angle < ANGLES; angle++) {
        Spoke enrolled = gallery[angle * people + person];
#pragma unroll
        for (int tilt = 0; tilt < TILTS; tilt++) {
            Spoke seen = spokes[angle + tilt];
            unsigned both = seen.visible & enrolled.visible;
            differing[tilt] += __popc((seen.code ^ enrolled.code) & both);
            compared[tilt] += __popc(both);
        }
    }

    int best_tilt = 0, best_differing = 1, best_compared = 1;
#pragma unroll
    for (int tilt = 0; tilt < TILTS; tilt++) {
        if (compared[tilt] >= MIN_BITS && differing[tilt] * best_compared < best_differing * compared[tilt]) {
            best_tilt = tilt;
            best_differing = differing[tilt];
            best_compared = compared[tilt];
        }
    }
    bool is_match = 100 * best_differing < 32 * best_compared;
    matches[probe * people + person] = make_ushort4(best_differing, best_compared, best_tilt, is_match);
}
