// Each family's taxes and benefits under several proposed laws, in whole cents, and what it keeps of a rise.

// The rise in the first member's wages that measures the marginal rate.
constexpr int RISE = 10000;
constexpr int BRACKETS = 6;

// Rates are in hundredths of a per cent. Nothing is due on a negative amount.
__device__ int share(int rate, int cents) { return (int)(((long long)max(cents, 0) * rate + 5000) / 10000); }

struct Bracket {
    int floor, rate;
};

struct Law {
    Bracket brackets[BRACKETS];
    int allowance, payroll, payroll_cap, capital, child_benefit;
    // By the number of children, up to three.
    int work_credit[4];
    int phase_in;
    Bracket phase_out;
};

enum Status : unsigned short { EMPLOYEE, SELF_EMPLOYED, RETIRED, CHILD };

struct Person {
    int earnings, capital_income;
    unsigned short age;
    Status status;
};

__device__ __forceinline__ int income_tax(const Law& law, int income) {
    int tax = 0;
#pragma unroll
    for (int k = BRACKETS - 1; k >= 0; k--) {
        Bracket bracket = law.brackets[k];
        if (income > bracket.floor) {
            tax += share(bracket.rate, income - bracket.floor);
            income = bracket.floor;
        }
    }
    return tax;
}

// What a family pays, less what it gets.
__device__ __forceinline__ int net_tax(const Law& law, const Person* __restrict__ family, int members, int rise) {
    int tax = 0, wages = 0, income = 0, children = 0, benefits = 0;
    for (int i = 0; i < members; i++) {
        const Person person = family[i];
        int earnings = person.earnings + (i == 0 ? rise : 0), taxable = earnings;
        int contribution = share(law.payroll, min(earnings, law.payroll_cap));
        switch (person.status) {
        case EMPLOYEE:
            tax += contribution;
            wages += earnings;
            break;
        case SELF_EMPLOYED:
            tax += 2 * contribution;
            wages += earnings;
            taxable -= contribution;
            break;
        case RETIRED:
            taxable -= person.age >= 75 ? law.allowance / 2 : law.allowance / 4;
            break;
        case CHILD:
            children++;
            benefits += law.child_benefit + (person.age < 6 ? law.child_benefit / 5 : 0);
            continue;
        }
        tax += income_tax(law, taxable - law.allowance) + share(law.capital, person.capital_income);
        income += earnings + person.capital_income;
    }
    benefits += min(share(law.phase_in, wages), law.work_credit[min(children, 3)]);
    return tax - max(benefits - share(law.phase_out.rate, income - law.phase_out.floor), 0);
}

extern "C" __global__ void __launch_bounds__(256)
tax_reforms(const Law* __restrict__ laws, const Person* __restrict__ people, const int* __restrict__ starts,
            int2* __restrict__ outcomes, int families) {
    int index = blockIdx.x * blockDim.x + threadIdx.x, reform = blockIdx.y;
    if (index >= families) return;
    int start = starts[index], members = starts[index + 1] - start;
    int now = net_tax(laws[reform], people + start, members, 0);
    int after = net_tax(laws[reform], people + start, members, RISE);
    outcomes[reform * families + index] = make_int2(now, RISE - (after - now));
}
