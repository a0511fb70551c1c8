"""Patch files, the rows that they switch on, and the settings of each."""
