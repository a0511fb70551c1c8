"""DeepSeek Harness as the host: a JavaScript bridge inside DSH, and this package in its Python child."""
