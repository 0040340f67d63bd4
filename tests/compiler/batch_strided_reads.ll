; RUN: %lower --device %s --kernel=long_strides --passes=retarget,mark-accesses,batch-strided-reads \
; RUN:   | FileCheck %s --implicit-check-not='call i32 @__warpsan_strided_read' --implicit-check-not='call void @__warpsan_yield'

declare i32 @__warpsan_barrier(i8, i32, i32, i32)

; The original loop keeps its check, for when the call returns 0. The copy reads through an unchecked pointer.
; CHECK-LABEL: define {{.*}} @affine.device(
; CHECK: call i64 @llvm.umin.i64(i64 {{.*}}, i64 4096)
; CHECK: [[COUNT:%[0-9]+]] = call i32 @__warpsan_strided_read(ptr {{.*}}, i64 4, i32 {{.*}}, i64 4, i32 4, i32 0)
; CHECK: [[ACCEPTED:%[0-9]+]] = icmp ne i32 [[COUNT]], 0
; CHECK: br i1 [[ACCEPTED]], label %{{.*}}, label %header{{$}}
; CHECK: [[UNCHECKED:%[0-9]+]] = call ptr @__warpsan_unchecked(
; CHECK-NEXT: call ptr @warpsan.mark(ptr [[UNCHECKED]],
; CHECK: call ptr @warpsan.mark(ptr %element,
define void @affine(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %element = getelementptr i32, ptr %in, i64 %wide
  %value = load i32, ptr %element
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}

; Each of these loops is left alone.
; CHECK-LABEL: define {{.*}} @synchronises.device(
define void @synchronises(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %element = getelementptr i32, ptr %in, i64 %wide
  %value = load i32, ptr %element
  %met = call i32 @__warpsan_barrier(i8 0, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}

define void @reads_volatile(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %element = getelementptr i32, ptr %in, i64 %wide
  %value = load volatile i32, ptr %element
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}

define void @writes(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %element = getelementptr i32, ptr %in, i64 %wide
  store i32 0, ptr %element
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}

define void @too_short(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 4
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %element = getelementptr i32, ptr %in, i64 %wide
  %value = load i32, ptr %element
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}

define void @not_affine(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %square = mul i32 %i, %i
  %wide = sext i32 %square to i64
  %element = getelementptr i32, ptr %in, i64 %wide
  %value = load i32, ptr %element
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}

; In a kernel, long strides make the ranges short, with a yield between them.
; CHECK-LABEL: define {{.*}} @long_strides.device(
; CHECK: call i64 @llvm.umin.i64(i64 {{.*}}, i64 16)
; CHECK: call i32 @__warpsan_strided_read(ptr {{.*}}, i64 4096,
; CHECK: call void @__warpsan_yield(i1 zeroext false, i1 zeroext false)
define void @long_strides(ptr %in, i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %row = getelementptr [1024 x i32], ptr %in, i64 %wide
  %value = load i32, ptr %row
  %next = add i32 %i, 1
  br label %header
done:
  ret void
}
