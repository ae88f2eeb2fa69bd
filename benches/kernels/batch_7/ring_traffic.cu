// Nagel and Schreckenberg's traffic model on a ring road of two lanes. A block drives one road.

constexpr int THREADS = 256, CELLS = 1024, TOP_SPEED = 5;

// A cell that is not zero holds a vehicle: a bit for presence, a bit for a lorry, and the speed.
typedef unsigned char Cell;

__device__ __forceinline__ int wanted_speed(int vehicle) {
    return min((vehicle & 7) + 1, vehicle & 0x40 ? 3 : TOP_SPEED);
}

// The empty cells ahead of `x`, up to `limit`.
__device__ __forceinline__ int headway(const Cell *lane, int x, int limit) {
    int room = 0;
    while (room < limit && lane[(x + room + 1) & (CELLS - 1)] == 0) room++;
    return room;
}

__device__ __forceinline__ bool should_change(int vehicle, const Cell *own, const Cell *other, int x) {
    int wanted = wanted_speed(vehicle), room = headway(own, x, wanted);
    if (room >= wanted || headway(other, x, wanted) <= room) return false;
#pragma unroll
    for (int behind = 0; behind <= TOP_SPEED; behind++) {
        int next = other[(x - behind) & (CELLS - 1)];
        if (next != 0 && (next & 7) >= behind) return false;
    }
    return true;
}

__device__ __forceinline__ unsigned hash(unsigned x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

// Counts each road's cells driven, lane changes and standstills.
extern "C" __global__ void __launch_bounds__(THREADS)
    ring_traffic(const Cell *__restrict__ roads, unsigned *__restrict__ counts, int steps, unsigned dawdling) {
    __shared__ Cell road[2][CELLS], changed[2][CELLS];
    int t = threadIdx.x;
    const Cell *initial = roads + blockIdx.x * 2 * CELLS;
#pragma unroll
    for (int k = 0; k < CELLS; k += THREADS) {
        road[0][t + k] = initial[t + k];
        road[1][t + k] = initial[CELLS + t + k];
    }
    __syncthreads();

    unsigned driven = 0, changes = 0, standstills = 0;
    for (int step = 0; step < steps; step++) {
        for (int x = t; x < CELLS; x += THREADS) {
            int slow = road[0][x], fast = road[1][x];
            bool swaps = false;
            if (slow && !fast) swaps = should_change(slow, road[0], road[1], x);
            else if (fast && !slow) swaps = should_change(fast, road[1], road[0], x);
            changes += swaps;
            changed[swaps][x] = slow;
            changed[!swaps][x] = fast;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < CELLS; k += THREADS) road[0][t + k] = road[1][t + k] = 0;
        __syncthreads();

        unsigned seed = hash(blockIdx.x * steps + step);
        for (int x = t; x < CELLS; x += THREADS) {
#pragma unroll
            for (int lane = 0; lane < 2; lane++) {
                int vehicle = changed[lane][x];
                if (!vehicle) continue;
                bool dawdles = hash(seed ^ (lane * CELLS + x)) < dawdling;
                int speed = max(headway(changed[lane], x, wanted_speed(vehicle)) - dawdles, 0);
                road[lane][(x + speed) & (CELLS - 1)] = (vehicle & ~7) | speed;
                driven += speed;
                standstills += speed == 0;
            }
        }
        __syncthreads();
    }

    unsigned parts[3] = {driven, changes, standstills};
#pragma unroll
    for (int i = 0; i < 3; i++) {
        unsigned total = __reduce_add_sync(0xffffffff, parts[i]);
        if (t % 32 == 0) atomicAdd(&counts[3 * blockIdx.x + i], total);
    }
}
