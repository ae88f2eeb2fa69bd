// The inner nodes of a linear bounding volume hierarchy, by Karras's method. Each thread finds the run of sorted Morton
// codes that its node covers, and the place where that run splits.

constexpr unsigned LEAF = 1u << 31;

struct __align__(16) Node {
    unsigned left, right, first, last;
};

// The leading bits that codes i and j share, or -1 if there is no j. Indices tell equal codes apart.
__device__ __forceinline__ int prefix(const unsigned long long* __restrict__ codes, int count, unsigned long long code,
                                      int i, int j) {
    if ((unsigned)j >= (unsigned)count) return -1;
    const unsigned long long difference = code ^ codes[j];
    return difference == 0 ? 64 + __clz(i ^ j) : __clzll(difference);
}

// There is one node fewer than there are codes.
extern "C" __global__ void lbvh_nodes(const unsigned long long* __restrict__ codes, int count, Node* __restrict__ nodes) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count - 1) return;
    const unsigned long long code = codes[i];

    const int before = prefix(codes, count, code, i, i - 1), after = prefix(codes, count, code, i, i + 1);
    const int direction = after > before ? 1 : -1;
    const int outside = min(before, after);
    int bound = 2;
    while (prefix(codes, count, code, i, i + bound * direction) > outside) bound <<= 2;
    int length = 0;
    for (int step = bound >> 1; step > 0; step >>= 1) {
        if (prefix(codes, count, code, i, i + (length + step) * direction) > outside) length += step;
    }

    const int j = i + length * direction;
    const int common = prefix(codes, count, code, i, j);
    int near = 0, far = length;
    while (far - near > 1) {
        const int middle = (near + far) >> 1;
        if (prefix(codes, count, code, i, i + middle * direction) > common) near = middle;
        else far = middle;
    }

    const unsigned first = min(i, j), last = max(i, j);
    const unsigned split = i + near * direction + min(direction, 0);
    nodes[i] = {split == first ? split | LEAF : split, split + 1 == last ? (split + 1) | LEAF : split + 1, first, last};
}
