; In exactly this company, parts of an unaligned load are read as two bytes at once, which faults.

; CHECK: ld.{{.*}}8
; CHECK-NOT: ld.{{(global.)?}}u16

define internal i128 @widen(double %x) noinline {
  %wide = fptosi double %x to i128
  ret i128 %wide
}

define internal void @keep(ptr %out, i1 %flag, ptr %copy) noinline {
  store volatile i1 %flag, ptr %out
  store volatile ptr %copy, ptr %out
  ret void
}

define internal void @read(ptr %out, ptr %in) noinline {
  %copy = alloca [14 x i8], align 1
  %at = getelementptr inbounds i8, ptr %in, i64 6
  %a = load double, ptr %at, align 1
  %b = load double, ptr %at, align 1
  %difference = fsub double %a, %b
  %wide = call i128 @widen(double %difference)
  %c = load double, ptr %at, align 1
  %whole = call i32 asm "cvt.rzi.u32.f64 $0, $1;", "=r,d"(double %c) nounwind memory(none)
  %is_nan = fcmp uno double %c, %c
  %cast = select i1 %is_nan, i32 0, i32 %whole
  %count = urem i32 %cast, 256
  %wide_count = zext i32 %count to i128
  %right = and i128 %wide_count, 127
  %doubled = shl i128 %wide, 1
  %left = sub i128 127, %right
  %high = shl i128 %doubled, %left
  %low = lshr i128 %wide, %right
  %rotated = or i128 %high, %low
  %byte = trunc i128 %rotated to i8
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %byte, i8 9)
  %less = extractvalue { i8, i1 } %pair, 0
  %overflows = extractvalue { i8, i1 } %pair, 1
  %bit = zext i1 %overflows to i8
  %mixed = xor i8 %less, %bit
  %zeros = call i8 @llvm.cttz.i8(i8 %mixed, i1 false)
  %word = sext i8 %zeros to i32
  %rest = urem i32 %word, 5
  %flag = icmp ne i32 %rest, 0
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %copy, ptr align 1 %in, i64 14, i1 false)
  call void @keep(ptr %out, i1 %flag, ptr %copy)
  ret void
}

define ptx_kernel void @k(ptr %in, ptr %out) {
  call void @read(ptr %out, ptr %in)
  ret void
}
