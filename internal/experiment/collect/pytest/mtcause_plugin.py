"""The pytest plug-in of `mtcause test`. It logs each test's verdict and lines.

It writes beside itself: a .jsonl file of case lines for each process, and the
markers `no-coverage`, `red`, `test-failed` and `ended`, which pytest.go reads.
"""

from __future__ import annotations

import ast
import enum
import functools
import inspect
import json
import os
import re
import sys
import tempfile
import tokenize
import traceback
import warnings
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from _pytest.runner import runtestprotocol

if TYPE_CHECKING:
    from coverage import Coverage
    from pluggy import Result

FOLDER = Path(__file__).parent
LONGEST_STATE = 60
LONGEST_TEXT = 1000
# An object's address, which differs in every run, or a terminal's colour code.
NOISE = re.compile(r" at 0x[0-9a-fA-F]+|\x1b\[[0-9;]*m")
# A numbered line of the docstring with which a doctest's failure begins.
DOCTEST_LINE = re.compile(r"^\d{3,} .*\n", re.MULTILINE)
# The invariant of the tests without parameters. No parameter can have this name.
PLAIN = "plain tests"

Covered = dict[str, set[int]]


@functools.cache
def functions_of(path: str) -> dict[int, str]:
    """Map each line in a function of a file to that function's dotted name.

    Other lines run once, on import, so they say nothing about the test that
    happened to import them.
    """
    names: dict[int, str] = {}

    def visit(node: ast.AST, scope: list[str], inside: bool) -> None:
        if isinstance(node, ast.ClassDef):
            scope = [*scope, node.name]
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            scope, inside = [*scope, node.name], True
            claim(node.body[0].lineno, node.end_lineno, scope)
        elif isinstance(node, ast.Lambda) and not inside:
            claim(node.body.lineno, node.end_lineno, [*scope, "<lambda>"])
        for child in ast.iter_child_nodes(node):
            if not (inside and isinstance(child, ast.expr)):
                visit(child, scope, inside)

    def claim(first: int, last: int | None, scope: list[str]) -> None:
        names.update(dict.fromkeys(range(first, (last or first) + 1), ".".join(scope)))

    try:
        with tokenize.open(path) as source, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            visit(ast.parse(source.read()), [], False)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return {}  # such as a template, or a file that a test made and removed
    return names


def shortened(text: str, most: int) -> str:
    """Return valid text of about `most` characters, which differs if the whole does."""
    data = text.encode(errors="replace")
    text = data.decode()
    return text if len(text) <= most else f"{text[:most]}…{zlib.crc32(data):08x}"


def is_literal(value: object, depth: int = 4) -> bool:
    """Say whether a value's repr is the same in every run, as a set's is not."""
    if type(value) is dict:
        return is_literal(list(value.items()), depth)
    if type(value) is list or type(value) is tuple:
        return depth > 0 and all(is_literal(item, depth - 1) for item in value)
    if type(value) is int:
        return value.bit_length() < 1000  # repr refuses a huge one
    return value is None or type(value) in (str, bytes, bool, float, complex)


def state_of(value: object, others: dict[int, int]) -> str:
    """Name a parameter's value. `others` numbers the objects that have no name.

    Quotes and brackets keep "error", None and False from being read as a
    component that failed or was skipped.
    """
    if value is None or isinstance(value, bool):
        return f"({value})"
    if is_literal(value):
        return shortened(repr(value), LONGEST_STATE)
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if inspect.isclass(value) or inspect.isroutine(value):
        name = getattr(value, "__qualname__", "<unnamed>")
        if not name.endswith(">") and "<locals>" not in name:
            return f"<{name}>"
    return f"<{type(value).__name__} {others.setdefault(id(value), len(others) + 1)}>"


@dataclass
class Attempt:
    """One run of a test."""

    item: pytest.Item
    # The contexts of coverage.py that hold its lines.
    contexts: list[str] = field(default_factory=list)
    verdict: str | None = None
    message: str = ""
    frames: list[tuple[str, int]] = field(default_factory=list)


def frames_of(error: BaseException | None) -> list[tuple[str, int]]:
    """List the files and lines of an error and of its causes, innermost first."""
    frames: list[tuple[str, int]] = []
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        for frame, line in traceback.walk_tb(error.__traceback__):
            frames.append((frame.f_code.co_filename, line))
        error = error.__cause__
    return list(dict.fromkeys(reversed(frames)))


class Recorder:
    """Measures the tests of one process."""

    def __init__(self, config: pytest.Config, measure: Coverage) -> None:
        self.config = config
        self.measure = measure
        self.here = os.path.realpath(config.invocation_params.dir)
        self.states: dict[pytest.Item, dict[str, str]] = {}
        self.test_files: set[str] = set()
        self.attempts: list[Attempt] = []
        self.reruns: list[Attempt] = []
        self.current: Attempt | None = None
        # Failures outside any attempt, by node id, with their messages.
        self.breakages: dict[str, str] = {}
        self.context = ""
        self.contexts_made = 0
        # The latest context of each fixture that several tests share.
        self.fixtures: dict[str, str] = {}

    def new_context(self) -> str:
        self.contexts_made += 1
        self.switch_to(str(self.contexts_made))
        return self.context

    def switch_to(self, context: str) -> None:
        self.context = context
        self.measure.switch_context(context)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function):
            self.test_files.add(os.path.realpath(item.path))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Iterator[None]:
        """Name the states before any plug-in shuffles or drops the tests."""
        unnamed: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for item in items:
            if hasattr(item, "callspec"):
                self.states[item] = {
                    name: state_of(value, unnamed[function_of(item), name])
                    for name, value in item.callspec.params.items()
                }
        yield

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and not hasattr(self.config, "workerinput"):
            self.breakages[report.nodeid] = report.longreprtext.strip().split("\n")[-1]

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str) -> None:
        self.breakages[crashitem] = "its worker crashed"

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(
        self, session: pytest.Session
    ) -> Generator[None, Result[object], None]:
        self.measure.start()
        outcome = yield
        self.measure.stop()
        stopped = (KeyboardInterrupt, pytest.exit.Exception)
        error = outcome.excinfo[1] if outcome.excinfo else None
        # --stepwise stops at a failure as if it were interrupted.
        if session.shouldstop or not isinstance(error, stopped):
            self.rerun_failures()
        self.write()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        """Run a rerun, of which the suite's own reports must not hear."""
        if not self.reruns:
            return None
        runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    @pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_protocol")
    def pytest_measure_test(self, item: pytest.Item) -> Iterator[None]:
        if self.reruns:
            yield
            return
        attempt = self.current = Attempt(item, [self.new_context()])
        self.attempts.append(attempt)
        yield
        for name in getattr(item, "fixturenames", ()):
            if name in self.fixtures:
                attempt.contexts.append(self.fixtures[name])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object]
    ) -> Iterator[None]:
        """Credit a shared fixture's lines to every test that uses it."""
        if self.reruns or self.current is None or fixturedef.scope == "function":
            self.fixtures.pop(fixturedef.argname, None)
            yield
            return
        outer = self.context
        self.fixtures[fixturedef.argname] = self.new_context()
        self.current.contexts.append(self.context)
        yield
        self.switch_to(outer)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, Result[pytest.TestReport], None]:
        report = (yield).get_result()
        attempt = self.current
        if attempt is None or attempt.verdict == "violated":
            return
        if report.failed:
            attempt.verdict = "violated"
            crash = getattr(report.longrepr, "reprcrash", None)
            if crash:
                message = crash.message
            else:
                message = DOCTEST_LINE.sub("", report.longreprtext)
            attempt.message = NOISE.sub("", message)
            attempt.frames = frames_of(call.excinfo.value if call.excinfo else None)
        elif report.passed and report.when == "call":
            attempt.verdict = "held"

    def rerun_failures(self) -> None:
        """Run each failing test once more, to see whether it is flaky."""
        items = [a.item for a in self.attempts if a.verdict == "violated"]
        style = self.config.option.tbstyle
        self.config.option.tbstyle = "native"  # the quickest, and nobody reads it
        # Subtests send their own reports, whatever runtestprotocol is told.
        plugins, hook = self.config.pluginmanager, "pytest_runtest_logreport"
        heard = getattr(self.config.hook, hook)
        unheard = plugins.subset_hook_caller(hook, plugins.get_plugins())
        setattr(self.config.hook, hook, unheard)
        for item, following in zip(items, [*items[1:], None]):
            self.current = Attempt(item)
            self.reruns.append(self.current)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        setattr(self.config.hook, hook, heard)
        self.config.option.tbstyle = style

    def name_of(self, path: str) -> str | None:
        """Return how the log names a file, or None if it is no code under test."""
        temporary = os.path.realpath(tempfile.gettempdir()) + os.sep
        root = os.path.realpath(self.config.rootpath) + os.sep
        if path in self.test_files or os.path.basename(path) == "conftest.py":
            return None
        if path.startswith(temporary) and not path.startswith((root, self.here)):
            return None
        try:
            return Path(os.path.relpath(path, self.here)).as_posix()
        except ValueError:  # on another drive
            return Path(path).as_posix()

    def coverage_by_context(self) -> tuple[dict[str, Covered], dict[str, str]]:
        """Return the lines of each context, and the names of the measured files."""
        data = self.measure.get_data()
        covered: dict[str, Covered] = defaultdict(lambda: defaultdict(set))
        names = {}
        for path in data.measured_files():
            name = self.name_of(path)
            if name is None:
                continue
            names[path] = name
            for line, contexts in data.contexts_by_lineno(path).items():
                if function := functions_of(path).get(line):
                    unit = f"{name}#{function}"
                    for context in contexts:
                        covered[context][unit].add(line)
        return covered, names

    def case_of(
        self, attempt: Attempt, by_context: dict[str, Covered], names: dict[str, str]
    ) -> dict[str, object]:
        item = attempt.item
        covered: Covered = defaultdict(set)
        for context in attempt.contexts:
            for unit, lines in by_context[context].items():
                covered[unit] |= lines
        # Parameters can only explain the verdicts of their own test function.
        states = self.states.get(item, {})
        case: dict[str, object] = {
            "case": shortened(item.nodeid, LONGEST_TEXT),
            "components": states,
            "invariants": {function_of(item) if states else PLAIN: attempt.verdict},
            "covered": {unit: sorted(covered[unit]) for unit in sorted(covered)},
        }
        if attempt.verdict == "violated":
            frames = [(os.path.realpath(path), line) for path, line in attempt.frames]
            case["stack"] = [
                f"{names[path]}#{functions_of(path)[line]}:{line}"
                for path, line in frames
                if path in names and line in functions_of(path)
            ]
            case["message"] = shortened(attempt.message, LONGEST_TEXT)
        return case

    def write(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as that no data was collected
            by_context, names = self.coverage_by_context()
        # A rerun that passed is a second case with the same id, which marks it as flaky.
        attempts = self.attempts + [a for a in self.reruns if a.verdict == "held"]
        with (FOLDER / f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as log:
            for attempt in attempts:
                case = self.case_of(attempt, by_context, names)
                print(json.dumps(case, separators=(",", ":")), file=log)
            for node, message in self.breakages.items():
                case = {
                    "case": shortened(node, LONGEST_TEXT),
                    "invariants": {PLAIN: "violated"},
                    "covered": {},
                    "message": shortened(message, LONGEST_TEXT),
                }
                print(json.dumps(case), file=log)
        failed = any(a.verdict == "violated" for a in self.attempts)
        if failed:
            (FOLDER / "test-failed").touch()
        if failed or self.breakages:
            (FOLDER / "red").touch()
        if not hasattr(self.config, "workerinput"):
            (FOLDER / "ended").touch()


def function_of(item: pytest.Item) -> str:
    """Return a test's node id without its parameters."""
    parent = item.parent.nodeid if item.parent else ""
    return f"{parent}::{getattr(item, 'originalname', item.name)}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    """Keep pytest-cov from starting, since only one measurement can run at a time."""
    early_config.known_args_namespace.cov_source = []
    yield


def pytest_addoption(parser: pytest.Parser) -> None:
    """Keep the setting that pytest.go gives known, even with -p no:cacheprovider."""
    parser.addini("cache_dir", "Cache directory path", default=".pytest_cache")


def pytest_configure(config: pytest.Config) -> None:
    try:
        import coverage
    except ImportError:
        (FOLDER / "no-coverage").write_text(sys.executable, encoding="utf-8")
        raise pytest.UsageError("mtcause needs coverage.py") from None
    # What pytest-cov's --cov names is measured even if it is installed.
    sources = [s for s in config.getoption("cov_source", None) or [] if s is not True]
    measure = coverage.Coverage(
        data_file=None,
        config_file=False,
        source=sources or None,
        omit=None if sources else ["*/site-packages/*", "*/dist-packages/*", __file__],
    )
    quiet = ["no-data-collected", "module-not-imported", "module-not-measured"]
    measure.set_option("run:disable_warnings", quiet)
    config.pluginmanager.register(Recorder(config, measure), "mtcause-recorder")
