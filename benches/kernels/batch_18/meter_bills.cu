// A month's electricity bills from half-hourly meter readings, a warp to each customer.

constexpr int DAYS = 30, SLOTS = 48 * DAYS, WATCHES = 6 * DAYS;
// A reading that never arrived.
constexpr unsigned MISSING = 0xffff;
constexpr int TAX_PERCENT = 5;

// Four hours of readings in watt-hours, or of prices in hundredths of a penny for a kilowatt-hour.
struct __align__(16) Watch {
    unsigned short slots[8];
};

enum Terms : int { STANDING, TIERED, DEMAND };

// The terms are what a tariff adds to the price of energy. Amounts are in pence.
struct Account {
    int schedule;
    Terms terms;
    union {
        unsigned daily;
        // So much for each kilowatt-hour above an allowance.
        struct { unsigned allowance, surcharge; } tiered;
        // So much for each kilowatt of the highest half hour.
        struct { unsigned rate, minimum; } demand;
    };
};

// Gives the pence due, the watt-hours, the peak in watts, and the number of readings that were estimated.
extern "C" __global__ void __launch_bounds__(256)
meter_bills(const Watch* __restrict__ readings, const Watch* __restrict__ schedules,
            const Account* __restrict__ accounts, uint4* __restrict__ bills, int customers) {
    int customer = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (customer >= customers) return;
    const Account account = accounts[customer];

    unsigned energy = 0, peak = 0, read = 0;
    unsigned long long cost = 0;
    for (int w = lane; w < WATCHES; w += 32) {
        const Watch watch = readings[customer * WATCHES + w], prices = schedules[account.schedule * WATCHES + w];
#pragma unroll
        for (int k = 0; k < 8; k++) {
            unsigned used = watch.slots[k];
            if (used == MISSING) continue;
            energy += used;
            cost += (unsigned long long)used * prices.slots[k];
            peak = max(peak, used);
            read++;
        }
    }
    energy = __reduce_add_sync(~0u, energy);
    read = __reduce_add_sync(~0u, read);
    unsigned watts = 2 * __reduce_max_sync(~0u, peak);
#pragma unroll
    for (int offset = 16; offset > 0; offset >>= 1) cost += __shfl_xor_sync(~0u, cost, offset);
    if (lane != 0) return;

    // Gaps are billed at the mean of the rest.
    if (read > 0) {
        energy = (unsigned long long)energy * SLOTS / read;
        cost = cost * SLOTS / read;
    }
    unsigned extra;
    switch (account.terms) {
    case STANDING:
        extra = account.daily * DAYS;
        break;
    case TIERED:
        extra = (max(energy / 1000, account.tiered.allowance) - account.tiered.allowance) * account.tiered.surcharge;
        break;
    default:
        extra = max((watts + 999) / 1000 * account.demand.rate, account.demand.minimum);
    }
    bills[customer] = make_uint4((cost / 100000 + extra) * (100 + TAX_PERCENT) / 100, energy, watts, SLOTS - read);
}
