// The duration and cost of a building project with uncertain tasks, a thread to each trial.

constexpr int MOST_TASKS = 64;

// A risky task sometimes has to be done again, in part.
enum Kind : int { FIXED, UNIFORM, TRIANGULAR, RISKY };

// In days.
struct Estimate {
    Kind kind;
    union {
        float fixed;
        struct { float least, most; } uniform;
        struct { float least, likely, most; } triangular;
        struct { float usual, chance, delay; } risky;
    };
};

enum Relation : unsigned short { FINISH_TO_START, FINISH_TO_FINISH };

struct Link {
    unsigned short earlier;
    Relation relation;
    float lag;
};

struct Task {
    Estimate estimate;
    float exposure;  // How much bad weather slows it.
    float daily_cost;
    int first_link, last_link;
};

__device__ __forceinline__ float quantile(const Estimate& e, float p) {
    switch (e.kind) {
    case FIXED: return e.fixed;
    case UNIFORM: return e.uniform.least + p * (e.uniform.most - e.uniform.least);
    case TRIANGULAR: {
        float least = e.triangular.least, likely = e.triangular.likely, most = e.triangular.most;
        float range = most - least;
        return p * range < likely - least ? least + sqrtf(p * range * (likely - least))
                                          : most - sqrtf((1.0f - p) * range * (most - likely));
    }
    default: return e.risky.usual + (p < e.risky.chance ? e.risky.delay : 0.0f);
    }
}

__device__ __forceinline__ float uniform(unsigned& state) {
    state = state * 747796405u + 2891336453u;
    unsigned word = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
    return ((word >> 22 ^ word) >> 8) * (1.0f / (1 << 24));
}

// Each task comes after those that it depends on.
extern "C" __global__ void project_risk(const Task* __restrict__ tasks, const Link* __restrict__ links,
                                        float2* __restrict__ outcomes, unsigned seed, float deadline, float penalty,
                                        int task_count, int trials) {
    int trial = blockIdx.x * blockDim.x + threadIdx.x;
    if (trial >= trials) return;
    unsigned state = seed ^ trial * 0x9e3779b9u;
    float weather = uniform(state);

    float finishes[MOST_TASKS];
    float end = 0.0f, cost = 0.0f;
    for (int k = 0; k < task_count; k++) {
        const Task& task = tasks[k];
        float days = quantile(task.estimate, uniform(state)) * (1.0f + task.exposure * weather);
        float finish = days;
        for (int j = task.first_link; j < task.last_link; j++) {
            const Link link = links[j];
            float ready = finishes[link.earlier] + link.lag;
            finish = fmaxf(finish, link.relation == FINISH_TO_START ? ready + days : ready);
        }
        finishes[k] = finish;
        end = fmaxf(end, finish);
        cost += days * task.daily_cost;
    }
    outcomes[trial] = make_float2(end, cost + penalty * fmaxf(end - deadline, 0.0f));
}
