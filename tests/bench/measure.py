"""Takes the measurements, printing each as it is known."""

from dataclasses import dataclass
from statistics import median

from .rows import Row
from .sides import memory_mb, micro_seq, serve

WARM_UP_SECONDS = 0.5
IDLE_LIMIT_MB = 20
P99_LIMIT = 2  # times Redis's
SOAK_INTERVALS = 20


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
    aim = f", aim {row.aim:g}" if row.aim else ""
    print(f"{row.name}: ratio {result.ratio:.2f} (at least {row.floor:g}{aim}): {result.verdict}\n"
          f"  {row.ours_label:34}{result.ours}\n  {row.peer_label:34}{result.peer}", flush=True)
    if row.name == "sqlite":
        rig.figures.append(("p99 in the `sqlite` row",
                            f"{result.ours.p99_ms / result.peer.p99_ms:.2f} times Redis's",
                            f"at most {P99_LIMIT}"))
    return result


def idle(rig):
    with serve(rig, rig.database("sqlite")) as server:
        server.ask("NEXT ORD")
        rig.figures.append(("Memory when idle on SQLite",
                            f"{memory_mb(server.pid, 'VmRSS'):.1f} MB",
                            f"under {IDLE_LIMIT_MB} MB"))


def soak(rig):
    """Holds PostgreSQL under load, to see whether its dead rows slow the draws."""
    interval = rig.options.soak / SOAK_INTERVALS
    rates = []
    print(" seconds    draws/s   p99 ms  memory MB  dead rows  table kB")
    with micro_seq(rig, "pgsql") as side:
        for step in range(1, SOAK_INTERVALS + 1):
            sample = side.run(interval)
            rates.append(sample.rate)
            [(dead, size)] = side.database.sql(
                "SELECT n_dead_tup, pg_total_relation_size(relid) FROM pg_stat_user_tables "
                "WHERE relname = 'mdm_sequence'")
            print(f"{step * interval:8.1f} {sample.rate:10,.0f} {sample.p99_ms:8.2f} "
                  f"{side.peak_mb:10.1f} {dead:10,} {size / 1000:9,.0f}", flush=True)
    quarter = SOAK_INTERVALS // 4
    first, last = median(rates[:quarter]), median(rates[-quarter:])
    rig.figures.append(("PostgreSQL under steady load",
                        f"{first:,.0f}/s in the first quarter of {rig.options.soak:g} s, "
                        f"{last:,.0f}/s in the last: {last / first:.2f}", "no decay"))
