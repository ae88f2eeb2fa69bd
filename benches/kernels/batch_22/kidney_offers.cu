// The patients on a transplant waiting list to whom each kidney is offered first, a block to each donor.

constexpr int THREADS = 256;
constexpr int OFFERS = 4;
// A rank holds a patient's points above this many bits that favour an earlier place on the list.
constexpr int PLACE_BITS = 17;
constexpr unsigned LAST_PLACE = (1u << PLACE_BITS) - 1;

enum Blood : unsigned char { O, A, B, AB };

struct __align__(4) Person {
    // Two antigens, numbered below 32, at each locus.
    unsigned char antigens[3][2];
    Blood blood;
    unsigned char age;
    // In kilometres.
    short x, y;
};

struct __align__(16) Patient {
    Person person;
    // At each locus, a bit for each antigen to which the patient has antibodies.
    unsigned antibodies[3];
    unsigned days_waiting;
    // The percentage of donors whom those antibodies rule out.
    unsigned sensitisation;
};

// Zero if the patient does not suit.
__device__ __forceinline__ unsigned points_of(const Person& donor, const Patient& patient) {
    // What a mismatch costs at each of the loci HLA-A, B and DR.
    constexpr int PENALTIES[3] = {100, 150, 300};
    const Person& person = patient.person;
    if (donor.blood != person.blood && donor.blood != O && person.blood != AB) return 0;
    int points = donor.blood == person.blood ? 2500 : 2000;
#pragma unroll
    for (int locus = 0; locus < 3; locus++) {
#pragma unroll
        for (int k = 0; k < 2; k++) {
            int antigen = donor.antigens[locus][k];
            if (patient.antibodies[locus] >> antigen & 1) return 0;
            if (person.antigens[locus][0] != antigen && person.antigens[locus][1] != antigen)
                points -= PENALTIES[locus];
        }
    }
    int distance = abs(donor.x - person.x) + abs(donor.y - person.y), age_gap = donor.age - person.age;
    points += min(patient.days_waiting, 3650u) / 4 + patient.sensitisation * patient.sensitisation / 16;
    points += max(500 - (distance >> 1), 0) + max(800 - (age_gap * age_gap >> 1), 0);
    return person.age < 18 ? points + 400 : points;
}

// Each offer is a place on the list and its points, which are zero if too few patients suit.
extern "C" __global__ void __launch_bounds__(THREADS)
kidney_offers(const Person* __restrict__ donors, const Patient* __restrict__ patients, uint2* __restrict__ offers,
              int count) {
    __shared__ unsigned leaders[OFFERS][THREADS / 32];
    int t = threadIdx.x;
    const Person donor = donors[blockIdx.x];

    unsigned best[OFFERS] = {};
    for (int place = t; place < count; place += THREADS) {
        const Patient patient = patients[place];
        unsigned points = points_of(donor, patient);
        if (points == 0) continue;
        unsigned rank = points << PLACE_BITS | (LAST_PLACE - place);
#pragma unroll
        for (int k = 0; k < OFFERS; k++) {
            unsigned kept = best[k];
            best[k] = max(rank, kept);
            rank = min(rank, kept);
        }
    }

#pragma unroll
    for (int offer = 0; offer < OFFERS; offer++) {
        unsigned winner = __reduce_max_sync(~0u, best[0]);
        if (t % 32 == 0) leaders[offer][t / 32] = winner;
        __syncthreads();
        winner = __reduce_max_sync(~0u, leaders[offer][t % (THREADS / 32)]);
        if (best[0] == winner) {
#pragma unroll
            for (int k = 1; k < OFFERS; k++) best[k - 1] = best[k];
            best[OFFERS - 1] = 0;
        }
        if (t == 0)
            offers[blockIdx.x * OFFERS + offer] = make_uint2(LAST_PLACE - (winner & LAST_PLACE), winner >> PLACE_BITS);
    }
}
