$ offlog gate --max h2d_bytes=1KiB --min launches=1 --deny warnings --format junit recorded/llvm19-heat.log
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="offlog gate" tests="7" failures="1" errors="0">
    <testcase classname="offlog" name="runtime-error"/>
    <testcase classname="offlog" name="crash"/>
    <testcase classname="offlog" name="no-launches"/>
    <testcase classname="offlog" name="host-fallback"/>
    <testcase classname="offlog" name="max h2d_bytes" file="heat.c">
      <failure message="8.3 KiB (8,480 B), over the limit of 1.0 KiB (1,024 B)">8.3 KiB (8,480 B), over the limit of 1.0 KiB (1,024 B)
host-to-device transfer of u[0:CELLS] at heat.c:39: 7.8 KiB (line 5 of recorded/llvm19-heat.log)
host-to-device transfer of u[0:CELLS] at heat.c:47: 320 B (line 20 of recorded/llvm19-heat.log)
host-to-device transfer of sum at heat.c:30: 160 B (line 25 of recorded/llvm19-heat.log)</failure>
    </testcase>
    <testcase classname="offlog" name="min launches"/>
    <testcase classname="offlog" name="deny warnings"/>
  </testsuite>
</testsuites>
--- exit 1
