; A pipeline that cannot run is refused with the reason.

; RUN: %lower --list-passes | FileCheck %s --check-prefix=LIST
; LIST: {{^}}translate-ptx
; LIST: {{^}}pin-variables {{.*}} (with --debug)
; LIST: {{^}}insert-checks
; LIST: {{^}}work-item-loop {{.*}} (without --debug)

; RUN: not %lower --device %s --passes=no-such 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: pass 'no-such' is not known

; RUN: not %lower --device %s --passes=retarget,insert-checks 2>&1 | FileCheck %s --check-prefix=NEEDS
; NEEDS: error: pass 'insert-checks' needs 'link-runtime' to run before it

; RUN: not %lower --device %s --passes=retarget,translate-ptx 2>&1 | FileCheck %s --check-prefix=ORDER
; ORDER: error: pass 'translate-ptx' cannot follow 'retarget'

; RUN: not %lower --device %s --passes=optimise-host 2>&1 | FileCheck %s --check-prefix=SIDE
; SIDE: error: pass 'optimise-host' needs --host

; RUN: not %lower --device %s 2>&1 | FileCheck %s --check-prefix=NOTHING
; NOTHING: error: warpsan-lower needs --host and -o, or --passes

; RUN: not %lower --device %S/lit.cfg --passes=retarget 2>&1 | FileCheck %s --check-prefix=NOT-IR
; NOT-IR: error: {{.*}}lit.cfg:1: expected top-level entity

define void @k() {
  ret void
}
