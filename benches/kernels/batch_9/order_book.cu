// Replays messages through limit order books, by price and then time. A warp holds one book across its lanes.

// The orders of one side that a lane holds.
constexpr int SLOTS = 4;
constexpr unsigned VACANT = 0xffffffff, FULL = 0xffffffff;

enum Kind : unsigned short { LIMIT, MARKET, CANCEL };
enum Side : unsigned short { BUY, SELL };

// Ids rise with time. They and the prices have 16 bits.
struct __align__(16) Message {
    Kind kind;
    Side side;
    unsigned id, price, quantity;
};

struct __align__(8) Fill {
    unsigned quantity, value;
};

template <Side SIDE>
struct Queue {
    // A priority is the level above the id, so that the least trades first.
    unsigned priorities[SLOTS], quantities[SLOTS];

    __device__ __forceinline__ Queue() {
#pragma unroll
        for (int k = 0; k < SLOTS; ++k) {
            priorities[k] = VACANT;
            quantities[k] = 0;
        }
    }

    // Maps a price to a level, of which the lowest is this side's best, and a level back to its price.
    static __device__ __forceinline__ unsigned level(unsigned price) { return SIDE == BUY ? 0xffff - price : price; }

    // Takes up to `wanted` from an order if this lane has it, and tells how much that was.
    __device__ __forceinline__ unsigned reduce(unsigned priority, unsigned wanted) {
        unsigned taken = 0;
#pragma unroll
        for (int k = 0; k < SLOTS; ++k) {
            if (priorities[k] == priority) {
                taken = min(quantities[k], wanted);
                quantities[k] -= taken;
                if (quantities[k] == 0) priorities[k] = VACANT;
            }
        }
        return taken;
    }

    // Trades with the best orders, as far as the level `worst`.
    __device__ __forceinline__ Fill sweep(unsigned wanted, unsigned worst) {
        Fill fill = {0, 0};
        while (fill.quantity < wanted) {
            unsigned best = VACANT;
#pragma unroll
            for (int k = 0; k < SLOTS; ++k) best = min(best, priorities[k]);
            best = __reduce_min_sync(FULL, best);
            if (best == VACANT || best >> 16 > worst) break;
            const unsigned taken = __reduce_add_sync(FULL, reduce(best, wanted - fill.quantity));
            fill.quantity += taken;
            fill.value += taken * level(best >> 16);
        }
        return fill;
    }

    // A full queue drops the order.
    __device__ __forceinline__ void insert(unsigned priority, unsigned quantity, int lane) {
        int vacancy = -1;
#pragma unroll
        for (int k = SLOTS - 1; k >= 0; --k) {
            if (priorities[k] == VACANT) vacancy = k;
        }
        const int first = __ffs(__ballot_sync(FULL, vacancy >= 0)) - 1;
#pragma unroll
        for (int k = 0; k < SLOTS; ++k) {
            const bool is_here = lane == first && k == vacancy;
            priorities[k] = is_here ? priority : priorities[k];
            quantities[k] = is_here ? quantity : quantities[k];
        }
    }
};

template <Side OWN, Side OPPOSITE>
__device__ __forceinline__ Fill process(Message message, Queue<OWN>& own, Queue<OPPOSITE>& opposite, int lane) {
    const unsigned priority = own.level(message.price) << 16 | message.id;
    Fill fill = {0, 0};
    switch (message.kind) {
    case LIMIT:
        fill = opposite.sweep(message.quantity, opposite.level(message.price));
        if (fill.quantity < message.quantity) own.insert(priority, message.quantity - fill.quantity, lane);
        break;
    case MARKET: fill = opposite.sweep(message.quantity, 0xffff); break;
    case CANCEL: own.reduce(priority, message.quantity); break;
    }
    return fill;
}

extern "C" __global__ void __launch_bounds__(128)
order_book(const Message* __restrict__ messages, Fill* __restrict__ fills, int books, int per_book) {
    const int book = (blockIdx.x * blockDim.x + threadIdx.x) >> 5, lane = threadIdx.x & 31;
    if (book >= books) return;
    messages += book * per_book;
    fills += book * per_book;
    Queue<BUY> bids;
    Queue<SELL> asks;
    for (int i = 0; i < per_book; ++i) {
        const Message message = messages[i];
        const Fill fill = message.side == BUY ? process(message, bids, asks, lane) : process(message, asks, bids, lane);
        if (lane == 0) fills[i] = fill;
    }
}
