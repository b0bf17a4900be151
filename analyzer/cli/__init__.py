"""The command line. Nothing is imported here, so that `__main__` can set the process up first."""
