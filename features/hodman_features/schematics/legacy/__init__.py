"""Blocks of 1.12 and earlier, which had numbers, and variants where there are names now."""
