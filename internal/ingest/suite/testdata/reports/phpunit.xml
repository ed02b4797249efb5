<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="SumTest" file="/app/SumTest.php" tests="5" assertions="2" errors="2" warnings="0" failures="1" skipped="1" time="0.004938">
    <testsuite name="SumTest::testAdd" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.004250">
      <testcase name="testAdd with data set #0" class="SumTest" classname="SumTest" file="/app/SumTest.php" line="4" assertions="1" time="0.003566"/>
      <testcase name="testAdd with data set &quot;big one&quot;" class="SumTest" classname="SumTest" file="/app/SumTest.php" line="4" assertions="1" time="0.000684">
        <failure type="PHPUnit\Framework\ExpectationFailedException">SumTest::testAdd with data set "big one" (2)
Failed asserting that 2 is identical to 1.

/app/SumTest.php:4</failure>
      </testcase>
    </testsuite>
    <testcase name="testThrows" class="SumTest" classname="SumTest" file="/app/SumTest.php" line="6" assertions="0" time="0.000348">
      <error type="Exception">SumTest::testThrows
Exception: no database

/app/SumTest.php:6</error>
    </testcase>
    <testcase name="testSkip" class="SumTest" classname="SumTest" file="/app/SumTest.php" line="7" assertions="0" time="0.000315">
      <skipped/>
    </testcase>
    <testcase name="testRisky" class="SumTest" classname="SumTest" file="/app/SumTest.php" line="8" assertions="0" time="0.000025">
      <error type="PHPUnit\Framework\RiskyTestError">SumTest::testRisky
This test did not perform any assertions

/app/SumTest.php:8</error>
    </testcase>
  </testsuite>
</testsuites>
