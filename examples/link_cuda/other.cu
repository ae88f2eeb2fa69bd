// The CUDA C++ half: a kernel that calls Rust, and a function that Rust calls.

extern "C" __device__ unsigned rust_square_root(unsigned n);

extern "C" __device__ unsigned cpp_triangle(unsigned n) { return n * (n + 1) / 2; }

extern "C" __global__ void square_roots(unsigned* out, size_t n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = rust_square_root(i);
}
