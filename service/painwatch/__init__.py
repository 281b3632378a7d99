"""Painwatch: a bedside pain monitor."""
