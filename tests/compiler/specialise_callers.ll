; RUN: %lower --device %s --kernel=gives_functions,keeps_pointer --compile-kernels=launch \
; RUN:   --passes=retarget,specialise-callers | FileCheck %s
; RUN: %lower --device %s --kernel=gives_functions,keeps_pointer --compile-kernels=launch \
; RUN:   --passes=retarget,specialise-callers,defer-kernels \
; RUN:   | FileCheck %s --check-prefix=LEFT --implicit-check-not=@gives_functions

; CHECK-LABEL: define {{.*}} @gives_functions.device(
; CHECK-NEXT: call void @[[FIRST:[a-z.0-9]+]](ptr null)
; CHECK-NEXT: call void @[[SECOND:[a-z.0-9]+]](ptr null)
; CHECK-LABEL: define {{.*}} @keeps_pointer.device(
; CHECK-NEXT: call void @keep{{.*}}(ptr @one
; CHECK: define internal void @[[FIRST]](
; CHECK: call void @one
; CHECK: define internal void @[[SECOND]](
; CHECK: call void @two

; LEFT: define {{.*}} @keeps_pointer.device(

@kept = addrspace(1) global ptr null

define internal void @one() {
  ret void
}

define internal void @two() {
  ret void
}

define internal void @invoke(ptr %function) {
  %local = alloca ptr
  store ptr %function, ptr %local
  %callee = load ptr, ptr %local
  call void %callee()
  ret void
}

define internal void @keep(ptr %function) {
  %local = alloca ptr
  store ptr %function, ptr %local
  %value = load ptr, ptr %local
  store ptr %value, ptr addrspace(1) @kept
  ret void
}

define void @gives_functions() {
  call void @invoke(ptr @one)
  call void @invoke(ptr @two)
  ret void
}

define void @keeps_pointer() {
  call void @keep(ptr @one)
  ret void
}
