; Atomics become small functions of inline PTX, with their orderings and scopes. Those follow, in the same order.
;@ passes: expand-atomics
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@adds(
; CHECK: call {{.*}}@"rust$atomic
define i32 @adds(ptr addrspace(1) %p) {
  %result = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("device") acq_rel
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@loads(
; CHECK: call {{.*}}@"rust$atomic
define i64 @loads(ptr addrspace(1) %p) {
  %result = load atomic i64, ptr addrspace(1) %p seq_cst, align 8
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@stores(
; CHECK: call {{.*}}@"rust$atomic
define void @stores(ptr addrspace(1) %p) {
  store atomic i32 1, ptr addrspace(1) %p syncscope("block") release, align 4
  ret void
}

; PTX has one ordering, which must cover both.
; CHECK-LABEL: define {{.*}}@swaps(
; CHECK: call {{.*}}@"rust$atomic
define { i32, i1 } @swaps(ptr addrspace(1) %p) {
  %result = cmpxchg ptr addrspace(1) %p, i32 1, i32 2 release acquire
  ret { i32, i1 } %result
}

; Only its cluster can reach it.
; CHECK-LABEL: define {{.*}}@relaxed_in_shared_memory(
; CHECK: call {{.*}}@"rust$atomic
define i32 @relaxed_in_shared_memory(ptr addrspace(3) %p) {
  %result = atomicrmw umax ptr addrspace(3) %p, i32 1 monotonic
  ret i32 %result
}

; But this one orders other memory too.
; CHECK-LABEL: define {{.*}}@ordered_in_shared_memory(
; CHECK: call {{.*}}@"rust$atomic
define i32 @ordered_in_shared_memory(ptr addrspace(3) %p) {
  %result = atomicrmw umax ptr addrspace(3) %p, i32 1 release
  ret i32 %result
}

; PTX has no atomics on the stack.
; CHECK-LABEL: define {{.*}}@anywhere(
; CHECK: call {{.*}}@"rust$atomic
define i32 @anywhere(ptr %p) {
  %result = atomicrmw xchg ptr %p, i32 1 monotonic
  ret i32 %result
}

; Nor of one byte.
; CHECK-LABEL: define {{.*}}@one_byte(
; CHECK: call {{.*}}@"rust$atomic
define i8 @one_byte(ptr addrspace(1) %p) {
  %result = atomicrmw add ptr addrspace(1) %p, i8 1 monotonic
  ret i8 %result
}

; CHECK-LABEL: define {{.*}}@fences(
; CHECK-NEXT: "fence.sc.sys;", "~{memory}"
; CHECK-NEXT: "fence.acq_rel.cta;", "~{memory}"
; CHECK-NEXT: asm sideeffect "", "~{memory}"
define void @fences() {
  fence seq_cst
  fence syncscope("block") acquire
  fence syncscope("singlethread") seq_cst
  ret void
}

; CHECK-LABEL: define {{.*}}@is_not_atomic(
; CHECK-NEXT: %result = load volatile
define i32 @is_not_atomic(ptr addrspace(1) %p) {
  %result = load volatile i32, ptr addrspace(1) %p
  ret i32 %result
}

; `validate` reports this.
; CHECK-LABEL: define {{.*}}@is_too_wide(
; CHECK-NEXT: %result = load atomic
define i128 @is_too_wide(ptr addrspace(1) %p) {
  %result = load atomic i128, ptr addrspace(1) %p monotonic, align 16
  ret i128 %result
}

; CHECK: "atom.acq_rel.gpu.global.add.u32 
; CHECK: "fence.sc.sys;ld.acquire.sys.global.u64 
; CHECK: "st.release.cta.global.u32 
; CHECK: "atom.acq_rel.sys.global.cas.b32 
; CHECK: "atom.relaxed.cluster.shared.max.u32 
; CHECK: "atom.release.sys.shared.max.u32 
; CHECK: call i1 @nvvm.isspacep.local(
; CHECK: store i32
; CHECK: "atom.relaxed.sys.exch.b32 
; CHECK: "ld.relaxed.sys.global.u32 
; CHECK: "atom.relaxed.sys.global.cas.b32
