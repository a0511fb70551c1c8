"""The programs that run sessions: DeepSeek Harness, or the application that embeds this library."""
