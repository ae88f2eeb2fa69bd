// The least fare worth taking for each remaining seat of a flight, by Lee and Hersh's dynamic programme.
// A block has a flight, and a thread has a number of seats left.

constexpr int SEATS = 192;
constexpr int CLASSES = 8;

struct Flight {
    float fares[CLASSES];
    // The first of its booking windows, which go back in time from departure.
    int first_window;
    int windows;
};

// Some days over which demand is steady, split into periods that each bring one request at most.
struct Window {
    float requests[CLASSES];
    int periods;
};

extern "C" __global__ void __launch_bounds__(SEATS)
seat_bids(const Flight* __restrict__ flights, const Window* __restrict__ windows, float* __restrict__ bids) {
    __shared__ float gains[2][SEATS];
    const Flight flight = flights[blockIdx.x];
    int seat = threadIdx.x, side = 0;

    float bid = 0.0f;
    for (int w = flight.first_window; w < flight.first_window + flight.windows; w++) {
        int periods = windows[w].periods;
        float chances[CLASSES];
#pragma unroll
        for (int k = 0; k < CLASSES; k++) chances[k] = windows[w].requests[k] / periods;
        for (int period = 0; period < periods; period++) {
            // What this period is expected to add to the flight's revenue with so many seats left.
            float gain = 0.0f;
#pragma unroll
            for (int k = 0; k < CLASSES; k++) gain += chances[k] * fmaxf(flight.fares[k] - bid, 0.0f);
            gains[side][seat] = gain;
            __syncthreads();
            bid += gain - (seat > 0 ? gains[side][seat - 1] : 0.0f);
            side ^= 1;
        }
        bids[w * SEATS + seat] = bid;
    }
}
