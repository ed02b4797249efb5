<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="p.SumTest" time="0" tests="8" errors="2" skipped="1" failures="3">
  <properties>
  </properties>
  <testcase name="adds" classname="p.SumTest" time="0"/>
  <testcase name="flaky" classname="p.SumTest" time="0">
    <flakyFailure message="first try" type="java.lang.AssertionError">
      <stackTrace>java.lang.AssertionError: first try
</stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="later" classname="p.SumTest" time="0">
    <skipped/>
  </testcase>
  <testcase name="wrong" classname="p.SumTest" time="0">
    <failure message="expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<1> but was:<2>
]]></failure>
    <rerunFailure message="expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: expected:<1> but was:<2>
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="throwsIt" classname="p.SumTest" time="0">
    <error message="&amp;#27;[31mno database&amp;#27;[0m" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: &amp#27;[31mno database&amp#27;[0m
]]></error>
    <rerunError message="&amp;#27;[31mno database&amp;#27;[0m" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException: &amp#27;[31mno database&amp#27;[0m
]]></stackTrace>
    </rerunError>
  </testcase>
</testsuite>
