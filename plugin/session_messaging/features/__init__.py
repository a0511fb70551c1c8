"""Optional rows. Each is a plugin that owns its tools, tables and config."""
