// Each candidate's ability under the three-parameter logistic model, by Fisher scoring, a warp to each.

constexpr int QUESTIONS = 128;
constexpr int PER_LANE = QUESTIONS / 32;
constexpr int ROUNDS = 6;
constexpr int BLANK = 0;

struct __align__(16) Question {
    float discrimination, difficulty, guessing;
    // The right choice, from 1.
    int key;
};

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int offset = 16; offset > 0; offset >>= 1) value += __shfl_xor_sync(~0u, value, offset);
    return value;
}

// Gives the most probable ability under a standard normal prior, and its standard error.
extern "C" __global__ void __launch_bounds__(128)
exam_abilities(const Question* __restrict__ papers, const int* __restrict__ paper_taken,
               const unsigned char* __restrict__ sheets, float2* __restrict__ scores, int count) {
    int candidate = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (candidate >= count) return;
    const Question* paper = papers + paper_taken[candidate] * QUESTIONS;
    Question questions[PER_LANE];
    int choices[PER_LANE];
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) {
        questions[k] = paper[32 * k + lane];
        choices[k] = sheets[candidate * QUESTIONS + 32 * k + lane];
    }

    float ability = 0.0f, information = 1.0f;
    for (int round = 0; round < ROUNDS; round++) {
        float slope = 0.0f, curvature = 0.0f;
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            if (choices[k] == BLANK) continue;
            const Question& q = questions[k];
            float knows = 1.0f / (1.0f + expf(q.discrimination * (q.difficulty - ability)));
            float chance = q.guessing + (1.0f - q.guessing) * knows;
            float weight = q.discrimination * knows / chance;
            slope += weight * ((choices[k] == q.key) - chance);
            curvature += weight * weight * chance * (1.0f - chance);
        }
        information = 1.0f + warp_sum(curvature);
        ability += fminf(fmaxf((warp_sum(slope) - ability) / information, -1.0f), 1.0f);
    }
    if (lane == 0) scores[candidate] = make_float2(ability, rsqrtf(information));
}
