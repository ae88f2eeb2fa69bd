// Searching: the place of each query in a sorted table.

extern "C" __global__ void binary_search(const unsigned* __restrict__ table,
                                         const unsigned* __restrict__ queries, unsigned* __restrict__ places,
                                         int size, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned query = queries[i];
    int low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < query) low = middle + 1; else high = middle;
    }
    places[i] = low;
}
