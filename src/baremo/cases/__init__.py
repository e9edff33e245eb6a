"""The regression set: reads and writes case files, gives cases their ids, and adds bugs."""
