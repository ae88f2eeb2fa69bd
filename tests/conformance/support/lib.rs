//! Building this builds its dependencies for the device.
