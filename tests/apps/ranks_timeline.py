"""Checks the merged timeline of an MPI job. Usage: ranks_timeline.py TIMELINE.json RANKS"""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file)["traceEvents"]
runs = [event["args"] for event in events if event["name"] == "process_name"]
assert [run["name"].partition(":")[0] for run in runs] == [f"rank {rank}" for rank in range(int(sys.argv[2]))], runs
assert len({run["epoch"] for run in runs}) == 1, runs

sends, receives = ({event["id"]: event for event in events if event["ph"] == phase} for phase in "sf")
assert sends and sends.keys() == receives.keys(), (len(sends), len(receives))
for number, send in sends.items():
    receive = receives[number]
    assert send["pid"] != receive["pid"] and send["ts"] <= receive["ts"], (send, receive)
