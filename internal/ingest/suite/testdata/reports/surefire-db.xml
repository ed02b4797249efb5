<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="p.DbTest" time="0.09" tests="1" errors="1" skipped="0" failures="0">
  <properties>
  </properties>
  <testcase name="p.DbTest" classname="p.DbTest" time="0.083">
    <error message="no server" type="java.lang.IllegalStateException">java.lang.IllegalStateException: no server
</error>
  </testcase>
</testsuite>
