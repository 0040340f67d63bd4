; A null site stands for the user's line that called into the library.
; RUN: %lower --host %s --library-dir=/library --passes=instrument-host-libraries \
; RUN:   | FileCheck %s --check-prefix=ANNOUNCED --implicit-check-not='call void @__warpsan_host'
; ANNOUNCED-LABEL: define {{.*}} @get(
; ANNOUNCED-NEXT: call void @__warpsan_on_host_access(ptr %p, i64 4, i8 zeroext 1, ptr null, ptr %p)

; Folding shows that the read is of a local. The user's own call stays a call.
; RUN: %lower --host %s --library-dir=/library --passes=instrument-host-libraries,fold-host-libraries \
; RUN:   | FileCheck %s --check-prefix=FOLDED
; FOLDED-NOT: @get
; FOLDED-LABEL: define {{.*}} @outer(
; FOLDED-NEXT: ret i32 7
; FOLDED-LABEL: define void @user(
; FOLDED-NEXT: call i32 @outer()

; Above -O0 that is the optimiser's job.
; RUN: %lower --host %s --library-dir=/library --host-opt=2 --passes=fold-host-libraries | FileCheck %s --check-prefix=KEPT
; RUN: %lower --host %s --host-opt=0 --passes=optimise-host | FileCheck %s --check-prefix=KEPT
; KEPT: call i32 @get(
; RUN: %lower --host %s --host-opt=2 --passes=optimise-host | FileCheck %s --check-prefix=OPTIMISED
; OPTIMISED-LABEL: define void @user(
; OPTIMISED-NEXT: store i32 7, ptr %p

define linkonce_odr i32 @get(ptr %p) !dbg !20 {
  %value = load i32, ptr %p, !dbg !22
  ret i32 %value
}

define linkonce_odr i32 @outer() !dbg !23 {
  %local = alloca i32
  store i32 7, ptr %local, !dbg !24
  %value = call i32 @get(ptr %local), !dbg !24
  ret i32 %value
}

define void @user(ptr %p) !dbg !10 {
  %value = call i32 @outer(), !dbg !11
  store i32 %value, ptr %p, !dbg !11
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "main.cu", directory: "/user")
!3 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "user", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 2, scope: !10)
!20 = distinct !DISubprogram(name: "get", file: !21, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DIFile(filename: "library.h", directory: "/library")
!22 = !DILocation(line: 2, scope: !20)
!23 = distinct !DISubprogram(name: "outer", file: !21, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!24 = !DILocation(line: 6, scope: !23)
