"""Puts a Python function under the rules of a Rumo service. It needs only the standard library."""

import json
import os
import time
import urllib.error
import urllib.request


class Refused(Exception):
    """Raise this from a tool that certainly changed nothing. Any other error leaves its write in doubt."""


def post(path, body, tries=30):
    """Either request may be sent again: a write is told to proceed once, and a second report changes nothing."""
    headers = {"authorization": "Bearer " + os.environ["RUMO_KEY"], "content-type": "application/json"}
    request = urllib.request.Request(os.environ["RUMO_URL"] + path, json.dumps(body, default=str).encode(), headers)
    for left in reversed(range(tries)):
        try:
            with urllib.request.urlopen(request) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            if error.code not in (429, 502, 503, 504) or not left:
                raise RuntimeError(error.read().decode()) from error
        except OSError:
            if not left:
                raise
        time.sleep(1)


def call(tool, arguments, scope=None, repeat_of=None, wait_seconds=0):
    """Returns what to give the model: the tool's result, or a notice. It waits that long for a person's approval."""
    fields = {"tool": tool.__name__, "input": arguments, "scope": scope, "repeatOf": repeat_of}
    request = {name: value for name, value in fields.items() if value is not None}
    deadline = time.monotonic() + wait_seconds
    notice = post("/v1/calls", request)
    while notice["rumo"] == "AWAITING_CONFIRMATION" and time.monotonic() < deadline:
        time.sleep(1)
        notice = post("/v1/calls", request)
    if notice["rumo"] != "PROCEED":
        return notice

    outcome = f"/v1/calls/{notice['runId']}/outcome"
    try:
        result = tool(**notice["input"])
    except Exception as error:
        refused = isinstance(error, Refused)
        run = post(outcome, {"error": str(error) or repr(error), "refused": refused})
        if run["status"] == "FAILED" or not run["writes"]:
            raise
    else:
        if post(outcome, {"result": result})["status"] == "COMPLETED":
            return result
    # It is in doubt, or its check has settled it. The same request gives the notice that says which.
    return post("/v1/calls", request)
