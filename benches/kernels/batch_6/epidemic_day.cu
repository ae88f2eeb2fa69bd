// Epidemiology: one day of an agent-based outbreak on a contact network, counted by district and stage.

constexpr int DISTRICTS = 64;
constexpr int STAGES = 7;

enum Stage : unsigned char { SUSCEPTIBLE, EXPOSED, ASYMPTOMATIC, SYMPTOMATIC, HOSPITALISED, RECOVERED, DEAD };

struct __align__(4) Person {
    Stage stage;
    unsigned char age_band, district;
    bool vaccinated;
};

// Chances in units of 2^-32: of infection by a contact in each setting, and of each outcome in each age band.
struct Disease {
    unsigned transmission[4], onset, resolution, symptoms[8], admission[8], death[8];
};

// Philox 2x32 with ten rounds.
__device__ __forceinline__ uint2 philox(uint2 counter, unsigned key) {
#pragma unroll
    for (int round = 0; round < 10; round++) {
        counter = make_uint2(__umulhi(counter.x, 0xd256d193u) ^ key ^ counter.y, counter.x * 0xd256d193u);
        key += 0x9e3779b9u;
    }
    return counter;
}

// A contact is another person's number, above two bits for the setting.
extern "C" __global__ void epidemic_day(const Person *__restrict__ people, const int *__restrict__ contact_starts,
                                        const unsigned *__restrict__ contacts, const Disease *__restrict__ disease,
                                        unsigned *__restrict__ census, unsigned day, unsigned seed, int n) {
    __shared__ unsigned counts[DISTRICTS * STAGES];
    for (int i = threadIdx.x; i < DISTRICTS * STAGES; i += blockDim.x) counts[i] = 0;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        Person person = people[i];
        int age = person.age_band;
        uint2 draw = philox(make_uint2(i, day), seed);
        unsigned timing = draw.x, outcome = draw.y;
        bool resolves = timing < disease->resolution;
        Stage next = person.stage;
        switch (person.stage) {
        case SUSCEPTIBLE: {
            unsigned escape = 0xffffffffu;
            int end = contact_starts[i + 1];
            for (int c = contact_starts[i]; c < end; c++) {
                unsigned contact = contacts[c];
                Stage other = people[contact >> 2].stage;
                if (other != SYMPTOMATIC && other != ASYMPTOMATIC) continue;
                unsigned risk = disease->transmission[contact & 3];
                if (other == ASYMPTOMATIC) risk >>= 1;
                if (person.vaccinated) risk >>= 2;
                escape = __umulhi(escape, ~risk);
            }
            if (timing > escape) next = EXPOSED;
            break;
        }
        case EXPOSED:
            if (timing < disease->onset) next = outcome < disease->symptoms[age] ? SYMPTOMATIC : ASYMPTOMATIC;
            break;
        case ASYMPTOMATIC:
            if (resolves) next = RECOVERED;
            break;
        case SYMPTOMATIC:
            if (resolves) next = outcome < disease->admission[age] ? HOSPITALISED : RECOVERED;
            break;
        case HOSPITALISED:
            if (resolves) next = outcome < disease->death[age] ? DEAD : RECOVERED;
            break;
        default: break;
        }
        atomicAdd(&counts[person.district * STAGES + next], 1u);
    }
    __syncthreads();

    for (int i = threadIdx.x; i < DISTRICTS * STAGES; i += blockDim.x) {
        unsigned count = counts[i];
        if (count != 0) atomicAdd(&census[i], count);
    }
}
