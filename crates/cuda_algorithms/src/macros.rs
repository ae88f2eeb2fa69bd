//! The macros. Each has one form that makes a kernel, and one that names that kernel's launcher on the host.

/// A reduction of your own: `reduce!(NAME: TYPE, IDENTITY, FUNCTION)` in the kernel crate, and `reduce!(kernels.NAME)` on
/// the host. The function is associative and commutative.
///
/// ```
/// cuda_algorithms::reduce!(bounds: [f32; 2], [f32::MAX, f32::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
/// ```
///
/// ```text
/// algorithms.reduce(reduce!(kernels.bounds), &intervals, &mut hull)?;
/// ```
#[macro_export]
macro_rules! reduce {
    ($(#[$attribute:meta])* $name:ident: $item:ty, $identity:expr, $combine:expr $(,)?) => {
        $(#[$attribute])*
        #[::cuda_std::kernel(launch_bounds(512))]
        pub fn $name(
            input: &[$item],
            output: &::cuda_std::DeviceCell<$item>,
            state: &[::cuda_std::DeviceCell<u64>],
        ) {
            let operator = $crate::__private::Monoid::<$item, _>($identity, $combine);
            $crate::__private::reduce(&operator, input, output, state);
        }
    };
    ($($launcher:ident).+) => {
        $crate::__private::own_reduction(|launch, input, mut output, mut state| {
            $($launcher).+(launch, &input, &mut output, &mut state)
        })
    };
}

/// A scan of your own: `scan!(NAME: TYPE, IDENTITY, FUNCTION)` in the kernel crate, and `scan!(kernels.NAME)` on the host.
/// The function is associative, and gets the earlier elements on the left.
///
/// ```
/// // Each element is the map from x to `a * x + b`.
/// cuda_algorithms::scan!(compose: [f32; 2], [1.0, 0.0], |[a, b], [c, d]| [c * a, c * b + d]);
/// ```
///
/// ```text
/// algorithms.inclusive_scan(scan!(kernels.compose), &steps, &mut maps)?;
/// ```
#[macro_export]
macro_rules! scan {
    ($(#[$attribute:meta])* $name:ident: $item:ty, $identity:expr, $combine:expr $(,)?) => {
        $(#[$attribute])*
        #[::cuda_std::kernel(launch_bounds(256))]
        pub fn $name(
            input: &[$item],
            output: &[::cuda_std::DeviceCell<$item>],
            state: &[::cuda_std::DeviceCell<u64>],
            inclusive: bool,
        ) {
            let operator = $crate::__private::Monoid::<$item, _>($identity, $combine);
            $crate::__private::scan(&operator, $crate::__private::own_tile(), input, output, state, inclusive);
        }
    };
    ($($launcher:ident).+) => {
        $crate::__private::own_scan(|launch, input, mut output, mut state, inclusive| {
            $($launcher).+(launch, &input, &mut output, &mut state, inclusive)
        })
    };
}

/// A sort of your own: `sort!(NAME: TYPE, NUMBER, FUNCTION)` in the kernel crate, and `sort!(kernels.NAME, ORDER)` on the
/// host. The function gives the number that an element is sorted by. For pairs, write `TYPE => VALUE`.
///
/// ```
/// cuda_algorithms::sort!(by_depth: [f32; 3], f32, |point| point[2]);
/// cuda_algorithms::sort!(with_colours: u16 => [u8; 3], u32, u32::from);
/// ```
///
/// ```text
/// algorithms.sort(sort!(kernels.by_depth, Order::Descending), &points, &mut sorted)?;
/// ```
#[macro_export]
macro_rules! sort {
    ($(#[$attribute:meta])* $name:ident: $item:ty => $value:ty, $number:ty, $key:expr $(,)?) => {
        $(#[$attribute])*
        #[::cuda_std::kernel(launch_bounds(384, 2))]
        pub fn $name(
            keys: &[$item],
            sorted_keys: &[::cuda_std::DeviceCell<$item>],
            values: &[$value],
            sorted_values: &[::cuda_std::DeviceCell<$value>],
            state: &[::cuda_std::DeviceCell<u64>],
            step: [u64; 4],
            // It tells the host the type.
            _number: $number,
        ) {
            let (bits, tile) = ($crate::__private::bits_of::<$item, $number>($key), $crate::__private::own_tile());
            $crate::__private::sort(bits, tile, (keys, sorted_keys), (values, sorted_values), state, step);
        }
    };
    ($(#[$attribute:meta])* $name:ident: $item:ty, $number:ty, $key:expr $(,)?) => {
        $crate::sort!($(#[$attribute])* $name: $item => u32, $number, $key);
    };
    ($($launcher:ident).+, $order:expr $(,)?) => {
        $crate::__private::own_sorting($order, |launch, mut keys, mut values, mut state, step, number| {
            $($launcher).+(launch, &keys.0, &mut keys.1, &values.0, &mut values.1, &mut state, step, number)
        })
    };
}

/// A selection of your own: `select!(NAME: TYPE, PARAMETER, FUNCTION)` in the kernel crate, and
/// `select!(kernels.NAME, VALUE)` on the host. The function takes an element and that value, and says whether to keep the
/// element.
///
/// ```
/// cuda_algorithms::select!(near: [f32; 2], f32, |[x, y], radius| x * x + y * y < radius * radius);
/// ```
///
/// ```text
/// algorithms.select(select!(kernels.near, 2.5), &points, &mut kept, &mut count)?;
/// ```
#[macro_export]
macro_rules! select {
    ($(#[$attribute:meta])* $name:ident: $item:ty, $parameter:ty, $keep:expr $(,)?) => {
        $(#[$attribute])*
        #[::cuda_std::kernel(launch_bounds(512, 2))]
        pub fn $name(
            input: &[$item],
            output: &[::cuda_std::DeviceCell<$item>],
            count: &::cuda_std::DeviceCell<u64>,
            state: &[::cuda_std::DeviceCell<u64>],
            parameter: $parameter,
        ) {
            let keep = $crate::__private::bind::<$item, $parameter, bool>($keep, parameter);
            $crate::__private::select(keep, $crate::__private::own_tile(), input, output, count, state);
        }
    };
    ($($launcher:ident).+, $parameter:expr $(,)?) => {
        $crate::__private::own_selection($parameter, |launch, input, mut output, mut count, mut state, parameter| {
            $($launcher).+(launch, &input, &mut output, &mut count, &mut state, parameter)
        })
    };
}

/// A histogram of your own: `histogram!(NAME: TYPE, PARAMETER, FUNCTION)` in the kernel crate, and
/// `histogram!(kernels.NAME, VALUE)` on the host. The function takes an element and that value, and gives its bin as an
/// `Option<u32>`. A bin that the counts do not have is as `None`.
///
/// ```
/// cuda_algorithms::histogram!(channel: [u8; 4], usize, |pixel, channel| Some(pixel[channel].into()));
/// ```
///
/// ```text
/// algorithms.histogram(histogram!(kernels.channel, 1), &pixels, &mut greens)?;
/// ```
#[macro_export]
macro_rules! histogram {
    ($(#[$attribute:meta])* $name:ident: $item:ty, $parameter:ty, $bin:expr $(,)?) => {
        $(#[$attribute])*
        #[::cuda_std::kernel(launch_bounds(512))]
        pub fn $name(input: &[$item], counts: &[::cuda_std::DeviceCell<u64>], parameter: $parameter) {
            let bin = $crate::__private::bind::<$item, $parameter, ::core::option::Option<u32>>($bin, parameter);
            $crate::__private::histogram(bin, input, counts);
        }
    };
    ($($launcher:ident).+, $parameter:expr $(,)?) => {
        $crate::__private::own_binning($parameter, |launch, input, mut counts, parameter| {
            $($launcher).+(launch, &input, &mut counts, parameter)
        })
    };
}
