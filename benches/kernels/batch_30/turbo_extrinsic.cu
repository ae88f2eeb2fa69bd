// Half an iteration of LTE's turbo decoder, by max-log-MAP. A thread decodes one window of one frame, after a run-up on
// each side, and writes what it learns in the other decoder's order. The frames lie side by side.

constexpr int STATES = 8;
constexpr int WINDOW = 32;
constexpr int RUN_UP = 16;
constexpr int IMPOSSIBLE = -8192;

// Log-likelihood ratios, positive for a one.
struct __align__(4) Soft {
    signed char systematic, parity;
    short prior;
};

// The encoder's feedback is 1 + D^2 + D^3 and its output is 1 + D + D^3.
__device__ __forceinline__ int next_state(int state, int feedback) { return feedback << 2 | state >> 1; }
__device__ __forceinline__ int input_bit(int state, int feedback) { return (feedback ^ state >> 1 ^ state) & 1; }

__device__ __forceinline__ int gain(Soft soft, int state, int feedback) {
    const int parity = (feedback ^ state >> 2 ^ state) & 1;
    return (input_bit(state, feedback) ? soft.systematic + soft.prior : 0) + (parity ? soft.parity : 0);
}

__device__ __forceinline__ void forward(Soft soft, int (&alpha)[STATES]) {
    int best[STATES];
#pragma unroll
    for (int next = 0; next < STATES; next++) {
        const int state = 2 * next % STATES, feedback = next >> 2;
        best[next] = max(alpha[state] + gain(soft, state, feedback), alpha[state + 1] + gain(soft, state + 1, feedback));
    }
#pragma unroll
    for (int s = 0; s < STATES; s++) alpha[s] = best[s] - best[0];
}

__device__ __forceinline__ void backward(Soft soft, int (&beta)[STATES]) {
    int best[STATES];
#pragma unroll
    for (int s = 0; s < STATES; s++)
        best[s] = max(beta[next_state(s, 0)] + gain(soft, s, 0), beta[next_state(s, 1)] + gain(soft, s, 1));
#pragma unroll
    for (int s = 0; s < STATES; s++) beta[s] = best[s] - best[0];
}

// Bit k goes to place (f1 * k + f2 * k^2) % length. The length is a multiple of the window.
extern "C" __global__ void turbo_extrinsic(const Soft* __restrict__ received, short* __restrict__ extrinsic, int frames,
                                           int length, int f1, int f2) {
    const int frame = blockIdx.x * blockDim.x + threadIdx.x;
    if (frame >= frames) return;
    const int start = blockIdx.y * WINDOW, end = start + WINDOW;
    received += frame;

    int alpha[STATES];
#pragma unroll
    for (int s = 0; s < STATES; s++) alpha[s] = start == 0 && s > 0 ? IMPOSSIBLE : 0;
    for (int k = max(start - RUN_UP, 0); k < start; k++) forward(received[k * frames], alpha);
    __align__(16) short history[WINDOW][STATES];
    for (int i = 0; i < WINDOW; i++) {
#pragma unroll
        for (int s = 0; s < STATES; s++) history[i][s] = alpha[s];
        forward(received[(start + i) * frames], alpha);
    }

    int beta[STATES] = {};
    for (int k = min(length, end + RUN_UP) - 1; k >= end; k--) backward(received[k * frames], beta);
    for (int i = WINDOW - 1; i >= 0; i--) {
        const int k = start + i;
        const Soft soft = received[k * frames];
        int best[2] = {-0x7fffffff - 1, -0x7fffffff - 1};
#pragma unroll
        for (int s = 0; s < STATES; s++) {
#pragma unroll
            for (int feedback = 0; feedback < 2; feedback++) {
                const int bit = input_bit(s, feedback);
                best[bit] = max(best[bit], history[i][s] + gain(soft, s, feedback) + beta[next_state(s, feedback)]);
            }
        }
        const int learnt = (3 * (best[1] - best[0] - soft.systematic - soft.prior)) >> 2;
        const int place = (unsigned)(f1 + f2 * k) % length * k % length;
        extrinsic[place * frames + frame] = min(max(learnt, -511), 511);
        backward(soft, beta);
    }
}
