// Parses Ethernet frames down to TCP or UDP, and runs a signature automaton over the payload; a thread per frame.
constexpr int TCP = 6, UDP = 17, ACCEPTING = 0x8000;
enum Skipped : unsigned char { NONE, TRUNCATED, NOT_IP, FRAGMENT, OTHER_PROTOCOL };

struct __align__(8) Verdict {
    unsigned rules;
    unsigned short port;
    unsigned char protocol, skipped;
};

static __device__ __forceinline__ int big_endian(const unsigned char *p) { return p[0] << 8 | p[1]; }

// Moves `at` to the payload.
static __device__ __forceinline__ Skipped parse(const unsigned char *__restrict__ bytes, int &at, int end,
                                                int &protocol, int &port) {
    if (end - at < 14) return TRUNCATED;
    int ether_type = big_endian(bytes + at + 12);
    at += 14;
    while (ether_type == 0x8100 || ether_type == 0x88a8) {
        if (end - at < 4) return TRUNCATED;
        ether_type = big_endian(bytes + at + 2);
        at += 4;
    }
    if (ether_type == 0x0800) {
        if (end - at < 20) return TRUNCATED;
        if (big_endian(bytes + at + 6) & 0x1fff) return FRAGMENT;
        protocol = bytes[at + 9];
        at += (bytes[at] & 15) * 4;
        if (at > end) return TRUNCATED;
    } else if (ether_type == 0x86dd) {
        if (end - at < 40) return TRUNCATED;
        protocol = bytes[at + 6];
        at += 40;
    } else {
        return NOT_IP;
    }
    int length = 8;
    if (protocol == TCP) {
        if (end - at < 20) return TRUNCATED;
        length = max(bytes[at + 12] >> 4, 5) * 4;
    } else if (protocol != UDP) {
        return OTHER_PROTOCOL;
    }
    if (end - at < length) return TRUNCATED;
    port = big_endian(bytes + at + 2);
    at += length;
    return NONE;
}

extern "C" __global__ void packet_scan(const unsigned char *__restrict__ capture, const int *__restrict__ starts,
                                       const unsigned short *__restrict__ transitions,
                                       const unsigned *__restrict__ state_rules, Verdict *__restrict__ out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int at = starts[i], end = starts[i + 1], protocol, port;
    Verdict verdict = {0, 0, 0, parse(capture, at, end, protocol, port)};
    if (verdict.skipped == NONE) {
        int state = 0;
        for (; at < end; at++) {
            int next = transitions[state * 256 + capture[at]];
            state = next & ~ACCEPTING;
            if (next & ACCEPTING) verdict.rules |= state_rules[state];
        }
        verdict.port = port;
        verdict.protocol = protocol;
    }
    out[i] = verdict;
}
