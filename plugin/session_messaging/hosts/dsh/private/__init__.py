"""The private Python environment of a bundle that came from a git URL, a .tgz or a folder."""
