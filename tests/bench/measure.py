"""Runs the two sides of a row in turn, and prints how they compare."""

from dataclasses import dataclass
from statistics import median

from .rows import Row

WARM_UP_SECONDS = 0.2


@dataclass(frozen=True)
class Summary:
    """One side's medians over the rounds."""

    rates: list[float]
    p50_ms: float
    p99_ms: float
    peak_mb: float | None

    @classmethod
    def of(cls, side, samples):
        return cls([each.rate for each in samples], median(each.p50_ms for each in samples),
                   median(each.p99_ms for each in samples), side.peak_mb)

    @property
    def rate(self):
        return median(self.rates)

    def __str__(self):
        memory = f"{self.peak_mb:5.1f} MB" if self.peak_mb else ""
        rounds = " ".join(f"{rate:,.0f}" for rate in self.rates)
        return (f"{self.rate:9,.0f}/s  p50 {self.p50_ms:6.2f} ms  p99 {self.p99_ms:6.2f} ms  "
                f"{memory:8}  ({rounds})")


@dataclass(frozen=True)
class Result:
    row: Row
    ours: Summary
    peer: Summary

    @property
    def ratio(self):
        return self.ours.rate / self.peer.rate

    @property
    def verdict(self):
        if self.row.floor is None:
            return "no target"
        if self.ratio < self.row.floor:
            return "missed"
        return "aim met" if self.row.aim and self.ratio >= self.row.aim else "met"


def compare(rig, row):
    seconds = rig.options.seconds
    with row.ours(rig) as ours, row.peer(rig) as peer:
        samples = {ours: [], peer: []}
        order = [ours, peer]
        for side in order:
            side.run(min(seconds, WARM_UP_SECONDS))
        for _ in range(rig.options.rounds):
            for side in order:
                samples[side].append(side.run(seconds))
            order.reverse()  # so that neither side always goes first
    result = Result(row, Summary.of(ours, samples[ours]), Summary.of(peer, samples[peer]))
    targets = "".join(f", {name} {value:g}"
                      for name, value in (("at least", row.floor), ("aim", row.aim)) if value)
    print(f"{row.name}: ratio {result.ratio:.2f}{targets}: {result.verdict}\n"
          f"  {row.ours_label:38}{result.ours}\n  {row.peer_label:38}{result.peer}", flush=True)
    return result
