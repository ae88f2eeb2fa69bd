// The triangles through each vertex of a graph with sorted adjacency lists, one warp to a vertex.
__device__ __forceinline__ bool contains(const int *__restrict__ sorted, int length, int key) {
    int low = 0, high = length;
    while (low < high) {
        int middle = (low + high) >> 1, value = sorted[middle];
        if (value == key) return true;
        if (value < key) low = middle + 1;
        else high = middle;
    }
    return false;
}

extern "C" __global__ void graph_triads(const int *__restrict__ offsets, const int *__restrict__ targets,
                                        unsigned *__restrict__ triangles, int n) {
    int vertex = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (vertex >= n) return;
    int own = offsets[vertex], degree = offsets[vertex + 1] - own;
    unsigned count = 0;
    for (int e = 0; e < degree; e++) {
        int other = targets[own + e];
        int theirs = offsets[other], their_degree = offsets[other + 1] - theirs;
        const int *shorter = targets + (degree <= their_degree ? own : theirs);
        const int *longer = targets + (degree <= their_degree ? theirs : own);
        int few = min(degree, their_degree), many = max(degree, their_degree);
        for (int k = lane; k < few; k += 32) count += contains(longer, many, shorter[k]);
    }
#if __CUDA_ARCH__ >= 800
    count = __reduce_add_sync(0xffffffff, count);
#else
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) count += __shfl_xor_sync(0xffffffff, count, bit);
#endif
    if (lane == 0) triangles[vertex] = count / 2;
}
