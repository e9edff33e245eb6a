"""The one local model, which judges entailment and reads text for the name detector."""
