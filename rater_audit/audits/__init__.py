"""One options class and one `run()` for each audit. The page, the command and the function all call these."""
