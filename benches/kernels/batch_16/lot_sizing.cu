// The cheapest plan of orders for a year of each product's demand, by the method of Wagner and Whitin.

constexpr int WEEKS = 52;

// Costs are in cents.
struct __align__(8) Product {
    unsigned order_cost;
    // For a unit and a week.
    unsigned holding_cost;
    unsigned price;
    // An order of this many units gets the lower price.
    unsigned bulk_size, bulk_price;
    // The most weeks that one order can cover.
    int shelf_life;

    __device__ unsigned purchase(unsigned units) const {
        return units == 0 ? 0 : order_cost + units * (units >= bulk_size ? bulk_price : price);
    }
};

// `forecasts` and `orders` have a row for each week. A last row of `orders` has the year's cost.
extern "C" __global__ void __launch_bounds__(128)
lot_sizing(const Product* __restrict__ products, const unsigned short* __restrict__ forecasts,
           unsigned* __restrict__ orders, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Product product = products[index];
    unsigned short demand[WEEKS];
#pragma unroll
    for (int week = 0; week < WEEKS; week++) demand[week] = forecasts[week * count + index];

    // The least cost of the weeks before each, and the week of the last order that it takes.
    unsigned least[WEEKS + 1];
    unsigned char last_order[WEEKS];
    least[0] = 0;
    for (int week = 0; week < WEEKS; week++) {
        int earliest = max(week + 1 - product.shelf_life, 0), best_start = week;
        unsigned units = 0, holding = 0, best = ~0u;
        for (int start = week; start >= earliest; start--) {
            holding += units * product.holding_cost;
            units += demand[start];
            unsigned cost = least[start] + product.purchase(units) + holding;
            if (cost < best) best = cost, best_start = start;
        }
        least[week + 1] = best;
        last_order[week] = best_start;
    }

    int due = last_order[WEEKS - 1];
    unsigned units = 0;
    for (int week = WEEKS - 1; week >= 0; week--) {
        units += demand[week];
        orders[week * count + index] = due == week ? units : 0;
        if (due == week && week > 0) {
            units = 0;
            due = last_order[week - 1];
        }
    }
    orders[WEEKS * count + index] = least[WEEKS];
}
