; RUN: %lower --device %s --rdc --passes=retarget,mark-accesses,inline | FileCheck %s

define linkonce_odr void @set(ptr %p) {
  store i32 7, ptr %p
  ret void
}

; Once inlined, the store is seen to be inside a local, which becomes a value.
; CHECK-NOT: define {{.*}} @set
; CHECK-LABEL: define i32 @inside.device(
; CHECK-NEXT: ret i32 7
define i32 @inside() {
  %local = alloca i32
  call void @set(ptr %local)
  %value = load i32, ptr %local
  ret i32 %value
}

; The optimiser would delete this store, and the fault with it.
; CHECK-LABEL: define void @outside.device(
; CHECK: call ptr @warpsan.mark(ptr %past, i64 4, i32 4, i32 1)
define void @outside() {
  %local = alloca i32
  %past = getelementptr i32, ptr %local, i64 1
  call void @set(ptr %past)
  ret void
}

; CHECK-LABEL: define void @recursive.device(
; CHECK: call void @recursive.device(
define void @recursive(i1 %again) {
  br i1 %again, label %deeper, label %done
deeper:
  call void @recursive(i1 %again)
  br label %done
done:
  ret void
}

; Another file may replace a weak function.
; CHECK-LABEL: define void @calls_weak.device(
; CHECK-NEXT: call void @replaceable.device()
define void @calls_weak() {
  call void @replaceable()
  ret void
}

define weak void @replaceable() {
  ret void
}
