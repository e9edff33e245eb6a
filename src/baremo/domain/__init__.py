"""The vocabulary: types, errors and fingerprints. Imports nothing else from baremo."""
