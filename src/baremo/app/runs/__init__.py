"""Running the set: ask the target, score its answers and decide."""
