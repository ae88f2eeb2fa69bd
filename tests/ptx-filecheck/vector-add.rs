//! The whole of a small kernel.

//@ snapshot
//@ options: --panics trap

// RELEASE-COUNT-2: ld.global.nc.f32
// RELEASE: fma.rn.f32
// RELEASE: st.global.f32

#[nvvm::kernel]
#[unsafe(no_mangle)]
pub unsafe fn axpy(a: f32, x: &f32, y: &f32, out: &mut f32) {
    *out = a * *x + *y;
}
