; take-registrations and link-sides, at the two ends of the default pipeline.
; RUN: split-file %s %t
; RUN: %lower --host %t/host.ll --device %t/device.ll --emit-ir -o - \
; RUN:   | FileCheck %s --implicit-check-not=warpsan.import --implicit-check-not=warpsan.export --implicit-check-not=__cuda

; The kernel's record names its stub, and host code writes the device's copy of the managed variable.
; CHECK: ptr @stub, {{.*}} { ptr @k.device,
; CHECK-LABEL: define void @set(
; CHECK: store i32 1, ptr @managed.device

; RUN: not %lower --host %t/host.ll --device %t/empty.ll -o %t/out.o 2>&1 | FileCheck %s --check-prefix=ONE-SIDED
; ONE-SIDED: error: 'device.managed' is defined on only one side of __CUDA_ARCH__

;--- host.ll
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@managed = internal global i32 undef
@kernel_name = private constant [2 x i8] c"k\00"
@variable_name = private constant [8 x i8] c"managed\00"
@annotation = private constant [16 x i8] c"warpsan.managed\00"
@llvm.global.annotations = appending global [1 x { ptr, ptr }] [{ ptr, ptr } { ptr @managed, ptr @annotation }]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @__cuda_module_ctor, ptr null }]

declare void @__cudaRegisterFunction(ptr, ptr, ptr)
declare void @__cudaRegisterVar(ptr, ptr, ptr)

define void @stub() {
  ret void
}

define void @set() {
  store i32 1, ptr @managed
  ret void
}

define internal void @__cuda_register_globals(ptr %handle) {
  call void @__cudaRegisterFunction(ptr %handle, ptr @stub, ptr @kernel_name)
  call void @__cudaRegisterVar(ptr %handle, ptr @managed, ptr @variable_name)
  ret void
}

define internal void @__cuda_module_ctor() {
  call void @__cuda_register_globals(ptr null)
  ret void
}

;--- device.ll
@managed = addrspace(1) global i32 0

define void @k() {
  ret void
}

;--- empty.ll
