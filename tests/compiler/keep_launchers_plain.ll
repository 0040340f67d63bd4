; RUN: %lower --host %s --host-opt=2 --passes=keep-launchers-plain | FileCheck %s

; A loop may do real work between its launches, so it is optimised.
; CHECK: define void @launches() [[PLAIN:#[0-9]+]]
; CHECK: define void @loops() {
; CHECK: define void @other() {
; CHECK: attributes [[PLAIN]] = { noinline optnone }

declare i32 @__cudaPushCallConfiguration()

define void @launches() {
  call i32 @__cudaPushCallConfiguration()
  ret void
}

define void @loops() {
  br label %again
again:
  call i32 @__cudaPushCallConfiguration()
  br label %again
}

define void @other() {
  ret void
}
