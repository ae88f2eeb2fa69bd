; In a row of joins whose branches an arm decides, libnvvm does not see the flags. The last has too little behind it.
;@ passes: keep-joins
;@ pipeline: release

declare i32 @nvvm.read.ptx.sreg.tid.x() memory(none)
declare void @work()

; CHECK-LABEL: define {{.*}}@lanes_part(
; CHECK: %[[HIDDEN:[0-9]+]] = call i1 asm {{.*}}(i1 %second)
; CHECK-NEXT: br i1 %[[HIDDEN]],
; CHECK: br i1 %third,
define ptx_kernel void @lanes_part(i32 %n, i1 %other) {
entry:
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %first = icmp ult i32 %x, %n
  br i1 %first, label %one, label %join
one:
  call void @work()
  br label %join
join:
  %second = phi i1 [ true, %one ], [ %other, %entry ]
  br i1 %second, label %two, label %last
two:
  call void @work()
  br label %last
last:
  %third = phi i1 [ true, %two ], [ %other, %join ]
  br i1 %third, label %three, label %done
three:
  call void @work()
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@all_go_one_way(
; CHECK-NOT: asm
; CHECK: ret void
define ptx_kernel void @all_go_one_way(i32 %n, i1 %other) {
entry:
  %x = add i32 0, 5
  %first = icmp ult i32 %x, %n
  br i1 %first, label %one, label %join
one:
  call void @work()
  br label %join
join:
  %second = phi i1 [ true, %one ], [ %other, %entry ]
  br i1 %second, label %two, label %last
two:
  call void @work()
  br label %last
last:
  %third = phi i1 [ true, %two ], [ %other, %join ]
  br i1 %third, label %three, label %done
three:
  call void @work()
  br label %done
done:
  ret void
}
