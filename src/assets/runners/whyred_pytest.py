"""Selects tests by the names that JUnit gives them, and reports each attempt. The events are described in events.ts."""

import json
import os
import re

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address

RUN_DIR = os.environ["WHYRED_RUN_DIR"]
with open(os.path.join(RUN_DIR, "selection.json"), encoding="utf-8") as source:
    SELECTION = json.load(source)
TESTS = {(test["classname"], test["name"]) for test in SELECTION.get("tests", [])}
# A module that fails to load is reported as a test with the module's name and no class.
PLACES = {classname or name for classname, name in TESTS}


def emit(**event):
    with open(os.path.join(RUN_DIR, "events.jsonl"), "a", encoding="utf-8") as events:
        events.write(json.dumps(event, default=str) + "\n")


def names_of(nodeid, config):
    *classes, name = mangle_test_address(nodeid)
    prefix = getattr(config.option, "junitprefix", None)
    return ".".join([prefix, *classes] if prefix else classes), re.sub(r"[\n\t]", " ", bin_xml_escape(name)).strip()


def holds_selected(path, config):
    module = ".".join(filter(None, names_of(path, config)))
    return any((place + ".").startswith(module + ".") for place in PLACES)


def is_selected(nodeid, config):
    classname, name = names_of(nodeid, config)
    if "filter" in SELECTION:
        return any(SELECTION["filter"].lower() in text.lower() for text in (nodeid, f"{classname}::{name}"))
    if SELECTION.get("wholeFiles"):
        return holds_selected(nodeid.split("::")[0], config)
    return (classname, name) in TESTS


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))


def pytest_ignore_collect(collection_path, config):
    if TESTS and collection_path.suffix == ".py" and collection_path.name != "__init__.py":
        path = os.path.relpath(collection_path, config.rootpath).replace(os.sep, "/")
        return None if holds_selected(path, config) else True


def pytest_collection_modifyitems(config, items):
    if SELECTION:
        items[:] = [item for item in items if is_selected(item.nodeid, config)]


class Reporter:
    def __init__(self, config):
        self.config = config
        self.phases = {}
        self.ended = 0

    def pytest_collection_finish(self, session):
        emit(total=len(session.items))

    def pytest_collectreport(self, report):
        if not report.passed:
            self.report([report])

    def pytest_runtest_logreport(self, report):
        phases = self.phases.setdefault(report.nodeid, [])
        phases.append(report)
        # A crashed xdist worker reports the phase "???".
        if report.when not in ("setup", "call") or report.outcome == "rerun":
            self.report(self.phases.pop(report.nodeid))

    def pytest_internalerror(self, excrepr):
        emit(problem="pytest failed", error={"stack": str(excrepr)})

    def pytest_sessionfinish(self, session, exitstatus):
        for phases in self.phases.values():
            self.report(phases)
        # pytest.exit() may end a session early with any exit code, even 0.
        if exitstatus != pytest.ExitCode.INTERRUPTED and self.ended >= session.testscollected:
            emit(finished=True)

    def report(self, phases):
        last = phases[-1]
        failures = [phase for phase in phases if phase.outcome in ("failed", "rerun")]
        skip = next((phase for phase in phases if phase.skipped), None)
        if not (failures or skip or any(phase.when == "call" for phase in phases)):
            return
        classname, name = names_of(last.nodeid, self.config)
        path, _, within = last.nodeid.partition("::")
        file = os.path.relpath(self.config.rootpath / path, self.config.invocation_params.dir).replace(os.sep, "/")
        line = getattr(last, "location", (None, None))[1]
        status = "failed" if failures else "skipped" if skip else "passed"
        attempt = {
            "key": last.nodeid,
            "classname": classname,
            "name": name,
            "group": classname or name,
            "file": file,
            "line": None if line is None else line + 1,
            "selector": f"{file}::{within}" if within else file,
            "status": status,
            "durationMs": 1000 * sum(getattr(phase, "duration", 0) for phase in phases),
            "attachments": [
                {"path": str(value)}
                for key, value in getattr(last, "user_properties", [])
                if re.fullmatch(r"(attachment|screenshot)\d*", str(key))
            ],
        }
        if failures:
            attempt["error"] = {"message": message_of(failures[0]), "stack": "\n\n".join(str(each.longrepr) for each in failures)}
            attempt["output"] = "\n".join(text for _, text in last.sections)
        elif skip:
            attempt["skipReason"] = skip.longrepr[2] if isinstance(skip.longrepr, tuple) else getattr(skip, "wasxfail", "")
        self.ended += last.outcome != "rerun"
        emit(attempt=attempt, ended=None if last.outcome == "rerun" else status)


def message_of(report):
    """Worded as in pytest's JUnit report, so that a failure has one fingerprint here and in CI."""
    if report.when == "collect":
        return "collection failure"
    crash = getattr(report.longrepr, "reprcrash", None)
    reason = crash.message if crash else str(report.longrepr)
    return reason if report.when == "call" else f'failed on {report.when} with "{reason}"'
