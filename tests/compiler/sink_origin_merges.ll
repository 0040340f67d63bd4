; RUN: %lower --device %s --passes=retarget,sink-origin-merges | FileCheck %s

; CHECK-LABEL: @zero_on_fast_path.device(
; CHECK: slow:
; CHECK-NEXT: [[MERGED:%.*]] = call i32 @llvm.umax.i32(i32 %earlier, i32 %found)
; CHECK: join:
; CHECK-NEXT: [[RESULT:%.*]] = phi i32 [ %earlier, %entry ], [ [[MERGED]], %slow ]
; CHECK-NEXT: ret i32 [[RESULT]]
define i32 @zero_on_fast_path(i1 %fast, i32 %earlier, i32 %found) {
entry:
  br i1 %fast, label %join, label %slow
slow:
  br label %join
join:
  %later = phi i32 [ 0, %entry ], [ %found, %slow ]
  %merged = call i32 @llvm.umax.i32(i32 %earlier, i32 %later)
  ret i32 %merged
}

; CHECK-LABEL: @never_zero.device(
; CHECK: join:
; CHECK-NEXT: %later = phi
; CHECK-NEXT: call i32 @llvm.umax.i32(i32 %earlier, i32 %later)
define i32 @never_zero(i1 %fast, i32 %earlier, i32 %found) {
entry:
  br i1 %fast, label %join, label %slow
slow:
  br label %join
join:
  %later = phi i32 [ 1, %entry ], [ %found, %slow ]
  %merged = call i32 @llvm.umax.i32(i32 %earlier, i32 %later)
  ret i32 %merged
}
