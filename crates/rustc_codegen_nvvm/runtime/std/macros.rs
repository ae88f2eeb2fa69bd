//! std's own macros.

#[macro_export]
macro_rules! print {
    ($($text:tt)*) => { $crate::io::_print($crate::format_args!($($text)*)) };
}

#[macro_export]
macro_rules! eprint {
    ($($text:tt)*) => { $crate::io::_eprint($crate::format_args!($($text)*)) };
}

#[macro_export]
#[allow_internal_unstable(format_args_nl)]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($text:tt)*) => {{ $crate::io::_print($crate::format_args_nl!($($text)*)); }};
}

#[macro_export]
#[allow_internal_unstable(format_args_nl)]
macro_rules! eprintln {
    () => { $crate::eprint!("\n") };
    ($($text:tt)*) => {{ $crate::io::_eprint($crate::format_args_nl!($($text)*)); }};
}

#[macro_export]
macro_rules! dbg {
    () => { $crate::eprintln!("[{}:{}:{}]", $crate::file!(), $crate::line!(), $crate::column!()) };
    ($value:expr $(,)?) => {
        match $value {
            value => {
                let (file, line, column) = ($crate::file!(), $crate::line!(), $crate::column!());
                $crate::eprintln!("[{}:{}:{}] {} = {:#?}", file, line, column, $crate::stringify!($value), &value);
                value
            }
        }
    };
    ($($value:expr),+ $(,)?) => { ($($crate::dbg!($value)),+) };
}

#[macro_export]
macro_rules! thread_local {
    ($($any:tt)*) => {
        $crate::compile_error!("thread-local variables are not supported on a GPU");
    };
}
