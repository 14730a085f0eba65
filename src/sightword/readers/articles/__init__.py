"""The figures of research articles, from files and packages."""
