// Each bond's spread over a zero curve by Newton's method, with its duration and convexity, in doubles.

constexpr int ITERATIONS = 4;

enum Kind : int { BULLET, AMORTISING, FLOATING };

struct Bond {
    double price, coupon, next, period;
    int payments;
    Kind kind;
};

struct Knot {
    double time, rate;
};

struct Risk {
    float basis_points, duration, convexity;
};

// The zero rate: linear between knots, and beyond them.
__device__ __forceinline__ double zero_rate(const Knot* __restrict__ knots, int count, double time) {
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) >> 1;
        if (knots[middle].time < time) low = middle + 1;
        else high = middle;
    }
    int above = min(max(low, 1), count - 1);
    Knot a = knots[above - 1], b = knots[above];
    return a.rate + (b.rate - a.rate) * (time - a.time) / (b.time - a.time);
}

extern "C" __global__ void bond_spreads(const Bond* __restrict__ bonds, const Knot* __restrict__ knots,
                                        Risk* __restrict__ risks, int bond_count, int knot_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= bond_count) return;
    const Bond bond = bonds[i];
    double part = 1.0 / bond.payments, interest = bond.coupon * bond.period;
    double spread = 0.0, duration = 0.0, convexity = 0.0;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        double value = 0.0, first = 0.0, second = 0.0, last_growth = 0.0;
        for (int n = 0; n < bond.payments; n++) {
            double time = bond.next + n * bond.period;
            double growth = zero_rate(knots, knot_count, time) * time;
            double principal = n + 1 == bond.payments ? 1.0 : 0.0;
            double amount;
            switch (bond.kind) {
            case BULLET: amount = interest + principal; break;
            case AMORTISING: amount = interest * (bond.payments - n) * part + part; break;
            default: amount = expm1(growth - last_growth) + interest + principal; break;
            }
            double present = amount * exp(-growth - spread * time);
            value += present;
            first += present * time;
            second += present * time * time;
            last_growth = growth;
        }
        spread += (value - bond.price) / first;
        duration = first / value;
        convexity = second / value;
    }
    risks[i] = {(float)(spread * 1e4), (float)duration, (float)convexity};
}
