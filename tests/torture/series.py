"""The workload of series whose patterns can meet. cluster.py declares them."""

import re

from client import Client
from history import OK

DATE = "2027-03-04"


def rows_of(period):
    """The parameters that name each row. Those of one inner list can print the same codes."""
    lot = {"vars.lot": period, "date": DATE}
    return [[{"series": "monthly", **lot}, {"series": "yearly", **lot},
             {"prefix": f"M{period}-2703-"}],
            [{"series": "till", "vars.till": till, **lot} for till in (1, 11, 111)]]


class SeriesDrawer(Client):
    def step(self):
        row = self.random.choice(self.random.choice(rows_of(self.cluster.current_period())))
        label, size = " ".join(map(str, row.values())), self.random.randint(1, 8)
        draw, result = self.send("draw", label, {**row, "size": size})
        if draw.outcome == "overlap":
            target = re.search(r"advance .+ to (\d+)", result)
            assert target, f"the refusal names no advance: {result}"
            self.send("advance", label, {**row, "sequence": int(target[1])})
            draw, result = self.send("draw", label, {**row, "size": size})
        if draw.outcome == OK:
            draw.size, draw.codes = size, tuple(result)
            self.count(size)
            if len(result) != size:
                draw.outcome = f"wrong codes: {result}"
