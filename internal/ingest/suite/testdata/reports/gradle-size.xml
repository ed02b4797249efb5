<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="p.SizeTest" tests="2" skipped="0" failures="1" errors="0" timestamp="2026-12-29T05:41:46" time="0.107">
  <properties/>
  <testcase name="fits[0: size=1]" classname="p.SizeTest" time="0.061"/>
  <testcase name="fits[1: size=2]" classname="p.SizeTest" time="0.023">
    <failure message="java.lang.AssertionError: expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;1&gt; but was:&lt;2&gt;
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
