<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="p.DbTest" tests="1" skipped="0" failures="1" errors="0" timestamp="2026-12-29T05:41:46" time="0.0">
  <properties/>
  <testcase name="classMethod" classname="p.DbTest" time="0.0">
    <failure message="java.lang.IllegalStateException: no server" type="java.lang.IllegalStateException">java.lang.IllegalStateException: no server
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
