// Speech recognition: the CTC loss of each utterance, a block for each and a thread for each state.

constexpr int ALPHABET = 32;
constexpr int MAX_STATES = 256;
constexpr int BLANK = 0;
#define IMPOSSIBLE __int_as_float(0xff800000)

struct __align__(16) Utterance {
    int first_frame, frames, first_label, labels;
};

__device__ __forceinline__ float log_sum_exp(float a, float b) {
    float peak = fmaxf(a, b);
    if (peak == IMPOSSIBLE) return IMPOSSIBLE;
    return peak + logf(expf(a - peak) + expf(b - peak));
}

__device__ __forceinline__ float log_sum_exp(float a, float b, float c) {
    float peak = fmaxf(fmaxf(a, b), c);
    if (peak == IMPOSSIBLE) return IMPOSSIBLE;
    return peak + logf(expf(a - peak) + expf(b - peak) + expf(c - peak));
}

// Odd states are the transcript's labels, and even ones the blanks around them.
extern "C" __global__ void __launch_bounds__(MAX_STATES)
    ctc_loss(const Utterance *__restrict__ utterances, const float *__restrict__ log_probabilities,
             const unsigned char *__restrict__ transcripts, float *__restrict__ losses) {
    __shared__ float alphas[2][MAX_STATES];
    int state = threadIdx.x;
    Utterance utterance = utterances[blockIdx.x];
    const float *frames = log_probabilities + utterance.first_frame * ALPHABET;
    const unsigned char *labels = transcripts + utterance.first_label;
    int states = 2 * utterance.labels + 1;
    bool is_live = state < states;
    bool is_label = is_live && (state & 1);
    int symbol = is_label ? labels[state / 2] : BLANK;
    bool can_skip = is_label && state >= 3 && labels[state / 2 - 1] != symbol;

    int previous = 0;
    float alpha = state == 0 ? 0.0f : IMPOSSIBLE;
    alphas[previous][state] = alpha;
    __syncthreads();
    for (int t = 0; t < utterance.frames; t++) {
        if (is_live) {
            float step = state > 0 ? alphas[previous][state - 1] : IMPOSSIBLE;
            float skip = can_skip ? alphas[previous][state - 2] : IMPOSSIBLE;
            alpha = log_sum_exp(alpha, step, skip) + frames[t * ALPHABET + symbol];
            alphas[previous ^ 1][state] = alpha;
        }
        __syncthreads();
        previous ^= 1;
    }
    if (state == states - 1) {
        float last_label = state > 0 ? alphas[previous][state - 1] : IMPOSSIBLE;
        losses[blockIdx.x] = -log_sum_exp(alpha, last_label);
    }
}
