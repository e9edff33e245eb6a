"""Reading what a target sent: from bytes or a stream to a Reply, and from that to an Answer."""
