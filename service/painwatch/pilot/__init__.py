"""Measures Painwatch against a ward's own nurses: handovers, reports and tuning."""
