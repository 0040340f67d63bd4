; RUN: %lower --device %s --kernel=long_strides --passes=retarget,mark-accesses,insert-yields \
; RUN:   | FileCheck %s --implicit-check-not='call void @__warpsan_' --implicit-check-not='!warpsan.polls'

declare i32 @__warpsan_barrier(i8, i32, i32, i32)

; A pure wait.
; CHECK-LABEL: define {{.*}} @spins.device(
; CHECK: call ptr @warpsan.mark(ptr %flag, {{.*}} !warpsan.polls
; CHECK: [[BITS:%[0-9]+]] = zext i32 %value to i64
; CHECK: call void @__warpsan_note_polled(i64 [[BITS]])
; CHECK: call void @__warpsan_poll_again(
define void @spins(ptr %flag) {
entry:
  br label %loop
loop:
  %value = load volatile i32, ptr %flag
  %unset = icmp eq i32 %value, 0
  br i1 %unset, label %loop, label %done
done:
  ret void
}

; It gives up by itself in the end, so equal reads do not show that it is stuck.
; CHECK-LABEL: define {{.*}} @spins_and_counts.device(
; CHECK: call ptr @warpsan.mark(ptr %flag, {{.*}} !warpsan.polls
; CHECK: and i32 %{{[0-9]+}}, 255
; CHECK: call void @__warpsan_yield(i1 zeroext true, i1 zeroext true)
define void @spins_and_counts(ptr %flag) {
entry:
  br label %loop
loop:
  %tries = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile i32, ptr %flag
  %next = add i32 %tries, 1
  %again = icmp ugt i32 %value, %next
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}} @computes.device(
; CHECK: and i32 %{{[0-9]+}}, 1048575
; CHECK: call void @__warpsan_yield(i1 zeroext true, i1 zeroext false)
define void @computes(i64 %seed) {
entry:
  br label %loop
loop:
  %state = phi i64 [ %seed, %entry ], [ %next, %loop ]
  %next = mul i64 %state, 3
  %again = icmp ne i64 %next, 1
  br i1 %again, label %loop, label %done
done:
  ret void
}

; These two need no yield: the first soon ends, and the second meets a barrier.
; CHECK-LABEL: define {{.*}} @counted.device(
define void @counted(ptr %in, i32 %n) {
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

define void @meets_barrier(i64 %seed) {
entry:
  br label %loop
loop:
  %state = phi i64 [ %seed, %entry ], [ %next, %loop ]
  %met = call i32 @__warpsan_barrier(i8 0, i32 0, i32 0, i32 0)
  %next = mul i64 %state, 3
  %again = icmp ne i64 %next, 1
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A kernel's lanes are interleaved, every four iterations.
; CHECK-LABEL: define {{.*}} @long_strides.device(
; CHECK: and i32 %{{[0-9]+}}, 3{{$}}
; CHECK: call void @__warpsan_yield(i1 zeroext %{{[0-9]+}}, i1 zeroext false)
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
