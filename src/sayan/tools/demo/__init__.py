"""A seeded, made-up health plan: the input of `sayan demo` and of the benchmarks."""

from sayan.tools.demo.folder import write_demo

__all__ = ["write_demo"]
