; RUN: %lower --device %s --kernel=guarded --passes=retarget,mark-accesses,find-idle-blocks | FileCheck %s
; RUN: %lower --device %s --kernel=acts_first,acts_either_way,not_affine --passes=retarget,mark-accesses,find-idle-blocks \
; RUN:   | FileCheck %s --check-prefix=NONE

; The block is idle if both its first thread and its last fail the test.
; CHECK: define internal zeroext i1 @warpsan.is_idle(ptr [[PARAMETERS:%[0-9]+]], ptr %{{[0-9]+}})
; CHECK: getelementptr i8, ptr [[PARAMETERS]], i64 8
; CHECK-COUNT-2: icmp sge i64
; CHECK: ret i1

; NONE-NOT: is_idle

declare i32 @__warpsan_index(i32)

define void @guarded(ptr %out, i32 %n) {
  %thread = call i32 @__warpsan_index(i32 0)
  %width = call i32 @__warpsan_index(i32 3)
  %block = call i32 @__warpsan_index(i32 6)
  %start = mul i32 %block, %width
  %i = add i32 %start, %thread
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  store i32 %i, ptr %out
  br label %done
done:
  ret void
}

define void @acts_first(ptr %out, i32 %n) {
  %unused = load i32, ptr %out
  %i = call i32 @__warpsan_index(i32 0)
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  store i32 %i, ptr %out
  br label %done
done:
  ret void
}

define void @acts_either_way(ptr %out, i32 %n) {
  %i = call i32 @__warpsan_index(i32 0)
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  store i32 %i, ptr %out
  br label %done
done:
  store i32 0, ptr %out
  ret void
}

define void @not_affine(ptr %out, i32 %n) {
  %thread = call i32 @__warpsan_index(i32 0)
  %i = mul i32 %thread, %thread
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  store i32 %i, ptr %out
  br label %done
done:
  ret void
}
