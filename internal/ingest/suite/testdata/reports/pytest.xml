<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="3" failures="2" skipped="2" tests="8" time="0.050" timestamp="2026-12-29T05:05:26.531543"><testcase classname="" name="test_q" time="0.000"><error message="collection failure">ImportError while importing test module '/app/test_q.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
test_q.py:1: in &lt;module&gt;
    import nothing_here
E   ModuleNotFoundError: No module named 'nothing_here'</error></testcase><testcase classname="test_p" name="test_param[1]" time="0.001" /><testcase classname="test_p" name="test_param[2]" time="0.001"><failure message="AssertionError: #x1B[31mred#x1B[0m&#10;assert 2 == 1">E   AssertionError: #x1B[31mred#x1B[0m
    assert 2 == 1</failure></testcase><testcase classname="test_p" name="test_flaky" time="0.001" /><testcase classname="test_p" name="test_setup" time="0.000"><error message="failed on setup with &quot;OSError: no database&quot;">E   OSError: no database</error></testcase><testcase classname="test_p" name="test_teardown" time="0.001"><failure message="assert False">E   assert False</failure></testcase><testcase classname="test_p" name="test_teardown" time="0.000"><error message="failed on teardown with &quot;OSError: cannot clean up&quot;">E   OSError: cannot clean up</error></testcase><testcase classname="test_p" name="test_skip" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/app/test_p.py:15: unconditional skip</skipped></testcase><testcase classname="test_p" name="test_xfail" time="0.001"><skipped type="pytest.xfail" message="" /></testcase></testsuite></testsuites>
