$ offlog gate --max h2d_bytes=1KiB --min launches=1 --deny warnings --format junit synthetic/cray-level2.log
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="offlog gate" tests="7" failures="1" errors="0">
    <testcase classname="offlog" name="runtime-error"/>
    <testcase classname="offlog" name="crash"/>
    <testcase classname="offlog" name="no-launches"/>
    <testcase classname="offlog" name="host-fallback"/>
    <testcase classname="offlog" name="max h2d_bytes" file="rod.f90">
      <failure message="3.9 KiB (4,000 B), over the limit of 1.0 KiB (1,024 B)">3.9 KiB (4,000 B), over the limit of 1.0 KiB (1,024 B)
host-to-device transfer of u(:) at rod.f90:12: 3.9 KiB (line 5 of synthetic/cray-level2.log)</failure>
    </testcase>
    <testcase classname="offlog" name="min launches"/>
    <testcase classname="offlog" name="deny warnings"/>
  </testsuite>
</testsuites>
--- exit 1
