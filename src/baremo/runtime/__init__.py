"""Running things: coroutines from blocking code, and child processes."""
