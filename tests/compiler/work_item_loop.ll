; RUN: %lower --device %s --kernel=a_flat,b_calls --passes=%checks,inline-runtime,optimise-device,work-item-loop \
; RUN:   | FileCheck %s

declare i64 @__warpsan_register(i8)
declare void @__warpsan_sleep(i32)
declare void @elsewhere()

; A lane resumes at the start or after the barrier. The value that crosses the barrier is kept in its frame.
; CHECK-LABEL: define void @a_flat.device(
; CHECK-NOT: @warpsan.begin_lane
; CHECK: [[CLOCK:%[0-9]+]] = call i64 @__warpsan_rt_register(
; CHECK: store i64 [[CLOCK]], ptr [[SLOT:%[0-9]+]]
; CHECK-NOT: @__warpsan_pause(
; CHECK: load i64, ptr [[SLOT]]
; CHECK: call void @__warpsan_rt_sleep(
; CHECK: indirectbr ptr %{{[0-9]+}}, [label %{{[^,]*}}, label %{{[^,]*}}]
define void @a_flat() {
  %clock = call i64 @__warpsan_register(i8 9)
  call void @llvm.nvvm.barrier0()
  %low = trunc i64 %clock to i32
  call void @__warpsan_sleep(i32 %low)
  ret void
}

; The callee may stop too, and then needs a stack of the lane's own.
; CHECK-LABEL: define void @b_calls.device(
; CHECK-NOT: indirectbr
; CHECK: call ptr @warpsan.begin_lane(
; CHECK: call void @__warpsan_pause(
; CHECK-NOT: indirectbr
define void @b_calls() {
  call void @llvm.nvvm.barrier0()
  call void @elsewhere()
  ret void
}
