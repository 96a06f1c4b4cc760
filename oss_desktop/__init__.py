"""Operator support for steel and ferroalloy plants."""
