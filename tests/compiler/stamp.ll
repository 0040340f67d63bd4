; References to the runtime's own symbols become weak, and a first constructor shows the stamp to the runtime.
; RUN: %lower --host %s --passes stamp | FileCheck %s

; CHECK: @__warpsan_abi_[[HASH:[0-9a-f]+]] = extern_weak
; CHECK: @warpsan.source = private constant {{.*}} c"scan.cu\00"
; CHECK: @warpsan.stamp = private constant {{.*}} c"[[HASH]]", ptr @warpsan.source, ptr @__warpsan_abi_[[HASH]]
; CHECK: @llvm.global_ctors = {{.*}} { i32 100, ptr @warpsan.check_stamp,
source_filename = "scan.cu"

; CHECK: declare extern_weak void @__warpsan_on_host_openmp()
; CHECK: declare i32 @cudaDeviceSynchronize()
; CHECK: declare void @warpsan_of_the_user()
declare void @__warpsan_on_host_openmp()
declare i32 @cudaDeviceSynchronize()
declare void @warpsan_of_the_user()

define void @user() {
  call void @__warpsan_on_host_openmp()
  call i32 @cudaDeviceSynchronize()
  call void @warpsan_of_the_user()
  ret void
}

; CHECK: define internal void @warpsan.check_stamp()
; CHECK-NEXT: call void @__warpsan_register_module(ptr @warpsan.stamp)
; CHECK: declare void @__warpsan_register_module(ptr)
