<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="5" failures="2" errors="0" time="0.344">
  <testsuite name="sum" errors="0" failures="2" skipped="1" timestamp="2026-12-29T05:05:44" time="0.183" tests="5">
    <testcase classname="sum keeps 1" name="sum keeps 1" time="0.002">
    </testcase>
    <testcase classname="sum keeps 2" name="sum keeps 2" time="0.002">
      <failure>expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 2</failure>
    </testcase>
    <testcase classname="sum same title" name="sum same title" time="0">
      <failure>expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 2</failure>
    </testcase>
    <testcase classname="sum same title" name="sum same title" time="0">
    </testcase>
    <testcase classname="sum later" name="sum later" time="0">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>
