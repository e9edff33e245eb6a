"""From stored questions to candidate cases."""
