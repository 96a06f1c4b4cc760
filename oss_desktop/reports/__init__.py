"""Looks back on heats: finds, explains, compares and audits them, and writes reports."""
