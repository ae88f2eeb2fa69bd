// Filters IPv4 packets, routes them by longest prefix, and counts the packets and bytes of each outcome.

constexpr int PORTS = 64;
enum { EXPIRED = PORTS, DENIED, NO_ROUTE, OUTCOMES };
// Marks an entry of the trie that holds the number of a table of 256 more.
constexpr unsigned DEEPER = 1u << 31;

struct __align__(16) Packet {
    unsigned source, destination;
    unsigned short source_port, destination_port, length;
    unsigned char protocol, time_to_live;
};

struct __align__(16) Rule {
    unsigned network, mask;
    unsigned short low_port, high_port, protocol, permits;
};

// Adjacent ports of equal cost.
struct __align__(4) Bundle {
    unsigned short first_port, ports;
};

__device__ __forceinline__ unsigned stir(unsigned hash, unsigned word) {
    hash = (hash ^ word) * 0x9e3779b1u;
    return hash << 15 | hash >> 17;
}

__device__ __forceinline__ int forward(const Packet& packet, const Rule* __restrict__ rules, int rule_count,
                                       const unsigned* __restrict__ trie, const Bundle* __restrict__ bundles) {
    if (packet.time_to_live <= 1) return EXPIRED;
    for (int r = 0; r < rule_count; r++) {
        Rule rule = rules[r];
        if ((packet.source & rule.mask) == rule.network && packet.destination_port >= rule.low_port &&
            packet.destination_port <= rule.high_port && (rule.protocol == 0 || rule.protocol == packet.protocol)) {
            if (!rule.permits) return DENIED;
            break;
        }
    }
    unsigned entry = trie[packet.destination >> 16];
#pragma unroll
    for (int shift = 8; shift >= 0; shift -= 8) {
        if (!(entry & DEEPER)) break;
        entry = trie[(entry & ~DEEPER) * 256 + (packet.destination >> shift & 255)];
    }
    if (entry == 0) return NO_ROUTE;
    Bundle bundle = bundles[entry - 1];
    unsigned ports = (unsigned)packet.source_port << 16 | packet.destination_port;
    unsigned hash = stir(stir(stir(packet.protocol, packet.source), packet.destination), ports);
    return bundle.first_port + hash % bundle.ports;
}

extern "C" __global__ void router_ports(const Packet* __restrict__ packets, const Rule* __restrict__ rules,
                                        const unsigned* __restrict__ trie, const Bundle* __restrict__ bundles,
                                        unsigned long long* __restrict__ totals, int packet_count, int rule_count) {
    __shared__ unsigned tallies[OUTCOMES][2];
    int t = threadIdx.x;
    if (t < OUTCOMES) tallies[t][0] = tallies[t][1] = 0;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + t; i < packet_count; i += gridDim.x * blockDim.x) {
        Packet packet = packets[i];
        int outcome = forward(packet, rules, rule_count, trie, bundles);
        atomicAdd(&tallies[outcome][0], 1u);
        atomicAdd(&tallies[outcome][1], (unsigned)packet.length);
    }
    __syncthreads();

    if (t < OUTCOMES) {
        atomicAdd(&totals[2 * t], (unsigned long long)tallies[t][0]);
        atomicAdd(&totals[2 * t + 1], (unsigned long long)tallies[t][1]);
    }
}
