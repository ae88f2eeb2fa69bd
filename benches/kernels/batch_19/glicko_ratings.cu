// One rating period of Glicko-2, a thread to each player.

constexpr float PI = 3.14159265359f;
constexpr float TOLERANCE = 1e-4f;
constexpr int MOST_STEPS = 24;

struct Rating {
    float skill, deviation, volatility;
};

enum Outcome : int { LOSS, DRAW, WIN };

struct __align__(8) Game {
    int opponent;
    Outcome outcome;
};

__device__ __forceinline__ float square(float x) { return x * x; }

// The root of `f` between `a` and `b`, by the Illinois method.
template <typename F> __device__ __forceinline__ float root(F f, float a, float b) {
    float at_a = f(a), at_b = f(b);
    for (int step = 0; step < MOST_STEPS && fabsf(b - a) > TOLERANCE; step++) {
        float c = a + (a - b) * at_a / (at_b - at_a);
        float at_c = f(c);
        if (at_c * at_b <= 0.0f) a = b, at_a = at_b;
        else at_a *= 0.5f;
        b = c, at_b = at_c;
    }
    return b;
}

extern "C" __global__ void glicko_ratings(const Rating* __restrict__ ratings, const int* __restrict__ starts,
                                          const Game* __restrict__ games, Rating* __restrict__ updated, float tau,
                                          int players) {
    int player = blockIdx.x * blockDim.x + threadIdx.x;
    if (player >= players) return;
    const Rating old = ratings[player];
    int first = starts[player], last = starts[player + 1];
    if (first == last) {
        updated[player] = {old.skill, sqrtf(square(old.deviation) + square(old.volatility)), old.volatility};
        return;
    }

    float information = 0.0f, surprise = 0.0f;
    for (int k = first; k < last; k++) {
        const Game game = games[k];
        const Rating& opponent = ratings[game.opponent];
        float weight = 1.0f / sqrtf(1.0f + 3.0f / (PI * PI) * square(opponent.deviation));
        float expected = 1.0f / (1.0f + expf(weight * (opponent.skill - old.skill)));
        information += weight * weight * expected * (1.0f - expected);
        surprise += weight * (0.5f * (int)game.outcome - expected);
    }

    float spread = square(old.deviation) + 1.0f / information;
    float excess = square(surprise / information) - spread;
    float prior = logf(square(old.volatility));
    auto slope = [=](float x) {
        float variance = expf(x);
        return variance * (excess - variance) / (2.0f * square(spread + variance)) - (x - prior) / (tau * tau);
    };
    float bound = excess > 0.0f ? logf(excess) : prior - tau;
    float volatility = expf(0.5f * root(slope, prior, bound));
    float variance = 1.0f / (1.0f / (square(old.deviation) + square(volatility)) + information);
    updated[player] = {old.skill + variance * surprise, sqrtf(variance), volatility};
}
