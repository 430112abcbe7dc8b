$ offlog gate --max h2d_bytes=1KiB --min launches=1 --deny warnings --format junit recorded/llvm19-absent.log
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="offlog gate" tests="7" failures="2" errors="0">
    <testcase classname="offlog" name="runtime-error" file="heat.c">
      <failure message="the run failed with not-present; for details, run offlog explain">the run failed with not-present; for details, run offlog explain
device mapping required by &#39;present&#39; map type modifier does not exist for host address 0x000055ff3e29d190 (8000 bytes) at heat.c:84 (line 84 of recorded/llvm19-absent.log)</failure>
    </testcase>
    <testcase classname="offlog" name="crash"/>
    <testcase classname="offlog" name="no-launches"/>
    <testcase classname="offlog" name="host-fallback"/>
    <testcase classname="offlog" name="max h2d_bytes" file="heat.c">
      <failure message="7.9 KiB (8,072 B), over the limit of 1.0 KiB (1,024 B)">7.9 KiB (8,072 B), over the limit of 1.0 KiB (1,024 B)
host-to-device transfer of u[0:CELLS] at heat.c:39: 7.8 KiB (line 5 of recorded/llvm19-absent.log)
host-to-device transfer of u[0:CELLS] at heat.c:47: 48 B (line 20 of recorded/llvm19-absent.log)
host-to-device transfer of sum at heat.c:30: 24 B (line 25 of recorded/llvm19-absent.log)</failure>
    </testcase>
    <testcase classname="offlog" name="min launches"/>
    <testcase classname="offlog" name="deny warnings"/>
  </testsuite>
</testsuites>
--- exit 1
