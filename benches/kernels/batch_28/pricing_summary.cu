// TPC-H's first query: exact decimal sums over the line items shipped by a date, grouped by two flags. Each thread sums
// its rows privately, and each warp adds its totals to the table.

constexpr int GROUPS = 6;
// Quantity, price, discounted price, charge, discount and rows.
constexpr int SUMS = 6;

// Prices are in cents, and discounts and taxes in hundredths.
extern "C" __global__ void pricing_summary(const int* __restrict__ ship_dates, int rows,
                                           const unsigned char* __restrict__ flags,
                                           const unsigned char* __restrict__ statuses,
                                           const int* __restrict__ quantities, const long long* __restrict__ prices,
                                           const unsigned char* __restrict__ discounts,
                                           const unsigned char* __restrict__ taxes,
                                           unsigned long long* __restrict__ table, int last_date) {
    long long totals[GROUPS][SUMS] = {};
    for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
        if (ship_dates[row] > last_date) continue;
        const long long price = prices[row];
        const int discount = discounts[row];
        const long long discounted = price * (100 - discount);
        const long long charge = discounted * (100 + taxes[row]);
        const long long terms[SUMS] = {quantities[row], price, discounted, charge, discount, 1};
        const int group = 2 * flags[row] + statuses[row];
#pragma unroll
        for (int s = 0; s < SUMS; s++) totals[group][s] += terms[s];
    }

    const bool leads = (threadIdx.x & 31) == 0;
#pragma unroll
    for (int g = 0; g < GROUPS; g++) {
#pragma unroll
        for (int s = 0; s < SUMS; s++) {
            long long sum = totals[g][s];
#pragma unroll
            for (int step = 16; step > 0; step >>= 1) sum += __shfl_xor_sync(0xffffffff, sum, step);
            if (leads && sum != 0) atomicAdd(&table[g * SUMS + s], (unsigned long long)sum);
        }
    }
}
