// The pressure surge in water mains as a valve shuts, by the method of characteristics, a block to each main.

constexpr int NODES = 256;

struct Main {
    // The reservoir's head, and the steady flow.
    float head, flow;
    // The wave speed over gravity and area.
    float impedance;
    // The head that one reach loses, over the square of the flow.
    float friction;
    // How many steps the valve takes to shut.
    float closing;
    // A relief valve: its node, the head at which it opens, and its flow for each metre above that.
    int relief_node;
    float relief_head, relief_gain;
};

// Finds the lowest and the highest head at each node.
extern "C" __global__ void __launch_bounds__(NODES)
water_hammer(const Main* __restrict__ mains, float2* __restrict__ envelopes, int steps) {
    // What each node sends downstream and upstream, in this step and the last.
    __shared__ float forward[2][NODES], backward[2][NODES];
    const Main m = mains[blockIdx.x];
    int i = threadIdx.x;
    float admittance = 1.0f / m.impedance;

    float head = m.head - i * m.friction * m.flow * m.flow;
    float inflow = m.flow, outflow = m.flow;
    float wide_open = m.flow * m.flow / (2.0f * head);
    float lowest = head, highest = head;

    for (int step = 0; step < steps; step++) {
        int side = step & 1;
        forward[side][i] = head + outflow * (m.impedance - m.friction * fabsf(outflow));
        backward[side][i] = head - inflow * (m.impedance - m.friction * fabsf(inflow));
        __syncthreads();

        if (i == 0) {
            head = m.head;
            inflow = outflow = (m.head - backward[side][1]) * admittance;
        } else if (i == NODES - 1) {
            float plus = forward[side][i - 1];
            float opening = fmaxf(1.0f - (step + 1) / m.closing, 0.0f);
            float valve = wide_open * opening * opening, drag = m.impedance * valve;
            inflow = outflow = sqrtf(drag * drag + 2.0f * valve * fmaxf(plus, 0.0f)) - drag;
            head = plus - m.impedance * inflow;
        } else {
            float plus = forward[side][i - 1], minus = backward[side][i + 1];
            head = 0.5f * (plus + minus);
            if (i == m.relief_node) {
                float gain = 0.5f * m.impedance * m.relief_gain;
                head -= fmaxf(head - m.relief_head, 0.0f) * gain / (1.0f + gain);
                inflow = (plus - head) * admittance;
                outflow = (head - minus) * admittance;
            } else {
                inflow = outflow = 0.5f * (plus - minus) * admittance;
            }
        }
        lowest = fminf(lowest, head);
        highest = fmaxf(highest, head);
    }
    envelopes[blockIdx.x * NODES + i] = make_float2(lowest, highest);
}
