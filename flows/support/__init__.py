"""What the flows share: their frame, their artifacts, and the server that runs them."""
