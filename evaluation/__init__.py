"""Everyday jobs, run with a real model or with the scripted one."""
