"""One function a command. Each wires the stages to the store."""
