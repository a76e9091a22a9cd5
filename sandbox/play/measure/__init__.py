"""Measuring runs: live probes, tables of results, and sweeps over values."""
