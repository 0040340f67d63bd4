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
  store i32 0, ptr %p
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %element
  ret void
}

; More than a thousand stores to locals keep their calls, or compiling would take minutes.
; CHECK-LABEL: define void @many.device(
; CHECK-COUNT-1001: call void @__warpsan_set_local_origin(
define void @many(i64 %i) {
  %array = alloca [4 x i32]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %element
  store i32 1, ptr %array ; times 1000
  ret void
}
