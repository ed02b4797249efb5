<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="2" disabled="1" errors="0" time="0" timestamp="2026-12-29T05:05:47.721" name="AllTests">
  <testsuite name="Typed/0" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-29T05:05:47.721">
    <testcase name="Wide" type_param="int" file="t.cc" line="7" status="run" result="completed" time="0" timestamp="2026-12-29T05:05:47.721" classname="Typed/0" />
  </testsuite>
  <testsuite name="Typed/1" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-29T05:05:47.721">
    <testcase name="Wide" type_param="char" file="t.cc" line="7" status="run" result="completed" time="0" timestamp="2026-12-29T05:05:47.721" classname="Typed/1">
      <failure message="t.cc:7&#x0A;Expected: (sizeof(TypeParam)) &gt; (1u), actual: 1 vs 1" type=""><![CDATA[t.cc:7
Expected: (sizeof(TypeParam)) > (1u), actual: 1 vs 1]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="Plain" tests="2" failures="0" disabled="1" skipped="1" errors="0" time="0" timestamp="2026-12-29T05:05:47.721">
    <testcase name="DISABLED_Off" file="t.cc" line="8" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Plain" />
    <testcase name="Skip" file="t.cc" line="9" status="run" result="skipped" time="0" timestamp="2026-12-29T05:05:47.721" classname="Plain">
      <skipped message="t.cc:9&#x0A;"><![CDATA[t.cc:9
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="Db" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="2026-12-29T05:05:47.721">
    <testcase name="Reads" file="t.cc" line="11" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="Db">
      <skipped message="t.cc:11&#x0A;"><![CDATA[t.cc:11
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="All/Photo" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-29T05:05:47.721">
    <testcase name="Mirror/0" value_param="1" file="t.cc" line="3" status="run" result="completed" time="0" timestamp="2026-12-29T05:05:47.721" classname="All/Photo" />
    <testcase name="Mirror/1" value_param="2" file="t.cc" line="3" status="run" result="completed" time="0" timestamp="2026-12-29T05:05:47.721" classname="All/Photo">
      <failure message="t.cc:3&#x0A;Expected equality of these values:&#x0A;  GetParam()&#x0A;    Which is: 2&#x0A;  1" type=""><![CDATA[t.cc:3
Expected equality of these values:
  GetParam()
    Which is: 2
  1]]></failure>
    </testcase>
  </testsuite>
</testsuites>
