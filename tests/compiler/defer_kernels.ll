; RUN: %lower --device %s --kernel=alone,calls_out --compile-kernels=launch --passes=retarget,defer-kernels \
; RUN:   | FileCheck %s --implicit-check-not=@alone
; RUN: %lower --device %s --kernel=alone,calls_out --compile-kernels=auto --passes=retarget,defer-kernels \
; RUN:   | FileCheck %s --check-prefix=SMALL

; The variable stays for the deferred kernel, and so does a kernel that needs the linker.
; CHECK: @llvm.compiler.used = {{.*}} @counter.device
; CHECK: define {{.*}} @calls_out.device(

; SMALL: define {{.*}} @alone.device(

@counter = addrspace(1) global i32 0

declare void @elsewhere()

define void @alone() {
  store i32 1, ptr addrspace(1) @counter
  ret void
}

define void @calls_out() {
  call void @elsewhere()
  ret void
}
