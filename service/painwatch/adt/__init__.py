"""Admissions, transfers and discharges from the hospital's own HL7 feed."""
