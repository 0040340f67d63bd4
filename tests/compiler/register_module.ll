; Also tests summarise-kernels, whose results are in the kernels' records.
; RUN: %lower --device %s --kernel=absent,calls_out,plain,synchronises \
; RUN:   --passes=%checks,inline-runtime,summarise-kernels,switch-fibers,register-module | FileCheck %s

; A record has the count and the bytes of parameters, the launch bound, the architecture and the batch. Its code has the
; bytes of shared memory, of locals and of a frame; the count of shared variables and of sites; and the traits.

; A kernel that only the host side has gets a record with no entry.
; CHECK: ptr @warpsan.import.host.absent, {{.*}} { ptr null,

; Another file's code may do anything.
; CHECK: ptr @calls_out.device, {{.*}}, i32 -17, i8 0 }

; CHECK: i32 2, i32 12, i32 256, i32 90, i32 0, {{.*}} { ptr @plain.device, {{.*}}, i64 0, i64 0, i64 0, i32 0, i32 1, i32 0, i8 0 }

; It has a barrier (1), and reaches a fence (4) and a shared variable through a call.
; CHECK: ptr @synchronises.device, {{.*}}, i64 128, i64 0, i64 0, i32 1, i32 {{[0-9]+}}, i32 5, i8 0 }

; CHECK: @llvm.global_ctors = {{.*}} { i32 101, ptr @warpsan.register,
; CHECK: define internal void @warpsan.register()
; CHECK-NEXT: call void @__warpsan_register_records(

@tile = addrspace(3) global [32 x i32] undef, align 4

declare void @elsewhere()
declare void @__warpsan_fence(i8, i8)

define void @recursive(i1 %again) {
  store i32 0, ptr addrspace(3) @tile
  call void @__warpsan_fence(i8 5, i8 2)
  br i1 %again, label %deeper, label %done
deeper:
  call void @recursive(i1 false)
  br label %done
done:
  ret void
}

define void @calls_out() {
  call void @elsewhere()
  ret void
}

define void @plain(ptr %p, i32 %n) {
  store i32 %n, ptr %p
  ret void
}

define void @synchronises() {
  call void @llvm.nvvm.barrier0()
  call void @recursive(i1 true)
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @plain, !"maxntidx", i32 256}
