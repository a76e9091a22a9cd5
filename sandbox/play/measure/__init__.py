"""Measuring runs: live probes, tables of results, sweeps over values, and fits of values to a goal."""
