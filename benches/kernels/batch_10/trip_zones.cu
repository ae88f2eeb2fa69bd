// Taxi trips and fares between each two zones of a city, by point-in-polygon tests through a grid index.

constexpr int SIDE = 64, CELL_BITS = 14;

struct Trip {
    int2 pickup, dropoff;
    unsigned cents, passengers;
};

// A bounding box, and a run of vertices whose last repeats its first.
struct Zone {
    int2 low, high;
    int start, end;
};

struct Flow {
    unsigned trips, passengers, cents;
};

__device__ __forceinline__ bool contains(const Zone& zone, int2 p, const int2* __restrict__ vertices) {
    if (p.x < zone.low.x || p.x > zone.high.x || p.y < zone.low.y || p.y > zone.high.y) return false;
    bool inside = false;
    int2 a = vertices[zone.start];
    for (int v = zone.start + 1; v < zone.end; v++) {
        int2 b = vertices[v];
        if ((a.y > p.y) != (b.y > p.y)) {
            long long side = (long long)(b.x - a.x) * (p.y - a.y) - (long long)(p.x - a.x) * (b.y - a.y);
            inside ^= (side > 0) == (b.y > a.y);
        }
        a = b;
    }
    return inside;
}

__device__ __forceinline__ int locate(int2 p, const Zone* __restrict__ zones, const int2* __restrict__ vertices,
                                      const int* __restrict__ cell_starts, const int* __restrict__ candidates) {
    unsigned x = p.x >> CELL_BITS, y = p.y >> CELL_BITS;
    if (x >= SIDE || y >= SIDE) return -1;
    int cell = y * SIDE + x;
    for (int c = cell_starts[cell], end = cell_starts[cell + 1]; c < end; c++) {
        int zone = candidates[c];
        if (contains(zones[zone], p, vertices)) return zone;
    }
    return -1;
}

extern "C" __global__ void trip_zones(const Trip* __restrict__ trips, const Zone* __restrict__ zones,
                                      const int2* __restrict__ vertices, const int* __restrict__ cell_starts,
                                      const int* __restrict__ candidates, Flow* __restrict__ flows,
                                      int trip_count, int zone_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= trip_count) return;
    const Trip trip = trips[i];
    int from = locate(trip.pickup, zones, vertices, cell_starts, candidates);
    if (from < 0) return;
    int to = locate(trip.dropoff, zones, vertices, cell_starts, candidates);
    if (to < 0) return;
    Flow* flow = flows + from * zone_count + to;
    atomicAdd(&flow->trips, 1u);
    atomicAdd(&flow->passengers, trip.passengers);
    atomicAdd(&flow->cents, trip.cents);
}
