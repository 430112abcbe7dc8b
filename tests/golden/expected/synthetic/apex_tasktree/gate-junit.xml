$ offlog gate --max h2d_bytes=1KiB --min launches=1 --deny warnings --format junit synthetic/apex_tasktree.csv
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="offlog gate" tests="7" failures="0" errors="2">
    <testcase classname="offlog" name="runtime-error"/>
    <testcase classname="offlog" name="crash"/>
    <testcase classname="offlog" name="no-launches"/>
    <testcase classname="offlog" name="host-fallback"/>
    <testcase classname="offlog" name="max h2d_bytes">
      <error message="h2d_bytes is not known: APEX gives no exact value; LIBOMPTARGET_INFO=57 does">h2d_bytes is not known: APEX gives no exact value; LIBOMPTARGET_INFO=57 does</error>
    </testcase>
    <testcase classname="offlog" name="min launches"/>
    <testcase classname="offlog" name="deny warnings">
      <error message="the log cannot show every warning, because h2d_count is not known: APEX gives no exact value; LIBOMPTARGET_INFO=57 does">the log cannot show every warning, because h2d_count is not known: APEX gives no exact value; LIBOMPTARGET_INFO=57 does</error>
    </testcase>
  </testsuite>
</testsuites>
--- exit 2
