// Scores card payments for fraud by what the same card did in the day before. They are sorted by card and time.

constexpr unsigned HOUR = 3600;
constexpr int LOOK_BACK = 12;

enum Channel : unsigned char { CHIP, STRIPE, ONLINE, CASH };

struct __align__(16) Payment {
    unsigned card, time, cents;
    unsigned short category;
    unsigned char country;
    Channel channel;
};

// Gives the score, above a bit for each rule that fired.
extern "C" __global__ void card_velocity(const Payment* __restrict__ payments,
                                         const unsigned char* __restrict__ category_risks,
                                         unsigned* __restrict__ verdicts, int total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= total) return;
    const Payment now = payments[i];

    // Probes are tiny online payments, with which thieves try a card.
    unsigned count = 0, last_hour = 0, spent = 0, withdrawn = 0, probes = 0;
    bool was_abroad = false, knows_category = false;
    for (int j = i - 1, oldest = max(i - LOOK_BACK, 0); j >= oldest; j--) {
        const Payment past = payments[j];
        unsigned age = now.time - past.time;
        if (past.card != now.card || age >= 24 * HOUR) break;
        count++;
        last_hour += age < HOUR;
        spent += past.cents;
        if (past.channel == CASH) withdrawn += past.cents;
        probes += past.channel == ONLINE && past.cents < 200;
        was_abroad |= past.channel != ONLINE && past.country != now.country && age < 2 * HOUR;
        knows_category |= past.category == now.category;
    }

    unsigned score = category_risks[now.category], fired = 0;
    if (last_hour >= 3) score += 25, fired |= 1;
    if (count >= 2 && now.cents * count > 5 * spent) score += 20, fired |= 2;
    if (now.channel == CASH && withdrawn + now.cents > 60000) score += 30, fired |= 4;
    if (probes >= 2 && now.cents > 5000) score += 45, fired |= 8;
    if (now.channel != ONLINE && was_abroad) score += 60, fired |= 16;
    if (now.channel == STRIPE && !knows_category) score += 10, fired |= 32;
    verdicts[i] = score << 8 | fired;
}
