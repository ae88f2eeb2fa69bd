// A star-schema query: filters sales, joins them to two hashed dimensions, and sums revenue by group.

constexpr unsigned EMPTY = 0;
constexpr int BRANDS = 40;

struct alignas(8) Slot {
    unsigned key, value;
};

__device__ __forceinline__ unsigned hash(unsigned key) {
    unsigned h = (key ^ (key >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    return h ^ (h >> 16);
}

__device__ __forceinline__ bool lookup(const Slot *__restrict__ table, int size, unsigned key, int &value) {
    int mask = size - 1;
    for (int i = hash(key) & mask;; i = (i + 1) & mask) {
        Slot slot = table[i];
        if (slot.key == key) {
            value = slot.value;
            return true;
        }
        if (slot.key == EMPTY) return false;
    }
}

extern "C" __global__ void star_join(const unsigned *__restrict__ part_keys,
                                     const unsigned *__restrict__ supplier_keys,
                                     const unsigned *__restrict__ prices, int rows,
                                     const unsigned char *__restrict__ discounts,
                                     const Slot *__restrict__ parts, int part_slots,
                                     const Slot *__restrict__ suppliers, int supplier_slots,
                                     unsigned *__restrict__ revenue, unsigned least_discount,
                                     unsigned most_discount) {
    for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
        unsigned discount = discounts[row];
        if (discount < least_discount || discount > most_discount) continue;
        int brand, city;
        if (!lookup(parts, part_slots, part_keys[row], brand)) continue;
        if (!lookup(suppliers, supplier_slots, supplier_keys[row], city)) continue;
        atomicAdd(&revenue[city * BRANDS + brand], prices[row] * (100 - discount) / 100);
    }
}
