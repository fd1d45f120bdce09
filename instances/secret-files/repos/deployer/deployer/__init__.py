"""Stages and checks releases."""
