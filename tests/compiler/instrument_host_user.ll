; RUN: %lower --host %s --library-dir=/library --passes=instrument-host-user \
; RUN:   | FileCheck %s --implicit-check-not='call void @__warpsan_host'

@mine = global i32 0

declare i32 @cudaDeviceSynchronize()
declare void @unseen(ptr)

; A local, and a global of this file, cannot be CUDA's memory. The kinds are 1 for a read and 6 for an atomic write.
; CHECK-LABEL: define void @accesses(
; CHECK: call void @__warpsan_on_host_access(ptr %element, i64 4, i8 zeroext 1, ptr @{{[0-9]+}}, ptr %p)
; CHECK-NEXT: %value = load
; CHECK: call void @__warpsan_on_host_access(ptr %p, i64 4, i8 zeroext 6,
; CHECK-NEXT: call void @__warpsan_on_host_publish(ptr %p, i8 zeroext 4, i1 zeroext false)
; CHECK-NEXT: atomicrmw
; CHECK-NEXT: call void @__warpsan_on_host_observe(ptr %p, i8 zeroext 4)
; CHECK-NEXT: [[IS_FOREIGN:%[0-9]+]] = icmp eq ptr @unseen.warpsan, null
; CHECK-NEXT: [[ESCAPING:%[0-9]+]] = select i1 [[IS_FOREIGN]], ptr %p, ptr null
; CHECK-NEXT: call void @__warpsan_on_host_escape(ptr [[ESCAPING]])
define void @accesses(ptr %p) !dbg !10 {
  %local = alloca i32
  %element = getelementptr i32, ptr %p, i64 1
  %value = load i32, ptr %element, !dbg !11
  store i32 %value, ptr %local, !dbg !11
  store i32 %value, ptr @mine, !dbg !11
  %old = atomicrmw add ptr %p, i32 1 acq_rel, !dbg !11
  call void @unseen(ptr %p), !dbg !11
  ret void
}

; CHECK-LABEL: define void @calls_api(
; CHECK-NEXT: [[OUTER:%[0-9]+]] = load ptr, ptr @__warpsan_current_call_site
; CHECK-NEXT: store ptr @{{[0-9]+}}, ptr @__warpsan_current_call_site
; CHECK-NEXT: call i32 @cudaDeviceSynchronize()
; CHECK-NEXT: store ptr [[OUTER]], ptr @__warpsan_current_call_site
define void @calls_api() !dbg !12 {
  %status = call i32 @cudaDeviceSynchronize(), !dbg !13
  ret void
}

; A library is left for later, but its copies are made volatile so that they last until then.
; CHECK-LABEL: define void @library(
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 true)
define void @library(ptr %to, ptr %from, i64 %bytes) !dbg !20 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "main.cu", directory: "/user")
!3 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "accesses", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 2, scope: !10)
!12 = distinct !DISubprogram(name: "calls_api", file: !2, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!13 = !DILocation(line: 6, scope: !12)
!20 = distinct !DISubprogram(name: "library", file: !21, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DIFile(filename: "library.h", directory: "/library")
