<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="16" failures="7" errors="0" time="0.960948">
	<testsuite tests="16" failures="7" time="0.004000" name="ex/a" timestamp="2026-12-29T05:05:25Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="ex/a" name="TestSub/on" time="0.000000">
			<failure message="Failed" type="">=== ATTR  TestSub/on note on&#xA;    a_test.go:5: starting&#xA;    a_test.go:5: got 1, want 2&#xA;--- FAIL: TestSub/on (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestSub" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSub&#xA;--- FAIL: TestSub (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestAround" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestAround&#xA;    a_test.go:6: after the subtests&#xA;--- FAIL: TestAround (0.00s)&#xA;=== RUN   TestAround/x&#xA;--- PASS: TestAround/x (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestFlaky" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFlaky&#xA;    a_test.go:7: first try&#xA;--- FAIL: TestFlaky (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestSub/on" time="0.000000">
			<failure message="Failed" type="">=== ATTR  TestSub/on note on&#xA;    a_test.go:5: starting&#xA;    a_test.go:5: got 1, want 2&#xA;--- FAIL: TestSub/on (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestSub" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSub&#xA;--- FAIL: TestSub (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestAround" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestAround&#xA;    a_test.go:6: after the subtests&#xA;--- FAIL: TestAround (0.00s)&#xA;=== RUN   TestAround/x&#xA;--- PASS: TestAround/x (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="ex/a" name="TestSkip" time="0.000000">
			<skipped message="=== RUN   TestSkip&#xA;    a_test.go:4: no&#xA;--- SKIP: TestSkip (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="ex/a" name="TestOK" time="0.000000"></testcase>
		<testcase classname="ex/a" name="TestSub/off" time="0.000000"></testcase>
		<testcase classname="ex/a" name="TestAround/x" time="0.000000"></testcase>
		<testcase classname="ex/a" name="TestAround/x" time="0.000000"></testcase>
		<testcase classname="ex/a" name="TestFlaky" time="0.000000"></testcase>
	</testsuite>
</testsuites>
