// Sorting: each block sorts 512 keys in shared memory.

extern "C" __global__ void bitonic_sort(const unsigned* __restrict__ input, unsigned* __restrict__ out) {
    __shared__ unsigned keys[512];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    keys[t] = input[i];
    __syncthreads();
    for (int size = 2; size <= 512; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            int partner = t ^ distance;
            if (partner > t) {
                unsigned mine = keys[t], theirs = keys[partner];
                if ((mine > theirs) == ((t & size) == 0)) {
                    keys[t] = theirs;
                    keys[partner] = mine;
                }
            }
            __syncthreads();
        }
    }
    out[i] = keys[t];
}
