<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="sum" time="0.003243" disabled="0" errors="0" tests="2" failures="1" skipped="0">
		<testcase name="adds" time="0.000819" classname="test"/>
		<testcase name="carries" time="0.001106" classname="test" failure="1 == 2">
			<failure type="testCodeFailure" message="1 == 2">
Error [ERR_TEST_FAILURE]: 1 == 2
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 1 == 2
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 1,
    expected: 2,
    operator: '=='
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="adds" time="0.000141" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<!-- tests 3 -->
	<!-- suites 1 -->
	<!-- pass 1 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 129.70918 -->
</testsuites>
