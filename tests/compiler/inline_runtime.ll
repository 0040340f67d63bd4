; awk repeats each line that ends in "; times N".
; RUN: awk '{ for (i = /; times [0-9]+$/ ? $NF : 1; i > 0; --i) print }' %s > %t.ll
; RUN: %lower --device %t.ll --kernel=few,many --passes=%checks,inline-runtime | FileCheck %s

; The fast paths are gone, and the calls of their slow paths are left.
; CHECK-LABEL: define void @few.device(
; CHECK-NOT: call {{.*}} @__warpsan_{{inlined|check_bounds|set_local}}
; CHECK: call {{.*}} @__warpsan_write(
; CHECK-NOT: call {{.*}} @__warpsan_{{inlined|check_bounds|set_local}}
; CHECK: call void @__warpsan_store_local_origin(
; CHECK-NOT: call {{.*}} @__warpsan_{{inlined|check_bounds|set_local}}
define void @few(ptr %p, i64 %i) {
  %array = alloca [4 x i32]
  %value = load i32, ptr %p
  store i32 0, ptr %p
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 %value, ptr %element
  ret void
}

; A function with thousands of checks keeps some as calls, or compiling would take minutes. Those in loops go first.
; CHECK-LABEL: define void @many.device(
; CHECK: call void @__warpsan_set_local_origin(
; CHECK: {{^}}loop:
; CHECK-NOT: call void @__warpsan_set_local_origin(
; CHECK: {{^}}done:
define void @many(i64 %i, i1 %again, i32 %value) {
  %array = alloca [4 x i32]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %array ; times 1600
  br label %loop
loop:
  store i32 %value, ptr %element
  br i1 %again, label %loop, label %done
done:
  ret void
}
