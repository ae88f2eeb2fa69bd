// Brandes's algorithm for the betweenness of a network's vertices. A block counts the shortest paths from one source,
// level by level, and then walks back to find how much that source depends on each vertex.

constexpr int THREADS = 256;
constexpr int MAX_VERTICES = 2048;
constexpr int UNSEEN = -1;

extern "C" __global__ void __launch_bounds__(THREADS)
    brandes_sweeps(const int* __restrict__ starts, int vertices, const int* __restrict__ targets,
                   const int* __restrict__ sources, float* __restrict__ output) {
    __shared__ int depths[MAX_VERTICES];
    __shared__ float paths[MAX_VERTICES];
    __shared__ float dependencies[MAX_VERTICES];
    // The vertices in the order of their discovery.
    __shared__ unsigned short queue[MAX_VERTICES];
    __shared__ int queued;
    __shared__ unsigned short level_starts[MAX_VERTICES + 1];
    const int t = threadIdx.x;
    const int source = sources[blockIdx.x];

    for (int vertex = t; vertex < vertices; vertex += THREADS) {
        depths[vertex] = vertex == source ? 0 : UNSEEN;
        paths[vertex] = vertex == source ? 1.0f : 0.0f;
        dependencies[vertex] = 0.0f;
    }
    if (t == 0) {
        queue[0] = source;
        queued = 1;
        level_starts[0] = 0;
    }
    __syncthreads();

    int start = 0, end = 1, levels = 0;
    while (start < end) {
        levels++;
        for (int at = start + t; at < end; at += THREADS) {
            const int vertex = queue[at];
            const float through = paths[vertex];
            const int last = starts[vertex + 1];
            for (int e = starts[vertex]; e < last; e++) {
                const int next = targets[e];
                const int depth = atomicCAS(&depths[next], UNSEEN, levels);
                if (depth == UNSEEN) queue[atomicAdd(&queued, 1)] = next;
                if (depth == UNSEEN || depth == levels) atomicAdd(&paths[next], through);
            }
        }
        if (t == 0) level_starts[levels] = end;
        __syncthreads();
        start = end;
        end = queued;
        __syncthreads();
    }

    // Nothing depends on the last level, and the source does not count.
    for (int level = levels - 2; level > 0; level--) {
        end = level_starts[level + 1];
        for (int at = level_starts[level] + t; at < end; at += THREADS) {
            const int vertex = queue[at];
            const int last = starts[vertex + 1];
            float per_path = 0.0f;
            for (int e = starts[vertex]; e < last; e++) {
                const int next = targets[e];
                if (depths[next] == level + 1) per_path += (1.0f + dependencies[next]) / paths[next];
            }
            dependencies[vertex] = paths[vertex] * per_path;
        }
        __syncthreads();
    }

    float* row = output + blockIdx.x * vertices;
    for (int vertex = t; vertex < vertices; vertex += THREADS) row[vertex] = dependencies[vertex];
}
