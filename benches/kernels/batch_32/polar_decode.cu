// Fast simplified successive cancellation of a polar code of 1,024 bits. A warp takes one frame, and follows a schedule
// that walks the code's pruned tree.

constexpr int LENGTH = 1024, WARPS = 4;
constexpr unsigned FULL = 0xffffffffu;

enum Operation : unsigned char { LEFT, RIGHT, COMBINE, FROZEN, INFORMATION, REPETITION, PARITY };

// The node has 2^level bits, from offset on.
struct __align__(4) Step {
    Operation operation;
    unsigned char level;
    unsigned short offset;
};

__device__ __forceinline__ int min_sum(int a, int b) {
    const int magnitude = min(abs(a), abs(b));
    return (a ^ b) < 0 ? -magnitude : magnitude;
}

// The ratios are of five bits. Each lane writes one word of its frame's codeword.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
    polar_decode(const signed char* __restrict__ received, int frames, const Step* __restrict__ schedule, int steps,
                 unsigned* __restrict__ codewords) {
    // The log-likelihood ratios of the current node of each size start at that size.
    __shared__ short all_ratios[WARPS][2 * LENGTH];
    __shared__ unsigned char all_bits[WARPS][LENGTH];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, frame = blockIdx.x * WARPS + warp;
    if (frame >= frames) return;
    short* ratios = all_ratios[warp];
    unsigned char* codeword = all_bits[warp];
#pragma unroll
    for (int k = 0; k < LENGTH; k += 32) ratios[LENGTH + k + lane] = received[frame * LENGTH + k + lane];
    __syncwarp();

    for (int s = 0; s < steps; s++) {
        const Step step = schedule[s];
        const int size = 1 << step.level, half = size >> 1;
        const short* node = ratios + size;
        short* child = ratios + half;
        unsigned char* bits = codeword + step.offset;
        switch (step.operation) {
        case LEFT:
            for (int k = lane; k < half; k += 32) child[k] = min_sum(node[k], node[half + k]);
            break;
        case RIGHT:
            for (int k = lane; k < half; k += 32) {
                const int a = node[k], b = node[half + k];
                child[k] = bits[k] ? b - a : b + a;
            }
            break;
        case COMBINE:
            for (int k = lane; k < half; k += 32) bits[k] ^= bits[half + k];
            break;
        case FROZEN:
            for (int k = lane; k < size; k += 32) bits[k] = 0;
            break;
        case INFORMATION:
            for (int k = lane; k < size; k += 32) bits[k] = node[k] < 0;
            break;
        case REPETITION: {
            int total = 0;
            for (int k = lane; k < size; k += 32) total += node[k];
            total = __reduce_add_sync(FULL, total);
            for (int k = lane; k < size; k += 32) bits[k] = total < 0;
            break;
        }
        case PARITY: {
            bool odd = false;
            unsigned weakest = ~0u;
            for (int k = lane; k < size; k += 32) {
                const int ratio = node[k];
                bits[k] = ratio < 0;
                odd ^= ratio < 0;
                weakest = min(weakest, (unsigned)(abs(ratio) << 16 | k));
            }
            weakest = __reduce_min_sync(FULL, weakest) & 0xffff;
            if ((__popc(__ballot_sync(FULL, odd)) & 1) && weakest % 32 == lane) bits[weakest] ^= 1;
            break;
        }
        }
        __syncwarp();
    }

    unsigned word = 0;
#pragma unroll
    for (int index = 0; index < LENGTH / 32; index++) {
        const unsigned packed = __ballot_sync(FULL, codeword[32 * index + lane]);
        if (index == lane) word = packed;
    }
    codewords[frame * 32 + lane] = word;
}
