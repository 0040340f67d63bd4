; RUN: split-file %s %t
; RUN: %lower --device %t/empty.ll --passes=retarget,describe-variables,link-runtime -o %t/linked.ll
; RUN: FileCheck %s < %t/linked.ll
; CHECK-DAG: define internal {{.*}} @__warpsan_inlined_read(
; CHECK-DAG: declare {{.*}} @__warpsan_write(

; Only the loads of an invariant entry point are invariant.
; RUN: llvm-extract -S --func=__warpsan_fixed_address %t/linked.ll -o - | FileCheck %s --check-prefix=INVARIANT
; RUN: llvm-extract -S --func=__warpsan_loop_frame %t/linked.ll -o - | FileCheck %s --check-prefix=VARIES
; INVARIANT: load {{.*}} !invariant.load
; VARIES: load ptr
; VARIES-NOT: !invariant.load

; Bitcode that disagrees with the table of entry points is refused.
; RUN: not %lower --device %t/empty.ll --runtime %t/wrong_type.ll --passes=retarget,describe-variables,link-runtime 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TYPE
; TYPE: internal error: __warpsan_register_records has the type void (i32), but its signature gives void (ptr)

; RUN: not %lower --device %t/empty.ll --runtime %t/empty.ll --passes=retarget,describe-variables,link-runtime 2>&1 \
; RUN:   | FileCheck %s --check-prefix=MISSING
; MISSING: internal error: {{.*}}empty.ll does not define __warpsan_lane, contrary to the table of entry points

;--- empty.ll
;--- wrong_type.ll
declare void @__warpsan_register_records(i32)
