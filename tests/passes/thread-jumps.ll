; An arm that sets a tag goes straight to where the tag leads.
;@ passes: thread-jumps
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@tagged(
; CHECK-NOT: phi
; CHECK: ret void
define void @tagged(i1 %has_item, ptr %out) {
entry:
  br i1 %has_item, label %some, label %join
some:
  store i32 1, ptr %out
  br label %join
join:
  %tag = phi i1 [ true, %some ], [ false, %entry ]
  br i1 %tag, label %body, label %done
body:
  store volatile i32 2, ptr %out
  br label %done
done:
  ret void
}
