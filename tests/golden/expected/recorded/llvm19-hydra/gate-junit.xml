$ offlog gate --max h2d_bytes=1KiB --min launches=1 --deny warnings --format junit recorded/llvm19-hydra.log
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="offlog gate" tests="7" failures="1" errors="0">
    <testcase classname="offlog" name="runtime-error"/>
    <testcase classname="offlog" name="crash"/>
    <testcase classname="offlog" name="no-launches"/>
    <testcase classname="offlog" name="host-fallback"/>
    <testcase classname="offlog" name="max h2d_bytes" file="heat.c">
      <failure message="23.6 KiB (24,216 B), over the limit of 1.0 KiB (1,024 B)">23.6 KiB (24,216 B), over the limit of 1.0 KiB (1,024 B)
host-to-device transfer of u[0:CELLS] at heat.c:39: 23.4 KiB (line 5 of recorded/llvm19-hydra.log)
host-to-device transfer of u[0:CELLS] at heat.c:47: 144 B (line 33 of recorded/llvm19-hydra.log)
host-to-device transfer of sum at heat.c:30: 72 B (line 38 of recorded/llvm19-hydra.log)</failure>
    </testcase>
    <testcase classname="offlog" name="min launches"/>
    <testcase classname="offlog" name="deny warnings"/>
  </testsuite>
</testsuites>
--- exit 1
