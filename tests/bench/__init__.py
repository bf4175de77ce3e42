"""The benchmark behind scripts/bench. docs/benchmarks.md describes its method."""
