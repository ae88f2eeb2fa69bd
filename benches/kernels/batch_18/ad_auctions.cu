// Second-price auctions for the advertising slots of pages, a warp to each page and a lane to each bidder.

constexpr int SLOTS = 3;

// An embedding is 16 signed bytes.
struct Advert {
    int4 embedding;
    // Bits for the regions and the devices that it wants.
    unsigned regions, devices;
    unsigned advertiser;
    // For a click, in tenths of a cent. Below 4,096.
    unsigned bid;
};

struct Visit {
    int4 embedding;
    unsigned region, device;
    // An advertiser that the publisher refuses.
    unsigned blocked;
    // The least that bid times click rate may be.
    unsigned reserve;
};

// Gives each slot its advert and the price of a click. An advertiser wins one slot of a page at most.
extern "C" __global__ void __launch_bounds__(256)
ad_auctions(const Visit* __restrict__ visits, const int* __restrict__ shortlists, const Advert* __restrict__ adverts,
            const unsigned* __restrict__ calibration, uint2* __restrict__ sales, int pages) {
    int index = blockIdx.x * blockDim.x + threadIdx.x, page = index >> 5, lane = threadIdx.x % 32;
    if (page >= pages) return;
    const Visit visit = visits[page];
    int id = shortlists[index];
    const Advert advert = adverts[id];

    int affinity = __dp4a(advert.embedding.x, visit.embedding.x, 0);
    affinity = __dp4a(advert.embedding.y, visit.embedding.y, affinity);
    affinity = __dp4a(advert.embedding.z, visit.embedding.z, affinity);
    affinity = __dp4a(advert.embedding.w, visit.embedding.w, affinity);
    // Clicks in 32,768 views, from a table of 256 calibrated rates.
    unsigned rate = calibration[min(max((affinity >> 7) + 128, 0), 255)], value = advert.bid * rate;
    bool suits = (advert.regions >> visit.region & 1) && (advert.devices >> visit.device & 1) &&
                 advert.advertiser != visit.blocked;

    // Ties go to the first on the shortlist.
    unsigned offer = value >= visit.reserve && suits ? value << 5 | (31 - lane) : 0;
    unsigned leader = __reduce_max_sync(~0u, offer);
#pragma unroll
    for (int slot = 0; slot < SLOTS; slot++) {
        if (leader == 0) {
            if (lane == 0) sales[page * SLOTS + slot] = make_uint2(~0u, 0);
            continue;
        }
        int winner = 31 - leader % 32;
        if (__shfl_sync(~0u, advert.advertiser, winner) == advert.advertiser) offer = 0;
        leader = __reduce_max_sync(~0u, offer);
        if (lane == winner) {
            sales[page * SLOTS + slot] = make_uint2(id, (max(leader >> 5, visit.reserve) + rate - 1) / rate);
        }
    }
}
