// Matches applicants to posts by deferred acceptance, a block to each market and a thread to each applicant.

constexpr int POSTS = 256;
constexpr int CHOICES = 12;
constexpr unsigned VACANT = 0xffffffffu;

struct __align__(2) Choice {
    unsigned char post;
    unsigned char rank;  // Where the employer ranks this applicant. Lower is better.
};

// Gives each applicant's post, and its place on their list.
extern "C" __global__ void __launch_bounds__(POSTS)
stable_matches(const Choice* __restrict__ lists, int2* __restrict__ matches) {
    // The best bid for each post so far.
    __shared__ unsigned held[POSTS];
    int applicant = threadIdx.x, i = blockIdx.x * POSTS + applicant;
    const Choice* choices = lists + i * CHOICES;
    held[applicant] = VACANT;
    __syncthreads();

    int tried = 0, post = -1;
    unsigned bid = 0;
    bool is_rejected;
    do {
        if (post < 0 && tried < CHOICES) {
            const Choice choice = choices[tried++];
            post = choice.post;
            bid = choice.rank << 8 | applicant;
            atomicMin(&held[post], bid);
        }
        __syncthreads();
        is_rejected = post >= 0 && held[post] != bid;
        if (is_rejected) post = -1;
    } while (__syncthreads_count(is_rejected) != 0);

    matches[i] = make_int2(post, post >= 0 ? tried : 0);
}
